//! Whether two values are the same data: the order of keys does not count, nor do entries that are left out.

use std::hash::BuildHasher;

use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, descend};
use crate::engine::ground::value::Value;

pub(crate) fn is_same(left: &Value<'_>, right: &Value<'_>, budget: &Budget<'_>) -> Fallible<bool> {
    let pairs: Vec<_> = match (left, right) {
        (Value::List(left), Value::List(right)) if left.len() == right.len() => left.iter().zip(right.iter()).collect(),
        (Value::Map(left), Value::Map(right)) if left.in_order().count() == right.in_order().count() => {
            let pairs = left.in_order().map(|(key, left)| Some((&left.value, &right.field(key.as_str())?.value)));
            let Some(pairs) = pairs.collect() else { return Ok(false) };
            pairs
        }
        (Value::List(_) | Value::Map(_), _) => return Ok(false),
        _ => return left.equals(right, budget),
    };
    budget.step()?;
    let mut verdicts = pairs.into_iter().map(|(left, right)| descend(usize::MAX, || is_same(left, right, budget)));
    verdicts.find(|verdict| !matches!(verdict, Ok(true))).unwrap_or(Ok(true))
}

pub(crate) fn hash(part: impl std::hash::Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(part)
}

/// A hash that the same data shares.
pub(crate) fn fingerprint(value: &Value<'_>, budget: &Budget<'_>) -> Fallible<u64> {
    budget.step()?;
    let inner = |value| descend(usize::MAX, || fingerprint(value, budget));
    match value {
        Value::Text(text) => {
            budget.spend_on_bytes(text.as_str().len());
            Ok(hash(text.as_str()))
        }
        Value::List(list) => list.iter().try_fold(1, |sum: u64, item| Ok(hash((sum, inner(item)?)))),
        Value::Map(map) => map
            .in_order()
            .try_fold(2, |sum: u64, (key, field)| Ok(sum.wrapping_add(hash((key.as_str(), inner(&field.value)?))))),
        _ => Ok(hash((
            value.is_truthy(),
            matches!(value, Value::Nil),
            value.number().map(|it| (it.as_float() + 0.0).to_bits()),
        ))),
    }
}
