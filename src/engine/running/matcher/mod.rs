//! Reads a script, one top-level statement at a time, into a [`Tree`] of calls, and checks what they capture.
//!
//! This stage knows patterns, blocks and types. It never looks at a function's body.
//!
//! A statement is first matched strictly: any failure inside it just means that the next candidate is tried. Only if
//! no candidate is left does the same code go over it again, now reporting what it meets and reading on.

mod bind;
mod blocks;
mod captured;
mod caret;
mod checks;
mod excerpts;
mod expected;
mod explain;
mod groups;
mod indents;
mod misspelt;
mod names;
mod options;
mod pasted;
mod pattern;
mod recovery;
mod tokens;
pub(crate) mod tree;
mod words;

use foldhash::HashMap;

pub(crate) use bind::Inputs;
pub(crate) use captured::Captured;
pub(crate) use caret::{CARET, Caret};
pub(crate) use checks::Checks;
pub(crate) use expected::Expected;
pub(crate) use names::Names;

use crate::engine::ground::diagnostic::{Code, Fallible, Problem, Problems};
use crate::engine::ground::lexical::lexer::{Lexer, Token, TokenKind};
use crate::engine::ground::lexical::literal::Literal;
use crate::engine::ground::lexical::stops::Stops;
use crate::engine::ground::limits::{Budget, Lease};
use crate::engine::ground::source::{FileId, Sources, Span};
use crate::engine::reading::program::{Block, Candidates, Function, FunctionId, Program};
use crate::engine::running::script::expression::Parser;
use crate::engine::running::script::preprocess::shebang_length;
use expected::Expectations;
use groups::InnerGroups;
use tree::{NodeId, Tree};

/// A script that is ready to be read, with the library and the budget of its run.
#[derive(Clone, Copy)]
pub(crate) struct Script<'a> {
    pub program: &'a Program,
    pub sources: &'a Sources<'a>,
    pub file: FileId,
    pub text: &'a str,
    pub budget: &'a Budget<'a>,
}

impl<'a> Script<'a> {
    pub fn span(&self, bytes: std::ops::Range<usize>) -> Span {
        Span::new(self.file, bytes)
    }

    pub fn lexer(&self) -> Lexer<'a> {
        Lexer::new(self.text, &self.program.comments).classic(self.program.is_classic)
    }
}

/// A node and the offset at which all of it ends, or `None` if the text does not match.
type Found = Option<(NodeId, usize)>;

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Place<'a> {
    parent: Option<FunctionId>,
    depth: usize,
    /// The closing delimiter of the block that it is directly in.
    closing: Option<&'a Literal>,
    is_in_sequence: bool,
    /// Whether a statement that fails is reported and passed over, instead of failing the block around it.
    recovers: bool,
    /// Whether this text can be read again, so that its blocks are worth remembering.
    may_retry: bool,
}

/// What makes two attempts give the same result.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Attempt {
    Block { start: usize, function: FunctionId, is_in_sequence: bool },
    Call { start: usize, function: FunctionId, stops: Stops },
}

pub(crate) struct Matcher<'a> {
    script: Script<'a>,
    lexer: Lexer<'a>,
    expressions: Parser<'a>,
    pub tree: Tree,
    pub problems: Problems,
    /// Where the next top-level statement is looked for.
    at: usize,
    is_ascii: bool,
    /// The latest token, and the offset from which it was looked for. Candidates mostly ask for the same one.
    latest: (usize, Token),
    remembered: HashMap<Attempt, Found>,
    /// What ends a piece of text because it may close the innermost enclosed block.
    closing_stops: Stops,
    inner_groups: InnerGroups<'a>,
    /// Gathered only while a failure is being explained.
    expectations: Option<Expectations<'a>>,
    pub failures: recovery::Failures<'a>,
    lease: Lease<'a>,
}

impl<'a> Matcher<'a> {
    pub fn new(script: Script<'a>, problems: Problems) -> Self {
        let (lexer, at) = (script.lexer(), shebang_length(script.text));
        Self {
            script,
            lexer,
            expressions: Parser::new(lexer, script.file, script.budget),
            tree: Tree::default(),
            problems,
            at,
            is_ascii: script.text.is_ascii(),
            latest: (at, lexer.token(at)),
            remembered: HashMap::default(),
            closing_stops: Stops::default(),
            inner_groups: InnerGroups::new(script.budget),
            expectations: None,
            failures: recovery::Failures::default(),
            lease: Lease::new(script.budget),
        }
    }

