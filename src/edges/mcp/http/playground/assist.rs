//! Completion and hover for the page's editors.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Answer;
use super::shelf::Work;
use crate::Source;
use crate::edges::mcp::Server;
use crate::edges::mcp::progress::Pulse;
use crate::outline::{Suggestion, Suggestions};

/// The page asks again as more is typed.
const MAX_SUGGESTIONS: usize = 100;

#[derive(Deserialize)]
pub(super) struct Place {
    #[serde(flatten)]
    work: Work,
    /// The file of the library in which the place is, unless it is in the script.
    source: Option<String>,
    offset: usize,
}

pub(super) fn suggest(server: &Server, Place { work, source, offset }: Place, pulse: &Pulse) -> Answer {
    let script = work.script();
    let text = Typed::new(&script, &work.script);
    let library = work.library(server, pulse).ok().filter(|_| source.is_none());
    let found = library.map(|library| pulse.attach(server.job(&library)).suggest(&script, text.byte(offset)));
    let Suggestions { bytes, items, .. } = found.unwrap_or_default();
    let item = |it: Suggestion| json!({"text": it.text, "detail": it.detail, "description": it.description});
    let items: Vec<_> = items.into_iter().take(MAX_SUGGESTIONS).map(item).collect();
    Ok(json!({"start": text.unit(bytes.start), "end": text.unit(bytes.end), "items": items}))
}

pub(super) fn explain(server: &Server, Place { work, source, offset }: Place, pulse: &Pulse) -> Answer {
    let script = work.script();
    let text = Typed::new(&script, &work.script);
    let library = work.library(server, pulse).ok().filter(|_| source.is_none());
    let outline = library.map(|library| pulse.attach(server.job(&library)).outline(script.clone()));
    let Some(symbol) = outline.and_then(|it| it.symbol(&script, text.byte(offset))) else { return Ok(Value::Null) };
    let mut card = json!(symbol.card);
    card["start"] = text.unit(symbol.bytes.start).into();
    Ok(card)
}

/// The page counts UTF-16 units. Its text has no carriage return, but may have a byte-order mark that the engine's lacks.
struct Typed<'t> {
    text: &'t str,
    mark: usize,
}

impl<'t> Typed<'t> {
    fn new(source: &'t Source<'_>, typed: &str) -> Self {
        Self { text: source.text(), mark: typed.starts_with('\u{feff}').into() }
    }

    fn byte(&self, unit: usize) -> usize {
        let mut units = self.mark;
        let past = self.text.char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > unit
        });
        past.map_or(self.text.len(), |(at, _)| at)
    }

    fn unit(&self, byte: usize) -> usize {
        self.mark + self.text.get(..byte).unwrap_or(self.text).encode_utf16().count()
    }
}
