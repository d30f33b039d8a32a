//! What `collect` statements gather, such as the imports that the written code needs.

use super::{Expander, Frame};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::value::{Buffer, Key, List, Map, Value};
use crate::engine::reading::program::body::Statement;

#[derive(Default)]
pub(super) struct Collected<'a> {
    /// For each name, a map from the printed form of a value to the value.
    sets: Value<'a>,
    is_read: bool,
    /// Whether something new came after a read.
    is_stale: bool,
}

impl<'a> Expander<'a> {
    pub(super) fn collect(&mut self, name: &'a str, value: Value<'a>) -> Fallible<()> {
        let (budget, name) = (self.budget, Value::output(name));
        if matches!(value, Value::Nil) || self.collected.sets.get(&name, budget)?.get(&value, budget)?.is_truthy() {
            return Ok(());
        }
        let mut place = &mut self.collected.sets;
        for (step, below) in [(&name, 1), (&value, 0)] {
            if let Value::Nil = place {
                *place = Map::with_capacity(1, budget)?.into();
            }
            let Value::Map(map) = place else { return Ok(()) };
            place = Map::make_mut(map)?.entry_mut(Key::of(step, budget)?, &value, below)?;
        }
        self.collected.is_stale |= self.collected.is_read && matches!(place, Value::Nil);
        *place = value;
        Ok(())
    }

    pub(super) fn collected(&mut self, name: &'a str) -> Fallible<Value<'a>> {
        self.collected.is_read = true;
        let set = self.collected.sets.get(&Value::output(name), self.budget)?;
        let entries = if let Value::Map(set) = set { Some(set.iter()) } else { None };
        List::collect(entries.into_iter().flatten().map(|(_, value)| Ok(value.clone())), self.budget)
    }

    /// Runs a file block, again if it collected more after a read, so that imports can stand above the code that needs
    /// them. What it collects is its own.
    pub(super) fn write_file(&mut self, statements: &'a [Statement], frame: &Frame<'_, 'a>) -> Fallible<Buffer<'a>> {
        let of_functions = self.collected.sets.clone();
        let start = self.pending.start();
        loop {
            self.pending.forget_since(start);
            (self.collected.is_read, self.collected.is_stale) = (false, false);
            let mut out = Buffer::new(self.budget, self.escapes_html);
            self.run(statements, frame, &mut out)?;
            if !self.collected.is_stale {
                self.collected.sets = of_functions;
                return Ok(out);
            }
        }
    }
}
