//! Values as a script spells them.

use super::scalar::{needs_escape, write_bare, write_quoted};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::descend;
use crate::engine::ground::value::{Buffer, Value};

/// Words that an expression does not take for text.
const KEYWORDS: [&str; 7] = ["true", "false", "null", "not", "and", "or", "in"];

/// How a value is spelled.
#[derive(Clone, Copy)]
pub(crate) struct Spelling {
    /// Whether quotes and commas are left out where they can be.
    pub is_terse: bool,
    /// The indent of its line, if a long list or map may take several.
    pub indent: Option<usize>,
}

/// A list or a map that weighs more than this takes several lines.
const HEAVY: usize = 160;

impl Spelling {
    pub fn write(self, value: &Value<'_>, out: &mut Buffer<'_>) -> Fallible<()> {
        let entries: Vec<_> = match value {
            Value::Text(text) => return self.text(text.as_str(), out),
            Value::List(list) => list.iter().map(|item| (None, item)).collect(),
            Value::Map(map) => map.in_order().map(|(key, field)| (Some(key.as_str()), &field.value)).collect(),
            _ => return write_bare(value, out),
        };
        let [open, close] = if matches!(value, Value::Map(_)) { ["{", "}"] } else { ["[", "]"] };
        let indent = self.indent.filter(|_| entries.len() > 1 && weight(value, HEAVY) > HEAVY).map(|indent| indent + 2);
        out.push_output(open)?;
        for (index, (key, item)) in entries.into_iter().enumerate() {
            out.budget().step()?;
            out.push_output(if index > 0 && !self.is_terse { "," } else { "" })?;
            match indent {
                _ if index == 0 => {}
                Some(indent) => out.push_output("\n").and_then(|()| out.push_spaces(indent))?,
                None => out.push_output(" ")?,
            }
            if let Some(key) = key {
                let is_word = key.starts_with(|first: char| first.is_ascii_alphanumeric()) && is_made_of(key, b"_-./");
                if self.is_terse && is_word { out.push_output(key) } else { write_quoted(key, out) }?;
                out.push_output(":")?;
            }
            match item {
                // Outside brackets, `set` would take `a=b` for a key and a value.
                Value::Text(text) if self.is_terse && is_bare(&text.as_str().replace('=', ":")) => {
                    out.push_output(text.as_str())
                }
                _ => descend(usize::MAX, || Self { indent: indent.or(self.indent), ..self }.write(item, out)),
            }?;
        }
        out.push_output(close)
    }

    fn text(self, text: &str, out: &mut Buffer<'_>) -> Fallible<()> {
        let is_raw = |quote| !text.contains(|it| it == quote || it == '\\' || (needs_escape(it) && it != '\n'));
        let quote = match () {
            () if !self.is_terse => None,
            () if is_bare(text) => Some(""),
            () if text.trim_end().contains('\n') => is_raw('`').then_some("`"),
            () => (text.contains('"') && !text.contains('\n') && is_raw('\'')).then_some("'"),
        };
        match quote {
            Some(quote) => [quote, text, quote].iter().try_for_each(|piece| out.push_output(piece)),
            None => write_quoted(text, out),
        }
    }
}

/// Whether an `any` capture reads it, without quotes, as that text.
pub(crate) fn is_bare(text: &str) -> bool {
    let starts_well = match text.as_bytes() {
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => !KEYWORDS.contains(&text),
        [b'.', b'/', next, ..] | [b'-', b'-', next, ..] | [b'/' | b'-', next, ..] => next.is_ascii_alphabetic(),
        [b'0'..=b'9', ..] => text.parse::<f64>().is_err() && !text.starts_with("0x") && !text.starts_with("0o"),
        _ => false,
    };
    starts_well && is_made_of(text, b"_-./:@")
}

/// Whether it has only letters, digits and `others`, and does not end in one of those others.
fn is_made_of(text: &str, others: &[u8]) -> bool {
    text.ends_with(|last: char| last.is_ascii_alphanumeric())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || others.contains(&byte))
}

/// About how many bytes it takes to spell. Counting stops soon after `limit`.
pub(crate) fn weight(value: &Value<'_>, limit: usize) -> usize {
    let add = |sum: usize, (own, item): (usize, &Value<'_>)| {
        if sum > limit { Err(sum) } else { Ok(sum + own + weight(item, limit - sum)) }
    };
    let sum = match value {
        Value::Text(text) => Ok(text.as_str().len() + 2),
        Value::List(list) => list.iter().map(|item| (1, item)).try_fold(2, add),
        Value::Map(map) => map.in_order().map(|(key, field)| (key.as_str().len() + 2, &field.value)).try_fold(2, add),
        _ => Ok(4),
    };
    sum.unwrap_or_else(|sum| sum)
}
