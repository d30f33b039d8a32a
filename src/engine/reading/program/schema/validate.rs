//! Holds a value to the rules of a schema.

use serde_json::Value as Json;

use super::rules::{Constraint, Measure, Relation, Subschema};
use super::{Doubts, Indexed, broken};
use crate::engine::ground::data::compare::{fingerprint, is_same};
use crate::engine::ground::data::path::Step;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, descend};
use crate::engine::ground::value::{Kind, List, Map, Value};

/// Far more than the deepest document needs. Only a `$ref` that leads to itself gets here.
const MAX_DEPTH: usize = 4096;

pub(super) struct Breach<'s, 'a> {
    /// From the value at fault outward.
    pub steps: Vec<Step<'a>>,
    pub fault: BreachKind<'s>,
}

#[derive(Clone, Copy)]
pub(super) enum BreachKind<'s> {
    Breaks(&'s Constraint),
    Types(u8),
    Lacks(&'s str),
    /// The last step is a key that has no place.
    UnknownKey,
}

type Verdict<'s, 'a> = Fallible<Option<Box<Breach<'s, 'a>>>>;

pub(super) struct Validator<'s, 'a, 'd> {
    pub loaded: Indexed<'s>,
    pub doubts: Option<&'d Doubts>,
    pub budget: &'a Budget<'a>,
}

fn fails<'s, 'a>(fault: BreachKind<'s>) -> Verdict<'s, 'a> {
    Ok(Some(Box::new(Breach { steps: Vec::new(), fault })))
}

/// The first failure, or error, among `verdicts`.
#[inline(always)]
fn first<'s, 'a>(verdicts: impl Iterator<Item = Verdict<'s, 'a>>) -> Verdict<'s, 'a> {
    for verdict in verdicts {
        if let Some(failure) = verdict? {
            return Ok(Some(failure));
        }
    }
    Ok(None)
}

#[inline(always)]
fn below<'s, 'a>(mut verdict: Verdict<'s, 'a>, step: impl FnOnce() -> Step<'a>) -> Verdict<'s, 'a> {
    if let Ok(Some(failure)) = &mut verdict {
        failure.steps.push(step());
    }
    verdict
}

