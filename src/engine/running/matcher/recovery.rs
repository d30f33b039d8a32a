//! Finds out why a statement did not match, and where reading can go on.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::expected::Expectations;
use super::explain::Mismatch;
use super::tree::NodeId;
use super::{Matcher, Place};
use crate::engine::ground::diagnostic::{Code, Fallible, Problem, nearest, quoted};
use crate::engine::ground::lexical::lexer::{Token, TokenKind};
use crate::engine::reading::program::{Block, FunctionId};

/// What the lines that could not be matched leave behind.
#[derive(Default)]
pub(crate) struct Failures<'a> {
    /// Their words and strings. Any of these may be a name that such a line was meant to declare.
    pub words: HashSet<&'a str>,
    /// Brackets that never close, so that the rest of the script is not searched for each of them.
    unclosed: HashSet<usize>,
    /// The lines whose mix of tabs and spaces has been reported.
    pub(super) mixed_indents: HashSet<usize>,
    /// The block function that each unknown keyword was probably meant to be, in a block of each function.
    pub(super) meant: HashMap<(&'a str, Option<FunctionId>), Option<FunctionId>>,
    /// Where those start that an indented line follows.
    pub(super) unmatched: HashSet<usize>,
    /// How often a block has failed at what looks like a misspelt section.
    pub(super) misspelt_sections: usize,
    /// Where those blocks start, and the blocks around them.
    misspelt_blocks: HashSet<usize>,
    /// The blocks whose statements an error has listed.
    pub(super) listed: HashSet<Option<FunctionId>>,
    /// The place that an editor asks about.
    pub(super) caret: Option<super::Caret<'a>>,
}

impl Failures<'_> {
    /// Makes a remembered failure count its misspelt section as the first reading did. `before` is the count from
    /// before the block was tried.
    pub(super) fn note_failed_block(&mut self, start: usize, before: usize) {
        if self.misspelt_sections > before {
            self.misspelt_blocks.insert(start);
        } else if self.misspelt_blocks.contains(&start) {
            self.misspelt_sections += 1;
        }
    }
}

/// What one candidate makes of a line.
pub(super) enum CandidateFit {
    Fails,
    /// Its header matches, and its body starts here.
    Opens(NodeId, usize),
    Matches,
}

impl<'a> Matcher<'a> {
    #[cold]
    pub(super) fn recover(&mut self, first: Token, place: Place<'a>) -> Fallible<(Option<NodeId>, usize)> {
        let place = Place { may_retry: true, ..place };
        // A remembered failure would not say what it had expected.
        self.remembered.retain(|attempt, _| matches!(attempt, super::Attempt::Block { .. }));
        self.script.budget.spend(self.remembered.capacity() / 8);
        self.expectations = Some(Expectations::default());
        let verdict = self.first_verdict(first, place, true);
        let expectations = self.expectations.take().unwrap_or_default();
        self.failures.caret.iter_mut().for_each(|caret| caret.note(first, place, &expectations));
        let (misplaced, problem) = match verdict {
            Ok(Some((_, CandidateFit::Opens(node, at)))) => return self.read_faulty_block(node, at, place),
            Ok(Some((closer, _))) => (Some(closer), Some(self.stray_closer(first, closer, place))),
            Ok(None) => self
                .first_verdict(first, place, false)?
                .map(|(id, _)| id)
                .map_or((None, None), |id| (Some(id), Some(self.out_of_place(first, id, place)))),
            Err(problem) if problem.code() == Code::Nesting => (None, Some(problem)),
            Err(problem) => return Err(problem),
        };
        if let Some((header, id)) = misplaced.and_then(|id| self.swallowed_header(first, id, place)) {
            let end = self.lexer.line_end(header.start);
            self.report_unmatched(header, end, place, Expectations::default());
            // Its body is read from here on: the lines above have been taken already.
            return self.stand_in(id, header.start..end, self.lexer.line_start(first.start) - 1, place);
        }
        let end = self.skip_line(first, place)?;
        let block_meant = self.block_meant_by(first, end, place)?;
        let functions = &self.script.program.functions;
        // A rule with no keyword, from another block, takes many a misspelt keyword for a name.
        let is_misspelt = misplaced.is_some_and(|id| functions[id].keyword().is_none())
            && (block_meant.is_some() || self.is_near_keyword(first, place));
        // A statement that may stand here has taken the keyword, so what that one lacks is the fault.
        let is_mistyped = misplaced.is_some_and(|id| !functions[id].is_allowed_in(place.parent))
            && expectations.furthest > first.start
            && expectations.expected.iter().any(|(id, _)| functions[*id].keyword().is_some());
        let meant = match problem.filter(|_| !is_misspelt && !is_mistyped) {
            Some(problem) => {
                self.problems.push(problem);
                misplaced.filter(|&id| !functions[id].is_closer).or(block_meant)
            }
            None => {
                let closest = expectations.expected.first().filter(|_| expectations.furthest > first.start);
                let closest = closest.map(|(id, _)| *id);
                self.report_unmatched(first, end, place, expectations);
                closest.filter(|&id| functions[id].keyword().is_some()).or(block_meant).or(closest)
            }
        };
        if self.is_followed_by_indent(first.start, end) {
            self.lease.grow(4 * size_of::<usize>())?;
            self.failures.unmatched.insert(first.start);
        }
        meant.map_or(Ok((None, end)), |id| self.stand_in(id, first.start..end, end, place))
    }

