//! Reads what follows a block's header: bodies, sections and closers.

use smallvec::SmallVec;

use super::expected::Expected;
use super::indents::HeaderLine;
use super::tree::{Arg, BlockPart, Form, NodeId};
use super::{Captured, Matcher, Place};
use crate::engine::ground::diagnostic::{Code, Fallible, Problem, quoted};
use crate::engine::ground::lexical::lexer::{Token, TokenKind, Upcoming};
use crate::engine::ground::lexical::literal::Literal;
use crate::engine::ground::lexical::stops::Stops;
use crate::engine::ground::limits::descend;
use crate::engine::reading::program::{Block, Function, FunctionId, Segment};

const MAX_DEPTH: usize = 256;

/// A block that is being read.
#[derive(Clone, Copy)]
struct OpenBlock<'a> {
    node: NodeId,
    function: &'a Function,
    /// The place of the statements in it.
    inside: Place<'a>,
}

impl<'a> Matcher<'a> {
    /// Takes what must come between a header and its body.
    pub(super) fn opening(&mut self, block: &'a Block, at: usize) -> Option<usize> {
        match block {
            Block::Delimited { open, .. } => self.literal(open, at),
            Block::Sequence(_) => Some(at),
            _ if self.token(at).kind == TokenKind::LineEnd => Some(at),
            _ => self.fail(at, Expected::End),
        }
    }

    /// Reads the rest of a block, and gives its end. Where the place recovers there always is one.
    pub(super) fn block(
        &mut self,
        node: NodeId,
        block: &'a Block,
        at: usize,
        place: Place<'a>,
    ) -> Fallible<Option<usize>> {
        let (id, header) = (self.tree.node(node).function(), self.tree.node(node).bytes());
        if place.depth >= MAX_DEPTH {
            let message = format!("this block passes the limit of {MAX_DEPTH} nested blocks");
            return Err(Problem::new(Code::Nesting, message).at(self.script.span(header)));
        }
        let inside = Place {
            parent: Some(id),
            depth: place.depth + 1,
            closing: if let Block::Delimited { close, .. } = block { Some(close) } else { None },
            is_in_sequence: place.is_in_sequence || matches!(block, Block::Sequence(_)),
            ..place
        };
        let open = OpenBlock { node, function: &self.script.program.functions[id], inside };
        descend(place.depth, || match block {
            Block::Indented { closer, .. } => self.indented(open, *closer, self.header_line(header.start), at),
            Block::Verbatim { closer } => {
                let line = self.header_line(header.start);
                let end = self.verbatim_body(open, line, at);
                self.closer(open, *closer, line, end)
            }
            Block::Delimited { close, .. } => self.enclosed(open, &[close], at),
            Block::Sequence(segments) => {
                let captured = segments
                    .iter()
                    .map(|segment| self.captured_segment(open, segment))
                    .collect::<Fallible<SmallVec<[_; 3]>>>()?;
                let literals = segments.iter().zip(&captured).filter_map(|(segment, captured)| match segment {
                    Segment::Literal(literal) => Some(literal),
                    Segment::Capture(_) => captured.as_ref(),
                });
                self.enclosed(open, &literals.collect::<SmallVec<[_; 3]>>(), at)
            }
        })
    }

    fn set_part(&mut self, open: OpenBlock<'a>, part: BlockPart, arg: Arg) {
        self.tree.set(open.node, part.index(open.function), arg);
    }

    /// Reads statements until `is_over` says that the next token is past the body.
    #[inline]
    pub(super) fn statements(
        &mut self,
        start: usize,
        place: Place<'a>,
        mut is_over: impl FnMut(&mut Self, Upcoming) -> bool,
    ) -> Fallible<Option<Arg>> {
        let (mark, mut at) = (self.tree.mark(), start);
        loop {
            let next = self.upcoming(at);
            if next.is_script_end() || is_over(self, next) {
                return Ok(Some(Arg::new(self.tree.calls_since(mark), start..at)));
            }
            let Some((node, end)) = self.statement(next.token, place)? else { return Ok(None) };
            node.into_iter().for_each(|node| self.tree.add_call(node));
            at = end;
        }
    }