impl<'s, 'a> Validator<'s, 'a, '_> {
    pub fn check(&self, node: &'s Subschema, value: &Value<'a>, depth: usize) -> Verdict<'s, 'a> {
        self.budget.step()?;
        if depth > MAX_DEPTH {
            return Err(broken(self.loaded.name, "a `$ref` leads back to itself"));
        }
        descend(depth / 8, || first(node.0.iter().map(|rule| self.rule(rule, node, value, depth + 1))))
    }

    fn passes(&self, node: &'s Subschema, value: &Value<'a>, depth: usize) -> Fallible<bool> {
        self.check(node, value, depth).map(|failure| failure.is_none())
    }

    /// Whether what may be a breach passes, as it does in a check with doubts.
    fn is_excused(&self) -> bool {
        self.doubts.inspect(|doubts| doubts.note_excuse()).is_some()
    }

    /// `None` if the answer rests on an excuse.
    fn surely<T>(&self, find: impl FnOnce() -> Fallible<T>) -> Fallible<Option<T>> {
        let excuses = || self.doubts.map(Doubts::excuses);
        let before = excuses();
        find().map(|found| (excuses() == before).then_some(found))
    }

    #[inline(always)]
    fn rule(&self, rule: &'s Constraint, node: &'s Subschema, value: &Value<'a>, depth: usize) -> Verdict<'s, 'a> {
        match (rule, value) {
            _ if self.doubts.is_some_and(|doubts| doubts.excuse(rule, value)) && self.is_excused() => Ok(None),
            (Constraint::Types(bits), _) if bits & types_of(value) == 0 => fails(BreachKind::Types(*bits)),
            (Constraint::Types(_), _) => Ok(None),
            (Constraint::Reference(place), _) => self.check(self.loaded.node(*place)?, value, depth),
            (Constraint::Keys(keys), Value::Map(map)) => {
                for (key, field) in map.in_order() {
                    for node in keys.each_for(key.as_str(), self.budget)? {
                        if let verdict @ Some(_) = self.entry(node, &field.value, depth)? {
                            return below(Ok(verdict), || Step::Key(key.clone()));
                        }
                    }
                }
                Ok(None)
            }
            (Constraint::Required(keys), Value::Map(map)) => {
                keys.iter().find(|key| map.field(key).is_none()).map_or(Ok(None), |key| fails(BreachKind::Lacks(key)))
            }
            (Constraint::Items(leading, rest), Value::List(list)) => {
                first(list.iter().enumerate().map(|(index, item)| {
                    let node = leading.get(index).or(rest.as_ref());
                    below(node.map_or(Ok(None), |node| self.check(node, item, depth)), || Step::Index(index))
                }))
            }
            _ => self.rarer_rule(rule, node, value, depth),
        }
    }

    #[inline(never)]
    fn rarer_rule(
        &self,
        rule: &'s Constraint,
        node: &'s Subschema,
        value: &Value<'a>,
        depth: usize,
    ) -> Verdict<'s, 'a> {
        let holds = match (rule, value) {
            (Constraint::Never, _) => false,
            (Constraint::Values(values), _) => {
                self.budget.spend(values.len());
                values.iter().any(|allowed| is_json(allowed, value))
            }
            (Constraint::Bound(measure, relation, limit), _) => {
                measure.of(value).is_none_or(|it| relation.holds(it, *limit))
            }
            (Constraint::Pattern(pattern), Value::Text(text)) => pattern.is_match(text.as_str(), self.budget)?,
            (Constraint::KeyNames(names), Value::Map(map)) => {
                return first(map.in_order().map(|(key, _)| {
                    match self.passes(names, &key.to_value(self.budget)?, depth)? {
                        true => Ok(None),
                        false => below(fails(BreachKind::UnknownKey), || Step::Key(key.clone())),
                    }
                }));
            }
            (Constraint::Dependent(key, wanted), Value::Map(map)) if map.field(key).is_some() => {
                return self.check(wanted, value, depth);
            }
            (Constraint::Contains(wanted, counts), Value::List(list)) => {
                let found = list.iter().map(|item| self.passes(wanted, item, depth).map(usize::from));
                let found = found.sum::<Fallible<usize>>()?;
                // An item that passes by a doubt may not be one too many.
                found >= *counts.start() && (found <= *counts.end() || self.is_excused())
            }
            (Constraint::Unique, Value::List(list)) => {
                let mut seen = foldhash::HashMap::default();
                for (index, item) in list.iter().enumerate() {
                    if let Some(earlier) = seen.insert(fingerprint(item, self.budget)?, item)
                        && is_same(earlier, item, self.budget)?
                    {
                        return below(fails(BreachKind::Breaks(rule)), || Step::Index(index));
                    }
                }
                true
            }
            (Constraint::All(nodes), _) => return first(nodes.iter().map(|node| self.check(node, value, depth))),
            (Constraint::Any(nodes) | Constraint::One(nodes), _) => return self.choice(rule, nodes, value, depth),
            (Constraint::Not(banned), _) => !self.passes(banned, value, depth)?,
            (Constraint::If(parts), _) => {
                let Some(holds) = self.surely(|| self.passes(&parts[0], value, depth))? else { return Ok(None) };
                return self.check(&parts[if holds { 1 } else { 2 }], value, depth);
            }
            (Constraint::Unevaluated(Some(others), _), Value::Map(map)) => {
                let applied = self.surely(|| self.applied(node, value, depth))?;
                return applied.map_or(Ok(None), |applied| self.other_keys(others, &applied, map, depth));
            }
            (Constraint::Unevaluated(_, Some(others)), Value::List(list)) => {
                let applied = self.surely(|| self.applied(node, value, depth))?;
                return applied.map_or(Ok(None), |applied| self.other_items(others, &applied, list, depth));
            }
            _ => true,
        };
        if holds { Ok(None) } else { fails(BreachKind::Breaks(rule)) }
    }

    #[inline(always)]
    fn entry(&self, node: &'s Subschema, value: &Value<'a>, depth: usize) -> Verdict<'s, 'a> {
        match node.0[..] {
            [Constraint::Never] => fails(BreachKind::UnknownKey),
            [Constraint::Types(bits)] if bits & types_of(value) != 0 => self.budget.step().map(|()| None),
            [Constraint::Reference(place)] => self.check(self.loaded.node(place)?, value, depth),
            _ => self.check(node, value, depth),
        }
    }

    /// If no alternative passes, the failure is that of the one which was most likely meant.
    fn choice(&self, rule: &'s Constraint, nodes: &'s [Subschema], value: &Value<'a>, depth: usize) -> Verdict<'s, 'a> {
        let (mut passed, mut best) = (0, None::<Box<Breach<'s, 'a>>>);
        for node in nodes {
            match (self.check(node, value, depth)?, &mut best) {
                (None, _) if matches!(rule, Constraint::Any(_)) || self.is_excused() => return Ok(None),
                (None, _) => passed += 1,
                (Some(failure), Some(best)) => match (failure.fault, best.fault) {
                    (BreachKind::Types(more), BreachKind::Types(bits)) if failure.steps == best.steps => {
                        best.fault = BreachKind::Types(bits | more)
                    }
                    _ if failure.likelihood() > best.likelihood() => *best = failure,
                    _ => {}
                },
                (failure, best) => *best = failure,
            }
        }
        match passed {
            0 if best.is_some() => Ok(best),
            1 => Ok(None),
            _ => fails(BreachKind::Breaks(rule)),
        }
    }

    /// The rules before the last of `node` that have applied to a value, which is known to pass them.
    fn applied(&self, node: &'s Subschema, value: &Value<'a>, depth: usize) -> Fallible<Vec<&'s Constraint>> {
        let (mut pending, mut applied) = (Vec::from_iter(node.0.split_last().map(|(_, before)| before)), Vec::new());
        let has_key = |key: &str| matches!(value, Value::Map(map) if map.field(key).is_some());
        while let Some(rules) = pending.pop() {
            for rule in rules {
                let (sure, possible): (&[Subschema], &[Subschema]) = match rule {
                    Constraint::Keys(_)
                    | Constraint::Items(..)
                    | Constraint::Contains(..)
                    | Constraint::Unevaluated(..) => {
                        applied.push(rule);
                        continue;
                    }
                    Constraint::Reference(place) => (std::slice::from_ref(self.loaded.node(*place)?), &[]),
                    Constraint::All(nodes) => (nodes, &[]),
                    Constraint::Any(nodes) | Constraint::One(nodes) => (&[], nodes),
                    Constraint::Dependent(key, node) if has_key(key) => (std::slice::from_ref(node), &[]),
                    Constraint::If(parts) if self.passes(&parts[0], value, depth)? => (&parts[..2], &[]),
                    Constraint::If(parts) => (&parts[2..], &[]),
                    _ => continue,
                };
                self.budget.step()?;
                pending.extend(sure.iter().map(|node| &node.0[..]));
                for node in possible {
                    pending.extend(self.passes(node, value, depth)?.then_some(&node.0[..]));
                }
            }
        }
        Ok(applied)
    }

    /// Holds the entries to `others` that none of the `applied` rules is about.
    fn other_keys(
        &self,
        others: &'s Subschema,
        applied: &[&'s Constraint],
        map: &Map<'a>,
        depth: usize,
    ) -> Verdict<'s, 'a> {
        first(map.in_order().map(|(key, field)| {
            for rule in applied {
                match rule {
                    Constraint::Unevaluated(Some(_), _) => return Ok(None),
                    Constraint::Keys(keys) if keys.each_for(key.as_str(), self.budget)?.next().is_some() => {
                        return Ok(None);
                    }
                    _ => {}
                }
            }
            below(self.entry(others, &field.value, depth), || Step::Key(key.clone()))
        }))
    }

    fn other_items(
        &self,
        others: &'s Subschema,
        applied: &[&'s Constraint],
        list: &List<'a>,
        depth: usize,
    ) -> Verdict<'s, 'a> {
        first(list.iter().enumerate().map(|(index, item)| {
            self.budget.spend(applied.len());
            for rule in applied {
                match rule {
                    Constraint::Unevaluated(_, Some(_)) => return Ok(None),
                    Constraint::Items(leading, rest) if index < leading.len() || rest.is_some() => return Ok(None),
                    Constraint::Contains(wanted, _) if self.passes(wanted, item, depth)? => return Ok(None),
                    _ => {}
                }
            }
            below(self.check(others, item, depth), || Step::Index(index))
        }))
    }
}

impl Breach<'_, '_> {
    /// An alternative for another kind of value, or with another fixed value under some key, was not meant.
    fn likelihood(&self) -> usize {
        match (self.fault, self.steps.len()) {
            (BreachKind::Types(_), 0) => 0,
            (BreachKind::Breaks(Constraint::Values(values)), 1) if values.len() == 1 => 1,
            (BreachKind::UnknownKey, depth) => 2 * depth + 1,
            (_, depth) => 2 * depth + 2,
        }
    }
}

/// The bits of the types that a value has.
#[inline]
fn types_of(value: &Value<'_>) -> u8 {
    match value.kind() {
        Kind::Text => 1,
        // `0644` is written in quotes, since readers disagree on its value.
        _ if matches!(value, Value::Numeral(numeral) if !numeral.is_portable()) => 1,
        Kind::Int => 2 | 4,
        Kind::Float if Measure::Number.of(value).is_some_and(|number| number.fract() == 0.0) => 2 | 4,
        Kind::Float => 4,
        Kind::Bool => 8,
        Kind::List => 16,
        Kind::Map => 32,
        Kind::Nil => 64,
    }
}

fn is_json(json: &Json, value: &Value<'_>) -> bool {
    match (json, value) {
        (Json::Null, Value::Nil) => true,
        (Json::Bool(left), Value::Bool(right)) => left == right,
        (Json::String(left), Value::Text(right)) => left == right.as_str(),
        (Json::Number(left), right) => left.as_f64() == Measure::Number.of(right),
        (Json::Array(left), Value::List(right)) => {
            left.len() == right.len() && left.iter().zip(right.iter()).all(|(left, right)| is_json(left, right))
        }
        (Json::Object(left), Value::Map(right)) => {
            left.len() == right.in_order().count()
                && left.iter().all(|(key, left)| right.field(key).is_some_and(|right| is_json(left, &right.value)))
        }
        _ => false,
    }
}

impl Measure {
    fn of(self, value: &Value<'_>) -> Option<f64> {
        let count = match (self, value) {
            (Self::Number, _) => return value.number().map(|number| number.as_float()),
            (Self::Characters, Value::Text(text)) => text.as_str().chars().count(),
            (Self::Items, Value::List(list)) => list.len(),
            (Self::Keys, Value::Map(map)) => map.in_order().count(),
            _ => return None,
        };
        Some(count as f64)
    }
}

impl Relation {
    fn holds(self, measured: f64, limit: f64) -> bool {
        match self {
            Self::AtLeast => measured >= limit,
            Self::AtMost => measured <= limit,
            Self::Above => measured > limit,
            Self::Below => measured < limit,
            // A decimal step such as 0.01 has no exact float.
            Self::MultipleOf => (measured / limit - (measured / limit).round()).abs() < 1e-9,
        }
    }
}
