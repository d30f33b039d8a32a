//! The statements that change the context.

use smallvec::SmallVec;

use super::{Expander, Frame};
use crate::engine::ground::diagnostic::{Fallible, Problem, clip};
use crate::engine::ground::limits::Budget;
use crate::engine::ground::value::{Key, List, Map, Operator, Text, Value, run_error};
use crate::engine::reading::program::body::{Expr, Part, Verb};

type FewValues<'a> = SmallVec<[Value<'a>; 2]>;

/// The way from the context to what a state statement changes.
struct ContextPath<'t, 'a> {
    verb: Verb,
    steps: &'t [Value<'a>],
    budget: &'a Budget<'a>,
}

impl<'a> Expander<'a> {
    #[inline(never)]
    pub(super) fn change(
        &mut self,
        verb: Verb,
        steps: &'a [Expr],
        value: &'a Expr,
        frame: &Frame<'_, 'a>,
    ) -> Fallible<()> {
        // Most targets have one step, and filling a vector with it shows in the time of a statement.
        let (one, several);
        let steps: &[Value<'a>] = if let [step] = steps {
            one = [self.value(step, frame)?];
            &one
        } else {
            several = steps.iter().map(|step| self.value(step, frame)).collect::<Fallible<FewValues<'a>>>()?;
            &several
        };
        let target = ContextPath { verb, steps, budget: self.budget };
        let value = match verb {
            Verb::Delete => return target.delete(&mut self.context),
            Verb::Set if matches!(value, Expr::Chain(..) | Expr::Template(_)) => {
                self.extension(&target, value, frame)?
            }
            _ => self.value(value, frame)?,
        };
        let place =
            target.reach(&mut self.context, &value, usize::from(matches!(verb, Verb::Append | Verb::Prepend)))?;
        if verb != Verb::Set && !place.is_truthy() {
            *place = if verb == Verb::Merge {
                Map::with_capacity(0, self.budget)?.into()
            } else {
                List::with_capacity(1, self.budget)?.into()
            };
        }
        match (verb, place, value) {
            (Verb::Set, place, value) => *place = value,
            (Verb::Append, Value::List(list), item) => List::make_mut(list)?.push_back(item)?,
            (Verb::Prepend, Value::List(list), item) => List::make_mut(list)?.push_front(item)?,
            (Verb::Merge, Value::Map(map), Value::Map(entries)) => {
                self.budget.spend(entries.len());
                let map = Map::make_mut(map)?;
                entries.iter().try_for_each(|(key, item)| map.insert(key.clone(), item.clone()))?;
            }
            (Verb::Merge, Value::Map(_), other) => {
                return Err(run_error(format!("`merge` needs a map, but gets {}", other.describe())));
            }
            (_, place, _) => {
                return Err(target.refuse(
                    target.steps.len(),
                    place,
                    if verb == Verb::Merge { "not a map" } else { "not a list" },
                ));
            }
        }
        Ok(())
    }

    /// The new value of a `set`. If it extends a string, the old one is let go of first, so that a string that grows by
    /// `set context.s (context.s + x)` is not copied each time.
    #[inline(never)]
    fn extension(
        &mut self,
        target: &ContextPath<'_, 'a>,
        value: &'a Expr,
        frame: &Frame<'_, 'a>,
    ) -> Fallible<Value<'a>> {
        let values: Fallible<FewValues<'a>> = match value {
            Expr::Chain(first, rest) if rest.iter().all(|(operator, _)| *operator == Operator::Add) => {
                let operands = std::iter::once(&**first).chain(rest.iter().map(|(_, operand)| operand));
                operands.map(|operand| self.value(operand, frame)).collect()
            }
            Expr::Template(parts) if extends(parts) => {
                let values = parts.iter().filter_map(|part| match part {
                    Part::Text(_) => None,
                    Part::Hole(hole) => Some(self.value(&hole.expr, frame)),
                });
                values.collect()
            }
            _ => return self.value(value, frame),
        };
        let mut values = values?.into_iter();
        let first = values.next().unwrap_or_default();
        if matches!(first, Value::Text(Text::Owned(_))) {
            *target.reach(&mut self.context, &Value::Nil, 0)? = Value::Nil;
        }
        let Expr::Template(parts) = value else {
            return values.try_fold(first, |left, right| Operator::Add.apply(left, || Ok(right), self.budget));
        };
        let mut out = first.into_text(self.budget)?.into_buffer(self.budget, self.escapes_html)?;
        for part in &parts[1..] {
            if let Part::Text(text) = part {
                out.push_output(text)
            } else {
                values.next().unwrap_or_default().print(&mut out)
            }?;
        }
        out.into_text().map(Value::Text)
    }
}