    fn indented(
        &mut self,
        open: OpenBlock<'a>,
        closer: Option<FunctionId>,
        header: HeaderLine,
        mut at: usize,
    ) -> Fallible<Option<usize>> {
        let mut part = Some(BlockPart::Body);
        loop {
            let is_over = |matcher: &mut Self, next: Upcoming| {
                next.line_start.is_some_and(|line| matcher.depth_of(line, header).is_le())
            };
            let Some(body) = self.statements(at, open.inside, is_over)? else { return Ok(None) };
            part.into_iter().for_each(|part| self.set_part(open, part, body));
            at = body.end();
            let Some(closer) = closer else {
                let is_whole = !body.bytes().is_empty()
                    || open.function.is_block_optional
                    || self.lacks(open, || "an indented body".into());
                return Ok(is_whole.then_some(at));
            };
            let name = if open.function.sections().is_empty() { None } else { self.line_at_indent(at, header) };
            let Some((name, index)) = name.and_then(|name| Some((name, self.section(open, name)?))) else {
                return self.closer(open, closer, header, at);
            };
            let is_repeated =
                self.tree.arg(self.tree.node(open.node), BlockPart::Section(index).index(open.function)).form
                    != Form::Absent;
            if is_repeated
                && !self.misplaced(open, name, |name| format!("the section {name} is given twice in this block"))
            {
                return Ok(None);
            }
            part = Some(BlockPart::Section(index)).filter(|_| !is_repeated);
            let Some(end) = self.rest_of_line(open, name.end, "a section name")? else { return Ok(None) };
            at = end;
        }
    }

    /// The section that `name` starts. One that is misspelt is reported, and read, only where the place recovers.
    fn section(&mut self, open: OpenBlock<'a>, name: Token) -> Option<usize> {
        let (sections, typed) = (open.function.sections(), self.lexer.slice(name));
        sections.iter().position(|section| section.text == typed).or_else(|| {
            let meant = self.section_meant_by(name, open.function)?;
            self.failures.misspelt_sections += usize::from(!self.lexer.is_classic);
            open.inside.recovers.then(|| {
                let message = format!("a `{}` block has no section {}", open.function.spoken_name(), quoted(typed));
                let problem = Problem::new(Code::Block, message).at(self.script.span(name.bytes()));
                self.problems.push(problem.help(format!("did you mean `{}`?", sections[meant].text)));
                meant
            })
        })
    }

    /// The first token of the next line that is not empty, if that line has exactly this indent.
    fn line_at_indent(&self, at: usize, header: HeaderLine) -> Option<Token> {
        let next = self.lexer.upcoming(at);
        (!next.is_script_end() && self.lexer.indent(next.line_start?).order(header.indent).is_eq())
            .then_some(next.token)
    }

    fn closer(
        &mut self,
        open: OpenBlock<'a>,
        closer: FunctionId,
        header: HeaderLine,
        at: usize,
    ) -> Fallible<Option<usize>> {
        let (mark, first) = (self.tree.mark(), self.line_at_indent(at, header));
        let found = first.map(|first| self.pattern(closer, first.start, Stops::default(), 0)).transpose()?.flatten();
        let Some((node, end)) = found.filter(|&(_, end)| first.is_some_and(|first| end > first.start)) else {
            self.tree.rewind(mark);
            let program = self.script.program;
            let wanted = || {
                format!(
                    "its closer `{}`, on a line with the same indent",
                    crate::engine::reading::program::notation::signature(program, closer)
                )
            };
            let is_left_out = open.function.is_block_optional && at == self.tree.node(open.node).bytes().end;
            return Ok((is_left_out || self.lacks(open, wanted)).then_some(at));
        };
        self.tree.add_call(node);
        let closer = Arg::new(self.tree.calls_since(mark), self.tree.node(node).bytes());
        self.set_part(open, BlockPart::Closer, closer);
        self.rest_of_line(open, end, "a closer")
    }

