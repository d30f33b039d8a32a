//! Finds the last read of each `let` variable.
//!
//! A variable that still held a list of the context would make the next `append` to it copy the whole list, and a
//! script of such statements take quadratic time.

use crate::engine::reading::program::body::{Body, Expr, Loop, Part, Statement, StatementKind};

#[derive(Clone, Copy, PartialEq, Eq)]
struct Lifetime {
    /// How many loops are around its `let`, if it has one.
    loops: Option<usize>,
    is_read_later: bool,
    is_ever_read: bool,
}

pub(super) fn release_variables(body: &mut Body) {
    if body.statements.iter().any(changes_context) {
        let mut slots = vec![Lifetime { loops: None, is_read_later: false, is_ever_read: false }; body.slots];
        statements(&mut body.statements, 0, &mut slots);
    }
}

fn changes_context(statement: &Statement) -> bool {
    let mut found = false;
    statement.walk(&mut |inner| found |= matches!(inner.kind, StatementKind::Change { .. }));
    found
}

/// Goes backwards through the order of evaluation, so the first read that it meets is the last.
fn statements(block: &mut [Statement], loops: usize, slots: &mut [Lifetime]) {
    for statement in block.iter() {
        if let StatementKind::Let(slot, _) = statement.kind {
            slots[slot].loops = Some(loops);
        }
    }
    for statement in block.iter_mut().rev() {
        match &mut statement.kind {
            StatementKind::Write(parts) => holes(parts, loops, slots),
            StatementKind::Error(message, place) => {
                place.as_deref_mut().into_iter().chain([message]).for_each(|part| expr(part, loops, slots))
            }
            StatementKind::Return(value) | StatementKind::Collect(_, value) | StatementKind::Emit(value) => {
                expr(value, loops, slots)
            }
            StatementKind::Risk(_) => {}
            // A name that outlives its `if` and is not read there must not hold on to its value.
            StatementKind::Let(slot, value @ Expr::Variable(_)) if !slots[*slot].is_ever_read => *value = Expr::Nil,
            StatementKind::Let(slot, value) => {
                slots[*slot].is_read_later = false;
                expr(value, loops, slots);
            }
            StatementKind::Change { steps, value, .. } => {
                steps.iter_mut().chain([value]).rev().for_each(|part| expr(part, loops, slots))
            }
            StatementKind::If(arms) => {
                for arm in arms.iter_mut().rev() {
                    statements(&mut arm.body, loops, slots);
                    expr(&mut arm.condition, loops, slots);
                }
            }
            StatementKind::For(visits, body) => {
                statements(body, loops + 1, slots);
                loop_head(visits, loops, slots);
            }
        }
    }
}

fn loop_head(visits: &mut Loop, loops: usize, slots: &mut [Lifetime]) {
    visits.filter.iter_mut().for_each(|filter| expr(filter, loops + 1, slots));
    expr(&mut visits.collection, loops, slots);
}

fn holes(parts: &mut [Part], loops: usize, slots: &mut [Lifetime]) {
    for part in parts.iter_mut().rev() {
        if let Part::Hole(hole) = part {
            expr(&mut hole.expr, loops, slots);
        }
    }
}

fn expr(outer: &mut Expr, loops: usize, slots: &mut [Lifetime]) {
    let mut each = |inner: &mut Expr| expr(inner, loops, slots);
    match outer {
        &mut Expr::Variable(slot) => {
            slots[slot].is_ever_read = true;
            let is_read_later = std::mem::replace(&mut slots[slot].is_read_later, true);
            // Inside a further loop, the next round reads it again.
            if !is_read_later && slots[slot].loops == Some(loops) {
                *outer = Expr::LastUse(slot);
            }
        }
        Expr::Template(parts) => holes(parts, loops, slots),
        Expr::List(items)
        | Expr::Call(_, items)
        | Expr::Macro(_, items)
        | Expr::Returned(_, items)
        | Expr::Fallback(items) => items.iter_mut().rev().for_each(each),
        Expr::Listing(visits, item) => {
            expr(item, loops + 1, slots);
            loop_head(visits, loops, slots);
        }
        Expr::Map(entries) | Expr::Choice(entries) => {
            entries.iter_mut().flat_map(|(key, item)| [key, item]).rev().for_each(each)
        }
        Expr::Path(_, head, steps) => std::iter::once(&mut **head).chain(steps).rev().for_each(each),
        Expr::Chain(first, rest) => {
            std::iter::once(&mut **first).chain(rest.iter_mut().map(|(_, operand)| operand)).rev().for_each(each)
        }
        Expr::Not(inner) | Expr::Negate(inner) | Expr::Matches(inner, _) => each(inner),
        _ => {}
    }
}
