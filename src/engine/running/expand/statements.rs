//! Runs the statements of a body.

use super::{Expander, Frame};
use crate::engine::ground::diagnostic::{Fallible, clip};
use crate::engine::ground::value::{Buffer, Value, run_error};
use crate::engine::reading::program::body::{Loop, Statement, StatementKind};

/// How much of the message of an `error` statement is shown.
const MESSAGE_CHARACTERS: usize = 2000;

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
            StatementKind::Let(slot, value) => {
                self.variables[frame.base + slot] = self.value(value, frame)?;
                Ok(())
            }
            StatementKind::If(arms) => {
                for arm in arms {
                    if self.value(&arm.condition, frame).map_err(|problem| problem.or_at(arm.span))?.is_truthy() {
                        return self.run(&arm.body, frame, out);
                    }
                }
                Ok(())
            }
            StatementKind::For(visits, body) => self.visit(visits, frame, |expander| expander.run(body, frame, out)),
            StatementKind::Error(message) => {
                let message = self.in_mode(false, |expander| expander.value(message, frame))?.into_text(self.budget)?;
                Err(run_error(clip(message.as_str(), MESSAGE_CHARACTERS)))
            }
        }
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
        let (collection, budget) = (self.value(&visits.collection, frame)?, self.budget);
        let mut round = |key: &dyn Fn() -> Fallible<Value<'a>>, item: &Value<'a>| {
            budget.step()?;
            if let Some(slot) = visits.key {
                self.variables[frame.base + slot] = key()?;
            }
            self.variables[frame.base + visits.item] = item.clone();
            each(self)
        };
        match &collection {
            Value::Nil => Ok(()),
            Value::List(list) => {
                list.iter().enumerate().try_for_each(|(index, item)| round(&|| Ok(Value::count(index)), item))
            }
            Value::Map(map) => map.iter().try_for_each(|(key, item)| round(&|| key.to_value(budget), item)),
            other => Err(run_error(format!("`for` needs a list or a map, but gets {}", other.describe()))),
        }
    }
}
