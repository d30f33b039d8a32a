//! The printed form of a value, and its JSON and Python notations.

use super::{Buffer, Mark, Value};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::Budget;

/// A way to write lists, maps and what they hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    /// The printed form of a list or a map.
    Printed,
    Json,
    IndentedJson,
    Python,
}

impl Value<'_> {
    #[inline(always)]
    pub fn print(&self, out: &mut Buffer<'_>) -> Fallible<()> {
        match self {
            Self::Nil => Ok(()),
            Self::Text(text) => out.push_text(text),
            Self::Numeral(numeral) => out.push(numeral.as_str(), Mark::Bare),
            Self::List(_) | Self::Map(_) => match self.wording() {
                Some(wording) => out.push_text(wording.text()),
                None => self.write(Notation::Printed, Mark::Data, out),
            },
            // A minus after the library's own could open a comment.
            Self::Int(..0) | Self::Float(..0.0) => self.write(Notation::Json, Mark::Bare, out),
            _ => self.write(Notation::Json, Mark::Output, out),
        }
    }

    pub fn write(&self, notation: Notation, mark: Mark, out: &mut Buffer<'_>) -> Fallible<()> {
        self.check_writable(out.budget())?;
        ValuePrinter { notation, mark: self.mark_as(mark, out.budget())?, out }.value(self, 0)
    }

    /// The mark of its notation: `mark`, unless it holds a map that is sealed.
    #[inline]
    pub fn mark_as(&self, mark: Mark, budget: &Budget<'_>) -> Fallible<Mark> {
        let is_sealed = self.depth() > 0 && budget.tracking.get().has_sealed_data && self.has_sealed_map(budget)?;
        Ok(if is_sealed { Mark::Object } else { mark })
    }

    fn has_sealed_map(&self, budget: &Budget<'_>) -> Fallible<bool> {
        budget.step()?;
        let any = |found: bool, item: &Self| Ok(found || item.has_sealed_map(budget)?);
        match self {
            Self::List(list) => list.iter().try_fold(false, any),
            Self::Map(map) => map.values().try_fold(map.is_sealed, any),
            _ => Ok(false),
        }
    }
}

pub(crate) fn json_string(text: &str, out: &mut Buffer<'_>) -> Fallible<()> {
    ValuePrinter { notation: Notation::Json, mark: Mark::Json, out }.string(text)
}

struct ValuePrinter<'o, 'a> {
    notation: Notation,
    mark: Mark,
    out: &'o mut Buffer<'a>,
}

impl ValuePrinter<'_, '_> {
    fn push(&mut self, text: &str) -> Fallible<()> {
        self.out.push(text, self.mark)
    }

    fn value(&mut self, value: &Value<'_>, level: usize) -> Fallible<()> {
        let is_python = self.notation == Notation::Python;
        match value {
            Value::Nil => self.push(if is_python { "None" } else { "null" }),
            Value::Bool(true) => self.push(if is_python { "True" } else { "true" }),
            Value::Bool(false) => self.push(if is_python { "False" } else { "false" }),
            Value::Int(int) => self.push(itoa::Buffer::new().format(*int)),
            Value::Float(float) => self.push(ryu_js::Buffer::new().format(*float)),
            Value::Numeral(numeral) if numeral.is_portable() => self.push(numeral.as_str()),
            Value::Numeral(numeral) => self.string(numeral.as_str()),
            Value::Text(text) => self.string(text.as_str()),
            Value::List(list) => self.collection(["[", "]"], &mut list.iter().map(|item| (None, item)), level),
            Value::Map(map) => {
                self.collection(["{", "}"], &mut map.iter().map(|(key, item)| (Some(key.as_str()), item)), level)
            }
        }
    }

    fn collection(
        &mut self,
        [open, close]: [&str; 2],
        entries: &mut dyn Iterator<Item = (Option<&str>, &Value<'_>)>,
        level: usize,
    ) -> Fallible<()> {
        let (comma, colon) = match self.notation {
            Notation::Json => (",", ":"),
            Notation::IndentedJson => (",", ": "),
            Notation::Printed | Notation::Python => (", ", ": "),
        };
        self.push(open)?;
        let mut is_empty = true;
        for (key, item) in entries {
            self.out.budget().step()?;
            self.push(if std::mem::take(&mut is_empty) { "" } else { comma })?;
            self.break_line(level + 1)?;
            if let Some(key) = key {
                self.string(key)?;
                self.push(colon)?;
            }
            self.value(item, level + 1)?;
        }
        if !is_empty {
            self.break_line(level)?;
        }
        self.push(close)
    }

    fn break_line(&mut self, level: usize) -> Fallible<()> {
        if self.notation == Notation::IndentedJson {
            self.push("\n")?;
            (0..level).try_for_each(|_| self.push("  "))?;
        }
        Ok(())
    }

    fn string(&mut self, text: &str) -> Fallible<()> {
        self.push("\"")?;
        let mut written = 0;
        for (at, character) in text.char_indices() {
            let short = match character {
                '"' => Some("\\\""),
                '\\' => Some("\\\\"),
                '\n' => Some("\\n"),
                '\r' => Some("\\r"),
                '\t' => Some("\\t"),
                '\x08' => Some("\\b"),
                '\x0c' => Some("\\f"),
                '\0'..='\x1f' | '\u{2028}' | '\u{2029}' => None,
                '<' | '>' | '&' if self.notation != Notation::Printed => None,
                _ => continue,
            };
            self.out.budget().step()?;
            self.push(&text[written..at])?;
            match short {
                Some(escape) => self.push(escape)?,
                None => self.push(&compact_str::format_compact!("\\u{:04x}", character as u32))?,
            }
            written = at + character.len_utf8();
        }
        self.push(&text[written..])?;
        self.push("\"")
    }
}
