//! A schema's regular expressions. They are JavaScript's, which has lookaheads where RE2 has none.

use std::sync::OnceLock;

use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, Limits};
use crate::engine::ground::regex::Regex;

/// More lookaheads than this are not taken apart, since each is a pattern to compile.
const MOST_LOOKAHEADS: usize = 16;

/// With whether a text must match it or must not.
type Condition = (Regex, bool);

pub(super) struct SchemaPattern {
    pub source: String,
    parts: OnceLock<Option<Vec<Condition>>>,
}

impl SchemaPattern {
    pub fn new(source: &str) -> Self {
        Self { source: source.to_owned(), parts: OnceLock::new() }
    }

    /// One that is not understood matches everything.
    pub fn is_match(&self, text: &str, budget: &Budget<'_>) -> Fallible<bool> {
        for (regex, is_wanted) in self.parts().unwrap_or_default() {
            if regex.is_match(text, budget)? != *is_wanted {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn is_understood(&self) -> bool {
        self.parts().is_some()
    }

    fn parts(&self) -> Option<&[Condition]> {
        let compile = || {
            let budget = Budget::new(Limits::default(), None, None);
            let part = |(source, is_wanted): (String, bool)| Some((Regex::new(&source, &budget).ok()?, is_wanted));
            take_apart(&self.source)
                .unwrap_or_else(|| vec![(self.source.clone(), true)])
                .into_iter()
                .map(part)
                .collect()
        };
        self.parts.get_or_init(compile).as_deref()
    }
}

/// `^(?!a)(?=b)c` is three patterns that all start at the start.
fn take_apart(source: &str) -> Option<Vec<(String, bool)>> {
    let (mut rest, mut parts) = (source.strip_prefix('^')?, Vec::new());
    while let Some(inside) =
        rest.strip_prefix("(?=").or(rest.strip_prefix("(?!")).filter(|_| parts.len() < MOST_LOOKAHEADS)
    {
        let end = outermost(inside, b')')?;
        parts.push((format!("^(?:{})", &inside[..end]), rest.starts_with("(?=")));
        rest = &inside[end + 1..];
    }
    parts.push((format!("^(?:{rest})"), true));
    (parts.len() > 1 && outermost(rest, b'|').is_none()).then_some(parts)
}

/// Where `wanted` first stands outside all groups and classes.
fn outermost(source: &str, wanted: u8) -> Option<usize> {
    let (mut bytes, mut depth, mut is_in_class) = (source.bytes().enumerate(), 0, false);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'[' | b']' => is_in_class = byte == b'[',
            _ if is_in_class => {}
            _ if byte == wanted && depth == 0 => return Some(at),
            _ => depth += i32::from(byte == b'(') - i32::from(byte == b')'),
        }
    }
    None
}
