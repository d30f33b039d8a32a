//! Compares the indent of a line with that of a statement.

use std::cmp::Ordering;

use super::Matcher;
use crate::engine::ground::diagnostic::{Code, Problem};
use crate::engine::ground::lexical::indent::Indent;

/// The line on which a statement starts.
#[derive(Clone, Copy)]
pub(super) struct HeaderLine {
    start: usize,
    pub indent: Indent,
}

impl Matcher<'_> {
    /// The line that holds `at`.
    pub(super) fn header_line(&self, at: usize) -> HeaderLine {
        let start = self.lexer.line_start(at);
        self.script.budget.spend_on_bytes(at - start);
        HeaderLine { start, indent: self.lexer.indent(start) }
    }

    /// Whether the statement from `start` to `end` ends its line, and the next is deeper.
    pub(super) fn is_followed_by_indent(&mut self, start: usize, end: usize) -> bool {
        let next = self.upcoming(end);
        !next.is_script_end()
            && next.line_start.is_some_and(|line| self.depth_of(line, self.header_line(start)).is_gt())
    }

    /// How the indent of the line that starts at `line` compares with that of `header`.
    #[inline]
    pub(super) fn depth_of(&mut self, line: usize, header: HeaderLine) -> Ordering {
        let indent = self.lexer.indent(line);
        if indent.depends_on_tabs(header.indent) && !self.lexer.is_classic {
            self.report_mixed_indents(line, indent, header);
        }
        indent.order(header.indent)
    }

    #[cold]
    fn report_mixed_indents(&mut self, line: usize, indent: Indent, header: HeaderLine) {
        if self.failures.mixed_indents.insert(line) {
            let other = self.script.span(header.start..header.start + header.indent.bytes());
            let span = self.script.span(line..line + indent.bytes());
            self.problems.report(span, || {
                Problem::new(Code::Block, "the width of a tab would decide which block this line belongs to")
                    .at(span)
                    .label(other, "this line is indented the other way")
                    .help("indent both lines with spaces, or both with tabs")
            });
        }
    }
}
