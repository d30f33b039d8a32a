//! The backslash escapes of a script's strings.

use std::ops::Range;

use crate::engine::ground::bytes::{all, among};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::Budget;
use crate::engine::ground::value::{Buffer, Mark, Text};

/// The character that an escape gives and the length of what follows its backslash. `None` if it is no escape.
pub(crate) fn escape(after_backslash: &str) -> Option<(char, usize)> {
    let short = match *after_backslash.as_bytes().first()? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\x08',
        b'f' => '\x0c',
        same @ (b'\\' | b'"' | b'\'' | b'`' | b'/') => same.into(),
        _ => return code_point(after_backslash).or_else(|| surrogate_pair(after_backslash)),
    };
    Some((short, 1))
}

/// The Go engine has fewer escapes, and drops any other backslash.
fn classic_escape(after_backslash: &str) -> Option<(char, usize)> {
    match after_backslash.chars().next()? {
        'n' | 't' | 'r' => escape(after_backslash),
        other => code_point(after_backslash).or(Some((other, other.len_utf8()))),
    }
}

fn code_point(after_backslash: &str) -> Option<(char, usize)> {
    let digits = match after_backslash.as_bytes().first()? {
        b'x' => 2,
        b'u' => 4,
        b'U' => 8,
        _ => return None,
    };
    Some((char::from_u32(hex(after_backslash.get(1..=digits)?)?)?, 1 + digits))
}

/// Two `\u` escapes for one character, as JSON writes an emoji.
fn surrogate_pair(after_backslash: &str) -> Option<(char, usize)> {
    let unit = |at: usize, start| u16::try_from(hex(after_backslash.get(at..)?.strip_prefix(start)?.get(..4)?)?).ok();
    let character = char::decode_utf16([unit(0, "u")?, unit(5, "\\u")?]).next()?.ok()?;
    Some((character, r"ud83c\udf89".len()))
}

fn hex(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

/// Resolves the escapes in `text[bytes]`, except where it is settled. The characters that they make get the mark
/// `made`.
#[inline]
pub(crate) fn decode<'a>(
    text: &Text<'a>,
    bytes: Range<usize>,
    made: Mark,
    is_classic: bool,
    budget: &'a Budget<'a>,
) -> Fallible<Text<'a>> {
    budget.spend_on_bytes(bytes.len());
    match has_backslash(&text.as_str()[bytes.clone()]) {
        false => text.slice(bytes, budget),
        true => Text::build(budget, |out| write_decoded(text, bytes, made, is_classic, out)),
    }
}

#[inline(always)]
fn has_backslash(text: &str) -> bool {
    !all(text, |bytes| !among(bytes, b"\\"))
}

fn write_decoded(
    text: &Text<'_>,
    mut bytes: Range<usize>,
    made: Mark,
    is_classic: bool,
    out: &mut Buffer<'_>,
) -> Fallible<()> {
    let (whole, settled, mut at) = (text.as_str(), text.settled(), bytes.start);
    let escape = if is_classic { classic_escape } else { escape };
    while let Some(backslash) = whole[at..bytes.end].find('\\').map(|offset| at + offset) {
        out.budget().step()?;
        at = backslash + 1;
        if let Some((character, length)) = escape(&whole[at..bytes.end]).filter(|_| !settled.contains(&backslash)) {
            out.push_slice(text, bytes.start..backslash)?;
            out.push_char(character, made)?;
            at += length;
            bytes.start = at;
        }
    }
    out.push_slice(text, bytes)?;
    if !is_classic {
        out.settle();
    }
    Ok(())
}

/// Takes a pair of quotes off `text` and decodes the rest.
pub(crate) fn decode_quoted<'a>(text: &Text<'a>, is_classic: bool, budget: &'a Budget<'a>) -> Fallible<Text<'a>> {
    decode(text, inside_quotes(text), Mark::Script, is_classic, budget)
}

/// What is left of `text` without a pair of quotes around it. Settled text keeps its own quotes.
pub(crate) fn inside_quotes(text: &Text<'_>) -> Range<usize> {
    if text.settled().contains(&0) { 0..text.as_str().len() } else { unquoted(text.as_str()) }
}

/// Whether decoding could change `text`.
#[inline]
pub(crate) fn looks_encoded(text: &str) -> bool {
    text.starts_with(['"', '\'', '`']) || has_backslash(text)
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
            '\0'..='\x1f' => quoted.push_str(&format!("\\u{:04x}", u32::from(character))),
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
