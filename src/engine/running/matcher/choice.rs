//! Chooses the function of a statement: the first candidate whose header, block and end all match.

use super::expected::Expected;
use super::{Attempt, Found, Matcher, Place};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::lexer::{Token, TokenKind};
use crate::engine::ground::lexical::literal::Literal;
use crate::engine::reading::program::{Block, Candidates, Function, FunctionId};

impl<'a> Matcher<'a> {
    #[inline(always)]
    pub(super) fn choose(&mut self, first: Token, place: Place<'a>) -> Fallible<Found> {
        let (program, mark) = (self.script.program, self.tree.mark());
        let (mut candidates, misspelt_sections) = (self.candidates(first), self.failures.misspelt_sections);
        while let Some(id) = candidates.next() {
            let function = &program.functions[id];
            self.script.budget.step()?;
            // A catch-all rule must not take the header of a block that failed for a misspelt section.
            let would_hide_fault = self.failures.misspelt_sections > misspelt_sections && function.keyword().is_none();
            if would_hide_fault || !function.is_allowed_in(place.parent) {
                continue;
            }
            self.latest = (first.start, first);
            let found = match function.block.as_deref() {
                None => self.header(id, function, first.start)?,
                Some(block) => {
                    let place = Place { may_retry: place.may_retry || !candidates.is_empty(), ..place };
                    self.header_and_block(id, block, first.start, place)?
                }
            };
            match found {
                Some((_, end)) if !self.ends_statement(function, end, place) => {}
                Some((_, end)) if !candidates.is_empty() && self.leaves_text(function, first, end, place)? => {}
                Some(_) if function.is_closer && self.is_stray(id, place) => break,
                Some(_) if place.depth == 0 => return Ok(found),
                Some(_) => return self.lease.cover(self.footprint()).map(|()| found),
                None => {}
            }
            self.tree.rewind(mark);
        }
        Ok(None)
    }

    /// Whether a statement that ends at `end` would drop `#pricing` as a comment, though one with its keyword takes it.
    #[inline]
    fn leaves_text(&mut self, function: &Function, first: Token, end: usize, place: Place<'a>) -> Fallible<bool> {
        let next = self.token(end);
        if function.block.is_some() || next.kind != TokenKind::LineEnd || !self.lexer.as_text(next).is_content() {
            return Ok(false);
        }
        let (functions, mark) = (&self.script.program.functions, self.tree.mark());
        for id in self.candidates(first).skip_while(|&id| !std::ptr::eq(&functions[id], function)).skip(1) {
            let other = &functions[id];
            self.script.budget.step()?;
            if other.keyword().is_some() && other.block.is_none() && other.is_allowed_in(place.parent) {
                let found = self.header(id, other, first.start)?;
                self.tree.rewind(mark);
                if found.is_some_and(|(_, further)| further > end && self.ends_statement(other, further, place)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    #[inline(always)]
    pub(super) fn candidates(&self, first: Token) -> Candidates<'a> {
        let program = self.script.program;
        let candidates = program.dispatch.likely_candidates(&self.lexer, first, &program.functions);
        self.script.budget.spend(candidates.len() / 8);
        candidates
    }

    /// Matches a function's pattern and its lookahead.
    #[inline(always)]
    pub(super) fn header(&mut self, id: FunctionId, function: &'a Function, start: usize) -> Fallible<Found> {
        let found = self.pattern(id, start, function.stops, 0)?.filter(|&(_, end)| end > start);
        if let (Some((_, end)), Some(wants_indent)) = (found, function.lookahead)
            && self.is_followed_by_indent(start, end) != wants_indent
        {
            return Ok(self.fail(end, Expected::Indent(wants_indent)));
        }
        Ok(found)
    }

    #[inline(never)]
    fn header_and_block(
        &mut self,
        id: FunctionId,
        block: &'a Block,
        start: usize,
        place: Place<'a>,
    ) -> Fallible<Found> {
        let attempt = Attempt::Block { start, function: id, is_in_sequence: place.is_in_sequence };
        let misspelt_sections = self.failures.misspelt_sections;
        let found = self.remember(Some(attempt).filter(|_| place.depth > 0 && place.may_retry), |matcher| {
            let Some((node, end)) = matcher.header(id, &matcher.script.program.functions[id], start)? else {
                return Ok(None);
            };
            let Some(opened) = matcher.opening(block, end) else {
                return Ok(matcher.ends_without_block(id, end, place).then_some((node, end)));
            };
            Ok(matcher.block(node, block, opened, place)?.map(|end| (node, end)))
        })?;
        if found.is_none() && self.failures.misspelt_sections > 0 {
            self.failures.note_failed_block(start, misspelt_sections);
        }
        Ok(found)
    }

    #[inline(always)]
    pub(super) fn ends_statement(&mut self, function: &Function, at: usize, place: Place<'a>) -> bool {
        let continuations = match function.block.as_deref() {
            None => &[][..],
            Some(Block::Delimited { continuations, .. }) => continuations,
            Some(_) => return true,
        };
        self.is_statement_end(at, place, continuations)
    }

    #[inline(always)]
    fn is_statement_end(&mut self, at: usize, place: Place<'a>, continuations: &[Literal]) -> bool {
        place.is_in_sequence
            || self.token(at).kind == TokenKind::LineEnd
            || place.closing.into_iter().chain(continuations).any(|literal| literal.take(&self.lexer, at).is_ok())
            || self.fail::<()>(at, Expected::End).is_some()
    }

    /// Whether a header that opens no block at `at` is a whole statement.
    pub(super) fn ends_without_block(&mut self, id: FunctionId, at: usize, place: Place<'a>) -> bool {
        self.script.program.functions[id].is_block_optional && self.is_statement_end(at, place, &[])
    }

    /// Whether a closer that has won as a statement is an error here.
    pub(super) fn is_stray(&self, closer: FunctionId, place: Place<'a>) -> bool {
        let parent = place.parent.map(|parent| self.script.program.functions[parent].block.as_deref());
        !self.script.program.is_classic
            || matches!(parent, Some(Some(Block::Indented { sections, closer: own })) if sections.is_empty() && *own == Some(closer))
    }
}
