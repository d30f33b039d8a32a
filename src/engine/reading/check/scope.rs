//! The names that a body can use at one point.

use foldhash::HashMap;

use super::Checker;
use crate::engine::ground::diagnostic::{Code, Problem};
use crate::engine::ground::source::Span;
use crate::engine::reading::program::body::Given;
use crate::engine::reading::syntax::ast::Word;

const RESERVED: [&str; 7] = ["true", "false", "null", "not", "and", "or", "context"];

type Givens = &'static [(&'static str, Given)];

pub(super) const IN_FUNCTION: Givens = &Given::NAMED;
pub(super) const IN_FILE_BLOCK: Givens = IN_FUNCTION.split_at(3).0;
pub(super) const IN_MACRO: Givens = IN_FUNCTION.split_at(1).0;

#[derive(Clone, Copy)]
pub(super) enum Binding {
    Capture(usize),
    Section(usize),
    Variable(usize),
    Given(Given),
}

#[derive(Default)]
pub(super) struct Scope<'c> {
    bindings: HashMap<&'c str, (Binding, Span)>,
    /// Each name in the order of its declaration, with what it hides.
    declared: Vec<(&'c str, Option<(Binding, Span)>)>,
    given: Givens,
    pub slots: usize,
    pub uses_children: bool,
    /// The variable of `emitted`, once something has read it.
    pub emitted: Option<usize>,
}

impl<'c> Scope<'c> {
    pub fn reset(&mut self, given: Givens) {
        self.leave(0);
        (self.given, self.slots, self.uses_children, self.emitted) = (given, 0, false, None);
    }

    /// Only a function may change the context.
    pub fn is_function(&self) -> bool {
        self.given.len() == IN_FUNCTION.len()
    }

    pub fn new_slot(&mut self) -> usize {
        self.slots += 1;
        self.slots - 1
    }

    pub fn new_variable(&mut self) -> Binding {
        Binding::Variable(self.new_slot())
    }

    /// Starts a block. [`leave`](Self::leave) takes the result.
    pub fn enter(&self) -> usize {
        self.declared.len()
    }

    pub fn leave(&mut self, block: usize) {
        for (name, hidden) in self.declared.drain(block..).rev() {
            match hidden {
                Some(hidden) => self.bindings.insert(name, hidden),
                None => self.bindings.remove(name),
            };
        }
    }

    /// The variables declared since `block` that hide no other name.
    pub fn fresh_variables(&self, block: usize) -> HashMap<&'c str, (usize, Span)> {
        let fresh = self.declared[block..].iter().filter(|(name, hidden)| hidden.is_none() && !self.is_given(name));
        let variable = |&(name, _): &(&'c str, _)| match self.bindings.get(name)? {
            &(Binding::Variable(slot), span) => Some((name, (slot, span))),
            _ => None,
        };
        fresh.filter_map(variable).collect()
    }

    /// Gives what the name hides.
    pub fn bind(&mut self, name: &'c str, binding: Binding, span: Span) -> Option<(Binding, Span)> {
        let hidden = self.bindings.insert(name, (binding, span));
        self.declared.push((name, hidden));
        hidden
    }

    pub fn find(&mut self, name: &str) -> Option<Binding> {
        let given = || self.given.iter().find(|(known, _)| *known == name).map(|(_, given)| Binding::Given(*given));
        let found = self.bindings.get(name).map(|(binding, _)| *binding).or_else(given);
        self.uses_children |= matches!(found, Some(Binding::Given(Given::Children)));
        if found.is_none() && name == "emitted" && self.can_emit() {
            self.emitted = self.emitted.or_else(|| Some(self.new_slot()));
            return self.emitted.map(Binding::Variable);
        }
        found
    }

    pub fn can_emit(&self) -> bool {
        self.given.len() > IN_MACRO.len()
    }

    pub fn has(&self, name: &str) -> bool {
        self.bindings.contains_key(name) || self.is_given(name)
    }

    fn is_given(&self, name: &str) -> bool {
        self.given.iter().any(|(given, _)| *given == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.bindings.keys().copied().chain(self.given.iter().map(|(name, _)| *name))
    }
}

impl<'c> Checker<'c> {
    /// Binds a name, and gives the place of the one that it hides.
    pub(super) fn declare(&mut self, name: &'c Word, binding: Binding) -> Option<Span> {
        if RESERVED.contains(&name.text.as_str()) {
            let problem =
                Problem::new(Code::Declaration, format!("`{}` is a reserved word, and cannot be a name", name.text));
            self.report(
                problem
                    .at(name.span)
                    .help("pick another name; `key` lets a script spell an option or a flag in any way"),
            );
            return None;
        }
        self.scope.bind(&name.text, binding, name.span).map(|(_, span)| span)
    }

    pub(super) fn declare_once(&mut self, name: &'c Word, binding: Binding) {
        if let Some(other) = self.declare(name, binding) {
            let problem = Problem::new(Code::Duplicate, format!("the name `{}` is declared twice", name.text));
            self.report(problem.at(other.max(name.span)).label(other.min(name.span), "the earlier one is here"));
        }
    }
}
