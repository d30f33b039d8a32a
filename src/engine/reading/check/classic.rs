//! The order in which the Go engine runs a function: all its writes, and then all its state statements.

use crate::engine::reading::program::body::{Arm, Body, Expr, Statement, StatementKind};

pub(super) fn put_writes_first(body: &mut Body) {
    let copy = |keeps_writes| keep(&body.statements, keeps_writes, &mut vec![false; body.slots]);
    body.statements = [copy(true), copy(false)].concat().into();
}

/// One of the two copies. It is built backwards, so that each `let` is reached after all that could use it.
fn keep(statements: &[Statement], keeps_writes: bool, used: &mut [bool]) -> Vec<Statement> {
    let mut kept = Vec::new();
    for statement in statements.iter().rev() {
        let kind = match &statement.kind {
            StatementKind::Write(_) | StatementKind::Emit(_) if !keeps_writes => continue,
            StatementKind::Error(..) | StatementKind::Collect(..) | StatementKind::Change { .. } if keeps_writes => {
                continue;
            }
            StatementKind::Let(slot, _) if !used[*slot] => continue,
            StatementKind::For(visits, body) => match keep(body, keeps_writes, used) {
                body if body.is_empty() => continue,
                body => StatementKind::For(visits.clone(), body),
            },
            StatementKind::If(arms) => {
                let copy = |arm: &Arm| Arm {
                    span: arm.span,
                    condition: arm.condition.clone(),
                    body: keep(&arm.body, keeps_writes, used),
                };
                match arms.iter().map(copy).collect::<Vec<_>>() {
                    arms if arms.iter().all(|arm| arm.body.is_empty()) => continue,
                    arms => StatementKind::If(arms),
                }
            }
            other => other.clone(),
        };
        let statement = Statement { span: statement.span, kind };
        statement.walk_exprs(&mut |expr| {
            if let Expr::Variable(slot) = expr {
                used[*slot] = true;
            }
        });
        kept.push(statement);
    }
    kept.reverse();
    kept
}
