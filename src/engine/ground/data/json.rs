//! JSON, with two blanks to a level.

use super::scalar::{write_bare, write_quoted};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::descend;
use crate::engine::ground::value::{Buffer, Layout, Value};

pub(super) fn write(document: &Value<'_>, out: &mut Buffer<'_>) -> Fallible<()> {
    value(document, Some(0), out)?;
    out.push_output("\n")
}

/// With no `indent` it takes one line.
fn value(written: &Value<'_>, indent: Option<usize>, out: &mut Buffer<'_>) -> Fallible<()> {
    let laid_out = |layout| indent.filter(|_| layout != Layout::Flow);
    match written {
        Value::Text(text) => write_quoted(text.as_str(), out),
        Value::List(list) => {
            collection(["[", "]"], &mut list.iter().map(|item| (None, item)), laid_out(list.layout), out)
        }
        Value::Map(map) => {
            let entries = &mut map.in_order().map(|(key, field)| (Some(key.as_str()), &field.value));
            collection(["{", "}"], entries, laid_out(map.layout), out)
        }
        _ => write_bare(written, out),
    }
}

fn collection(
    [open, close]: [&str; 2],
    entries: &mut dyn Iterator<Item = (Option<&str>, &Value<'_>)>,
    indent: Option<usize>,
    out: &mut Buffer<'_>,
) -> Fallible<()> {
    let break_line = |indent: Option<usize>, out: &mut Buffer<'_>| {
        indent.map_or(Ok(()), |indent| out.push_output("\n").and_then(|()| out.push_spaces(indent)))
    };
    let (inner, comma) = (indent.map(|indent| indent + 2), if indent.is_some() { "," } else { ", " });
    out.push_output(open)?;
    let mut is_empty = true;
    for (key, item) in entries {
        out.budget().step()?;
        out.push_output(if std::mem::take(&mut is_empty) { "" } else { comma })?;
        break_line(inner, out)?;
        if let Some(key) = key {
            write_quoted(key, out)?;
            out.push_output(": ")?;
        }
        descend(indent.unwrap_or(usize::MAX) / 8, || value(item, inner, out))?;
    }
    break_line(indent.filter(|_| !is_empty), out)?;
    out.push_output(close)
}
