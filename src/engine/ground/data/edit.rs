//! What `set` and `unset` do to a document.

use std::ops::Range;

use super::path::{Selector, SelectorStyle, Step};
use super::walk::stamp;
use crate::engine::ground::diagnostic::{Fallible, Problem, count, listed, quoted};
use crate::engine::ground::limits::Budget;
use crate::engine::ground::source::{FileId, Span};
use crate::engine::ground::value::{Field, Key, List, Map, Origin, Value, run_error};

/// The keys by which the items of a list have names.
const NAMING_KEYS: [&str; 2] = ["name", "id"];

pub(crate) struct Edit<'a> {
    pub path: Vec<Selector<'a>>,
    /// `None` for `unset`.
    pub value: Option<Value<'a>>,
    pub origin: Origin,
    /// The script that the path is in.
    pub file: FileId,
}

/// The place in a list that a selector means.
enum ListPlace {
    At(usize),
    Before(usize),
}

impl<'a> Edit<'a> {
    /// Applies it to `root`, where `start` leads to the value at which the path begins, less its first `skipped` steps.
    pub fn apply(
        &self,
        root: &mut Value<'a>,
        start: &[Step<'a>],
        skipped: usize,
        budget: &'a Budget<'a>,
    ) -> Fallible<()> {
        let bytes = self.path.first().map(|first| first.bytes.clone()).unwrap_or_default();
        let known = start.iter().map(|step| {
            let text = match step {
                Step::Key(key) => key.clone(),
                Step::Index(index) => Key::of(&Value::count(*index), budget)?,
            };
            Ok(Selector { text, form: SelectorStyle::Bare, bytes: bytes.clone() })
        });
        let path = known.chain(self.path[skipped..].iter().cloned().map(Ok)).collect::<Fallible<Vec<_>>>()?;
        if let Some(value) = &self.value {
            stamp(value, self.origin, 0, budget)?;
        }
        let mut place = root;
        for (taken, selector) in path.iter().enumerate() {
            budget.step()?;
            match self.take(place, selector, path.len() - taken - 1, budget)? {
                Some(next) => place = next,
                None => return Ok(()),
            }
        }
        *place = self.value.clone().unwrap_or_default();
        Ok(())
    }

    /// Takes a step that has `left` after it. `None` if that has removed something.
    fn take<'v>(
        &self,
        place: &'v mut Value<'a>,
        selector: &Selector<'a>,
        left: usize,
        budget: &'a Budget<'a>,
    ) -> Fallible<Option<&'v mut Value<'a>>> {
        let (name, incoming) = (selector.text.as_str(), self.value.as_ref().unwrap_or(&Value::Nil));
        let removes = self.value.is_none() && left == 0;
        if let Value::Nil = place {
            let is_item =
                selector.form == SelectorStyle::Bracketed && (name.starts_with('+') || name.parse::<i64>().is_ok());
            *place =
                if is_item { List::with_capacity(1, budget)?.into() } else { Map::with_capacity(1, budget)?.into() };
        }
        match place {
            Value::Map(map) => {
                let is_new = map.field(name).is_none();
                if is_new && self.value.is_none() {
                    let problem = self.fault(&selector.bytes, format!("there is no {} to unset", quoted(name)));
                    return Err(problem.suggest(name, map.in_order().map(|(key, _)| key.as_str())));
                }
                let field = Map::make_mut(map)?.field_mut(selector.text.clone(), incoming, left)?;
                if removes {
                    // It stays as a trace, so that the error for a missing key can point at this line.
                    *field = Field::optional(Value::Nil);
                }
                if is_new || left == 0 || (left == 1 && matches!(field.value, Value::List(_))) {
                    field.origin.set(Some(self.origin));
                }
                Ok(Some(&mut field.value).filter(|_| !removes))
            }
            Value::List(list) => {
                let (item, list) = (self.item(list, selector, budget)?, List::make_mut(list)?);
                match item {
                    ListPlace::At(index) if removes => {
                        list.remove(index);
                        Ok(None)
                    }
                    ListPlace::At(index) => list.item_mut(index, incoming, left).map(Some),
                    ListPlace::Before(index) => {
                        list.insert(index, Value::Nil)?;
                        list.item_mut(index, incoming, left).map(Some)
                    }
                }
            }
            other => {
                let message =
                    format!("{} cannot be reached, since the path leads to {}", quoted(name), other.describe());
                Err(self.fault(&selector.bytes, message).help("a value that holds a `=` needs quotes"))
            }
        }
    }

    fn item(&self, list: &List<'a>, selector: &Selector<'a>, budget: &'a Budget<'a>) -> Fallible<ListPlace> {
        let (name, may_add) = (selector.text.as_str(), self.value.is_some());
        let missing = || {
            let message = format!("this list of {} has no {}", count(list.len(), "item"), quoted(name));
            self.fault(&selector.bytes, message).maybe_help(may_add.then_some("`[+]` adds an item"))
        };
        if let Some(before) = name.strip_prefix('+').filter(|_| selector.form == SelectorStyle::Bracketed) {
            let index = if before.is_empty() { Some(list.len()) } else { before.parse().ok() };
            return index.filter(|&index| may_add && index <= list.len()).map(ListPlace::Before).ok_or_else(missing);
        }
        if let Some(index) = name.parse().ok().filter(|_| selector.form != SelectorStyle::Quoted) {
            let next = (may_add && usize::try_from(index) == Ok(list.len())).then_some(ListPlace::Before(list.len()));
            return list.index_of(&Value::Int(index)).map(ListPlace::At).or(next).ok_or_else(missing);
        }
        let (keys, wanted) = match name.split_once('=').filter(|_| selector.form == SelectorStyle::Bracketed) {
            Some((key, wanted)) => (vec![key], wanted),
            None => (NAMING_KEYS.to_vec(), name),
        };
        let mut names = Vec::new();
        for (index, item) in list.iter().enumerate() {
            budget.step()?;
            let own: Vec<_> = match item {
                Value::Map(map) => keys.iter().filter_map(|key| map.field(key)).map(|field| &field.value).collect(),
                other => vec![other],
            };
            for value in own {
                names.push((index, Key::of(value, budget)?));
            }
        }
        let mut named = names.iter().filter(|(_, name)| name.as_str() == wanted).map(|(index, _)| *index);
        match (named.next(), named.next_back()) {
            (Some(first), Some(last)) if first != last => {
                let message = format!("several items of this list are {}", quoted(name));
                Err(self
                    .fault(&selector.bytes, message)
                    .help(format!("give an index, such as `[{first}]` or `[{last}]`")))
            }
            (Some(index), _) => Ok(ListPlace::At(index)),
            (None, _) => {
                let known = listed(names.iter().map(|(_, name)| quoted(name.as_str())), "and");
                Err(missing().maybe_help((!names.is_empty()).then(|| format!("it has {known}"))))
            }
        }
    }

    pub fn fault(&self, bytes: &Range<usize>, message: impl Into<String>) -> Problem {
        run_error(message).at(Span::new(self.file, bytes.clone()))
    }
}
