//! Helpers that shape the data of documents.

use super::Args;
use crate::engine::ground::data::script::Spelling;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::value::{Buffer, Key, Layout, List, Map, Value};

pub(super) fn filled<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let is_empty = match args.value(0) {
        Value::Map(map) => map.is_blank(),
        value @ (Value::List(_) | Value::Text(_)) => !value.is_truthy(),
        _ => false,
    };
    Ok(if is_empty { Value::Nil } else { args.value(0).clone() })
}

pub(super) fn laid_out<'a>(layout: Layout, args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let mut value = args.value(0).clone();
    match &mut value {
        Value::List(list) => List::make_mut(list)?.layout = layout,
        Value::Map(map) => Map::make_mut(map)?.layout = layout,
        _ => {}
    }
    Ok(value)
}

pub(super) fn part<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    marked(args.value(1), |map| map.part = Some(Box::new(Key::from(args.text(0).clone()))))
}

pub(super) fn own<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    marked(args.value(0), |map| map.is_own.set(true))
}

/// A marked map belongs to the next statement that emits it.
fn marked<'a>(value: &Value<'a>, mark: impl FnOnce(&mut Map<'a>)) -> Fallible<Value<'a>> {
    let mut value = value.clone();
    if let Value::Map(map) = &mut value {
        let map = Map::make_mut(map)?;
        if map.origin.take().is_some() {
            map.is_own.set(false);
        }
        mark(map);
    }
    Ok(value)
}

pub(super) fn entries<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let map = if let Value::Map(map) = args.value(0) { Some(map) } else { None };
    let entries = map.into_iter().flat_map(|map| map.in_order()).map(|(key, field)| {
        Map::of([("key", key.to_value(args.budget)?), ("value", field.value.clone())], args.budget)
    });
    List::collect(entries, args.budget)
}

pub(super) fn to_script<'a>(args: &Args<'_, 'a>, out: &mut Buffer<'a>) -> Fallible<()> {
    Spelling { is_terse: true, indent: None }.write(args.value(0), out)
}
