//! Goes through all of a document.

use either::Either;

use super::path::Step;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, descend};
use crate::engine::ground::value::{Origin, Value};

/// Makes `origin` that of every map and entry in `value` which has none yet.
pub(crate) fn stamp(value: &Value<'_>, origin: Origin, depth: usize, budget: &Budget<'_>) -> Fallible<()> {
    match value {
        Value::List(list) => {
            // A list keeps no origin, so one that is shared is visited again. Few documents have a new one this deep.
            if depth == 6 {
                value.check_writable(budget)?;
            }
            budget.spend(list.len());
            budget.step()?;
            descend(depth, || list.iter().try_for_each(|item| stamp(item, origin, depth + 1, budget)))
        }
        Value::Map(map) => {
            budget.spend(map.len());
            map.origin.set(map.origin.get().or(Some(origin)));
            for (_, field) in map.in_order().filter(|(_, field)| field.origin.get().is_none()) {
                field.origin.set(Some(origin));
                stamp(&field.value, origin, depth + 1, budget)?;
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

/// What a visit of a document does next.
#[derive(PartialEq, Eq)]
pub(crate) enum Flow {
    Enter,
    /// Goes on after what is in the value.
    Skip,
    Stop,
}

/// Visits `value` and all that is in it, outer before inner. If it is stopped, `steps` leads to where.
#[inline(always)]
pub(crate) fn visit<'v, 'a>(
    value: &'v Value<'a>,
    steps: &mut Vec<Step<'a>>,
    budget: &Budget<'_>,
    each: &mut impl FnMut(&'v Value<'a>, &[Step<'a>]) -> Fallible<Flow>,
) -> Fallible<Flow> {
    budget.step()?;
    match each(value, steps)? {
        Flow::Enter if matches!(value, Value::List(_) | Value::Map(_)) => {
            descend(steps.len() / 8, || visit_inside(value, steps, budget, each))
        }
        flow => Ok(flow),
    }
}

#[inline(never)]
fn visit_inside<'v, 'a>(
    value: &'v Value<'a>,
    steps: &mut Vec<Step<'a>>,
    budget: &Budget<'_>,
    each: &mut impl FnMut(&'v Value<'a>, &[Step<'a>]) -> Fallible<Flow>,
) -> Fallible<Flow> {
    let inner = match value {
        Value::List(list) => Either::Left(list.iter().enumerate().map(|(index, item)| (Step::Index(index), item))),
        Value::Map(map) => Either::Right(map.in_order().map(|(key, field)| (Step::Key(key.clone()), &field.value))),
        _ => return Ok(Flow::Skip),
    };
    for (step, inner) in inner {
        steps.push(step);
        if visit(inner, steps, budget, each)? == Flow::Stop {
            return Ok(Flow::Stop);
        }
        steps.pop();
    }
    Ok(Flow::Skip)
}

/// The way to the first value that passes `test`.
pub(crate) fn find<'a>(
    root: &Value<'a>,
    budget: &Budget<'_>,
    mut test: impl FnMut(&Value<'a>) -> bool,
) -> Fallible<Option<Vec<Step<'a>>>> {
    let mut steps = Vec::new();
    let flow = visit(root, &mut steps, budget, &mut |value, _| Ok(if test(value) { Flow::Stop } else { Flow::Enter }))?;
    Ok(matches!(flow, Flow::Stop).then_some(steps))
}