    /// Replaces the tree with that of the next top-level statement.
    #[inline]
    pub fn next_statement(&mut self) -> Fallible<Option<NodeId>> {
        loop {
            self.tree.clear();
            self.expressions.forget();
            if !self.remembered.is_empty() {
                self.remembered = HashMap::default();
            }
            let next = self.upcoming(self.at);
            if next.is_script_end() {
                return Ok(None);
            }
            let (node, end) = self
                .statement(next.token, Place { recovers: true, ..Place::default() })?
                .unwrap_or((None, self.lexer.text.len()));
            self.at = end;
            if let Some(node) = node {
                if !self.is_ascii {
                    self.warn_of_pasted_words(node);
                }
                return Ok(Some(node));
            }
        }
    }

    /// Reads one statement. Where the place recovers it always gets past something, though perhaps with no node.
    #[inline(always)]
    fn statement(&mut self, first: Token, place: Place<'a>) -> Fallible<Option<(Option<NodeId>, usize)>> {
        let mark = self.tree.mark();
        match self.choose(first, Place { recovers: false, ..place }) {
            Ok(Some((node, end))) => Ok(Some((Some(node), end))),
            Err(problem) if problem.code() != Code::Nesting || !place.recovers => Err(self.located(problem, first)),
            Ok(None) if !place.recovers => Ok(None),
            _ => {
                self.tree.rewind(mark);
                self.recover(first, place).map(Some).map_err(|problem| self.located(problem, first))
            }
        }
    }

    /// A limit knows no place, so it gets that of the statement that reached it.
    #[cold]
    fn located(&self, problem: Problem, first: Token) -> Problem {
        problem.or_at(self.script.span(first.bytes()))
    }

    #[inline(always)]
    fn choose(&mut self, first: Token, place: Place<'a>) -> Fallible<Found> {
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
    fn candidates(&self, first: Token) -> Candidates<'a> {
        let program = self.script.program;
        let candidates = program.dispatch.likely_candidates(&self.lexer, first, &program.functions);
        self.script.budget.spend(candidates.len() / 8);
        candidates
    }

    /// Matches a function's pattern and its lookahead.
    #[inline(always)]
    fn header(&mut self, id: FunctionId, function: &'a Function, start: usize) -> Fallible<Found> {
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

    /// Tries each attempt once, so that retrying is not exponential in the nesting.
    #[inline]
    fn remember(
        &mut self,
        attempt: Option<Attempt>,
        read: impl FnOnce(&mut Self) -> Fallible<Found>,
    ) -> Fallible<Found> {
        if let Some(known) = attempt.and_then(|attempt| self.remembered.get(&attempt)) {
            return Ok(*known);
        }
        let found = read(self)?;
        if let Some(attempt) = attempt {
            self.lease.cover(self.footprint())?;
            self.remembered.insert(attempt, found);
            if found.is_some() {
                self.tree.keep_all();
            }
        }
        Ok(found)
    }

    #[inline]
    fn footprint(&self) -> usize {
        self.tree.footprint() + 2 * self.remembered.len() * size_of::<(Attempt, Found)>()
    }

    #[inline(always)]
    fn ends_statement(&mut self, function: &Function, at: usize, place: Place<'a>) -> bool {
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
    fn ends_without_block(&mut self, id: FunctionId, at: usize, place: Place<'a>) -> bool {
        self.script.program.functions[id].is_block_optional && self.is_statement_end(at, place, &[])
    }

    /// Whether a closer that has won as a statement is an error here.
    fn is_stray(&self, closer: FunctionId, place: Place<'a>) -> bool {
        let parent = place.parent.map(|parent| self.script.program.functions[parent].block.as_deref());
        !self.script.program.is_classic
            || matches!(parent, Some(Some(Block::Indented { sections, closer: own })) if sections.is_empty() && *own == Some(closer))
    }

    #[inline(always)]
    fn token(&mut self, at: usize) -> Token {
        if self.latest.0 != at {
            self.latest = (at, self.lexer.token(at));
            self.script.budget.spend_on_bytes(self.latest.1.end - at);
        }
        self.latest.1
    }

    #[inline(always)]
    fn upcoming(&mut self, at: usize) -> crate::engine::ground::lexical::lexer::Upcoming {
        let first = self.token(at);
        let next = self.lexer.upcoming_from(first);
        self.script.budget.spend_on_bytes(next.token.end - at);
        next
    }
}
