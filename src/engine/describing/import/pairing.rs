//! Finds which document of a draft stands for which document of the files.

use foldhash::{HashMap, HashSet};

use super::order;
use crate::engine::ground::data::compare::{fingerprint, hash, is_same};
use crate::engine::ground::data::path::Step;
use crate::engine::ground::data::walk::{Flow, visit};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::Budget;
use crate::engine::ground::value::Value;

/// A value that more documents share than this tells none of them apart.
const MOST_SHARERS: usize = 32;

/// For each wanted document, the index of a made one with the same data.
pub(super) fn equals(made: &[Value<'_>], wanted: &[Value<'_>], budget: &Budget<'_>) -> Fallible<Vec<Option<usize>>> {
    let mut free = HashMap::<u64, Vec<usize>>::default();
    for (index, document) in made.iter().enumerate().rev() {
        free.entry(fingerprint(document, budget)?).or_default().push(index);
    }
    let twin = |document| match free.get_mut(&fingerprint(document, budget)?) {
        Some(alike)
            if let Some(&last) = alike.last()
                && is_same(&made[last], document, budget)? =>
        {
            Ok(alike.pop())
        }
        _ => Ok(None),
    };
    wanted.iter().map(twin).collect()
}

pub(super) fn are_same(made: &[Value<'_>], wanted: &[Value<'_>], budget: &Budget<'_>) -> Fallible<bool> {
    let has_twin =
        |(twin, document): (Option<usize>, _)| twin.is_some_and(|it| order::agrees(&made[it], document, false));
    Ok(made.len() == wanted.len() && equals(made, wanted, budget)?.into_iter().zip(wanted).all(has_twin))
}

/// For each wanted document, the index of the made one that is most like it. If a document `can_be_added` whole, it is
/// not paired with one of another kind.
pub(super) fn pair(
    made: &[Value<'_>],
    wanted: &[Value<'_>],
    can_be_added: bool,
    budget: &Budget<'_>,
) -> Fallible<Vec<Option<usize>>> {
    let mut pairs = equals(made, wanted, budget)?;
    let mut taken: HashSet<_> = pairs.iter().flatten().copied().collect();
    let kind = |document| if can_be_added { kind_of(document) } else { 0 };
    let (mut sharers, mut by_kind) = (HashMap::<_, Vec<usize>>::default(), HashMap::<_, Vec<usize>>::default());
    for (index, document) in made.iter().enumerate().rev().filter(|(index, _)| !taken.contains(index)) {
        let kind = kind(document);
        leaves(document, budget)?.into_iter().for_each(|leaf| sharers.entry((kind, leaf)).or_default().push(index));
        by_kind.entry(kind).or_default().push(index);
    }
    let mut scores = Vec::new();
    for (index, document) in wanted.iter().enumerate().filter(|(index, _)| pairs[*index].is_none()) {
        let (kind, mut own) = (kind(document), HashMap::<usize, usize>::default());
        let shared = leaves(document, budget)?.into_iter().filter_map(|leaf| sharers.get(&(kind, leaf)));
        for sharers in shared.filter(|sharers| sharers.len() <= MOST_SHARERS) {
            sharers.iter().for_each(|&other| *own.entry(other).or_default() += 1000 / sharers.len());
        }
        budget.spend(own.len());
        scores.extend(own.into_iter().map(|(other, score)| (std::cmp::Reverse(score), index, other)));
    }
    scores.sort_unstable();
    for (_, index, other) in scores {
        if pairs[index].is_none() && taken.insert(other) {
            pairs[index] = Some(other);
        }
    }
    for (pair, document) in pairs.iter_mut().zip(wanted).filter(|(pair, _)| pair.is_none()) {
        let rest = by_kind.entry(kind(document)).or_default();
        *pair = std::iter::from_fn(|| rest.pop()).find(|&other| taken.insert(other));
    }
    Ok(pairs)
}

/// Formats with several kinds of document say which one it is under this key.
fn kind_of(document: &Value<'_>) -> u64 {
    match document {
        Value::Map(map) if let Some(Value::Text(kind)) = map.get("kind") => hash(kind.as_str()),
        other => other.kind() as u64,
    }
}

/// A hash of each single value with the keys that lead to it.
fn leaves(document: &Value<'_>, budget: &Budget<'_>) -> Fallible<HashSet<u64>> {
    let mut leaves = HashSet::default();
    visit(document, &mut Vec::new(), budget, &mut |value, steps| {
        if !matches!(value, Value::List(_) | Value::Map(_)) {
            let keys =
                steps.iter().filter_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None });
            leaves.insert(keys.fold(fingerprint(value, budget)?, |sum, key| hash((sum, key))));
        }
        Ok(Flow::Enter)
    })?;
    Ok(leaves)
}