    fn report_unmatched(&mut self, first: Token, end: usize, place: Place<'a>, expectations: Expectations<'a>) {
        let failure = Mismatch::new(self.script, self.lexer, first, end, place.parent, expectations);
        self.problems.report(failure.span(), || failure.explain(&mut self.failures.listed));
    }

    /// Whether a statement that may stand in `place` has a keyword that is close to `word`.
    fn is_near_keyword(&self, word: Token, place: Place<'a>) -> bool {
        let allowed = self.script.program.functions.iter().filter(|function| function.is_allowed_in(place.parent));
        let keywords = allowed.filter_map(|function| Some(function.keyword()?.first_token()));
        !self.is_past_shown_errors() && nearest(self.lexer.slice(word), keywords).is_some()
    }

    /// Whether further errors are only counted, so that nothing is gained by knowing all about them.
    fn is_past_shown_errors(&self) -> bool {
        self.problems.error_count() > self.script.budget.limits().errors && self.failures.caret.is_none()
    }

    /// A call for a line that failed. It keeps the body that starts at `at`, and its closer, from being errors too,
    /// and counts for `required`.
    fn stand_in(
        &mut self,
        id: FunctionId,
        line: Range<usize>,
        at: usize,
        place: Place<'a>,
    ) -> Fallible<(Option<NodeId>, usize)> {
        let function = &self.script.program.functions[id];
        let node = self.tree.add(id, function, line.start);
        self.tree.end_pattern(node, line.end);
        self.tree.set_broken(node);
        match function.block.as_deref() {
            Some(block @ (Block::Indented { .. } | Block::Verbatim { .. }))
                if self.token(at).kind == TokenKind::LineEnd =>
            {
                Ok((Some(node), self.block(node, block, at, place)?.unwrap_or(at)))
            }
            _ => Ok((Some(node), at)),
        }
    }

    /// The first candidate whose header matches, among those that are allowed here or among the others.
    pub(super) fn first_verdict(
        &mut self,
        first: Token,
        place: Place<'a>,
        is_allowed: bool,
    ) -> Fallible<Option<(FunctionId, CandidateFit)>> {
        let (program, mark) = (self.script.program, self.tree.mark());
        // An error lists what every candidate expected, the unlikely ones too.
        let candidates = match self.expectations.is_some() && !self.is_past_shown_errors() {
            true => program.dispatch.candidates(self.lexer.slice(first).as_bytes(), &program.functions),
            false => self.candidates(first),
        };
        for id in candidates {
            let function = &program.functions[id];
            self.script.budget.step()?;
            if function.is_allowed_in(place.parent) != is_allowed {
                continue;
            }
            self.expectations.iter_mut().for_each(|expectations| expectations.candidate = id);
            let verdict = match (self.header(id, function, first.start)?, function.block.as_deref()) {
                (Some((node, end)), Some(block)) if !(function.is_closer && self.is_stray(id, place)) => {
                    match self.opening(block, end) {
                        Some(at) => CandidateFit::Opens(node, at),
                        None if self.ends_without_block(id, end, place) => CandidateFit::Matches,
                        None => CandidateFit::Fails,
                    }
                }
                (Some((_, end)), _) if self.ends_statement(function, end, place) => CandidateFit::Matches,
                _ => CandidateFit::Fails,
            };
            if !matches!(verdict, CandidateFit::Fails) {
                return Ok(Some((id, verdict)));
            }
            self.tree.rewind(mark);
        }
        Ok(None)
    }

