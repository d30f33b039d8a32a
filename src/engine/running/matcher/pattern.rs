//! Matches one function's pattern: its literals, its captures and their repetitions.

use super::expected::Expected;
use super::tree::{Arg, Form, NodeId};
use super::{Attempt, Found, Matcher};
use crate::engine::ground::diagnostic::{Code, Fallible, Problem};
use crate::engine::ground::lexical::lexer::TokenKind;
use crate::engine::ground::lexical::literal::Literal;
use crate::engine::ground::lexical::stops::Stops;
use crate::engine::ground::limits::descend;
use crate::engine::reading::program::{Capture, Element, Function, FunctionId, Shape};
use crate::engine::reading::syntax::MAX_NESTING;

/// One capture of a function, as it is being matched.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub id: FunctionId,
    pub function: &'a Function,
    pub index: usize,
    /// Where the pattern as a whole must stop.
    pub stops: Stops,
    /// How many function-typed captures are around it.
    pub depth: usize,
}

impl<'a> Target<'a> {
    #[inline]
    pub fn capture(&self) -> &'a Capture {
        &self.function.captures[self.index]
    }

    #[inline]
    pub fn own_stops(&self) -> Stops {
        let capture = self.capture();
        if capture.is_last { capture.stops.union(self.stops) } else { capture.stops }
    }

    /// Whether the next element of the pattern is a literal that starts with `token`.
    pub fn is_followed_by(&self, token: &str) -> bool {
        self.function.pattern.windows(2).any(|pair| {
            matches!(pair, [Element::Capture(index), Element::Literal(next)]
                if *index == self.index && next.first_token() == token)
        })
    }
}

impl<'a> Matcher<'a> {
    /// Matches from `at`. A failure leaves nodes in the tree, for the caller to take back.
    #[inline]
    pub(super) fn pattern(&mut self, id: FunctionId, mut at: usize, stops: Stops, depth: usize) -> Fallible<Found> {
        let function = &self.script.program.functions[id];
        let start = self.token(at).start;
        let node = self.tree.add(id, function, start);
        let mut target = Target { id, function, index: 0, stops, depth };
        self.script.budget.spend(function.captures.len());
        for element in &function.pattern {
            match element {
                Element::Literal(literal) => match self.literal(literal, at) {
                    Some(end) => at = end,
                    None => return Ok(None),
                },
                &Element::Capture(index) => {
                    target.index = index;
                    let capture = target.capture();
                    if capture.follows_capture {
                        at = self.past_comma(at);
                    }
                    let is_option_next =
                        function.has_options() && capture.is_optional() && self.starts_option(function, at);
                    match if is_option_next { None } else { self.capture(&target, at)? } {
                        Some(arg) => at = self.bind(node, index, arg, at),
                        None if capture.default.is_some() => break,
                        None if capture.is_optional() => {}
                        None => return Ok(None),
                    }
                }
            }
        }
        if function.has_options() {
            let Some(end) = self.options(node, &target, at)? else { return Ok(None) };
            at = end;
        }
        self.tree.end_pattern(node, at);
        Ok(Some((node, at)))
    }

    /// Stores a capture, and gives the offset after it.
    #[inline]
    pub(super) fn bind(&mut self, node: NodeId, index: usize, arg: Arg, at: usize) -> usize {
        self.tree.set(node, index, arg);
        if arg.bytes().is_empty() { at } else { arg.end() }
    }

    #[inline]
    pub(super) fn past_comma(&mut self, at: usize) -> usize {
        let token = self.token(at);
        if token.kind == TokenKind::Punctuation && self.lexer.slice(token) == "," { token.end } else { at }
    }

    #[inline]
    pub(super) fn literal(&mut self, literal: &'a Literal, at: usize) -> Option<usize> {
        self.take_literal(literal, at)
            .map_or_else(|failed_at| self.fail(failed_at, Expected::Literal(literal.text())), Some)
    }

    /// Where a literal ends, or else where it fails.
    #[inline(always)]
    pub(super) fn take_literal(&mut self, literal: &Literal, at: usize) -> Result<usize, usize> {
        let mut end = at;
        for expected in literal.tokens() {
            let token = self.token(end);
            end = self.lexer.front_of(self.lexer.as_text(token), expected).ok_or(end)?;
        }
        Ok(end)
    }

    #[inline(always)]
    pub(super) fn capture(&mut self, target: &Target<'a>, at: usize) -> Fallible<Option<Arg>> {
        match (&target.capture().shape, &target.capture().repeat) {
            (Shape::Tokens { take, .. }, None) => self.take(target, take, at),
            _ => self.rounds(target, at),
        }
    }

    /// Matches a function-typed capture or a list.
    #[inline(never)]
    fn rounds(&mut self, target: &Target<'a>, mut at: usize) -> Fallible<Option<Arg>> {
        let (capture, start, first) = (target.capture(), self.token(at).start, self.tree.mark());
        let mut rounds = 0;
        loop {
            self.script.budget.step()?;
            let from = match &capture.repeat {
                _ if rounds == 0 => Some(at),
                Some(repeat) => self.literal(&repeat.sep, at),
                None => None,
            };
            let (Some(from), before) = (from, self.tree.mark()) else { break };
            let end = match &capture.shape {
                Shape::Calls(_) if rounds > 0 && self.is_own_key(target.function, from) => None,
                Shape::Calls(alternatives) => self.choice(target, alternatives, from)?,
                Shape::Tokens { .. } if rounds > 0 && self.starts_option(target.function, from) => None,
                Shape::Tokens { .. } if rounds > 0 && from == at && self.runs_on(at) => None,
                Shape::Tokens { take, .. } => self.take(target, take, from)?.map(|item| {
                    self.tree.add_item(item);
                    item.end()
                }),
            };
            let Some(end) = end.filter(|&end| end > at || capture.repeat.is_none()) else {
                self.tree.rewind(before);
                break;
            };
            self.lease.cover(self.footprint())?;
            (at, rounds) = (end, rounds + 1);
        }
        let form: Form = if capture.is_list() { self.tree.items_since(first) } else { self.tree.calls_since(first) };
        Ok((rounds >= capture.repeat.as_ref().map_or(1, |repeat| repeat.min))
            .then(|| Arg::new(form, start.min(at)..at)))
    }

    /// Whether no blank follows `at`, so that a list whose items blanks separate cannot go on there.
    fn runs_on(&self, at: usize) -> bool {
        !self.lexer.is_classic && self.lexer.touching(at).is_some()
    }

    /// Adds the first alternative that matches to the list being read, and gives its end.
    fn choice(&mut self, target: &Target<'a>, alternatives: &[FunctionId], at: usize) -> Fallible<Option<usize>> {
        let (mark, stops, depth) = (self.tree.mark(), target.own_stops(), target.depth);
        if depth >= MAX_NESTING {
            let (name, token) = (&target.capture().name, self.token(at));
            let message = format!(
                "`{name}` of `{}` passes the limit of {MAX_NESTING} nested function-typed captures",
                target.function.name
            );
            return Err(Problem::new(Code::Nesting, message).at(self.script.span(token.bytes())));
        }
        for &id in alternatives {
            self.script.budget.step()?;
            let attempt =
                self.script.program.functions[id].has_calls.then_some(Attempt::Call { start: at, function: id, stops });
            if let Some((node, end)) =
                self.remember(attempt, |matcher| descend(depth, || matcher.pattern(id, at, stops, depth + 1)))?
            {
                self.tree.add_call(node);
                return Ok(Some(end));
            }
            self.tree.rewind(mark);
        }
        Ok(None)
    }
}
