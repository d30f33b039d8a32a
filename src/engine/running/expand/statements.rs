//! Runs the statements of a body.

use either::Either;

use super::{Expander, Frame};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::value::{Buffer, Value, run_error};
use crate::engine::reading::program::body::{Arm, Expr, Loop, Statement, StatementKind};

impl<'a> Expander<'a> {
    #[inline(never)]
    pub(super) fn run(
        &mut self,
        statements: &'a [Statement],
        frame: &Frame<'_, 'a>,
        out: &mut Buffer<'a>,
    ) -> Fallible<()> {
        for statement in statements {
            self.execute(statement, frame, out).map_err(|problem| problem.or_at(statement.span))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn execute(&mut self, statement: &'a Statement, frame: &Frame<'_, 'a>, out: &mut Buffer<'a>) -> Fallible<()> {
        self.budget.step()?;
        match &statement.kind {
            StatementKind::Write(parts) => self.write_parts(parts, frame, out),
            StatementKind::Change { verb, steps, value } => self.change(*verb, steps, value, frame),
            StatementKind::Let(slot, value) => self.assign(*slot, value, frame),
            StatementKind::If(arms) => match self.taken(arms, frame)? {
                [] => Ok(()),
                body => self.run(body, frame, out),
            },
            StatementKind::For(visits, body) => self.visit(visits, frame, |expander| expander.run(body, frame, out)),
            StatementKind::Error(message, place) => self.raise(message, place.as_deref(), frame),
            StatementKind::Collect(name, value) => self.value(value, frame).and_then(|value| self.collect(name, value)),
            StatementKind::Emit(value) => self.value(value, frame).and_then(|value| self.emit(value, frame)),
            StatementKind::Risk(risk) => self.take_risk(*risk),
            StatementKind::Return(_) => Ok(()),
        }
    }

    #[inline(always)]
    fn assign(&mut self, slot: usize, value: &'a Expr, frame: &Frame<'_, 'a>) -> Fallible<()> {
        self.variables[frame.base + slot] = self.value(value, frame)?;
        Ok(())
    }

    /// The statements of the first arm whose condition holds.
    #[inline(always)]
    fn taken(&mut self, arms: &'a [Arm], frame: &Frame<'_, 'a>) -> Fallible<&'a [Statement]> {
        for arm in arms {
            if self.holds(&arm.condition, frame).map_err(|problem| problem.or_at(arm.span))? {
                return Ok(&arm.body);
            }
        }
        Ok(&[])
    }

    /// Runs statements that write nothing, up to the first `return`.
    pub(super) fn returned(
        &mut self,
        statements: &'a [Statement],
        frame: &Frame<'_, 'a>,
    ) -> Fallible<Option<Value<'a>>> {
        for statement in statements {
            let mut found = None;
            let result = self.budget.step().and_then(|()| match &statement.kind {
                StatementKind::Return(value) => self.value(value, frame).map(|value| found = Some(value)),
                StatementKind::Let(slot, value) => self.assign(*slot, value, frame),
                StatementKind::If(arms) => match self.taken(arms, frame)? {
                    [] => Ok(()),
                    body => self.returned(body, frame).map(|value| found = value),
                },
                StatementKind::For(visits, body) => self.visit_while(visits, frame, |expander| {
                    found = expander.returned(body, frame)?;
                    Ok(found.is_none())
                }),
                _ => self.run(std::slice::from_ref(statement), frame, &mut Buffer::new(self.budget, self.escapes_html)),
            });
            result.map_err(|problem| problem.or_at(statement.span))?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    pub(super) fn in_mode<T>(&mut self, escapes_html: bool, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.escapes_html, escapes_html);
        let result = evaluate(self);
        self.escapes_html = before;
        result
    }

    /// Calls `each` once for every item of a loop's collection, with its variables set.
    #[inline(never)]
    pub(super) fn visit(
        &mut self,
        visits: &'a Loop,
        frame: &Frame<'_, 'a>,
        mut each: impl FnMut(&mut Self) -> Fallible<()>,
    ) -> Fallible<()> {
        self.visit_while(visits, frame, |expander| each(expander).map(|()| true))
    }

    /// Stops once `each` gives false.
    #[inline(always)]
    pub(super) fn visit_while(
        &mut self,
        visits: &'a Loop,
        frame: &Frame<'_, 'a>,
        mut each: impl FnMut(&mut Self) -> Fallible<bool>,
    ) -> Fallible<()> {
        let collection = self.value(&visits.collection, frame)?;
        let items = match &collection {
            Value::Nil => return Ok(()),
            Value::List(list) => Either::Left(list.iter().map(|item| (None, item))),
            Value::Map(map) => Either::Right(map.iter().map(|(key, item)| (Some(key), item))),
            other => return Err(run_error(format!("`for` needs a list or a map, but gets {}", other.describe()))),
        };
        for (index, (key, item)) in items.enumerate() {
            self.budget.step()?;
            if let Some(slot) = visits.key {
                self.variables[frame.base + slot] =
                    key.map_or(Ok(Value::count(index)), |key| key.to_value(self.budget))?;
            }
            self.variables[frame.base + visits.item] = item.clone();
            if let Some(filter) = &visits.filter
                && !self.holds(filter, frame)?
            {
                continue;
            }
            if !each(self)? {
                break;
            }
        }
        Ok(())
    }
}
