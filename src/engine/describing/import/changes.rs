//! The fewest changes that turn one document into another.

use super::anchors::{Anchor, Anchors};
use super::order;
use crate::engine::ground::data::compare::{fingerprint, hash};
use crate::engine::ground::data::path::Step;
use crate::engine::ground::data::script::weight;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, descend};
use crate::engine::ground::value::{List, Map, Value};

/// What a step of a path costs, in the bytes that values are weighed in.
const STEP_COST: usize = 6;

/// Lists with more pairs of unlike items than this are compared by position.
const MOST_PAIRS: usize = 10_000;

pub(super) struct Discrepancy<'v> {
    /// `None` if no path reaches it.
    pub anchor: Option<Anchor<'v>>,
    /// From the anchor. An index counts the items of the draft, but for that of an `Insert`.
    pub steps: Vec<Step<'v>>,
    pub action: Remedy<'v>,
}

#[derive(Clone, Copy)]
pub(super) enum Remedy<'v> {
    Replace(&'v Value<'v>),
    /// Under a key that is new.
    Add(&'v Value<'v>),
    Remove,
    /// Before an item, once the removals are done.
    Insert(&'v Value<'v>),
    Append(&'v Value<'v>),
}

pub(super) struct Differ<'d, 'v> {
    pub anchors: &'d Anchors<'v>,
    pub budget: &'v Budget<'v>,
    pub anchor: Option<Anchor<'v>>,
    pub steps: Vec<Step<'v>>,
    pub changes: Vec<Discrepancy<'v>>,
    /// Whether the order of the keys counts here.
    pub minds_order: bool,
}

fn size(value: &Value<'_>) -> usize {
    weight(value, usize::MAX)
}

impl<'v> Differ<'_, 'v> {
    /// Adds the changes, and gives about what they cost to spell.
    pub fn compare(&mut self, made: &'v Value<'v>, wanted: &'v Value<'v>) -> Fallible<usize> {
        self.budget.step()?;
        let first = self.changes.len();
        let cost = match (made, wanted) {
            (Value::Map(from), Value::Map(to)) if self.minds_order && !order::is_reached(from, to) => usize::MAX,
            (Value::Map(from), Value::Map(to)) => match self.anchors.starting_at(made) {
                Some(anchor) => {
                    let outer = (self.anchor.replace(anchor), std::mem::take(&mut self.steps));
                    let cost = self.entries(from, to);
                    (self.anchor, self.steps) = outer;
                    cost?
                }
                None => self.entries(from, to)?,
            },
            (Value::List(from), Value::List(to)) => self.items(from, to)?,
            _ if made.equals(wanted, self.budget)? => 0,
            _ => usize::MAX,
        };
        let has_path = !self.steps.is_empty();
        // What statements make is changed where it is made, so that they stay in the script.
        let is_local = || self.changes[first..].iter().all(|change| change.anchor == self.anchor);
        if cost == usize::MAX || (cost > 0 && has_path && weight(wanted, cost) + STEP_COST < cost && is_local()) {
            self.changes.truncate(first);
            self.changes.push(Discrepancy {
                anchor: self.anchor.filter(|_| has_path),
                steps: self.steps.clone(),
                action: Remedy::Replace(wanted),
            });
            return Ok(size(wanted) + STEP_COST);
        }
        Ok(cost)
    }

    fn below(&mut self, step: Step<'v>, made: &'v Value<'v>, wanted: &'v Value<'v>) -> Fallible<usize> {
        let minded_order = self.minds_order;
        self.minds_order |= matches!(&step, Step::Key(key) if order::counts_under(key.as_str()));
        self.steps.push(step);
        let cost = descend(usize::MAX, || self.compare(made, wanted))?;
        self.steps.pop();
        self.minds_order = minded_order;
        Ok(if cost > 0 { cost + STEP_COST } else { 0 })
    }

    fn change(&mut self, step: Step<'v>, action: Remedy<'v>) -> usize {
        let key = if let Step::Key(key) = &step { key.as_str().len() } else { 0 };
        self.changes.push(Discrepancy { anchor: self.anchor, steps: [&self.steps[..], &[step]].concat(), action });
        match action {
            Remedy::Replace(value) | Remedy::Add(value) | Remedy::Insert(value) | Remedy::Append(value) => {
                STEP_COST + key + size(value)
            }
            Remedy::Remove => 2 * STEP_COST + key,
        }
    }

    fn entries(&mut self, made: &'v Map<'v>, wanted: &'v Map<'v>) -> Fallible<usize> {
        let mut cost = 0;
        for (key, field) in wanted.in_order() {
            cost += match made.field(key.as_str()) {
                Some(own) => self.below(Step::Key(key.clone()), &own.value, &field.value)?,
                None => self.change(Step::Key(key.clone()), Remedy::Add(&field.value)),
            };
        }
        for (key, _) in made.in_order().filter(|(key, _)| wanted.field(key.as_str()).is_none()) {
            cost += self.change(Step::Key(key.clone()), Remedy::Remove);
        }
        Ok(cost)
    }

    fn items(&mut self, made: &'v List<'v>, wanted: &'v List<'v>) -> Fallible<usize> {
        let (made, wanted): (Vec<_>, Vec<_>) = (made.iter().collect(), wanted.iter().collect());
        let (pairs, mut cost) = (align(&made, &wanted, self.budget)?, 0);
        for &(from, to) in &pairs {
            cost += self.below(Step::Index(from), made[from], wanted[to])?;
        }
        for from in (0..made.len()).rev().filter(|from| pairs.binary_search_by_key(from, |pair| pair.0).is_err()) {
            cost += self.change(Step::Index(from), Remedy::Remove);
        }
        for to in (0..wanted.len()).filter(|to| pairs.binary_search_by_key(to, |pair| pair.1).is_err()) {
            let is_last = pairs.last().is_none_or(|last| last.1 < to);
            cost += self
                .change(Step::Index(to), if is_last { Remedy::Append(wanted[to]) } else { Remedy::Insert(wanted[to]) });
        }
        Ok(cost)
    }
}

