//! Helpers that cut, decode and rearrange a string.

use std::ops::Range;

use super::Args;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::escapes::{decode, decode_quoted, escape, inside_quotes};
use crate::engine::ground::value::{Buffer, List, Mark, Value, run_error};

pub(super) fn indent(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    let width =
        usize::try_from(args.int(0)).map_err(|_| run_error(format!("`indent` cannot indent by {}", args.int(0))))?;
    out.push_lines(args.text(1), 0..args.str(1).len(), |_, out| out.push_spaces(width))
}

fn part<'a>(args: &Args<'_, 'a>, index: usize, bytes: Range<usize>) -> Fallible<Value<'a>> {
    args.text(index).slice(bytes, args.budget).map(Value::Text)
}

pub(super) fn unquote<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    part(args, 0, inside_quotes(args.text(0)))
}

pub(super) fn decoded<'a, const IS_CLASSIC: bool>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    decode_quoted(args.text(0), IS_CLASSIC, args.budget).map(Value::Text)
}

pub(super) fn unescape<'a, const IS_CLASSIC: bool>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let text = args.str(0);
    let bytes = if text.starts_with('"') { inside_quotes(args.text(0)) } else { 0..text.len() };
    if !is_strict(&text[bytes.clone()]) {
        return Ok(args.value(0).clone());
    }
    decode(args.text(0), bytes, Mark::Script, IS_CLASSIC, args.budget).map(Value::Text)
}

fn is_strict(mut content: &str) -> bool {
    while let Some(at) = content.find(['\\', '"', '\n']) {
        let Some(after) = content[at..].strip_prefix('\\') else { return false };
        match escape(after) {
            Some((_, length))
                if after.starts_with(['n', 't', 'r', '\\', '"'])
                    || (after.starts_with(['x', 'u', 'U']) && length > 1) =>
            {
                content = &after[length..];
            }
            _ => return false,
        }
    }
    true
}

pub(super) fn trim_prefix<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let (prefix, text) = (args.str(0), args.str(1));
    part(args, 1, if text.starts_with(prefix) { prefix.len() } else { 0 }..text.len())
}

pub(super) fn trim_suffix<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    part(args, 1, 0..args.str(1).strip_suffix(args.str(0)).unwrap_or(args.str(1)).len())
}

pub(super) fn trim<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let kept = args.str(0).trim_end();
    part(args, 0, kept.len() - kept.trim_start().len()..kept.len())
}

pub(super) fn replace(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    let (old, text) = (args.str(0), args.text(2));
    let mut copied = 0;
    for (at, _) in text.as_str().match_indices(old).take_while(|_| !old.is_empty()) {
        args.budget.step()?;
        out.push_slice(text, copied..at)?;
        out.push_text(args.text(1))?;
        copied = at + old.len();
    }
    out.push_slice(text, copied..text.as_str().len())
}

pub(super) fn regex_match<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    args.patterns.is_match(args.str(1), args.str(0), args.budget).map(Value::Bool)
}

pub(super) fn split<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let (text, separator) = (args.str(0), args.str(1));
    let pieces = text.split(separator).filter(|piece| !separator.is_empty() || !piece.is_empty());
    let pieces = pieces.scan(0, |start, piece| {
        let start = std::mem::replace(start, *start + piece.len() + separator.len());
        Some(part(args, 0, start..start + piece.len()))
    });
    List::collect(pieces, args.budget)
}
