//! Computes the value of an expression.

use super::{Activation, Expander, Frame};
use crate::engine::ground::diagnostic::{Fallible, Problem};
use crate::engine::ground::helpers::{Action, Args, Helper};
use crate::engine::ground::value::Operator::{Equal, NotEqual};
use crate::engine::ground::value::{Buffer, Field, Key, List, Map, Operator, Origin, Text, Value, negate};
use crate::engine::reading::program::Capture;
use crate::engine::reading::program::body::{Expr, Given};
use crate::engine::running::matcher::Captured;
use crate::engine::running::matcher::tree::{Arg, Form};

/// No helper has more parameters.
const MOST_ARGUMENTS: usize = 3;

/// Whether a chain is one of `and` or `or`. All its operators have one rank.
fn is_logical(chain: &[(Operator, Expr)]) -> bool {
    matches!(chain, [(Operator::And | Operator::Or, _), ..])
}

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

    /// Gives `read` a value, which is not copied if a variable or the context holds it.
    #[inline(always)]
    pub(super) fn with_value<T>(
        &mut self,
        expr: &'a Expr,
        frame: &Frame<'_, 'a>,
        read: impl FnOnce(&Value<'a>) -> Fallible<T>,
    ) -> Fallible<T> {
        match expr {
            Expr::Variable(slot) => read(&self.variables[frame.base + slot]),
            Expr::Path(_, head, steps) => self.with_path(head, steps, frame, read),
            _ => read(&self.value(expr, frame)?),
        }
    }

    /// Whether a value is truthy.
    pub(super) fn holds(&mut self, expr: &'a Expr, frame: &Frame<'_, 'a>) -> Fallible<bool> {
        let budget = self.budget;
        budget.step()?;
        match expr {
            Expr::Bool(bool) => Ok(*bool),
            Expr::Not(operand) => Ok(!self.holds(operand, frame)?),
            Expr::Chain(first, rest) if is_logical(rest) => {
                let mut holds = self.holds(first, frame)?;
                for (operator, operand) in rest {
                    if holds != (*operator == Operator::Or) {
                        holds = self.holds(operand, frame)?;
                    }
                }
                Ok(holds)
            }
            Expr::Chain(left, rest) if let [(operator @ (Equal | NotEqual), Expr::Text(text))] = &rest[..] => {
                let is_equal = self.with_value(left, frame, |left| left.equals(&Value::output(text), budget))?;
                Ok(is_equal == (*operator == Equal))
            }
            _ => self.with_value(expr, frame, |value| Ok(value.is_truthy())),
        }
    }

    /// Fixed keys are followed by reference, so that nothing on the way is copied.
    #[inline(always)]
    fn with_path<T>(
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
        while let [step, rest @ ..] = steps {
            reached = match (reached, step) {
                (Value::Map(map), Expr::Text(key)) => map.get(key).unwrap_or(&Value::Nil),
                (Value::Nil, Expr::Text(_)) => reached,
                _ => break,
            };
            steps = rest;
        }
        if !steps.is_empty() {
            followed = self.follow(reached.clone(), steps, frame)?;
            reached = &followed;
        }
        read(reached)
    }

    #[inline(never)]
    fn follow(&mut self, start: Value<'a>, steps: &'a [Expr], frame: &Frame<'_, 'a>) -> Fallible<Value<'a>> {
        let (mut reached, budget) = (start, self.budget);
        for step in steps {
            reached = reached.get(&self.value(step, frame)?, budget)?.clone();
        }
        Ok(reached)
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
            Expr::Not(_) => self.holds(expr, frame).map(Value::Bool),
            Expr::Chain(_, rest) if is_logical(rest) => self.holds(expr, frame).map(Value::Bool),
            Expr::Chain(first, rest) => {
                let mut left = self.value(first, frame)?;
                for (operator, right) in rest {
                    left = operator.apply(left, || self.value(right, frame), budget)?;
                }
                Ok(left)
            }
            Expr::Template(parts) => self.build(|expander, out| expander.write_parts(parts, frame, out)),
            Expr::Macro(id, arguments) => self.build(|expander, out| expander.write_macro(*id, arguments, frame, out)),
            Expr::Returned(id, arguments) => Ok(self
                .in_macro(*id, arguments, frame, |expander, body, own| expander.returned(body, own))?
                .unwrap_or_default()),
            Expr::Choice(arms) => {
                for (condition, value) in arms {
                    if self.holds(condition, frame)? {
                        return self.value(value, frame);
                    }
                }
                Ok(Value::Nil)
            }
            Expr::Fallback(values) => {
                let Some((last, before)) = values.split_last() else { return Ok(Value::Nil) };
                for value in before {
                    match self.value(value, frame)? {
                        found @ (Value::Nil | Value::Text(_)) if !found.is_truthy() => {}
                        found => return Ok(found),
                    }
                }
                self.value(last, frame)
            }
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
            Expr::Map(entries) => {
                let mut map = Map::with_capacity(entries.len(), budget)?;
                for (key, item) in entries {
                    map.put(self.with_value(key, frame, |key| Key::of(key, budget))?, self.field(item, frame)?)?;
                }
                Ok(map.into())
            }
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
    fn capture_text(&mut self, index: usize, frame: &Frame<'_, 'a>) -> Fallible<Value<'a>> {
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
