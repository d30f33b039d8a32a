//! Turns a template into statements: a `write` for each run of lines, inside its `${if}` and `${for}` blocks.

use super::Assembler;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::source::Span;
use crate::engine::reading::syntax::ast::{Arm, Part, Statement, StatementKind};
use crate::engine::reading::syntax::expr::Depth;
use crate::engine::reading::syntax::text::{assemble, push_text};
use crate::engine::reading::syntax::{Margin, Pair, Rule, is_blank, syntax_error, template_lines};

struct Template {
    span: Span,
    margin: Margin,
    /// How many blocks were open before it.
    outer_blocks: usize,
    /// The lines since the last control hole.
    parts: Vec<Part>,
}

impl Assembler<'_, '_> {
    pub(super) fn read_template(&mut self, span: Span, pair: &Pair<'_>) {
        let template =
            &mut Template { span, margin: Margin::of(pair), outer_blocks: self.nested.len(), parts: Vec::new() };
        self.doubt_template(pair, template.margin);
        for line in template_lines(pair) {
            if let Err(problem) = self.read_template_line(line, template) {
                self.reader.report(problem);
            }
        }
        self.write_lines(template);
        while let Some((open, _)) = self.nested[template.outer_blocks..].last() {
            let problem = syntax_error(open.span, "this block of the template has no `${end}`");
            self.reader.report(problem.help("`${end}` stands alone on its line"));
            self.close_nested();
        }
    }

    fn read_template_line(&mut self, line: Pair<'_>, template: &mut Template) -> Fallible<()> {
        let mut pieces: Vec<_> = line.into_inner().collect();
        let is_in_block = self.nested.len() > template.outer_blocks;
        let (last, is_alone) = match pieces.as_slice() {
            [.., before, hole, after] if is_blank(after.as_str()) => {
                (Some(hole.clone()), pieces.len() == 3 && is_blank(before.as_str()))
            }
            _ => (None, false),
        };
        // Outside a block, `${else}` and `${end}` print a section or a capture of that name.
        let is_keyword = |hole: &Pair<'_>| is_in_block && is_alone && matches!(&hole.as_str()[1..], "{else}" | "{end}");
        let Some(control) = last.filter(|hole| hole.as_rule() == Rule::control || is_keyword(hole)) else {
            return self.add_line(pieces, false, template);
        };
        self.write_lines(template);
        let (span, is_end) = (self.reader.span(&control), &control.as_str()[1..] == "{end}");
        let opened = match control.into_inner().next() {
            Some(head) if head.as_rule() == Rule::visits => StatementKind::For(self.reader.visits(head), Vec::new()),
            Some(test) if test.as_rule() == Rule::filter => {
                let condition = Some(self.reader.next_expr(&mut test.into_inner(), span));
                StatementKind::If(vec![Arm { condition, body: Vec::new() }])
            }
            _ if !is_in_block || !is_alone => {
                return Err(syntax_error(
                    span,
                    "`${else if}` stands alone on its line, after an `${if}` that does too",
                ));
            }
            _ if is_end => {
                self.close_nested();
                return Ok(());
            }
            arm => {
                let test = arm.and_then(|arm| arm.into_inner().next()).filter(|test| test.as_rule() == Rule::filter);
                let condition = test.map(|test| self.reader.next_expr(&mut test.into_inner(), span));
                return self.add_arm(span, condition);
            }
        };
        let mut result = self.nest(span, opened);
        if !is_alone {
            pieces.truncate(pieces.len() - 2);
            result = result.and(self.add_line(pieces, true, template));
            self.write_lines(template);
            self.close_nested();
        }
        result
    }

    /// `pieces` are text and holes by turns. The blanks before a control hole that ended the line are dropped.
    fn add_line(&mut self, pieces: Vec<Pair<'_>>, had_control: bool, template: &mut Template) -> Fallible<()> {
        let last = pieces.len().saturating_sub(1);
        for (index, piece) in pieces.into_iter().enumerate() {
            match piece.as_rule() {
                Rule::template_text | Rule::at_text => {
                    let text = if index == 0 { template.margin.strip(piece.as_str()) } else { piece.as_str() };
                    let text = if had_control && index == last { text.trim_end_matches([' ', '\t']) } else { text };
                    push_text(&mut template.parts, text);
                }
                Rule::control => {
                    let problem =
                        syntax_error(self.reader.span(&piece), "`if` and `for` govern whole lines of a template");
                    return Err(problem.help("put it last on its line; inside a line, write `${condition ? \"text\"}`"));
                }
                _ => template.parts.push(self.reader.hole(piece, None, Depth::default())),
            }
        }
        push_text(&mut template.parts, "\n");
        Ok(())
    }

    fn write_lines(&mut self, template: &mut Template) {
        if !template.parts.is_empty() {
            let text = assemble(template.span, std::mem::take(&mut template.parts));
            self.body.push(Statement { span: template.span, kind: StatementKind::Write(text) });
        }
    }
}
