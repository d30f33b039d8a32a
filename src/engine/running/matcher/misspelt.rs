//! Guesses the block that a faulty header was meant to open, so that its body is not reported line by line.

use super::{Matcher, Place};
use crate::engine::ground::diagnostic::{Fallible, nearest};
use crate::engine::ground::lexical::lexer::{Token, TokenKind};
use crate::engine::reading::program::{Block, Function, FunctionId};

/// How many lines above a statement its header is looked for.
const LINES_SEARCHED: usize = 200;

impl<'a> Matcher<'a> {
    /// The block function that a line with an unknown keyword looks like a header of.
    pub(super) fn block_meant_by(
        &mut self,
        first: Token,
        end: usize,
        place: Place<'a>,
    ) -> Fallible<Option<FunctionId>> {
        if first.kind != TokenKind::Word || !self.is_followed_by_indent(first.start, end) {
            return Ok(None);
        }
        if let Some(id) = self.block_spelt_like(first, place) {
            return Ok(Some(id));
        }
        // The first line of its body may be one that stands only in a certain block.
        let (functions, inner) = (&self.script.program.functions, self.upcoming(end).token);
        let mark = self.tree.mark();
        let misplaced = self.first_verdict(inner, place, false)?;
        self.tree.rewind(mark);
        let mut parents = misplaced.iter().flat_map(|(id, _)| functions[*id].within.iter().flatten().copied());
        Ok(parents.find(|&id| functions[id].is_allowed_in(place.parent)))
    }

    /// The block function whose keyword is `word` or close to it. One that may stand in `place` comes first.
    pub(super) fn block_spelt_like(&mut self, word: Token, place: Place<'a>) -> Option<FunctionId> {
        let (functions, typed) = (&self.script.program.functions, self.lexer.slice(word));
        *self.failures.meant.entry((typed, place.parent)).or_insert_with(|| {
            self.script.budget.spend(10 * functions.len());
            let keyword = |function: &'a Function| Some(function.block.as_ref().and(function.keyword())?.first_token());
            let keywords = || functions.iter().filter_map(keyword);
            let meant = keywords().find(|keyword| *keyword == typed).or_else(|| nearest(typed, keywords()))?;
            let namesakes = (0..functions.len()).filter(|&id| keyword(&functions[id]) == Some(meant));
            namesakes.min_by_key(|&id| !functions[id].is_allowed_in(place.parent))
        })
    }

    /// A misspelt header that a catch-all rule took for a statement, and the function that it was meant to be. The
    /// sign of it is `first`: a statement of the function `id`, which that block would hold or be closed by.
    pub(super) fn swallowed_header(
        &mut self,
        first: Token,
        id: FunctionId,
        place: Place<'a>,
    ) -> Option<(Token, FunctionId)> {
        let functions = &self.script.program.functions;
        let header = self.line_above(first, functions[id].is_closer).filter(|header| header.kind == TokenKind::Word)?;
        let typed = self.lexer.slice(header);
        let is_spelt_right = |function: &Function| function.keyword().is_none_or(|it| it.first_token() == typed);
        if place.parent.is_some_and(|parent| is_spelt_right(&functions[parent])) {
            return None;
        }
        let meant = self.block_spelt_like(header, place).filter(|&meant| !is_spelt_right(&functions[meant]))?;
        let fits = functions[meant].closer() == Some(id) || functions[id].within.contains(&Some(meant));
        // The stand-in must take the statement, or reading would not get past it.
        let is_read = self.lexer.token(self.lexer.line_start(first.start)).start == first.start
            && matches!(functions[meant].block.as_deref(), Some(Block::Indented { .. }));
        (fits && is_read && self.failures.unmatched.insert(header.start)).then_some((header, meant))
    }

    /// The first token of the nearest line above that of `token` with less indent, or for a closer with no more.
    fn line_above(&self, token: Token, is_closer: bool) -> Option<Token> {
        let mut line = self.lexer.line_start(token.start);
        let indent = self.lexer.indent(line);
        for _ in 0..LINES_SEARCHED {
            let end = line.checked_sub(1)?;
            line = self.lexer.line_start(end);
            self.script.budget.spend(1);
            self.script.budget.spend_on_bytes(end - line);
            let (first, depth) = (self.lexer.token(line), self.lexer.indent(line).order(indent));
            if first.kind != TokenKind::LineEnd && (depth.is_lt() || (is_closer && depth.is_eq())) {
                return Some(first);
            }
        }
        None
    }

    /// The section of `function` that a line with only the word `name` was meant to start.
    pub(super) fn section_meant_by(&mut self, name: Token, function: &Function) -> Option<usize> {
        let closer = &self.script.program.functions[function.closer()?];
        let typed = self.lexer.slice(name);
        let is_closer = closer.keyword().is_some_and(|keyword| keyword.first_token() == typed);
        if is_closer || name.kind != TokenKind::Word || self.token(name.end).kind != TokenKind::LineEnd {
            return None;
        }
        let names = || function.sections().iter().map(|section| section.text.as_str());
        self.script.budget.spend(10 * function.sections().len());
        let meant = nearest(typed, names())?;
        names().position(|name| name == meant)
    }
}