/// Whether a template only adds to the value of its first hole.
fn extends(parts: &[Part]) -> bool {
    matches!(parts, [Part::Hole(first), ..] if !matches!(first.expr, Expr::CaptureText(_)))
        && !parts.iter().any(|part| matches!(part, Part::Hole(hole) if hole.continuation.is_some()))
}

impl<'a> ContextPath<'_, 'a> {
    /// The place itself, made if it is missing. It is about to hold `incoming`, `below` levels further down.
    #[inline(always)]
    fn reach<'v>(&self, context: &'v mut Value<'a>, incoming: &Value<'a>, below: usize) -> Fallible<&'v mut Value<'a>> {
        self.descend(context, self.steps.len(), incoming, below)
    }

    #[inline(always)]
    fn descend<'v>(
        &self,
        mut place: &'v mut Value<'a>,
        steps: usize,
        incoming: &Value<'a>,
        below: usize,
    ) -> Fallible<&'v mut Value<'a>> {
        for (taken, step) in self.steps[..steps].iter().enumerate() {
            let below = below + steps - taken - 1;
            if let Value::Nil = place {
                *place = Map::with_capacity(1, self.budget)?.into();
            }
            place = match place {
                Value::Map(map) => Map::make_mut(map)?.entry_mut(Key::of(step, self.budget)?, incoming, below)?,
                Value::List(list) => match list.index_of(step) {
                    Some(index) => List::make_mut(list)?.item_mut(index, incoming, below)?,
                    None => return Err(self.no_such_item(taken, list.len())),
                },
                other => return Err(self.refuse(taken, other, "neither a map nor a list")),
            };
        }
        Ok(place)
    }

    fn delete(&self, context: &mut Value<'a>) -> Fallible<()> {
        let Some((last, before)) = self.steps.split_last() else { return Ok(()) };
        let mut place = context.clone();
        for (taken, step) in self.steps.iter().enumerate() {
            match &place {
                Value::Nil => return Ok(()),
                Value::List(list) if List::spelled_index(step).is_none() => {
                    return Err(self.no_such_item(taken, list.len()));
                }
                Value::List(_) | Value::Map(_) => place = place.get(step, self.budget)?.clone(),
                other => return Err(self.refuse(taken, other, "neither a map nor a list")),
            }
        }
        drop(place);
        match self.descend(context, before.len(), &Value::Nil, 0)? {
            Value::Map(map) => Map::make_mut(map)?.remove(last.clone().into_text(self.budget)?.as_str()),
            Value::List(list) if let Some(index) = list.index_of(last) => List::make_mut(list)?.remove(index),
            _ => {}
        }
        Ok(())
    }

    fn no_such_item(&self, taken: usize, length: usize) -> Problem {
        let (list, item) = (self.spell(taken), self.spell(taken + 1));
        run_error(format!(
            "`{}` cannot reach `{item}`: `{list}` is a list of {}",
            self.verb.name(),
            crate::engine::ground::diagnostic::count(length, "item")
        ))
    }

    fn refuse(&self, taken: usize, found: &Value<'_>, fault: &str) -> Problem {
        let (whole, part) = (self.spell(self.steps.len()), self.spell(taken));
        let subject = if whole == part { "it".to_owned() } else { format!("`{part}`") };
        run_error(format!(
            "`{}` cannot change `{whole}`: {subject} is {}, which is {fault}",
            self.verb.name(),
            found.describe()
        ))
    }

    fn spell(&self, steps: usize) -> String {
        let spelled = self.steps[..steps].iter().map(|step| match step {
            Value::Text(key) => format!(".{}", clip(key.as_str(), 60)),
            Value::Int(index) => format!("[{index}]"),
            other => format!("[{}]", other.describe()),
        });
        "context".to_owned() + &spelled.collect::<String>()
    }
}
