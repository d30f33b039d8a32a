//! The built-in helpers. `table.rs` lists them, with all that the rest of the crate knows of each.

mod case;
mod columns;
mod documents;
mod encode;
mod follow;
mod host;
mod inflect;
mod lists;
mod markdown;
mod numbers;
mod parse;
mod strings;
mod table;
mod yaml;

pub(crate) use host::{Arguments, Outside};
pub(crate) use markdown::markdown_text;
pub(crate) use table::FOLLOW;
pub(crate) use table::{PRINTED, SEALED_SAFE};

use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::Budget;
use crate::engine::ground::regex::RecentPatterns;
use crate::engine::ground::value::{Buffer, Kind, Number, Text, Value, run_error};
use Param::{Any, Int, List, Map, Printed};

pub(crate) struct Helper {
    pub name: &'static str,
    pub params: &'static [Param],
    /// The kind of every result, if there is one.
    pub returns: Option<Kind>,
    pub action: Action,
    pub quirk: Quirk,
    /// Whether `--classic` puts it in the place of the row above, which has the same name.
    is_classic: bool,
}

/// What sets a call of a helper apart when a library is checked.
#[derive(Clone, Copy)]
pub(crate) enum Quirk {
    None,
    /// It can read what lies outside the run.
    ReadsHost,
    /// Its second argument is a pattern, which is compiled once if it is a literal.
    MatchesPattern,
    /// It decodes its argument, which must not happen to a capture that is already decoded.
    Decodes {
        /// Whether it gives the value of any string literal.
        fully: bool,
        /// What it does with the decoded text.
        then: Option<&'static Helper>,
    },
    /// It gives items of the list that is its last argument. If there are others, the first names a field of an item.
    KeepsItems,
    /// It gives one item of its list.
    TakesItem,
    /// It gives the field that its first argument names, of each item of its list.
    Plucks,
    /// It looks into its last argument, which may be a string, a list or a map.
    Inspects,
    /// It stands in for a missing value.
    Defaults,
    /// Under `--classic` it receives a capture's text.
    ClassicTakesText,
    /// Its result is quoted, escaped or a name, so no code gets through it.
    Encodes,
    /// Its result counts as the library's own text.
    Trusts,
    /// It lines up cells, for which it must know who wrote a tab.
    Aligns,
}

#[derive(Clone, Copy)]
pub(crate) enum Action {
    Compute(Compute),
    /// Makes a string piece by piece, so that it can go straight into the output.
    Render(Render),
}

type Compute = for<'a> fn(&Args<'_, 'a>) -> Fallible<Value<'a>>;
type Render = for<'a> fn(&Args<'_, 'a>, &mut Buffer<'a>) -> Fallible<()>;

/// What a parameter receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Param {
    /// Like `Printed`, but in a `write` a capture gives its text.
    Text,
    Printed,
    Any,
    Int,
    List,
    Map,
}

impl Helper {
    pub fn find(name: &str, classic: bool) -> Option<&'static Self> {
        table::ROWS.iter().chain([&FOLLOW]).rfind(|helper| helper.name == name && (classic || !helper.is_classic))
    }

    /// One helper of each name.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        table::ROWS.iter().filter(|helper| !helper.is_classic)
    }

    pub fn mismatch(&self, index: usize, found: &str) -> String {
        format!("argument {} of `{}` must be {}, but is {found}", index + 1, self.name, self.params[index].name())
    }

    /// Turns an argument into what its parameter receives.
    #[inline(always)]
    pub fn convert<'a>(&self, index: usize, value: &mut Value<'a>, budget: &'a Budget<'a>) -> Fallible<()> {
        match (self.params[index], &*value) {
            (Param::Text | Printed | Any, Value::Text(text)) => {
                budget.note_origin(text.as_str());
                budget.spend_on_bytes(text.as_str().len());
            }
            (Any, _)
            | (Int, Value::Int(_))
            | (List, Value::List(_) | Value::Nil)
            | (Map, Value::Map(_) | Value::Nil) => {}
            _ => return self.coerce(index, value, budget),
        }
        Ok(())
    }

    fn coerce<'a>(&self, index: usize, value: &mut Value<'a>, budget: &'a Budget<'a>) -> Fallible<()> {
        match self.params[index] {
            Param::Text | Printed => *value = std::mem::take(value).into_text(budget)?.into(),
            param => {
                let int = to_int(value, budget).filter(|_| param == Int);
                *value = Value::Int(int.ok_or_else(|| run_error(self.mismatch(index, &value.describe())))?);
            }
        }
        Ok(())
    }
}

impl Param {
    pub fn name(self) -> &'static str {
        match self {
            Self::Text | Printed => "a string",
            Any => "a value",
            Int => "a number that fits 64 bits",
            List => "a list",
            Map => "a map",
        }
    }

    pub fn may_accept(self, kind: Kind) -> bool {
        match self {
            Self::Text | Printed | Any => true,
            Int => matches!(kind, Kind::Nil | Kind::Int | Kind::Float | Kind::Text),
            List => matches!(kind, Kind::Nil | Kind::List),
            Map => matches!(kind, Kind::Nil | Kind::Map),
        }
    }
}

pub(crate) fn to_int(value: &Value<'_>, budget: &Budget<'_>) -> Option<i64> {
    let number = match value {
        Value::Nil => Number::Int(0),
        Value::Text(text) => {
            budget.spend_on_bytes(text.as_str().len());
            let typed = text.as_str().trim_matches([' ', '\t']);
            Number::parse(typed.strip_prefix('+').filter(|digits| !digits.starts_with('-')).unwrap_or(typed))?
        }
        other => other.number()?,
    };
    match number {
        Number::Int(int) => Some(int),
        Number::Float(float) => i64::try_from(float as i128).ok(),
    }
}

/// The arguments of one call, already converted for their parameters.
pub(crate) struct Args<'c, 'a> {
    pub values: &'c [Value<'a>],
    pub budget: &'a Budget<'a>,
    pub outside: &'c Outside<'a>,
    pub patterns: &'c RecentPatterns,
}

impl<'c, 'a> Args<'c, 'a> {
    fn value(&self, index: usize) -> &'c Value<'a> {
        &self.values[index]
    }

    fn text(&self, index: usize) -> &'c Text<'a> {
        match self.value(index) {
            Value::Text(text) => text,
            _ => &Text::Borrowed("", crate::engine::ground::value::Marking::Output),
        }
    }

    fn str(&self, index: usize) -> &'c str {
        self.text(index).as_str()
    }

    fn int(&self, index: usize) -> i64 {
        if let Value::Int(int) = self.value(index) { *int } else { 0 }
    }

    fn items(&self, index: usize) -> std::collections::vec_deque::Iter<'c, Value<'a>> {
        if let Value::List(list) = self.value(index) { list.iter() } else { Default::default() }
    }

    fn collect(&self, items: impl Iterator<Item = &'c Value<'a>>) -> Fallible<Value<'a>> {
        crate::engine::ground::value::List::collect(items.cloned().map(Ok), self.budget)
    }
}
