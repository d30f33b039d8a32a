//! The way to one place in a document.

use std::fmt::Write;
use std::ops::Range;

use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::Budget;
use crate::engine::ground::value::{Field, Key, Mark, Text, Value, run_error};

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Step<'a> {
    Key(Key<'a>),
    Index(usize),
}

impl Step<'_> {
    /// The value that it leads to, with its entry if it is one of a map.
    pub fn follow<'v, 'a>(&self, from: &'v Value<'a>) -> Option<(&'v Value<'a>, Option<&'v Field<'a>>)> {
        match (self, from) {
            (Self::Key(key), Value::Map(map)) => map.field(key.as_str()).map(|field| (&field.value, Some(field))),
            (Self::Index(index), Value::List(list)) => list.get(*index).map(|item| (item, None)),
            _ => None,
        }
    }
}

/// A path as a script spells it.
pub(crate) fn spell(steps: &[Step<'_>]) -> String {
    let mut spelled = String::new();
    for step in steps {
        match step {
            Step::Key(key) => push_key(key.as_str(), &mut spelled),
            Step::Index(index) => drop(write!(spelled, "[{index}]")),
        }
    }
    spelled
}

pub(crate) fn push_key(key: &str, path: &mut String) {
    let is_made_of = |others: &str| {
        !key.is_empty() && key.chars().all(|character| character.is_ascii_alphanumeric() || others.contains(character))
    };
    if is_made_of("_-/${}") && !key.starts_with(['{', '-']) {
        path.push_str(if path.is_empty() { "" } else { "." });
        path.push_str(key);
    } else if is_made_of("_-/${}.:*@") && key.parse::<i64>().is_err() {
        path.extend(["[", key, "]"]);
    } else {
        path.extend(["[", &serde_json::Value::from(key).to_string(), "]"]);
    }
}

/// One step of a path that a script has typed. What it means depends on what it is taken in.
#[derive(Clone)]
pub(crate) struct Selector<'a> {
    pub text: Key<'a>,
    pub form: SelectorStyle,
    /// Its place in the path.
    pub bytes: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SelectorStyle {
    Bare,
    Bracketed,
    Quoted,
}

fn is_bare(character: char) -> bool {
    character.is_alphanumeric() || "_-/${}".contains(character)
}

/// The selector at the start of `text`: its form, what it says, and its length.
fn selector(text: &str) -> Option<(SelectorStyle, &str, usize)> {
    let quoted_length = |text: &str| {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
        strings.next()?.ok().map(|_| strings.byte_offset())
    };
    if text.starts_with('"') {
        let length = quoted_length(text)?;
        Some((SelectorStyle::Quoted, &text[..length], length))
    } else if text.starts_with("[\"") {
        let end = 1 + quoted_length(&text[1..])?;
        text[end..].starts_with(']').then(|| (SelectorStyle::Quoted, &text[1..end], end + 1))
    } else if text.starts_with('[') {
        let end =
            text.find([']', '"', '\'', '`', ' ', '\t', '\n']).filter(|&end| end > 1 && text[end..].starts_with(']'))?;
        Some((SelectorStyle::Bracketed, &text[1..end], end + 1))
    } else {
        let length = text.find(|character| !is_bare(character)).unwrap_or(text.len());
        (length > 0).then(|| (SelectorStyle::Bare, &text[..length], length))
    }
}

/// The selectors at the start of `text`, with their places.
fn selectors(text: &str) -> impl Iterator<Item = (SelectorStyle, &str, Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = match text[at..].chars().next()? {
            '{' | '-' if at == 0 => return None,
            '.' if at > 0 => at + 1,
            first if at == 0 || first == '[' => at,
            _ => return None,
        };
        let (form, said, length) = selector(&text[start..])?;
        at = start + length;
        Some((form, said, start..at))
    })
}

/// The length of the path at the start of `text`, if one stands there before a blank, a `=` or the end of the line.
pub(crate) fn length(text: &str) -> Option<usize> {
    let end = selectors(text).last()?.2.end;
    text[end..].chars().next().is_none_or(|next| " \t\n=".contains(next)).then_some(end)
}

/// `offset` is added to the place of each selector.
pub(crate) fn parse<'a>(path: &'a str, offset: usize, budget: &'a Budget<'a>) -> Fallible<Vec<Selector<'a>>> {
    let parsed = selectors(path).map(|(form, said, bytes)| {
        budget.step()?;
        let text = match form {
            SelectorStyle::Quoted if said.contains('\\') => {
                let decoded: String = serde_json::from_str(said).map_err(|error| run_error(error.to_string()))?;
                Text::copy_of(&decoded, Mark::Script, budget)?.into()
            }
            SelectorStyle::Quoted => Key::Borrowed(&said[1..said.len() - 1]),
            _ => Key::Borrowed(said),
        };
        Ok(Selector { text, form, bytes: offset + bytes.start..offset + bytes.end })
    });
    parsed.collect()
}
