//! Helpers that compute with ints.

use super::Args;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::value::{ArithmeticFault, Buffer, Operator, Value};

#[inline]
pub(super) fn arithmetic<'a>(operator: Operator, args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    operator.compute_ints(args.int(0), args.int(1)).map(Value::Int).map_err(|fault| {
        fault.of(match operator {
            Operator::Add => "add",
            Operator::Subtract => "sub",
            Operator::Multiply => "mul",
            Operator::Divide => "div",
            _ => "mod",
        })
    })
}

pub(super) fn align<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let (number, unit) = (i128::from(args.int(0)), i128::from(args.int(1)));
    let aligned = if unit <= 0 { number } else { (number + unit - 1) / unit * unit };
    i64::try_from(aligned).map(Value::Int).map_err(|_| ArithmeticFault::Overflow.of("align"))
}

pub(super) fn percent<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let share = (i128::from(args.int(0)) * 100).checked_div(args.int(1).into());
    Ok(Value::Int(share.unwrap_or(0).clamp(0, 100) as i64))
}

pub(super) fn stars(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    (0..5).try_for_each(|place| out.push_output(if place < args.int(0) { "★" } else { "☆" }))
}
