//! Computes the value of an expression.

use super::{Call, Expander, Frame};
use crate::diagnostic::Fallible;
use crate::helpers::{Action, Args, Helper};
use crate::matcher::Captured;
use crate::matcher::tree::Form;
use crate::program::Shape;
use crate::program::body::{Expr, Given};
use crate::value::{Buffer, List, Map, Text, Value, negate};

/// No helper has more parameters.
const MOST_ARGUMENTS: usize = 3;

impl<'a> Expander<'a> {
    #[inline]
    pub(super) fn value(&mut self, expr: &'a Expr, frame: &Frame<'_, 'a>) -> Fallible<Value<'a>> {
        match expr {
            Expr::Text(text) => Ok(Value::output(text)),
            Expr::Int(int) => Ok(Value::Int(*int)),
            Expr::Variable(slot) => Ok(self.variables[frame.base + slot].clone()),
            Expr::CaptureText(index) => self.capture_text(*index, frame),
            Expr::CaptureValue(index) => {
                frame.call.map_or(Ok(Value::Nil), |call| self.capture_value(*index, call, frame.base))
            }
            _ => self.compute(expr, frame),
        }
    }

    fn compute(&mut self, expr: &'a Expr, frame: &Frame<'_, 'a>) -> Fallible<Value<'a>> {
        let budget = self.budget;
        budget.step()?;
        match expr {
            Expr::Path(_, head, steps) => {
                budget.spend(steps.len());
                steps
                    .iter()
                    .try_fold(self.value(head, frame)?, |value, step| value.get(self.value(step, frame)?, budget))
            }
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
            Expr::List(items) => List::collect(items.iter().map(|item| self.value(item, frame)), budget),
            Expr::Map(entries) => {
                let mut map = Map::with_capacity(entries.len(), budget)?;
                for (key, item) in entries {
                    map.insert(self.value(key, frame)?.into_text(budget)?.into(), self.value(item, frame)?)?;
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
            Expr::Text(_) | Expr::Int(_) | Expr::Variable(_) | Expr::CaptureText(_) | Expr::CaptureValue(_) => {
                self.value(expr, frame)
            }
        }
    }

    /// A string that is written in the current escape mode.
    fn build(&mut self, write: impl FnOnce(&mut Self, &mut Buffer<'a>) -> Fallible<()>) -> Fallible<Value<'a>> {
        let mut out = Buffer::new(self.budget, self.escapes_html);
        write(self, &mut out)?;
        out.into_text().map(Value::Text)
    }

    #[inline]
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
        call(&Args { values: &values[..arguments.len()], budget: self.budget, outside: &self.outside })
    }

    #[inline]
    pub(super) fn capture_text(&mut self, index: usize, frame: &Frame<'_, 'a>) -> Fallible<Value<'a>> {
        let Some(call) = frame.call else { return Ok(Value::Nil) };
        match &call.function.captures[index] {
            capture if matches!(capture.shape, Shape::Calls(_)) => self.capture_value(index, call, frame.base),
            capture => {
                Captured::new(self.script, call.tree).text(capture, call.tree.arg(call.node, index)).map(Value::Text)
            }
        }
    }

    #[inline]
    pub(super) fn capture_value(&mut self, index: usize, call: Call<'_, 'a>, base: usize) -> Fallible<Value<'a>> {
        let (capture, arg) = (&call.function.captures[index], call.tree.arg(call.node, index));
        let kept = capture.slot.map(|slot| &mut self.variables[base + slot]);
        if let Some(kept) =
            kept.as_ref().filter(|kept| !matches!(kept, Value::Nil) || matches!(arg.form, Form::Calls(_)))
        {
            return Ok((**kept).clone());
        }
        let value = Captured::new(self.script, call.tree).value(capture, arg);
        match (&value, kept) {
            (Ok(value), Some(kept)) => *kept = value.clone(),
            (Err(_), _) if arg.form != Form::Absent => self.blamed = Some(self.script.span(arg.bytes())),
            _ => {}
        }
        value.map_err(|problem| problem.within(format_args!("the value of `{}`", capture.name)))
    }

    fn given(&mut self, given: Given, frame: &Frame<'_, 'a>) -> Fallible<Value<'a>> {
        Ok(match (given, frame.call) {
            (Given::Context, _) => self.context.clone(),
            (Given::Body, _) => frame.body.clone().unwrap_or(Text::output("")).into(),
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
