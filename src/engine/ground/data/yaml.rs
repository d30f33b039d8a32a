//! Block YAML, with two blanks to a level.

use super::scalar::{is_plain_yaml, needs_escape, write_bare, write_quoted};
use crate::engine::ground::bytes::{all, among};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::descend;
use crate::engine::ground::value::{Buffer, Layout, List, Map, Value};

/// A key longer than this, as written, needs a `?` in front.
const LONGEST_KEY: usize = 1000;

pub(super) fn write(document: &Value<'_>, out: &mut Buffer<'_>) -> Fallible<()> {
    if is_block(document) {
        return block(document, 0, out);
    }
    flow(document, false, out)?;
    out.push_output("\n")
}

#[inline(always)]
fn is_block(value: &Value<'_>) -> bool {
    match value {
        Value::List(list) => list.layout != Layout::Flow && list.len() > 0,
        Value::Map(map) => map.layout != Layout::Flow && !map.is_blank(),
        _ => false,
    }
}

/// The first line is already indented.
fn block(value: &Value<'_>, indent: usize, out: &mut Buffer<'_>) -> Fallible<()> {
    descend(indent / 8, || match value {
        Value::List(list) => items(list, indent, out),
        Value::Map(map) => entries(map, indent, out),
        _ => Ok(()),
    })
}

#[inline(always)]
fn next_line(index: usize, layout: Layout, indent: usize, out: &mut Buffer<'_>) -> Fallible<()> {
    out.budget().step()?;
    if index > 0 && layout == Layout::Spaced {
        out.push_output("\n")?;
    }
    out.push_spaces(if index > 0 { indent } else { 0 })
}

fn items(list: &List<'_>, indent: usize, out: &mut Buffer<'_>) -> Fallible<()> {
    for (index, item) in list.iter().enumerate() {
        next_line(index, list.layout, indent, out)?;
        out.push_output("- ")?;
        if is_block(item) { block(item, indent + 2, out) } else { rest_of_line(item, indent + 2, out) }?;
    }
    Ok(())
}

fn entries(map: &Map<'_>, indent: usize, out: &mut Buffer<'_>) -> Fallible<()> {
    for (index, (name, field)) in map.in_order().enumerate() {
        next_line(index, map.layout, indent, out)?;
        match name.as_str() {
            // Every workflow has this key, and a person never quotes it.
            "on" if indent == 0 => out.push_output("on")?,
            long if is_long(long) => {
                out.push_output("? ")?;
                string(long, false, out)?;
                out.push_output("\n")?;
                out.push_spaces(indent)?;
            }
            name => string(name, false, out)?,
        }
        match &field.value {
            Value::Nil => out.push_output(":\n")?,
            value if is_block(value) => {
                out.push_output(":\n")?;
                out.push_spaces(indent + 2)?;
                block(value, indent + 2, out)?;
            }
            value => {
                out.push_output(": ")?;
                rest_of_line(value, indent + 2, out)?;
            }
        }
    }
    Ok(())
}

/// An escape takes up to six characters.
fn is_long(key: &str) -> bool {
    key.len() > LONGEST_KEY / 6
        && key.len() + 5 * key.matches(|it| needs_escape(it) || it == '"' || it == '\\').count() > LONGEST_KEY
}

fn rest_of_line(value: &Value<'_>, indent: usize, out: &mut Buffer<'_>) -> Fallible<()> {
    match value {
        Value::Text(text) if fits_literal(text.as_str()) => literal(text.as_str(), indent, out),
        Value::Text(text) => string(text.as_str(), false, out).and_then(|()| out.push_output("\n")),
        _ => flow(value, false, out).and_then(|()| out.push_output("\n")),
    }
}

/// Whether it has several lines that a `|` block shows as they are.
fn fits_literal(text: &str) -> bool {
    !all(text, |bytes| !among(bytes, b"\n"))
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with("\n\n")
        && !text.contains(|character| needs_escape(character) && !matches!(character, '\n' | '\t'))
        && !text.rsplit_terminator('\n').next().is_some_and(|last| last.trim().is_empty())
}

fn literal(text: &str, indent: usize, out: &mut Buffer<'_>) -> Fallible<()> {
    out.push_output(if text.ends_with('\n') { "|\n" } else { "|-\n" })?;
    for line in text.split_terminator('\n') {
        out.budget().step()?;
        out.push_spaces(if line.is_empty() { 0 } else { indent })?;
        out.push_output(line)?;
        out.push_output("\n")?;
    }
    Ok(())
}

fn flow(value: &Value<'_>, is_in_flow: bool, out: &mut Buffer<'_>) -> Fallible<()> {
    let separate = |index: usize, out: &mut Buffer<'_>| {
        out.budget().step().and_then(|()| out.push_output(if index > 0 { ", " } else { "" }))
    };
    match value {
        Value::Text(text) => string(text.as_str(), is_in_flow, out),
        Value::List(list) => {
            out.push_output("[")?;
            for (index, item) in list.iter().enumerate() {
                separate(index, out)?;
                flow(item, true, out)?;
            }
            out.push_output("]")
        }
        Value::Map(map) => {
            out.push_output("{")?;
            for (index, (key, field)) in map.in_order().enumerate() {
                separate(index, out)?;
                out.push_output(if is_long(key.as_str()) { "? " } else { "" })?;
                string(key.as_str(), true, out)?;
                out.push_output(": ")?;
                flow(&field.value, true, out)?;
            }
            out.push_output("}")
        }
        _ => write_bare(value, out),
    }
}

fn string(text: &str, is_in_flow: bool, out: &mut Buffer<'_>) -> Fallible<()> {
    if is_plain_yaml(text, is_in_flow) { out.push_output(text) } else { write_quoted(text, out) }
}
