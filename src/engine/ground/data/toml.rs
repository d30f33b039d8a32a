//! TOML 1.0. The plain entries of a table must come before its tables; otherwise keys stay in the order given.

use super::scalar::{write_bare, write_quoted};
use crate::engine::ground::diagnostic::{Fallible, quoted};
use crate::engine::ground::limits::descend;
use crate::engine::ground::value::{Buffer, Layout, Map, Value, run_error};

pub(super) fn write(document: &Value<'_>, out: &mut Buffer<'_>) -> Fallible<()> {
    let Value::Map(map) = document else {
        return Err(run_error(format!("a TOML document is a map, and this one is {}", document.describe())));
    };
    TomlWriter { start: out.as_str().len(), names: Vec::new(), out }.table(map)
}

struct TomlWriter<'o, 'v, 'a> {
    out: &'o mut Buffer<'a>,
    start: usize,
    /// Of the table that is being written.
    names: Vec<&'v str>,
}

/// Whether it is written under headers of its own.
fn has_header(value: &Value<'_>) -> bool {
    let is_table = |value: &Value<'_>| matches!(value, Value::Map(map) if map.layout != Layout::Flow);
    match value {
        Value::List(list) => list.layout != Layout::Flow && list.len() > 0 && list.iter().all(is_table),
        other => is_table(other),
    }
}

impl<'v> TomlWriter<'_, 'v, '_> {
    fn table(&mut self, map: &'v Map<'_>) -> Fallible<()> {
        for (key, field) in map.in_order().filter(|(_, field)| !has_header(&field.value)) {
            self.entry(key.as_str(), &field.value)?;
            self.out.push_output("\n")?;
        }
        for (key, field) in map.in_order().filter(|(_, field)| has_header(&field.value)) {
            self.names.push(key.as_str());
            descend(self.names.len(), || match &field.value {
                Value::List(list) => list.iter().try_for_each(|item| self.headed(item, ["[[", "]]\n"])),
                // The headers of its tables imply it.
                Value::Map(inner) if !inner.is_blank() && inner.in_order().all(|(_, it)| has_header(&it.value)) => {
                    self.table(inner)
                }
                table => self.headed(table, ["[", "]\n"]),
            })?;
            self.names.pop();
        }
        Ok(())
    }

    fn headed(&mut self, table: &'v Value<'_>, [open, close]: [&str; 2]) -> Fallible<()> {
        self.out.push_output(if self.out.as_str().len() > self.start { "\n" } else { "" })?;
        for (index, name) in self.names.iter().enumerate() {
            self.out.push_output(if index > 0 { "." } else { open })?;
            key(name, self.out)?;
        }
        self.out.push_output(close)?;
        if let Value::Map(map) = table { self.table(map) } else { Ok(()) }
    }

    fn entry(&mut self, name: &str, value: &Value<'_>) -> Fallible<()> {
        key(name, self.out)?;
        self.out.push_output(" = ")?;
        self.inline(name, value)
    }

    fn inline(&mut self, name: &str, value: &Value<'_>) -> Fallible<()> {
        self.out.budget().step()?;
        match value {
            Value::Nil => Err(run_error(format!("{} holds null, which TOML does not have", quoted(name)))),
            Value::Text(text) => write_quoted(text.as_str(), self.out),
            Value::List(list) => {
                self.out.push_output("[")?;
                for (index, item) in list.iter().enumerate() {
                    self.out.push_output(if index > 0 { ", " } else { "" })?;
                    self.inline(name, item)?;
                }
                self.out.push_output("]")
            }
            Value::Map(map) if map.is_blank() => self.out.push_output("{}"),
            Value::Map(map) => {
                for (index, (name, field)) in map.in_order().enumerate() {
                    self.out.push_output(if index > 0 { ", " } else { "{ " })?;
                    self.entry(name.as_str(), &field.value)?;
                }
                self.out.push_output(" }")
            }
            // TOML has no number beyond 64 bits.
            Value::Numeral(numeral) if numeral.number().is_none() => write_quoted(numeral.as_str(), self.out),
            _ => write_bare(value, self.out),
        }
    }
}

fn key(name: &str, out: &mut Buffer<'_>) -> Fallible<()> {
    out.budget().step()?;
    let is_bare = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_bare { out.push_output(name) } else { write_quoted(name, out) }
}
