//! Completion and hover for the page's editors.

use serde::Deserialize;
use serde_json::{Value, json};

use super::PageReply;
use super::shelf::{SCRIPT, Work};
use crate::edges::mcp::Server;
use crate::edges::mcp::progress::Pulse;
use crate::outline::{LibraryOutline, Suggestion, Suggestions};
use crate::{Library, Source};

/// The page asks again as more is typed.
const MAX_SUGGESTIONS: usize = 100;

#[derive(Deserialize)]
pub(super) struct Cursor {
    #[serde(flatten)]
    work: Work,
    /// The file of the library in which the place is, unless it is in the script.
    source: Option<String>,
    offset: usize,
}

pub(super) fn suggest(server: &Server, place: Cursor, pulse: &Pulse) -> PageReply {
    let (text, library) = (place.text(server), place.library(server, pulse));
    let offset = text.byte(place.offset);
    let Suggestions { bytes, items, .. } = match (&place.source, library) {
        (Some(_), library) => LibraryOutline::new(text.source.clone(), library).suggest(offset),
        (None, Some(library)) => pulse.attach(server.job(&library)).suggest(&text.source, offset),
        (None, None) => Suggestions::default(),
    };
    let item = |it: Suggestion| json!({"text": it.text, "detail": it.detail, "description": it.description});
    let items: Vec<_> = items.into_iter().take(MAX_SUGGESTIONS).map(item).collect();
    Ok(json!({"start": text.unit(bytes.start), "end": text.unit(bytes.end), "items": items}))
}

pub(super) fn explain(server: &Server, place: Cursor, pulse: &Pulse) -> PageReply {
    let (text, library) = (place.text(server), place.library(server, pulse));
    let (source, offset) = (&text.source, text.byte(place.offset));
    let symbol = match (&place.source, library) {
        (Some(_), library) => LibraryOutline::new(source.clone(), library).symbol(offset),
        (None, Some(library)) => pulse.attach(server.job(&library)).outline(source.clone()).symbol(source, offset),
        (None, None) => None,
    };
    let Some(symbol) = symbol else { return Ok(Value::Null) };
    let mut card = json!(symbol.card);
    card["start"] = text.unit(symbol.bytes.start).into();
    Ok(card)
}

impl Cursor {
    fn text(&self, server: &Server) -> PageCursor {
        match &self.source {
            Some(name) => PageCursor::new(name, self.work.source_text(server, name).unwrap_or_default()),
            None => PageCursor::new(SCRIPT, self.work.script.clone()),
        }
    }

    /// While the edits do not load, the library as it was served stands in.
    fn library(&self, server: &Server, pulse: &Pulse) -> Option<Library> {
        self.work.library(server, pulse).or_else(|_| self.work.unedited(server)).ok()
    }
}

/// The page counts UTF-16 units. Its text has no carriage return, but may have a byte-order mark that the engine's lacks.
struct PageCursor {
    source: Source<'static>,
    mark: usize,
}

impl PageCursor {
    fn new(name: &str, typed: String) -> Self {
        Self { mark: typed.starts_with('\u{feff}').into(), source: Source::new(name, typed) }
    }

    fn byte(&self, unit: usize) -> usize {
        let mut units = self.mark;
        let past = self.source.text().char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > unit
        });
        past.map_or(self.source.text().len(), |(at, _)| at)
    }

    fn unit(&self, byte: usize) -> usize {
        self.mark + self.source.text().get(..byte).unwrap_or_default().encode_utf16().count()
    }
}
