//! Finds the functions that a statement could be from its first token, in the order in which they are tried.

use std::cmp::Reverse;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Element, Function, FunctionId};
use crate::script::lexer::is_punctuation;

/// A function's place in the order, and its id.
type Ranked = (u32, u32);

#[derive(Default)]
pub(crate) struct Dispatch {
    /// Every function that can be a statement, first to be tried first.
    pub order: Vec<FunctionId>,
    by_first_token: HashMap<SmallVec<[u8; 16]>, SmallVec<[Ranked; 2]>>,
    /// Those whose pattern starts with no literal.
    open: Vec<Ranked>,
}

impl Dispatch {
    pub fn new(functions: &[Function]) -> Self {
        let mut order: Vec<_> = (0..functions.len()).filter(|&id| !functions[id].is_fragment).collect();
        order.sort_by_cached_key(|&id| {
            let function = &functions[id];
            let opening = function.pattern.iter().map_while(|element| match element {
                Element::Literal(literal) => Some(literal.tokens.len()),
                Element::Capture(_) => None,
            });
            (Reverse(function.priority), Reverse(opening.sum::<usize>()), &function.name)
        });
        let mut dispatch = Self::default();
        for (rank, &id) in (0..).zip(&order) {
            match functions[id].keyword() {
                Some(keyword) => dispatch
                    .by_first_token
                    .entry(key(keyword.first_token().as_bytes()).into())
                    .or_default()
                    .push((rank, id as u32)),
                None => dispatch.open.push((rank, id as u32)),
            }
        }
        Self { order, ..dispatch }
    }

    #[inline(always)]
    pub fn candidates(&self, first_token: &str) -> Candidates<'_> {
        Candidates {
            keyed: self.by_first_token.get(key(first_token.as_bytes())).map_or(&[], |ranks| ranks),
            open: &self.open,
        }
    }
}

pub(crate) struct Candidates<'d> {
    keyed: &'d [Ranked],
    open: &'d [Ranked],
}

impl Candidates<'_> {
    pub fn is_empty(&self) -> bool {
        self.keyed.is_empty() && self.open.is_empty()
    }
}

impl Iterator for Candidates<'_> {
    type Item = FunctionId;

    #[inline]
    fn next(&mut self) -> Option<FunctionId> {
        let is_keyed_next = self.open.first().is_none_or(|open| self.keyed.first().is_some_and(|keyed| keyed < open));
        let &(_, id) = if is_keyed_next { &mut self.keyed } else { &mut self.open }.split_off_first()?;
        Some(id as FunctionId)
    }
}

/// A literal may match only the front of a run, so punctuation is filed under its first character.
#[inline]
fn key(token: &[u8]) -> &[u8] {
    if token.first().copied().is_some_and(is_punctuation) { &token[..1] } else { token }
}
