//! Lists and maps as a script types them or a helper writes them, put into the notation of the output.

use super::landing::Objection;
use super::piece::{QuotedString, string_length};
use crate::engine::ground::value::Numeral;

pub(super) enum Leaf<'l> {
    String(QuotedString<'l>),
    /// A number, a keyword or a bare word.
    Atom(&'l str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Value,
    Key,
    Colon,
    Comma,
}

/// `text` with each leaf rewritten, which is told whether it is a key. `None` if it is not one list or map.
pub(super) fn rewrite(
    text: &str,
    colon: &str,
    is_typed: bool,
    mut write: impl FnMut(Leaf<'_>, bool) -> Result<String, Objection>,
) -> Result<Option<String>, Objection> {
    if !text.starts_with(['[', '{']) {
        return Ok(None);
    }
    let (mut out, mut closers, mut next, mut rest) = (String::new(), Vec::new(), Next::Value, text);
    loop {
        let token = rest.trim_start_matches([' ', '\t', '\n']);
        let is_empty = out.ends_with(['[', '{']);
        out.push_str(&rest[..rest.len() - token.len()]);
        let Some(first) = token.chars().next() else { return Ok(closers.is_empty().then_some(out)) };
        let mut length = 1;
        match (next, first) {
            (Next::Value, '[' | '{') => {
                closers.push(if first == '[' { ']' } else { '}' });
                next = if first == '[' { Next::Value } else { Next::Key };
                out.push(first);
            }
            (_, ']' | '}') if (next == Next::Comma || is_empty) && closers.pop() == Some(first) => {
                next = Next::Comma;
                out.push(first);
            }
            (Next::Comma, ',') if !closers.is_empty() => {
                next = if closers.last() == Some(&']') { Next::Value } else { Next::Key };
                out.push(first);
            }
            (Next::Colon, ':') => {
                next = Next::Value;
                out.push_str(colon);
                // Only after a quoted key may YAML do without the blank.
                if !token[1..].starts_with([' ', '\n']) && !out[..out.len() - 1].ends_with(['"', '\'']) {
                    out.push(' ');
                }
            }
            (Next::Value | Next::Key, _) if !",]}[{".contains(first) => {
                let is_key = next == Next::Key;
                let leaf = match string_length(token) {
                    Some(whole) => {
                        length = whole;
                        Leaf::String(QuotedString::spelled(first, &token[1..whole - 1], is_typed))
                    }
                    None => {
                        let end = token.find(|it| ",]}\n".contains(it) || (is_key && it == ':')).unwrap_or(token.len());
                        length = token[..end].trim_end_matches([' ', '\t']).len();
                        Leaf::Atom(&token[..length])
                    }
                };
                out.push_str(&write(leaf, is_key)?);
                next = if is_key { Next::Colon } else { Next::Comma };
            }
            _ => return Ok(None),
        }
        rest = &token[length..];
    }
}

/// Whether it is a number as JSON spells them.
pub(super) fn is_number(text: &str) -> bool {
    Numeral::is_portable_spelling(text)
}