    /// Gives the end of a line on which nothing may follow `at`.
    fn rest_of_line(&mut self, open: OpenBlock<'a>, at: usize, what: &str) -> Fallible<Option<usize>> {
        match self.token(at) {
            token if token.kind == TokenKind::LineEnd => Ok(Some(at)),
            token
                if self.misplaced(open, token, |found| {
                    format!("{found} stands after {what}, which needs its line to itself")
                }) =>
            {
                self.skip_line(token, open.inside).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Gives the end of the body's last line.
    fn verbatim_body(&mut self, open: OpenBlock<'a>, header: HeaderLine, header_end: usize) -> usize {
        let (lexer, first_break) = (self.lexer, self.lexer.line_end(header_end));
        let mut end = first_break;
        while end + 1 < lexer.text.len()
            && (lexer.token(end + 1).kind == TokenKind::LineEnd || self.depth_of(end + 1, header).is_gt())
        {
            self.script.budget.spend(1);
            end = lexer.line_end(end + 1);
        }
        self.script.budget.spend_on_bytes(end - header_end);
        self.set_part(
            open,
            BlockPart::Body,
            Arg::new(Form::Verbatim, lexer.text.len().min(first_break + 1)..lexer.text.len().min(end + 1)),
        );
        end
    }

    fn captured_segment(&self, open: OpenBlock<'a>, segment: &Segment) -> Fallible<Option<Literal>> {
        let &Segment::Capture(index) = segment else { return Ok(None) };
        let (capture, arg) = (&open.function.captures[index], self.tree.arg(self.tree.node(open.node), index));
        let text = Captured::new(&self.script, &self.tree).text(capture, &arg)?;
        // Text that no line can hold becomes one token that nothing matches.
        let unmatchable = || Literal::spelled(text.as_str(), vec!["\n".into()]);
        Ok(Some(Literal::new(text.as_str()).unwrap_or_else(unmatchable)))
    }

    /// Reads statements up to a closing delimiter or sequence.
    fn enclosed(&mut self, open: OpenBlock<'a>, closing: &[&Literal], at: usize) -> Fallible<Option<usize>> {
        let mut closed_at = None;
        let stops = Stops::of_first_sign(closing.first().map_or("", |literal| literal.first_token()));
        let outer_stops = std::mem::replace(&mut self.closing_stops, stops);
        let body = self.statements(at, open.inside, |matcher, next| {
            matcher.latest = (next.token.start, next.token);
            closed_at = closing.iter().try_fold(next.token.start, |at, literal| matcher.take_literal(literal, at)).ok();
            closed_at.is_some()
        });
        self.closing_stops = outer_stops;
        let Some(body) = body? else { return Ok(None) };
        self.set_part(open, BlockPart::Body, body);
        let wanted =
            || format!("its closing {}", quoted(&closing.iter().map(|literal| literal.text()).collect::<String>()));
        Ok(closed_at.or_else(|| self.lacks(open, wanted).then_some(body.end())))
    }

    /// Deals with a part that a block does not have, and says whether to read on.
    fn lacks(&mut self, open: OpenBlock<'a>, part: impl FnOnce() -> String) -> bool {
        let node = self.tree.node(open.node);
        if open.inside.recovers && !node.is_broken {
            let problem = || Problem::new(Code::Block, format!("this `{}` block lacks {}", open.function.name, part()));
            self.problems.report(self.script.span(node.bytes()), problem);
        }
        open.inside.recovers
    }

    /// Deals with a token that a block cannot have there, and says whether to read on.
    fn misplaced(&mut self, open: OpenBlock<'a>, token: Token, message: impl FnOnce(String) -> String) -> bool {
        if open.inside.recovers {
            let problem = || Problem::new(Code::Block, message(quoted(self.lexer.slice(token))));
            self.problems.report(self.script.span(token.bytes()), problem);
        }
        open.inside.recovers
    }
}
