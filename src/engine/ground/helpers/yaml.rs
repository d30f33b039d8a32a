//! Values on one line of YAML that versions 1.1 and 1.2 both read back unchanged, in block and in flow context.

use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::value::{Buffer, Mark, Notation, Value};

/// Words that some version of YAML reads as a bool or as null, in some letter case.
const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

pub(super) fn write(value: &Value<'_>, out: &mut Buffer<'_>) -> Fallible<()> {
    value.check_writable(out.budget())?;
    match value {
        Value::Text(text) if is_plain(text.as_str()) => out.push(text.as_str(), Mark::Script),
        _ => write_data(value, value.mark_as(Mark::Data, out.budget())?, out),
    }
}

fn write_data(value: &Value<'_>, mark: Mark, out: &mut Buffer<'_>) -> Fallible<()> {
    out.budget().step()?;
    match value {
        Value::Text(text) => string(text.as_str(), mark, out),
        // Version 1.1 reads `5e-7` as a string, and Rust's own form of a float has no exponent.
        Value::Float(float) => out.push(&float.to_string(), mark),
        Value::List(list) => {
            out.push("[", mark)?;
            for (index, item) in list.iter().enumerate() {
                out.push(if index > 0 { ", " } else { "" }, mark)?;
                write_data(item, mark, out)?;
            }
            out.push("]", mark)
        }
        Value::Map(map) => {
            out.push("{", mark)?;
            for (index, (key, item)) in map.iter().enumerate() {
                out.push(if index > 0 { ", " } else { "" }, mark)?;
                string(key.as_str(), mark, out)?;
                out.push(": ", mark)?;
                write_data(item, mark, out)?;
            }
            out.push("}", mark)
        }
        _ => value.write(Notation::Json, mark, out),
    }
}

fn is_plain(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '/')
        && text.chars().all(|character| character.is_alphanumeric() || " -_./:@+=()".contains(character))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !KEYWORDS.iter().any(|keyword| text.eq_ignore_ascii_case(keyword))
}

fn string(text: &str, mark: Mark, out: &mut Buffer<'_>) -> Fallible<()> {
    out.budget().spend_on_bytes(4 * text.len());
    if is_plain(text) {
        return out.push(text, mark);
    }
    let mut push = |piece: &str| out.push(piece, mark);
    push("\"")?;
    for character in text.chars() {
        match character {
            '"' => push("\\\""),
            '\\' => push("\\\\"),
            '\n' => push("\\n"),
            '\t' => push("\\t"),
            '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                push(&compact_str::format_compact!("\\u{:04x}", character as u32))
            }
            _ => push(character.encode_utf8(&mut [0; 4])),
        }?;
    }
    push("\"")
}
