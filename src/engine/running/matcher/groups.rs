//! Takes a group: all from an opening delimiter to the closing one that balances it.

use std::ops::Range;

use foldhash::HashMap;

use super::Matcher;
use super::expected::Expected;
use super::tree::{Arg, Form, Indices};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::lexer::{Token, TokenKind};
use crate::engine::ground::lexical::literal::Literal;
use crate::engine::ground::limits::{Budget, Lease};

#[derive(Clone)]
enum Ending {
    /// With the bytes of the closing delimiter.
    Closed(Range<usize>),
    /// At a token that cannot be read.
    Broken(usize),
    Unclosed,
}

/// How the groups end that earlier ones held. If the outer statement fails, each of those may start a statement of its
/// own, and would have the rest of the script searched again.
pub(super) struct InnerGroups<'a> {
    /// By their delimiters and the end of the opening one.
    endings: HashMap<(*const [Literal; 2], usize), Ending>,
    /// None of them starts after this.
    last_start: usize,
    lease: Lease<'a>,
}

impl<'a> InnerGroups<'a> {
    pub fn new(budget: &'a Budget<'a>) -> Self {
        Self { endings: HashMap::default(), last_start: 0, lease: Lease::new(budget) }
    }

    fn note(&mut self, delimiters: &[Literal; 2], inside: usize, ending: Ending) -> Fallible<()> {
        self.lease.grow(4 * size_of::<Ending>())?;
        self.endings.insert((delimiters, inside), ending);
        self.last_start = self.last_start.max(inside);
        Ok(())
    }
}

impl<'a> Matcher<'a> {
    pub(super) fn group(&mut self, delimiters: &'a [Literal; 2], first: Token) -> Fallible<Option<Arg>> {
        let [open, close] = delimiters;
        let Some(inside) = open.take_whole(&self.lexer, first) else { return Ok(None) };
        if inside > self.inner_groups.last_start && !self.inner_groups.endings.is_empty() {
            self.inner_groups = InnerGroups::new(self.script.budget);
        }
        let known = self.inner_groups.endings.get(&(delimiters, inside)).cloned();
        Ok(match known.map_or_else(|| self.find_ending(delimiters, inside), Ok)? {
            Ending::Closed(closing) => {
                Some(Arg::new(Form::Group(Indices::new(inside..closing.start)), first.start..closing.end))
            }
            Ending::Broken(at) => self.fail(at, Expected::Literal(close.text())),
            Ending::Unclosed => self.fail(self.lexer.line_end(inside), Expected::Literal(close.text())),
        })
    }

    fn find_ending(&mut self, delimiters: &'a [Literal; 2], inside: usize) -> Fallible<Ending> {
        let ([open, close], mut lease) = (delimiters, Lease::new(self.script.budget));
        let (mut at, mut line_start, mut inner) = (inside, 0, Vec::new());
        let ending = loop {
            self.script.budget.step()?;
            let next = self.token(at);
            let next = self.lexer.upcoming_from(self.lexer.as_text(next));
            let token = next.token;
            self.script.budget.spend_on_bytes(token.start - at);
            line_start = next.line_start.unwrap_or(line_start);
            match token.kind {
                TokenKind::Invalid => break Ending::Broken(token.start),
                TokenKind::LineEnd => break Ending::Unclosed,
                _ => at = token.end,
            }
            if let Some(end) = close.take_whole(&self.lexer, token) {
                match inner.pop() {
                    None => break Ending::Closed(token.start..end),
                    Some(start) if start < line_start => {
                        self.inner_groups.note(delimiters, start, Ending::Closed(token.start..end))?;
                    }
                    Some(_) => {}
                }
                at = end;
            } else if let Some(end) = open.take_whole(&self.lexer, token) {
                inner.push(end);
                lease.cover(2 * size_of_val(inner.as_slice()))?;
                at = end;
            }
        };
        inner.into_iter().try_for_each(|start| self.inner_groups.note(delimiters, start, ending.clone()))?;
        Ok(ending)
    }
}
