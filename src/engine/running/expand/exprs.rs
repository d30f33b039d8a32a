//! Computes the value of an expression.

use super::{Activation, Expander, Frame};
use crate::engine::ground::diagnostic::{Fallible, Problem};
use crate::engine::ground::helpers::{Action, Args, Helper};
use crate::engine::ground::value::{Buffer, Field, Key, List, Map, Origin, Text, Value, negate};
use crate::engine::reading::program::Capture;
use crate::engine::reading::program::body::{Expr, Given};
use crate::engine::running::matcher::Captured;
use crate::engine::running::matcher::tree::{Arg, Form};

/// No helper has more parameters.
const MOST_ARGUMENTS: usize = 3;

impl<'a> Expander<'a> {
    #[inline(always)]
    pub(super) fn value(&mut self, expr: &'a Expr, frame: &Frame<'_, 'a>) -> Fallible<Value<'a>> {
        match expr {
            Expr::Text(text) => Ok(Value::output(text)),
            Expr::Int(int) => Ok(Value::Int(*int)),
            Expr::Variable(slot) => Ok(self.variables[frame.base + slot].clone()),
            Expr::CaptureText(index) => self.capture_text(*index, frame),
            Expr::CaptureValue(index) => match frame.call {
                Some(call) => self.capture_value(*index, call, frame.base),
                None => Ok(Value::Nil),
            },
            Expr::Path(_, head, steps) => self.path(head, steps, frame),
            _ => self.compute(expr, frame),
        }
    }

    #[inline(never)]
    fn path(&mut self, head: &'a Expr, steps: &'a [Expr], frame: &Frame<'_, 'a>) -> Fallible<Value<'a>> {
        self.with_path(head, steps, frame, |value| Ok(value.clone()))
    }

    /// Fixed keys are followed by reference, so that nothing on the way is copied.
    #[inline(always)]
    pub(super) fn with_path<T>(
        &mut self,
        head: &'a Expr,
        mut steps: &'a [Expr],
        frame: &Frame<'_, 'a>,
        read: impl FnOnce(&Value<'a>) -> Fallible<T>,
    ) -> Fallible<T> {
        self.budget.spend(steps.len());
        let (computed, followed);
        let mut reached = match head {
            Expr::Given(Given::Context) => &self.context,
            Expr::Variable(slot) => &self.variables[frame.base + slot],
            _ => {
                computed = self.compute(head, frame)?;
                &computed
            }
        };
        while let (Value::Map(map), [Expr::Text(key), rest @ ..]) = (reached, steps) {
            (reached, steps) = (map.get(key).unwrap_or(&Value::Nil), rest);
        }
        if !steps.is_empty() {
            followed = self.follow(reached.clone(), steps, frame)?;
            reached = &followed;
        }
        read(reached)
    }

    #[inline(never)]
    fn follow(&mut self, start: Value<'a>, steps: &'a [Expr], frame: &Frame<'_, 'a>) -> Fallible<Value<'a>> {
        steps.iter().try_fold(start, |value, step| value.get(&self.value(step, frame)?, self.budget).cloned())
    }

