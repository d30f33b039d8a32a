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
mod choice;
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

pub(crate) use bind::TypedValues;
pub(crate) use captured::Captured;
pub(crate) use caret::{CARET, Caret};
pub(crate) use checks::Checks;
pub(crate) use expected::Expected;
pub(crate) use names::Names;

use crate::engine::ground::diagnostic::{Code, Fallible, Problem, Problems};
use crate::engine::ground::lexical::lexer::{Lexer, Token, Upcoming};
use crate::engine::ground::lexical::literal::Literal;
use crate::engine::ground::lexical::stops::Stops;
use crate::engine::ground::limits::{Budget, Lease};
use crate::engine::ground::source::{FileId, Sources, Span};
use crate::engine::reading::program::{FunctionId, Program};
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
    fn token(&mut self, at: usize) -> Token {
        if self.latest.0 != at {
            self.latest = (at, self.lexer.token(at));
            self.script.budget.spend_on_bytes(self.latest.1.end - at);
        }
        self.latest.1
    }

    #[inline(always)]
    fn upcoming(&mut self, at: usize) -> Upcoming {
        let first = self.token(at);
        let next = self.lexer.upcoming_from(first);
        self.script.budget.spend_on_bytes(next.token.end - at);
        next
    }
}
