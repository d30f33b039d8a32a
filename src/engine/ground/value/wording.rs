//! A tool's result that is a list or a map and also a text. It keeps that text wherever a script carries it.

use std::rc::Rc;

use super::{List, Map, Text, Value, run_error};
use crate::engine::ground::diagnostic::{Fallible, Problem};

/// What a tool has said that its result is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    /// A string, whatever it spells.
    Text,
    /// Data, of which the text is an account.
    Data,
    /// Neither: there is only a text.
    Nothing,
}

pub(crate) struct Wording<'a> {
    text: Text<'a>,
    declared: Declared,
}

impl<'a> Value<'a> {
    /// Gives a list or a map the text that came with it.
    pub fn set_wording(&mut self, text: Text<'a>, declared: Declared) -> Fallible<()> {
        let wording = Some(Rc::new(Wording { text, declared }));
        match self {
            Self::List(list) => List::make_mut(list)?.wording = wording,
            Self::Map(map) => Map::make_mut(map)?.wording = wording,
            _ => {}
        }
        Ok(())
    }

    #[inline]
    pub fn wording(&self) -> Option<&Wording<'a>> {
        match self {
            Self::List(list) => list.wording.as_deref(),
            Self::Map(map) => map.wording.as_deref(),
            _ => None,
        }
    }
}

impl<'a> Wording<'a> {
    pub fn text(&self) -> &Text<'a> {
        &self.text
    }

    /// The text, if that is what `len` counts. Servers often send rows as a string, so a list is always in doubt.
    pub fn counted(&self, data: &Value<'_>) -> Fallible<Option<&Text<'a>>> {
        match (self.declared, data) {
            (Declared::Data, _) => Ok(None),
            (Declared::Text, Value::Map(_)) => Ok(Some(&self.text)),
            _ => Err(self.doubt("`len` could count either", "len", data)),
        }
    }

    /// Whether it contains `wanted`, which is no item or key of `data`.
    pub fn mentions(&self, wanted: &Value<'_>, printed: &str, data: &Value<'_>) -> Fallible<bool> {
        let is_text = matches!(wanted, Value::Text(_)) || wanted.wording().is_some();
        match (self.declared, data) {
            (Declared::Data, Value::List(_)) => Ok(false),
            (_, Value::List(_)) if !is_text => Ok(false),
            _ if !self.text.as_str().contains(printed) => Ok(false),
            (Declared::Text | Declared::Nothing, Value::Map(_)) => Ok(true),
            _ => Err(self.doubt("`contains` finds this only in the text", "contains PART", data)),
        }
    }

    /// Fails if two results with equal data may have been compared for their texts, which differ.
    pub fn check_equal(&self, other: &Self, data: &Value<'_>) -> Fallible<()> {
        let is_data = self.declared == Declared::Data || other.declared == Declared::Data;
        if is_data || self.text.as_str() == other.text.as_str() {
            return Ok(());
        }
        Err(self.doubt("the other has the same data in a different text", "y ==", data))
    }

    fn doubt(&self, reason: &str, lead: &str, data: &Value<'_>) -> Problem {
        let (kind, as_data) = match data {
            Value::List(_) => ("a list", "[for it in x: it]"),
            _ if lead.ends_with('=') => ("an object", "(merged [x])"),
            _ => ("an object", "(keys x)"),
        };
        let nature = if self.declared == Declared::Data { "has both a text and" } else { "is a text that spells" };
        run_error(format!("the result {nature} {kind}, and {reason}"))
            .help(format!("for a result `x`, `{lead} \"${{x}}\"` reads its text and `{lead} {as_data}` its data"))
    }
}
