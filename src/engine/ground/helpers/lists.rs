//! Helpers that search, filter and order lists and maps.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Args;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, Lease};
use crate::engine::ground::value::{Buffer, Kind, List, Value, run_error};

pub(super) fn contains<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let (wanted, budget) = (args.value(0), args.budget);
    let printed = |value: &Value<'a>| value.clone().into_text(budget);
    let subject = args.value(1);
    let is_found = match subject {
        Value::Nil => false,
        Value::List(list) => {
            let mut comparisons = list.iter().map(|item| item.equals(wanted, budget));
            comparisons.find(|equal| !matches!(equal, Ok(false))).transpose()?.is_some()
        }
        Value::Map(map) => map.get(printed(wanted)?.as_str()).is_some(),
        other => printed(other)?.as_str().contains(printed(wanted)?.as_str()),
    };
    let Some(wording) = subject.wording().filter(|_| !is_found) else { return Ok(Value::Bool(is_found)) };
    budget.spend_on_bytes(wording.text().as_str().len());
    wording.mentions(wanted, printed(wanted)?.as_str(), subject).map(Value::Bool)
}

pub(super) fn join(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    for (index, item) in args.items(1).enumerate() {
        args.budget.step()?;
        if index > 0 {
            out.push_text(args.text(0))?;
        }
        item.print(out)?;
    }
    Ok(())
}

pub(super) fn len<'a>(args: &Args<'_, 'a>, of_text: fn(&str) -> usize) -> Fallible<Value<'a>> {
    let subject = args.value(0);
    if let Some(wording) = subject.wording()
        && let Some(text) = wording.counted(subject)?
    {
        args.budget.spend_on_bytes(text.as_str().len());
        return Ok(Value::count(of_text(text.as_str())));
    }
    Ok(Value::count(match subject {
        Value::Text(text) => of_text(text.as_str()),
        Value::List(list) => list.len(),
        Value::Map(map) => map.len(),
        _ => 0,
    }))
}

pub(super) fn keys<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let map = if let Value::Map(map) = args.value(0) { Some(map.iter()) } else { None };
    List::collect(map.into_iter().flatten().map(|(key, _)| key.to_value(args.budget)), args.budget)
}

pub(super) fn default<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let value = args.value(1);
    let is_missing = matches!(value.kind(), Kind::Nil | Kind::Text) && !value.is_truthy();
    Ok(if is_missing { args.value(0) } else { value }.clone())
}

/// The items of the last argument that pass `keeps`.
fn filter<'c, 'a>(args: &Args<'c, 'a>, mut keeps: impl FnMut(&'c Value<'a>) -> Fallible<bool>) -> Fallible<Value<'a>> {
    let mut kept = List::with_capacity(0, args.budget)?;
    for item in args.items(args.values.len() - 1) {
        args.budget.step()?;
        if keeps(item)? {
            kept.push_back(item.clone())?;
        }
    }
    Ok(kept.into())
}

pub(super) fn non_empty<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    filter(args, |item| {
        let Value::Text(text) = item else { return Ok(item.kind() != Kind::Nil) };
        let rest = text.as_str().trim_start();
        args.budget.spend_on_bytes(text.as_str().len() - rest.len());
        Ok(!rest.is_empty())
    })
}

/// The field of `item` that the first argument names.
fn field<'v, 'a>(args: &Args<'_, 'a>, item: &'v Value<'a>) -> &'v Value<'a> {
    let found = if let Value::Map(map) = item { map.get(args.str(0)) } else { None };
    found.unwrap_or(&Value::Nil)
}

pub(super) fn with_field_equal<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    filter(args, |item| field(args, item).equals(args.value(1), args.budget))
}

pub(super) fn by_truth_of_field<'a>(args: &Args<'_, 'a>, truth: bool) -> Fallible<Value<'a>> {
    filter(args, |item| Ok(field(args, item).is_truthy() == truth))
}

pub(super) fn pluck<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    args.collect(args.items(1).map(|item| field(args, item)))
}

pub(super) fn sort<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    sorted("sort", args, |item| item)
}

pub(super) fn sort_by<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    sorted("sortBy", args, |item| field(args, item))
}

fn sorted<'c, 'a>(
    name: &str,
    args: &Args<'c, 'a>,
    key: impl Fn(&'c Value<'a>) -> &'c Value<'a>,
) -> Fallible<Value<'a>> {
    let (items, budget) = (args.items(args.values.len() - 1), args.budget);
    let mut lease = Lease::new(budget);
    lease.grow(items.len() * 4 * size_of::<usize>())?;
    let mut keyed: Vec<_> = items.map(|item| (key(item), item)).collect();
    if let Some(&(first, _)) = keyed.first()
        && let Some((odd, _)) = keyed.iter().find(|(key, _)| first.order(key, budget).is_none())
    {
        let found = if std::ptr::eq(first, *odd) {
            odd.describe()
        } else {
            format!("{} and {}", first.describe(), odd.describe())
        };
        return Err(run_error(format!("`{name}` needs all numbers or all strings, but gets {found}")));
    }
    // A sort cannot be stopped midway, so it is paid for first.
    let bytes = keyed.iter().map(|(key, _)| if let Value::Text(text) = key { text.as_str().len() } else { 0 }).sum();
    for _ in 0..keyed.len().checked_ilog2().unwrap_or(0) {
        budget.spend(keyed.len());
        budget.spend_on_bytes(bytes);
    }
    budget.step()?;
    let paid = Budget::new(*budget.limits(), None, None);
    keyed.sort_by(|(left, _), (right, _)| left.order(right, &paid).unwrap_or(Ordering::Equal));
    args.collect(keyed.into_iter().map(|(_, item)| item))
}

pub(super) fn unique<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let mut lease = Lease::new(args.budget);
    let mut seen: HashMap<u64, SmallVec<[&Value<'a>; 1]>> = HashMap::default();
    filter(args, |item| {
        let mut hasher = seen.hasher().build_hasher();
        hash(item, &mut hasher, args.budget)?;
        let alike = seen.entry(hasher.finish()).or_default();
        for earlier in alike.iter() {
            if earlier.equals(item, args.budget)? {
                return Ok(false);
            }
        }
        lease.grow(2 * size_of::<(u64, SmallVec<[&Value<'a>; 1]>)>())?;
        alike.push(item);
        Ok(true)
    })
}

/// Values that are `==` hash alike, `1` and `1.0` too.
fn hash(value: &Value<'_>, hasher: &mut impl Hasher, budget: &Budget<'_>) -> Fallible<()> {
    budget.step()?;
    match value {
        Value::Nil => 0.hash(hasher),
        Value::Bool(bool) => bool.hash(hasher),
        Value::Int(int) => int.hash(hasher),
        Value::Float(float) if *float as i64 as f64 == *float => (*float as i64).hash(hasher),
        Value::Float(float) => float.to_bits().hash(hasher),
        Value::Numeral(numeral) => hash(&numeral.number().map_or(Value::Nil, Value::from), hasher, budget)?,
        Value::Text(text) => {
            budget.spend_on_bytes(text.as_str().len());
            text.as_str().hash(hasher);
        }
        Value::List(list) => {
            list.len().hash(hasher);
            list.iter().try_for_each(|item| hash(item, hasher, budget))?;
        }
        Value::Map(map) => {
            for (key, item) in map.iter() {
                budget.spend_on_bytes(key.as_str().len());
                key.as_str().hash(hasher);
                hash(item, hasher, budget)?;
            }
        }
    }
    Ok(())
}
