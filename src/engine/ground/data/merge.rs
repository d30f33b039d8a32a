//! Lays the pieces of a document over one another.

use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, descend};
use crate::engine::ground::value::{List, Map, Value, run_error};

/// All the maps among `pieces` as one. A list stands for its items, and nil for nothing.
pub(crate) fn merged<'a>(pieces: &Value<'a>, budget: &'a Budget<'a>) -> Fallible<Value<'a>> {
    let mut whole = Map::with_capacity(0, budget)?;
    add(&mut whole, pieces, budget)?;
    Ok(whole.into())
}

fn add<'a>(whole: &mut Map<'a>, piece: &Value<'a>, budget: &'a Budget<'a>) -> Fallible<()> {
    budget.step()?;
    match piece {
        Value::Nil => Ok(()),
        Value::List(pieces) => pieces.iter().try_for_each(|piece| add(whole, piece, budget)),
        Value::Map(map) => lay(whole, map, 0, budget),
        other => Err(run_error(format!("`merged` takes maps, but gets {}", other.describe()))),
    }
}

fn lay<'a>(under: &mut Map<'a>, over: &Map<'a>, depth: usize, budget: &'a Budget<'a>) -> Fallible<()> {
    // What a statement has emitted is one piece here, and its name does not pass to the whole.
    if over.origin.get().is_none() && (over.is_own.get() || over.part.is_some()) {
        under.part = under.part.take().or_else(|| over.part.clone());
        under.is_own.set(under.is_own.get() || over.is_own.get());
        under.origin.set(None);
    }
    if under.layout == Default::default() {
        under.layout = over.layout;
    }
    for (key, field) in over.places() {
        budget.step()?;
        if field.is_left_out() {
            if under.get(key.as_str()).is_none() {
                under.put(key.clone(), field.clone())?;
            }
            continue;
        }
        let place = under.field_mut(key.clone(), &field.value, 0)?;
        if field.origin.get().is_none() {
            place.origin.set(None);
        }
        match (&mut place.value, &field.value) {
            (Value::Map(inner), Value::Map(more)) => {
                descend(depth, || lay(Map::make_mut(inner)?, more, depth + 1, budget))?
            }
            (Value::List(items), Value::List(more)) if items.len() > 0 => {
                let items = List::make_mut(items)?;
                budget.spend(more.len());
                more.iter().try_for_each(|item| items.push_back(item.clone()))?;
            }
            _ => *place = field.clone(),
        }
    }
    Ok(())
}
