//! Checks and lowers the statements of a body.

use super::exprs::{Surroundings, hole};
use super::scope::Binding;
use super::{Checker, owned};
use crate::engine::ground::diagnostic::{Code, Problem};
use crate::engine::ground::value::Kind;
use crate::engine::reading::program::Capture;
use crate::engine::reading::program::body::{Arm, Body, Expr, Loop, Part, Statement, StatementKind, Verb};
use crate::engine::reading::syntax::ast::{self, ExprKind, Word};

impl<'c> Checker<'c> {
    pub(super) fn body(&mut self, statements: &'c [ast::Statement], captures: &[Capture]) -> Body {
        let statements = self.statements(statements, captures).into();
        Body {
            statements,
            slots: self.scope.slots,
            uses_children: self.scope.uses_children,
            emitted: self.scope.emitted.map(|slot| slot as u32),
        }
    }

    fn statements(&mut self, statements: &'c [ast::Statement], captures: &[Capture]) -> Vec<Statement> {
        let block = self.scope.enter();
        let lowered = self.in_open_block(statements, captures);
        self.scope.leave(block);
        lowered
    }

    fn in_open_block(&mut self, statements: &'c [ast::Statement], captures: &[Capture]) -> Vec<Statement> {
        let lower = |statement: &'c ast::Statement| Statement {
            span: statement.span,
            kind: self.statement(statement, captures),
        };
        statements.iter().map(lower).collect()
    }

    /// Lowers an `if`. A new name that each way through it binds is known after it too.
    fn arms(&mut self, statement: &ast::Statement, arms: &'c [ast::Arm], captures: &[Capture]) -> Vec<Arm> {
        let (mut lowered, mut bound) = (Vec::new(), Vec::new());
        for (index, arm) in arms.iter().enumerate() {
            let span = arm.condition.as_ref().map_or(statement.span, |condition| condition.span);
            let condition =
                arm.condition.as_ref().map_or(Expr::Bool(true), |condition| self.value(condition, captures));
            if let Some(ast::Statement { kind: ast::StatementKind::Let(name, _), .. }) = arm.body.last()
                && self.scope.has(&name.text)
            {
                let problem =
                    Problem::new(Code::Lint, format!("this `let` hides `{}` only until its arm ends", name.text));
                let help = "a name never changes: choose the value with `? :`, or bind a new name in every arm";
                self.doubts.push(owned(self.owner, problem.at(name.span).help(help)));
            }
            let block = self.scope.enter();
            let body = self.in_open_block(&arm.body, captures);
            if !matches!(body.last().map(|last| &last.kind), Some(StatementKind::Error(..) | StatementKind::Return(_)))
            {
                bound.push((index, self.scope.fresh_variables(block)));
            }
            self.scope.leave(block);
            lowered.push(Arm { span, condition, body });
        }
        let has_else = arms.last().is_some_and(|last| last.condition.is_none());
        let Some((_, first)) = bound.first().filter(|_| has_else) else { return lowered };
        let mut shared: Vec<_> =
            first.iter().filter(|(name, _)| bound.iter().all(|(_, own)| own.contains_key(*name))).collect();
        shared.sort_by_key(|(_, (slot, _))| *slot);
        for (&name, &(_, span)) in shared {
            let slot = self.scope.new_slot();
            self.scope.bind(name, Binding::Variable(slot), span);
            for (index, own) in &bound {
                lowered[*index]
                    .body
                    .push(Statement { span, kind: StatementKind::Let(slot, Expr::Variable(own[name].0)) });
            }
        }
        lowered
    }

    fn statement(&mut self, statement: &'c ast::Statement, captures: &[Capture]) -> StatementKind {
        match &statement.kind {
            ast::StatementKind::Write(expr) => {
                StatementKind::Write(match self.expr(expr, Surroundings::write(captures)).0 {
                    Expr::Template(parts) => parts,
                    Expr::Text(text) => vec![Part::Text(text.into())],
                    other => vec![hole(expr.span, other, None)],
                })
            }
            ast::StatementKind::Error(message, place) => {
                let message = self.value(message, captures);
                StatementKind::Error(message, place.as_ref().map(|place| Box::new(self.value(place, captures))))
            }
            ast::StatementKind::Collect(name, value) => {
                StatementKind::Collect(name.text.clone(), self.value(value, captures))
            }
            ast::StatementKind::Emit(value) => {
                if !self.scope.can_emit() {
                    let problem = Problem::new(Code::Declaration, "`emit` stands only in a function or a file block");
                    self.report(problem.at(statement.span).help("a macro gives data with `return`"));
                }
                StatementKind::Emit(self.value(value, captures))
            }
            ast::StatementKind::Risk(name) => StatementKind::Risk(self.risk_named(name)),
            ast::StatementKind::Return(value) => {
                if self.owner.0 != "macro" {
                    self.error(
                        Code::Declaration,
                        statement.span,
                        "`return` gives the value of a macro, and stands only in one",
                    );
                }
                StatementKind::Return(self.value(value, captures))
            }
            ast::StatementKind::Let(name, value) => {
                let value = self.value(value, captures);
                StatementKind::Let(self.variable(name), value)
            }
            ast::StatementKind::If(arms) => StatementKind::If(self.arms(statement, arms, captures)),
            ast::StatementKind::For(each, body) => {
                let block = self.scope.enter();
                let lowered = StatementKind::For(self.visits(each, captures), self.statements(body, captures));
                self.scope.leave(block);
                lowered
            }
            ast::StatementKind::Change { verb, target, value } => {
                if !self.scope.is_function() {
                    let message = format!("`{}` changes the context, which only a function may do", verb.name());
                    self.error(Code::Declaration, statement.span, message);
                }
                let steps = self.target(*verb, target, captures);
                let value = value.as_ref().map_or(Expr::Nil, |value| match verb {
                    Verb::Merge => self.of_kind(value, captures, &[Kind::Map], "`merge` needs a map"),
                    _ => self.value(value, captures),
                });
                StatementKind::Change { verb: *verb, steps, value }
            }
        }
    }

    /// Lowers the head of a loop and declares its variables.
    pub(super) fn visits(&mut self, each: &'c ast::Loop, captures: &[Capture]) -> Loop {
        let collection = self.of_kind(
            &each.collection,
            captures,
            &[Kind::List, Kind::Map, Kind::Nil],
            "`for` needs a list or a map",
        );
        let (key, item) = (each.key.as_ref().map(|key| self.variable(key)), self.variable(&each.item));
        Loop { key, item, collection, filter: each.filter.as_ref().map(|filter| self.value(filter, captures)) }
    }

    fn variable(&mut self, name: &'c Word) -> usize {
        let slot = self.scope.new_slot();
        self.declare(name, Binding::Variable(slot));
        slot
    }

    fn of_kind(&mut self, expr: &'c ast::Expr, captures: &[Capture], accepted: &[Kind], rule: &str) -> Expr {
        let (lowered, kind) = self.expr(expr, Surroundings::value(captures));
        if let Some(kind) = kind.filter(|kind| !accepted.contains(kind)) {
            self.error(Code::Arguments, expr.span, format!("{rule}, but gets {}", kind.with_article()));
        }
        lowered
    }

    fn target(&mut self, verb: Verb, target: &'c ast::Expr, captures: &[Capture]) -> Vec<Expr> {
        let head = match &target.kind {
            ExprKind::Path(head, steps) if head.text == "context" => {
                return steps.iter().map(|step| self.value(step, captures)).collect();
            }
            ExprKind::Invalid => return Vec::new(),
            ExprKind::Name(name) | ExprKind::Path(Word { text: name, .. }, _) => name.as_str(),
            _ => "",
        };
        let message =
            format!("the target of `{}` must be `context` and at least one step, and is `{head}`", verb.name());
        let key = if matches!(head, "context" | "") { "KEY" } else { head };
        self.report(
            Problem::new(Code::Declaration, message)
                .at(target.span)
                .help(format!("write `context.{key}`; captures and variables never change")),
        );
        Vec::new()
    }
}
