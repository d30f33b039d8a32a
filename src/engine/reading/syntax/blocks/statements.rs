//! The statements of a body, with the `if` and `for` blocks that nest in it.

use pest::iterators::Pairs;

use super::{Assembler, unclosed};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::source::Span;
use crate::engine::reading::syntax::ast::{self, Arm, Statement, StatementKind, Verb};
use crate::engine::reading::syntax::words::Words;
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
                self.read_template(span, &line);
                return Ok(());
            }
            Rule::for_line | Rule::if_line => return self.read_opener(span, line),
            Rule::words => return self.read_risk(self.reader.words(line)),
            Rule::else_line => return self.read_else(span, line),
            rule => {
                let parts = &mut line.into_inner();
                match rule {
                    Rule::write => StatementKind::Write(self.reader.next_expr(parts, span)),
                    Rule::emit => StatementKind::Emit(self.reader.next_expr(parts, span)),
                    Rule::return_line => StatementKind::Return(self.reader.next_expr(parts, span)),
                    Rule::error => {
                        let message = self.reader.next_expr(parts, span);
                        StatementKind::Error(message, parts.next().map(|_| self.reader.next_expr(parts, span)))
                    }
                    Rule::let_line => {
                        StatementKind::Let(self.reader.next_word(parts), self.reader.next_expr(parts, span))
                    }
                    Rule::collect => {
                        StatementKind::Collect(self.reader.next_word(parts), self.reader.next_expr(parts, span))
                    }
                    _ => self.read_change(span, parts)?,
                }
            }
        };
        self.body.push(Statement { span, kind });
        Ok(())
    }

    pub(super) fn read_risk(&mut self, mut words: Words) -> Fallible<()> {
        words.set_form("risk NAME");
        let kind = StatementKind::Risk(words.last()?);
        self.body.push(Statement { span: words.span, kind });
        Ok(())
    }

    fn read_opener(&mut self, span: Span, line: Pair<'_>) -> Fallible<()> {
        let mut parts = line.into_inner();
        let kind = match parts.peek().filter(|head| head.as_rule() == Rule::visits) {
            Some(head) => {
                parts.next();
                StatementKind::For(self.reader.visits(head), Vec::new())
            }
            None => {
                let condition = Some(self.reader.next_expr(&mut parts, span));
                StatementKind::If(vec![Arm { condition, body: Vec::new() }])
            }
        };
        let nested = self.nest(span, kind);
        nested.and(parts.next().map_or(Ok(()), |short| self.read_short(short)))
    }

    fn read_else(&mut self, span: Span, line: Pair<'_>) -> Fallible<()> {
        let (condition, short) = match line.into_inner().next() {
            Some(test) if test.as_rule() == Rule::if_line => {
                let mut parts = test.into_inner();
                (Some(self.reader.next_expr(&mut parts, span)), parts.next())
            }
            short => (None, short),
        };
        let Some(short) = short else { return self.add_arm(span, condition) };
        // A one-line `else` opens the one-line `if` above it again.
        let is_short_if =
            |last: &mut Statement| matches!(last.kind, StatementKind::If(_)) && self.short_block == Some(last.span);
        let Some(mut chain) = self.body.pop_if(is_short_if) else {
            let problem = syntax_error(span, "an `else` with a `:` follows only an `if` with a `:`");
            return Err(problem.help("in a block, put the statement on the next line"));
        };
        let StatementKind::If(arms) = &mut chain.kind else { return Ok(()) };
        let last_arm = arms.last_mut().map(|arm| std::mem::take(&mut arm.body)).unwrap_or_default();
        self.nested.push((chain, std::mem::replace(&mut self.body, last_arm)));
        let added = self.add_arm(span, condition);
        added.and(self.read_short(short))
    }

    /// Reads the statement after a `:`, which is all that the innermost block holds.
    fn read_short(&mut self, short: Pair<'_>) -> Fallible<()> {
        let result = short.into_inner().try_for_each(|line| self.read_statement(self.reader.span(&line), line));
        self.close_nested();
        self.short_block = self.body.last().map(|closed| closed.span);
        result
    }

    /// Reads `macro NAME PARAMETER... = VALUE`.
    pub(super) fn read_short_macro(&mut self, span: Span, line: Pair<'_>) {
        let mut parts = line.into_inner();
        let name = self.reader.next_word(&mut parts);
        let mut parameters = Vec::new();
        while parts.len() > 1 {
            parameters.push(self.reader.next_word(&mut parts));
        }
        self.reader.owner = Some(("macro", name.text.clone()));
        let body = vec![Statement { span, kind: StatementKind::Return(self.reader.next_expr(&mut parts, span)) }];
        self.reader.owner = None;
        self.file.macros.push(ast::Macro { name, parameters, body });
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

    pub(super) fn nest(&mut self, span: Span, kind: StatementKind) -> Fallible<()> {
        self.nested.push((Statement { span, kind }, std::mem::take(&mut self.body)));
        if self.nested.len() == MAX_NESTING + 1 { Err(too_deep(span, "blocks")) } else { Ok(()) }
    }

    pub(super) fn add_arm(&mut self, span: Span, condition: Option<ast::Expr>) -> Fallible<()> {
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