/// The indexes of the items that stand for each other, rising, such that as much as can be is kept.
fn align(made: &[&Value<'_>], wanted: &[&Value<'_>], budget: &Budget<'_>) -> Fallible<Vec<(usize, usize)>> {
    if made.len() * wanted.len() > MOST_PAIRS || made.len().max(wanted.len()) == 1 {
        return Ok((0..made.len().min(wanted.len())).map(|index| (index, index)).collect());
    }
    let parts = |items: &[&Value<'_>]| items.iter().map(|item| parts(item, budget)).collect::<Fallible<Vec<_>>>();
    let (made, wanted) = (parts(made)?, parts(wanted)?);
    let kept = |from: usize, to: usize| {
        budget.spend(wanted[to].len());
        1 + wanted[to].iter().filter(|(print, _)| made[from].contains_key(*print)).map(|(_, size)| size).sum::<usize>()
    };
    let mut best = vec![vec![0; wanted.len() + 1]; made.len() + 1];
    for from in (0..made.len()).rev() {
        budget.step()?;
        for to in (0..wanted.len()).rev() {
            best[from][to] = (best[from + 1][to + 1] + kept(from, to)).max(best[from + 1][to]).max(best[from][to + 1]);
        }
    }
    let (mut pairs, mut from, mut to) = (Vec::new(), 0, 0);
    while from < made.len() && to < wanted.len() {
        if best[from][to] == best[from + 1][to + 1] + kept(from, to) {
            pairs.push((from, to));
            (from, to) = (from + 1, to + 1);
        } else if best[from][to] == best[from + 1][to] {
            from += 1;
        } else {
            to += 1;
        }
    }
    Ok(pairs)
}

/// What an item could share with another, by fingerprint, and what each such part weighs.
fn parts(item: &Value<'_>, budget: &Budget<'_>) -> Fallible<foldhash::HashMap<(u64, u64), usize>> {
    let Value::Map(map) = item else {
        return Ok([((0, fingerprint(item, budget)?), size(item))].into_iter().collect());
    };
    let mut parts = foldhash::HashMap::default();
    for (key, field) in map.in_order() {
        parts.insert((hash(key.as_str()), 0), 1);
        parts.insert((hash(key.as_str()), fingerprint(&field.value, budget)?), key.as_str().len() + size(&field.value));
    }
    Ok(parts)
}