    fn read_faulty_block(&mut self, node: NodeId, at: usize, place: Place<'a>) -> Fallible<(Option<NodeId>, usize)> {
        let function = &self.script.program.functions[self.tree.node(node).function()];
        let mut end = function
            .block
            .as_ref()
            .map(|block| self.block(node, block, at, place))
            .transpose()?
            .flatten()
            .unwrap_or(at);
        if !self.ends_statement(function, end, place) {
            let token = self.token(end);
            let message =
                format!("{} stands after the end of a `{}` block", quoted(self.lexer.slice(token)), function.name);
            self.problems
                .push(Problem::new(Code::Block, message).at(self.script.span(token.bytes())).help("start a new line"));
            end = self.skip_line(token, place)?;
        }
        Ok((Some(node), end))
    }

    fn stray_closer(&self, first: Token, closer: FunctionId, place: Place<'a>) -> Problem {
        let functions = &self.script.program.functions;
        let is_own = place.parent.is_some_and(|parent| functions[parent].closer() == Some(closer));
        let problem = Problem::new(
            Code::Block,
            format!("stray closer: this {} closes no block", quoted(self.lexer.slice(first))),
        );
        let problem = problem
            .at(self.script.span(first.bytes()))
            .help("a closer has exactly the indent of its header, and the body is indented further");
        problem.maybe_help((!is_own).then_some("`--classic` reads it as an ordinary statement"))
    }

    fn out_of_place(&self, first: Token, id: FunctionId, place: Place<'a>) -> Problem {
        super::explain::out_of_place(self.script.program, id, place.parent).at(self.script.span(first.bytes()))
    }

    /// The end of the line of `first`, or of the later one on which the brackets that it opens are closed.
    pub(super) fn skip_line(&mut self, first: Token, place: Place<'a>) -> Fallible<usize> {
        let (mut token, mut open, mut first_break) = (first, Vec::<Token>::new(), None);
        loop {
            self.script.budget.step()?;
            let typed = self.lexer.slice(token);
            match (token.kind, open.last().map(|&bracket| self.lexer.slice(bracket)), typed) {
                (TokenKind::LineEnd, None, _) => return Ok(token.start),
                (TokenKind::LineEnd, ..) => {
                    let first_break = *first_break.get_or_insert(token.start);
                    if token.end == self.lexer.text.len() || self.failures.unclosed.contains(&open[0].start) {
                        self.failures.unclosed.extend(open.iter().map(|bracket| bracket.start));
                        return Ok(first_break);
                    }
                    token.end += 1;
                }
                (_, None, _)
                    if token.start > first.start
                        && place.closing.is_some_and(|close| close.take(&self.lexer, token.start).is_ok()) =>
                {
                    return Ok(token.start);
                }
                (TokenKind::Bracket, Some("("), ")")
                | (TokenKind::Bracket, Some("["), "]")
                | (TokenKind::Bracket, Some("{"), "}") => drop(open.pop()),
                (TokenKind::Bracket, _, "(" | "[" | "{") => {
                    self.lease.grow(2 * size_of::<Token>())?;
                    open.push(token);
                }
                (TokenKind::Invalid, _, "`") => self.script.budget.spend_on_bytes(self.lexer.text.len() - token.end),
                (TokenKind::Invalid, ..) => token.end = self.lexer.line_end(token.start),
                (TokenKind::Word | TokenKind::String, ..)
                    if first_break.is_none() && !self.script.program.name_kinds.is_empty() =>
                {
                    self.lease.grow(4 * size_of::<&str>())?;
                    self.failures.words.insert(&typed[crate::engine::ground::lexical::escapes::unquoted(typed)]);
                }
                _ => {}
            }
            token = self.token(token.end);
        }
    }
}
