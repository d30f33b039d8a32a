//! Reports a line that cannot be read, and goes on as its author probably meant, so that one mistake is one error.

use super::{Assembler, TopBlock, unclosed};
use crate::engine::ground::diagnostic::pasting_mistake;
use crate::engine::ground::diagnostic::{Fallible, Problem, listed, quoted};
use crate::engine::reading::syntax::ast::{self, Arm, ExprKind, Loop, Statement, StatementKind, Word};
use crate::engine::reading::syntax::explain::{self, STATEMENTS};
use crate::engine::reading::syntax::words::{LineForm, Words};
use crate::engine::reading::syntax::{MAX_NESTING, Pair, Unit, syntax_error};

impl Assembler<'_, '_> {
    pub(super) fn give_up(&mut self, rest: &Pair<'_>) {
        self.finish_declaration();
        self.file.is_cut_short = true;
        let start = rest.as_span().start();
        self.reader.report(syntax_error(
            self.reader.span_of(start..start),
            "so many lines are broken that the rest is not read",
        ));
    }

    pub(super) fn lose(&mut self, problem: Problem) -> Fallible<()> {
        if std::mem::replace(&mut self.is_lost, true) { Ok(()) } else { Err(problem) }
    }

    pub(super) fn read_unknown(
        &mut self,
        start: usize,
        mut words: Words,
        forms: &[LineForm],
        was_lost: bool,
    ) -> Fallible<()> {
        self.unknown_lines += 1;
        let starts_declaration =
            ["function", "export", "type", "macro", "file_template"].iter().any(|k| words.keyword.is(k));
        if starts_declaration && self.reader.unit == Unit::Library {
            self.abandon_declaration();
            return self.read_words(start, words);
        }
        let statements = if self.takes_statements() { STATEMENTS } else { &[] };
        let keywords = || statements.iter().chain(forms).map(|(keyword, _)| *keyword);
        let typed = words.keyword.text.clone();
        let what = match &self.declaration {
            None => "a directive",
            Some((_, TopBlock::Function(_))) => "a header line or a statement",
            Some(_) if self.takes_statements() => "a statement",
            Some(_) => "a line of this block",
        };
        let problem = syntax_error(words.keyword.span, format!("{} is not {what}", quoted(&typed)));
        let meant = crate::engine::ground::diagnostic::nearest(&typed, keywords().chain(["end"]));
        let problem = match (pasting_mistake(&typed), meant) {
            (Some(cause), _) => problem.help(cause),
            (None, Some(meant)) => problem.help(format!("did you mean `{meant}`?")),
            (None, None) => problem.help(format!("a line here starts with {}", listed(keywords().map(quoted), "or"))),
        };
        match meant {
            // Read on as if it were spelled right, so that the block's own lines and its `end` are not errors too.
            Some(meant @ ("function" | "type" | "macro" | "file_template" | "end" | "arg")) if !was_lost => {
                self.reader.report(problem);
                words.keyword = Word { text: meant.into(), span: words.keyword.span, quoted: false };
                self.read_words(start, words).or(Ok(()))
            }
            _ => {
                self.is_lost = was_lost && meant.is_none();
                self.lose(problem)
            }
        }
    }

    pub(super) fn read_broken(&mut self, line: Pair<'_>) -> Fallible<()> {
        let (span, text) = (self.reader.span(&line), line.as_str());
        let keyword = explain::first_word(text);
        let invalid = || ast::Expr { span, kind: ExprKind::Invalid };
        let is_statement = STATEMENTS.iter().any(|(statement, _)| *statement == keyword);
        let runs_to_the_end = line.as_span().end() == self.reader.text.len() && text.contains('\n');
        let is_short = matches!(keyword, "if" | "for" | "loop")
            && text
                .split(':')
                .skip(1)
                .any(|rest| STATEMENTS.iter().any(|(known, _)| *known == explain::first_word(rest)));
        let problem = self.reader.explain_line(line, None);
        self.is_lost &= !is_statement;
        if let Err(problem) = self.lose(problem) {
            self.reader.report(problem);
        }
        // Stand-ins keep the `end` of a broken opener, and the uses of its variables, from being errors too.
        let mut variables =
            text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).skip(1);
        let mut variable = || Word { text: variables.next().unwrap_or_default().into(), span, quoted: false };
        match keyword {
            _ if runs_to_the_end => self.finish_declaration(),
            "file" | "function" if self.declaration.is_none() => {
                self.open(span, ("function", "".into()), TopBlock::Function(ast::Function::default()));
            }
            "macro" => {
                let name = variable();
                let head = text.split('=').next().unwrap_or_default();
                let parameters = head.split_whitespace().skip(2).map(|_| variable()).collect();
                let body = vec![Statement { span, kind: StatementKind::Return(invalid()) }];
                self.file.macros.push(ast::Macro { name, parameters, body });
            }
            _ if !self.takes_statements() || is_short => {}
            "if" => self.nest(span, StatementKind::If(vec![Arm { condition: Some(invalid()), body: Vec::new() }]))?,
            "for" | "loop" => {
                let (key, item) = (Some(variable()), variable());
                self.nest(
                    span,
                    StatementKind::For(Loop { key, item, collection: invalid(), filter: None }, Vec::new()),
                )?;
            }
            "let" => self.body.push(Statement { span, kind: StatementKind::Let(variable(), invalid()) }),
            _ => {}
        }
        Ok(())
    }

    /// Reports the blocks that are open where none can be, and goes on as if they had ended.
    pub(super) fn abandon_declaration(&mut self) {
        let Some((span, _)) = self.declaration else { return };
        let keyword = self.reader.owner.as_ref().map_or("", |(keyword, _)| keyword);
        let mut problems =
            vec![unclosed(span, keyword).help("each `if` and `for` inside it needs an `end` of its own too")];
        for (statement, _) in self.nested.iter().take(MAX_NESTING) {
            problems.push(unclosed(
                statement.span,
                if matches!(statement.kind, StatementKind::If(_)) { "if" } else { "for" },
            ));
        }
        problems.into_iter().for_each(|problem| self.reader.report(problem));
        self.finish_declaration();
    }
}
