//! Finds out why a statement did not match, and where reading can go on.

use foldhash::{HashMap, HashSet};

use super::expected::Expectations;
use super::explain::Failure;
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
    /// The block function that each unknown keyword was probably meant to be.
    meant: HashMap<&'a str, Option<FunctionId>>,
    /// The place that an editor asks about.
    pub(super) caret: Option<super::Caret<'a>>,
}

/// What one candidate makes of a line.
enum Verdict {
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
        let (problem, meant) = match verdict {
            Ok(Some((_, Verdict::Opens(node, at)))) => return self.read_faulty_block(node, at, place),
            Ok(Some((closer, _))) => (Some(self.stray_closer(first, closer, place)), None),
            Ok(None) => match self.first_verdict(first, place, false)? {
                Some((id, _)) => (Some(self.out_of_place(first, id, place)), Some(id)),
                None => (
                    None,
                    expectations.expected.first().map(|(id, _)| *id).filter(|_| expectations.furthest > first.start),
                ),
            },
            Err(problem) if problem.code() == Code::Nesting => (Some(problem), None),
            Err(problem) => return Err(problem),
        };
        let end = self.skip_line(first, place)?;
        let failure = Failure::new(self.script, self.lexer, first, end, place.parent, expectations);
        match problem {
            Some(problem) => self.problems.push(problem),
            None => self.problems.report(failure.span(), || failure.explain()),
        }
        let Some(id) = meant.or_else(|| self.block_meant_by(first, end)) else { return Ok((None, end)) };

        // A stand-in keeps the line's body and closer from being errors too, and counts for `required`.
        let function = &self.script.program.functions[id];
        let node = self.tree.add(id, function, first.start);
        self.tree.end_pattern(node, end);
        self.tree.set_broken(node);
        match function.block.as_deref() {
            Some(block @ (Block::Indented { .. } | Block::Verbatim { .. }))
                if self.token(end).kind == TokenKind::LineEnd =>
            {
                Ok((Some(node), self.block(node, block, end, place)?.unwrap_or(end)))
            }
            _ => Ok((Some(node), end)),
        }
    }

    /// The first candidate whose header matches, among those that are allowed here or among the others.
    fn first_verdict(
        &mut self,
        first: Token,
        place: Place<'a>,
        is_allowed: bool,
    ) -> Fallible<Option<(FunctionId, Verdict)>> {
        let (program, mark) = (self.script.program, self.tree.mark());
        for id in self.candidates(first) {
            let function = &program.functions[id];
            self.script.budget.step()?;
            if function.is_allowed_in(place.parent) != is_allowed {
                continue;
            }
            self.expectations.iter_mut().for_each(|expectations| expectations.candidate = id);
            let verdict = match (self.header(id, function, first.start)?, function.block.as_deref()) {
                (Some((node, end)), Some(block)) if !(function.is_closer && self.is_stray(id, place)) => {
                    self.opening(block, end).map_or(Verdict::Fails, |at| Verdict::Opens(node, at))
                }
                (Some((_, end)), _) if self.ends_statement(function, end, place) => Verdict::Matches,
                _ => Verdict::Fails,
            };
            if !matches!(verdict, Verdict::Fails) {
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

    /// The block function that a line with an unknown keyword looks like a header of.
    fn block_meant_by(&mut self, first: Token, end: usize) -> Option<FunctionId> {
        let (functions, typed) = (&self.script.program.functions, self.lexer.slice(first));
        if first.kind != TokenKind::Word || !self.is_followed_by_indent(first.start, end) {
            return None;
        }
        *self.failures.meant.entry(typed).or_insert_with(|| {
            self.script.budget.spend(10 * functions.len());
            let keyword = |id: usize| {
                functions[id].block.as_ref().and(functions[id].keyword()).map(|keyword| keyword.first_token())
            };
            let keywords = || (0..functions.len()).filter_map(keyword);
            let meant = keywords().find(|keyword| *keyword == typed).or_else(|| nearest(typed, keywords()))?;
            (0..functions.len()).find(|&id| keyword(id) == Some(meant))
        })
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
