//! The statements of a body, with the `if` and `for` blocks that nest in it.

use pest::iterators::Pairs;

use super::{Assembler, unclosed};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::source::Span;
use crate::engine::reading::syntax::ast::{self, Arm, Loop, Statement, StatementKind, Verb};
use crate::engine::reading::syntax::{MAX_NESTING, Pair, Rule, explain, syntax_error, too_deep};

impl Assembler<'_, '_> {
    pub(super) fn read_statement(&mut self, span: Span, line: Pair<'_>) -> Fallible<()> {
        let kind = match line.as_rule() {
            Rule::template => {
                let is_closed = line.clone().into_inner().any(|part| part.as_rule() == Rule::end);
                if !is_closed {
                    let problem = unclosed(span, "template").help("its `end` needs exactly the indent of `template`");
                    self.reader.report(problem);
                    self.finish_declaration();
                    return Ok(());
                }
                StatementKind::Write(self.reader.template(line))
            }
            Rule::for_line => {
                let each = self.read_loop(line);
                return self.nest(span, StatementKind::For(each, Vec::new()));
            }
            Rule::else_line => {
                let condition =
                    line.into_inner().next().map(|test| self.reader.next_expr(&mut test.into_inner(), span));
                return self.add_arm(span, condition);
            }
            rule => {
                let parts = &mut line.into_inner();
                match rule {
                    Rule::write => StatementKind::Write(self.reader.next_expr(parts, span)),
                    Rule::error => StatementKind::Error(self.reader.next_expr(parts, span)),
                    Rule::let_line => {
                        StatementKind::Let(self.reader.next_word(parts), self.reader.next_expr(parts, span))
                    }
                    Rule::change => self.read_change(span, parts)?,
                    _ => {
                        let condition = Some(self.reader.next_expr(parts, span));
                        return self.nest(span, StatementKind::If(vec![Arm { condition, body: Vec::new() }]));
                    }
                }
            }
        };
        self.body.push(Statement { span, kind });
        Ok(())
    }

    fn read_change(&mut self, span: Span, parts: &mut Pairs<'_, Rule>) -> Fallible<StatementKind> {
        let name = self.reader.next_word(parts).text;
        let verb = Verb::ALL.into_iter().find(|verb| verb.name() == name).unwrap_or(Verb::Set);
        let target = self.reader.next_expr(parts, span);
        let value = parts.peek().map(|_| self.reader.next_expr(parts, span));
        if value.is_some() == (verb == Verb::Delete) {
            let fault = if value.is_some() { "takes no value" } else { "lacks a value" };
            return Err(syntax_error(span, format!("`{name}` {fault}")).maybe_help(explain::form_help(&name)));
        }
        Ok(StatementKind::Change { verb, target, value })
    }

    pub(super) fn read_loop(&mut self, line: Pair<'_>) -> Loop {
        let span = self.reader.span(&line);
        let parts = &mut line.into_inner();
        let key = (parts.len() == 3).then(|| self.reader.next_word(parts));
        Loop { key, item: self.reader.next_word(parts), collection: self.reader.next_expr(parts, span) }
    }

    pub(super) fn nest(&mut self, span: Span, kind: StatementKind) -> Fallible<()> {
        self.nested.push((Statement { span, kind }, std::mem::take(&mut self.body)));
        if self.nested.len() == MAX_NESTING + 1 { Err(too_deep(span, "blocks")) } else { Ok(()) }
    }

    fn add_arm(&mut self, span: Span, condition: Option<ast::Expr>) -> Fallible<()> {
        let Some((Statement { kind: StatementKind::If(arms), .. }, _)) = self.nested.last_mut() else {
            return Err(syntax_error(span, "`else` stands in no `if`")
                .help("one `end` closes the whole chain, after its last arm"));
        };
        let Some(last) = arms.last_mut().filter(|last| last.condition.is_some()) else {
            return Err(syntax_error(span, "this `if` already has its final `else`"));
        };
        last.body = std::mem::take(&mut self.body);
        arms.push(Arm { condition, body: Vec::new() });
        Ok(())
    }

    pub(super) fn close_nested(&mut self) -> bool {
        let Some((mut statement, before)) = self.nested.pop() else { return false };
        let inner = std::mem::replace(&mut self.body, before);
        match &mut statement.kind {
            // Blocks past the limit are dropped, so that nothing later walks a deep tree.
            _ if self.nested.len() >= MAX_NESTING => {}
            StatementKind::For(_, body) => *body = inner,
            StatementKind::If(arms) => {
                arms.last_mut().into_iter().zip([inner]).for_each(|(arm, inner)| arm.body = inner)
            }
            _ => {}
        }
        self.body.push(statement);
        true
    }
}