    fn compute(&mut self, expr: &'a Expr, frame: &Frame<'_, 'a>) -> Fallible<Value<'a>> {
        let budget = self.budget;
        budget.step()?;
        match expr {
            Expr::LastUse(slot) => Ok(std::mem::take(&mut self.variables[frame.base + slot])),
            Expr::Call(helper, arguments) => {
                self.with_arguments(helper, arguments, frame, |arguments| match helper.action {
                    Action::Compute(compute) => compute(arguments),
                    Action::Render(render) => Text::build(budget, |out| render(arguments, out)).map(Value::Text),
                })
            }
            Expr::Given(given) => self.given(*given, frame),
            Expr::Chain(first, rest) => {
                let first = self.value(first, frame)?;
                rest.iter().try_fold(first, |left, (operator, right)| {
                    operator.apply(left, || self.value(right, frame), budget)
                })
            }
            Expr::Template(parts) => self.build(|expander, out| expander.write_parts(parts, frame, out)),
            Expr::Macro(id, arguments) => self.build(|expander, out| expander.write_macro(*id, arguments, frame, out)),
            Expr::Returned(id, arguments) => Ok(self
                .in_macro(*id, arguments, frame, |expander, body, own| expander.returned(body, own))?
                .unwrap_or_default()),
            Expr::Choice(arms) => {
                for (condition, value) in arms {
                    if self.value(condition, frame)?.is_truthy() {
                        return self.value(value, frame);
                    }
                }
                Ok(Value::Nil)
            }
            Expr::Fallback(values) => values.iter().try_fold(Value::Nil, |found, next| match found {
                Value::Nil | Value::Text(_) if !found.is_truthy() => self.value(next, frame),
                found => Ok(found),
            }),
            Expr::Listing(visits, item) => {
                let mut list = List::with_capacity(0, budget)?;
                self.visit(visits, frame, |expander| list.push_back(expander.value(item, frame)?))?;
                Ok(list.into())
            }
            Expr::Collected(name) => self.collected(name),
            Expr::This(captures) => {
                let record = self.value(captures, frame)?;
                if let (Value::Map(map), Some(call)) = (&record, frame.call) {
                    map.origin.set(Some(Origin::at(call.node.bytes().start)));
                }
                Ok(record)
            }
            Expr::List(items) => List::collect(items.iter().map(|item| self.value(item, frame)), budget),
            Expr::Map(entries, true) => {
                let keys = entries.iter().map(|(key, _)| key.as_text());
                Map::of_distinct(keys, |index| self.field(&entries[index].1, frame), budget).map(Value::from)
            }
            Expr::Map(entries, false) => {
                let mut map = Map::with_capacity(entries.len(), budget)?;
                for (key, item) in entries {
                    map.put(Key::of(&self.value(key, frame)?, budget)?, self.field(item, frame)?)?;
                }
                Ok(map.into())
            }
            Expr::Not(operand) => Ok(Value::Bool(!self.value(operand, frame)?.is_truthy())),
            Expr::Negate(operand) => negate(&self.value(operand, frame)?),
            Expr::Matches(subject, regex) => {
                regex.is_match(self.value(subject, frame)?.into_text(budget)?.as_str(), budget).map(Value::Bool)
            }
            Expr::Bool(bool) => Ok(Value::Bool(*bool)),
            Expr::Float(float) => Ok(Value::Float(*float)),
            Expr::Nil => Ok(Value::Nil),
            Expr::Text(_)
            | Expr::Int(_)
            | Expr::Variable(_)
            | Expr::Path(..)
            | Expr::CaptureText(_)
            | Expr::CaptureValue(_) => self.value(expr, frame),
        }
    }

    /// An entry of a map literal. Only a `null` that is written out stands in a document.
    #[inline(always)]
    fn field(&mut self, item: &'a Expr, frame: &Frame<'_, 'a>) -> Fallible<Field<'a>> {
        if matches!(item, Expr::Nil) { Ok(Field::default()) } else { self.value(item, frame).map(Field::optional) }
    }

    /// A string that is written in the current escape mode.
    fn build(&mut self, write: impl FnOnce(&mut Self, &mut Buffer<'a>) -> Fallible<()>) -> Fallible<Value<'a>> {
        let mut out = Buffer::new(self.budget, self.escapes_html);
        write(self, &mut out)?;
        out.into_text().map(Value::Text)
    }

    #[inline(always)]
    pub(super) fn with_arguments<T>(
        &mut self,
        helper: &Helper,
        arguments: &'a [Expr],
        frame: &Frame<'_, 'a>,
        call: impl FnOnce(&Args<'_, 'a>) -> Fallible<T>,
    ) -> Fallible<T> {
        let mut values = [const { Value::Nil }; MOST_ARGUMENTS];
        for (index, (value, argument)) in values.iter_mut().zip(arguments).enumerate() {
            *value = self.value(argument, frame)?;
            helper.convert(index, value, self.budget)?;
        }
        self.budget.step()?;
        let Self { budget, outside, patterns, .. } = self;
        call(&Args { values: &values[..arguments.len()], budget, outside, patterns })
    }

    #[inline(never)]
    pub(super) fn capture_text(&mut self, index: usize, frame: &Frame<'_, 'a>) -> Fallible<Value<'a>> {
        match frame.call {
            None => Ok(Value::Nil),
            Some(call) if matches!(call.args[index].form, Form::Calls(_)) => {
                self.capture_value(index, call, frame.base)
            }
            Some(call) => self.typed_text(index, call).map(Value::Text),
        }
    }

    /// The text of a capture that is not function-typed.
    #[inline(always)]
    pub(super) fn typed_text(&self, index: usize, call: &Activation<'_, 'a>) -> Fallible<Text<'a>> {
        Captured::new(&self.script, call.tree).text(&call.function.captures[index], &call.args[index])
    }

    #[inline(never)]
    pub(super) fn capture_value(
        &mut self,
        index: usize,
        call: &Activation<'_, 'a>,
        base: usize,
    ) -> Fallible<Value<'a>> {
        let (capture, arg) = (&call.function.captures[index], &call.args[index]);
        let captured = Captured::new(&self.script, call.tree);
        let value = match capture.slot.map(|slot| &mut self.variables[base + slot as usize]) {
            None => captured.value(capture, arg),
            Some(kept @ Value::Nil) if !matches!(arg.form, Form::Calls(_)) => {
                captured.value(capture, arg).inspect(|value| *kept = value.clone())
            }
            Some(kept) => Ok(kept.clone()),
        };
        value.map_err(|problem| self.blame_capture(problem, capture, arg))
    }

    #[cold]
    fn blame_capture(&mut self, problem: Problem, capture: &Capture, arg: &Arg) -> Problem {
        self.blamed = (arg.form != Form::Absent).then(|| self.script.span(arg.bytes()));
        problem.within(format_args!("the value of `{}`", capture.name))
    }

    fn given(&mut self, given: Given, frame: &Frame<'_, 'a>) -> Fallible<Value<'a>> {
        Ok(match (given, frame.call) {
            (Given::Context, _) => self.context.clone(),
            (Given::Body, _) => frame.body().into(),
            (Given::Children, _) => self.children(frame)?,
            (_, None) => Value::Nil,
            (Given::Parent, Some(call)) => self.parent_record(call.parent)?,
            (Given::Depth, Some(call)) => Value::count(call.depth()),
            (Given::TopLevel, Some(call)) => Value::Bool(call.depth() == 0),
            (Given::Line | Given::Col, Some(call)) => {
                let (line, before) = self.script.sources.line_before(self.script.span(call.node.bytes()));
                self.budget.spend_on_bytes(if given == Given::Col { before.len() } else { 0 });
                Value::count(if given == Given::Col { before.chars().count() + 1 } else { line })
            }
        })
    }
}
