//! What an editor learns of a text, whether it is a library or a script.

use std::ops::Range;

use serde::Serialize;

use super::HighlightKind;
use crate::engine::describing::describe::markdown::{fenced, text};
use crate::{FunctionInfo, Position, TypeInfo};

/// What stands at a place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Symbol {
    /// Its token, in [`Source::text`](crate::Source::text).
    pub bytes: Range<usize>,
    /// What to tell of it.
    pub card: Card,
    /// Where it is declared, unless it is built in.
    pub definition: Option<Position>,
}

/// A short explanation. All its parts are plain text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Card {
    /// A signature or a declaration.
    pub code: String,
    /// Paragraphs on it.
    pub notes: Vec<String>,
    /// A list below them.
    pub items: Vec<String>,
}

impl Card {
    pub(super) fn new(code: &str, note: &str) -> Self {
        let notes = Vec::from_iter((!note.is_empty()).then(|| note.to_owned()));
        Self { code: code.to_owned(), notes, items: Vec::new() }
    }

    pub(super) fn of_function(function: &FunctionInfo) -> Self {
        let described = function.inputs.iter().filter(|input| !input.description.is_empty());
        let items = described.map(|input| format!("{}: {}", input.name, input.description)).collect();
        Self { items, ..Self::new(&function.signature, &function.description) }
    }

    pub(super) fn of_type(declared: &TypeInfo) -> Self {
        Self::new(&format!("{}: {}", declared.name, declared.summary), &declared.description)
    }

    /// The card as Markdown, in which its parts stay text whatever they hold.
    pub fn markdown(&self) -> String {
        let items: Vec<_> = self.items.iter().map(|item| format!("- {}", text(item))).collect();
        let list = (!items.is_empty()).then(|| items.join("\n"));
        let notes = self.notes.iter().map(|note| text(note));
        Vec::from_iter([fenced(&self.code)].into_iter().chain(notes).chain(list)).join("\n\n")
    }
}

/// Every place at which one name stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Uses {
    /// Where it is declared.
    pub declarations: Vec<Position>,
    /// Where it is used. Each position holds the name alone, without quotes or the other parts of a path.
    pub references: Vec<Position>,
    /// Why putting another name in those places may not rename it.
    pub obstacle: Option<String>,
}

/// A declaration of a library or a statement of a script, in the table of contents.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Heading {
    /// What to call it.
    pub name: String,
    /// The part that it plays.
    pub kind: HighlightKind,
    /// Where its name stands.
    pub name_bytes: Range<usize>,
    /// All of it, with its block.
    pub bytes: Range<usize>,
    /// The headings inside it.
    pub children: Vec<Heading>,
}
