//! The values that bodies compute with. Each is cheap to clone, and pays its run's budget for what it holds.

mod collections;
mod extent;
mod map;
mod marks;
mod numeral;
mod operators;
mod print;
mod text;
mod wording;

use std::rc::Rc;

pub(crate) use collections::{Key, Layout, List};
pub(crate) use map::{Field, Map, Origin};
pub(crate) use marks::{Mark, Marking, Offset, Run, is_plain_name};
pub(crate) use numeral::{LONGEST_NUMERAL, Numeral};
pub(crate) use operators::{ArithmeticFault, Number, Operator, negate};
pub(crate) use print::{Notation, json_string};
pub(crate) use text::{Buffer, Text};
pub use wording::Declared;

use crate::engine::ground::diagnostic::{Code, Fallible, Problem, quoted};
use crate::engine::ground::limits::Budget;

#[derive(Clone, Default)]
pub(crate) enum Value<'a> {
    #[default]
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// A script's number that would not print as it was typed. Its kind is int or float.
    Numeral(Numeral<'a>),
    Text(Text<'a>),
    List(Rc<List<'a>>),
    Map(Rc<Map<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Nil,
    Bool,
    Int,
    Float,
    Text,
    List,
    Map,
}

impl Kind {
    pub const ALL: [Self; 7] = [Self::Nil, Self::Bool, Self::Int, Self::Float, Self::Text, Self::List, Self::Map];

    pub fn name(self) -> &'static str {
        ["nil", "bool", "int", "float", "string", "list", "map"][self as usize]
    }

    pub fn with_article(self) -> &'static str {
        ["nil", "a bool", "an int", "a float", "a string", "a list", "a map"][self as usize]
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Int | Self::Float)
    }
}

impl<'a> Value<'a> {
    /// Text that the library wrote.
    pub fn output(text: &'a str) -> Self {
        Self::Text(Text::output(text))
    }

    pub fn count(count: usize) -> Self {
        Self::Int(i64::try_from(count).unwrap_or(i64::MAX))
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Nil => Kind::Nil,
            Self::Bool(_) => Kind::Bool,
            Self::Int(_) => Kind::Int,
            Self::Float(_) => Kind::Float,
            Self::Numeral(numeral) => numeral.kind(),
            Self::Text(_) => Kind::Text,
            Self::List(_) => Kind::List,
            Self::Map(_) => Kind::Map,
        }
    }

    #[inline]
    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Nil => false,
            Self::Bool(bool) => *bool,
            Self::Int(int) => *int != 0,
            Self::Float(float) => *float != 0.0,
            Self::Numeral(numeral) => !numeral.is_zero(),
            Self::Text(text) => !text.as_str().is_empty(),
            Self::List(list) => list.len() > 0,
            Self::Map(map) => map.len() > 0,
        }
    }

    /// The printed form.
    #[inline(always)]
    pub fn into_text(self, budget: &'a Budget<'a>) -> Fallible<Text<'a>> {
        match self {
            Self::Text(text) => Ok(text),
            other => other.printed(budget),
        }
    }

    fn printed(&self, budget: &'a Budget<'a>) -> Fallible<Text<'a>> {
        Text::build(budget, |buffer| self.print(buffer))
    }

    /// Takes one step of a path. Reading never fails but for the budget.
    #[inline(always)]
    pub fn get(&self, step: &Self, budget: &'a Budget<'a>) -> Fallible<&Self> {
        let found = match (self, step) {
            (Self::Map(map), Self::Text(key)) => map.get(key.as_str()),
            (Self::Map(map), other) => map.get(other.printed(budget)?.as_str()),
            (Self::List(list), Self::Numeral(numeral)) => {
                numeral.number().and_then(|number| list.get(list.index_of(&number.into())?))
            }
            (Self::List(list), _) => list.index_of(step).and_then(|index| list.get(index)),
            _ => None,
        };
        Ok(found.unwrap_or(&Self::Nil))
    }

    /// How deep lists and maps may be nested in it.
    #[inline]
    fn depth(&self) -> u32 {
        match self {
            Self::List(list) => list.depth(),
            Self::Map(map) => map.depth(),
            _ => 0,
        }
    }

    /// The value as a message names it.
    pub fn describe(&self) -> String {
        match self {
            Self::Bool(bool) => format!("the bool {bool}"),
            Self::Int(int) => format!("the int {int}"),
            Self::Float(float) => format!("the float {}", ryu_js::Buffer::new().format(*float)),
            Self::Numeral(numeral) => {
                let remark = if numeral.number().is_none() { " (which does not fit 64 bits)" } else { "" };
                format!("the {} {}{remark}", numeral.kind().name(), numeral.as_str())
            }
            Self::Text(text) => format!("the string {}", quoted(text.as_str())),
            other => other.kind().with_article().to_owned(),
        }
    }
}

impl<'a> From<Text<'a>> for Value<'a> {
    fn from(text: Text<'a>) -> Self {
        Self::Text(text)
    }
}

pub(crate) fn run_error(message: impl Into<String>) -> Problem {
    Problem::new(Code::Run, message)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_value_is_three_words() {
        assert_eq!(size_of::<super::Value<'_>>(), 3 * size_of::<usize>());
    }
}
