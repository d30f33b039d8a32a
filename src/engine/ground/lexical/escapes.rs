//! The backslash escapes of a script's strings.

use std::ops::Range;

use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::Budget;
use crate::engine::ground::value::{Buffer, Mark, Text};

/// The character that an escape gives and the length of what follows its backslash. `None` if nothing does.
pub(crate) fn escape(after_backslash: &str) -> Option<(char, usize)> {
    let first = after_backslash.chars().next()?;
    let digits = match first {
        'n' => return Some(('\n', 1)),
        't' => return Some(('\t', 1)),
        'r' => return Some(('\r', 1)),
        'x' => 2,
        'u' => 4,
        'U' => 8,
        other => return Some((other, other.len_utf8())),
    };
    let hex = after_backslash.get(1..=digits).filter(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let decoded = hex.and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?));
    Some(decoded.map_or((first, 1), |character| (character, digits + 1)))
}

/// The first escape in a string token that would only lose its backslash, as `\d` does.
pub(crate) fn first_unknown(mut typed: &str) -> Option<&str> {
    loop {
        typed = &typed[typed.find('\\')?..];
        let (character, length) = escape(&typed[1..])?;
        let (spelled, rest) = typed.split_at(1 + length);
        if spelled[1..].chars().eq([character]) && !"\\\"'`/".contains(character) {
            return Some(spelled);
        }
        typed = rest;
    }
}

/// Resolves the escapes in `text[bytes]`. The characters that they make get the mark `made`.
#[inline]
pub(crate) fn decode<'a>(
    text: &Text<'a>,
    bytes: Range<usize>,
    made: Mark,
    budget: &'a Budget<'a>,
) -> Fallible<Text<'a>> {
    budget.spend_on_bytes(bytes.len());
    match memchr::memchr(b'\\', &text.as_str().as_bytes()[bytes.clone()]) {
        None => text.slice(bytes, budget),
        Some(_) => Text::build(budget, |out| write_decoded(text, bytes, made, out)),
    }
}

fn write_decoded(text: &Text<'_>, mut bytes: Range<usize>, made: Mark, out: &mut Buffer<'_>) -> Fallible<()> {
    let whole = text.as_str();
    while let Some(backslash) = whole[bytes.clone()].find('\\').map(|offset| bytes.start + offset) {
        let Some((character, length)) = escape(&whole[backslash + 1..bytes.end]) else { break };
        out.budget().step()?;
        out.push_slice(text, bytes.start..backslash)?;
        out.push_char(character, made)?;
        bytes.start = backslash + 1 + length;
    }
    out.push_slice(text, bytes)
}

/// A string token that decodes to `text`.
pub(crate) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '\\' | '"' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            '\r' => quoted.push_str("\\r"),
            other => quoted.push(other),
        }
    }
    quoted + "\""
}

/// What is left of `text` without a pair of quotes around it.
pub(crate) fn unquoted(text: &str) -> Range<usize> {
    match text.as_bytes() {
        [first @ (b'"' | b'\'' | b'`'), .., last] if first == last => 1..text.len() - 1,
        _ => 0..text.len(),
    }
}
