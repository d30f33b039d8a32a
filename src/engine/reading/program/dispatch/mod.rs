//! Finds the functions that a statement could be from its first token, in the order in which they are tried.

mod crowd;

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use smallvec::SmallVec;

use super::{Element, Function, FunctionId};
use crate::engine::ground::lexical::lexer::{Lexer, Token, is_punctuation};
use crate::engine::ground::lexical::literal::Literal;
use crowd::{Crowd, FEWEST, LineWords};

/// A function's place in the order, and its id.
type Ranked = (u32, u32);

#[derive(Default)]
pub(crate) struct Dispatch {
    /// Every function that can be a statement, first to be tried first.
    pub order: Vec<FunctionId>,
    /// Those that start with a literal, grouped by its key. The table holds no keys, so that it stays in the cache.
    keyed: HashTable<SmallVec<[Ranked; 2]>>,
    hasher: RandomState,
    /// Those whose pattern starts with no literal.
    open: Vec<Ranked>,
    /// The large groups, `open` among them, by their first function.
    crowds: HashMap<Ranked, Crowd>,
}

impl Dispatch {
    pub fn new(functions: &[Function]) -> Self {
        let mut order: Vec<_> = (0..functions.len()).filter(|&id| !functions[id].is_fragment).collect();
        order.sort_by_cached_key(|&id| {
            let function = &functions[id];
            let opening = function.pattern.iter().map_while(|element| match element {
                Element::Literal(literal) => Some(literal.tokens().len()),
                Element::Capture(_) => None,
            });
            (Reverse(function.priority), Reverse(opening.sum::<usize>()), &function.name)
        });
        let Self { mut keyed, hasher, mut open, .. } = Self::default();
        for (rank, &id) in (0..).zip(&order) {
            let ranked = (rank, id as u32);
            if functions[id].keyword().is_none() {
                open.push(ranked);
                continue;
            }
            let key = key_of(&[ranked], functions);
            let rehash = |group: &SmallVec<_>| hasher.hash_one(key_of(group, functions));
            let group = keyed.entry(hasher.hash_one(key), |group| key_of(group, functions) == key, rehash);
            group.or_insert_with(SmallVec::new).get_mut().push(ranked);
        }
        let groups = keyed.iter().map(SmallVec::as_slice).chain([open.as_slice()]);
        let large = groups.filter(|group| group.len() >= FEWEST);
        let crowds = large.map(|group| (group[0], Crowd::new(group, functions))).collect();
        Self { order, keyed, hasher, open, crowds }
    }

    /// `functions` are those that it was made from.
    #[inline(always)]
    pub fn candidates(&self, first_token: &[u8], functions: &[Function]) -> Candidates<'_> {
        let key = key(first_token);
        let group = self.keyed.find(self.hasher.hash_one(key), |group| key_of(group, functions) == key);
        Candidates { keyed: group.map_or(&[], |group| group), open: &self.open, narrowed: Vec::new() }
    }

    /// The candidates for the statement that starts with `first`, perhaps without some that cannot match its line.
    #[inline(always)]
    pub fn likely_candidates(&self, lexer: &Lexer<'_>, first: Token, functions: &[Function]) -> Candidates<'_> {
        let all = self.candidates(&lexer.text.as_bytes()[first.bytes()], functions);
        if all.keyed.len().max(all.open.len()) < FEWEST { all } else { self.narrow(all, lexer, first) }
    }

    #[inline(never)]
    fn narrow<'d>(&self, all: Candidates<'d>, lexer: &Lexer<'_>, first: Token) -> Candidates<'d> {
        let Some(line) = LineWords::read(lexer, first) else { return all };
        let mut narrowed = Vec::new();
        for group in [all.keyed, all.open] {
            match group.first().and_then(|first| self.crowds.get(first)?.fitting(&line)) {
                Some(fitting) => narrowed.extend(fitting),
                None => narrowed.extend(group),
            }
        }
        narrowed.sort_unstable_by_key(|&ranked: &Ranked| Reverse(ranked));
        Candidates { keyed: &[], open: &[], narrowed }
    }
}

pub(crate) struct Candidates<'d> {
    keyed: &'d [Ranked],
    open: &'d [Ranked],
    /// In place of the other two, with the first to be tried last.
    narrowed: Vec<Ranked>,
}

impl Candidates<'_> {
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn len(&self) -> usize {
        self.keyed.len() + self.open.len() + self.narrowed.len()
    }
}

impl Iterator for Candidates<'_> {
    type Item = FunctionId;

    #[inline]
    fn next(&mut self) -> Option<FunctionId> {
        let is_keyed_next = self.open.first().is_none_or(|open| self.keyed.first().is_some_and(|keyed| keyed < open));
        let next = if is_keyed_next { &mut self.keyed } else { &mut self.open }.split_off_first();
        let (_, id) = next.copied().or_else(|| self.narrowed.pop())?;
        Some(id as FunctionId)
    }
}

/// A literal may match only the front of a run, so punctuation is filed under its first character.
#[inline]
fn key(token: &[u8]) -> &[u8] {
    if token.first().copied().is_some_and(is_punctuation) { &token[..1] } else { token }
}

#[inline(always)]
fn key_of<'f>(group: &[Ranked], functions: &'f [Function]) -> &'f [u8] {
    let keyword = group.first().and_then(|&(_, id)| functions[id as usize].keyword());
    key(keyword.map_or("", Literal::first_token).as_bytes())
}
