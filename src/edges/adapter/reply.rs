//! What a tool gave back.

use std::borrow::Cow;
use std::collections::HashSet;

use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::{Value, json};

use super::python;
use crate::edges::mcp::rounding;
use crate::procedure::{Declared, Outcome};

/// The result of a successful call, or what a script printed.
#[derive(Clone, Debug)]
pub struct Reply {
    text: String,
    /// Where each text block ends in `text`.
    block_ends: Vec<usize>,
    attachments: Vec<ContentBlock>,
    structured: Option<Value>,
}

impl Reply {
    /// Its text blocks and embedded text, with line feeds between them; without any, its structured content as JSON.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The blocks that are not text, such as images and links.
    pub fn attachments(&self) -> &[ContentBlock] {
        &self.attachments
    }

    /// Its `structuredContent`.
    pub fn structured(&self) -> Option<&Value> {
        self.structured.as_ref()
    }

    /// Its text, and then its structured content as a line of JSON if that holds a value which the rest does not.
    pub fn whole_text(&self) -> String {
        match self.structured.as_ref().filter(|structured| !self.repeats(structured)) {
            Some(structured) => format!("{}\n{structured}", self.text.trim_end_matches('\n')),
            None => self.text.clone(),
        }
    }

    fn repeats(&self, structured: &Value) -> bool {
        let starts = [0].into_iter().chain(self.block_ends.iter().map(|end| end + 1));
        let blocks = starts.zip(&self.block_ends).map(|(start, &end)| &self.text[start..end]);
        let mut shown = vec![json!(self.attachments), self.text.as_str().into()];
        shown.extend(blocks.flat_map(|block| [Some(block.into()), as_data(block)]).flatten());
        let (mut known, mut wanted) = (HashSet::new(), HashSet::new());
        shown.iter().for_each(|value| gather_scalars(value, &mut known));
        gather_scalars(structured, &mut wanted);
        wanted.is_subset(&known)
    }

    /// The one field of its structured content, with its key.
    fn lone_field(&self) -> Option<(&String, &Value)> {
        self.structured.as_ref()?.as_object().filter(|fields| fields.len() == 1)?.iter().next()
    }

    pub(super) fn of_text(text: String) -> Self {
        Self { block_ends: vec![text.len()], text, attachments: Vec::new(), structured: None }
    }
}

impl Outcome for Reply {
    fn text(&self) -> Option<&str> {
        (!self.text.is_empty() || self.attachments.is_empty()).then_some(&self.text)
    }

    /// Its structured content, its text as data, and what is inside a wrapper.
    fn readings(&self) -> Vec<Value> {
        let parsed = as_data(&self.text);
        // SDKs wrap a value that is no object as `{"result": ...}`, and some servers their text as `{"content": ...}`.
        let inner = match self.lone_field() {
            Some((_, inner)) if *inner == *self.text => parsed.as_ref().filter(|it| is_compound(it)).or(Some(inner)),
            Some((key, inner)) if key == "result" => Some(inner),
            _ => None,
        };
        let mut readings: Vec<_> = [self.structured.as_ref(), parsed.as_ref(), inner].into_iter().flatten().collect();
        readings.dedup();
        // Only the text still has the digits of a whole number past 64 bits, also where the structured content repeats it.
        let exact = parsed.as_ref().and_then(|parsed| with_all_digits(&self.text, parsed));
        let restored = |reading: &Value| match (&exact, &parsed) {
            (Some(exact), Some(parsed)) if reading == parsed => exact.clone(),
            (Some(exact), Some(parsed)) if *reading == json!({"result": parsed}) => json!({"result": exact}),
            _ => reading.clone(),
        };
        readings.into_iter().map(restored).collect()
    }

    fn declared(&self) -> Declared {
        match self.lone_field() {
            Some((_, inner)) if *inner == *self.text => Declared::Text,
            _ if self.structured.is_some() => Declared::Data,
            _ => Declared::Nothing,
        }
    }

    fn bytes(&self) -> usize {
        self.text.len() + json_bytes(&self.attachments) + json_bytes(&self.structured)
    }
}

impl From<CallToolResult> for Reply {
    fn from(result: CallToolResult) -> Self {
        let (mut texts, mut attachments) = (Vec::new(), Vec::new());
        for block in result.content {
            match block {
                ContentBlock::Text(block) => texts.push(block.text),
                ContentBlock::Resource(rmcp::model::EmbeddedResource {
                    resource: ResourceContents::TextResourceContents { text, .. },
                    ..
                }) => texts.push(text),
                block => attachments.push(block),
            }
        }
        if texts.is_empty() {
            texts.extend(result.structured_content.as_ref().map(Value::to_string));
        }
        let ends =
            texts.iter().scan(0, |start, text| Some(std::mem::replace(start, *start + text.len() + 1) + text.len()));
        Self { block_ends: ends.collect(), text: texts.join("\n"), attachments, structured: result.structured_content }
    }
}

/// `text` as JSON, or as a list or dict that Python has printed. A lone number counts only if it would print the same.
fn as_data(text: &str) -> Option<Value> {
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str::<Value>(text) {
        Ok(value) if is_compound(&value) => Some(value),
        Ok(value) => Some(value).filter(|value| !value.is_string() && value.to_string().as_str() == text.trim_end()),
        Err(_) => serde_json::from_str(&python::to_json(text)?).ok(),
    }
}

/// The data of `text` with a string for each whole number that `parsed` has rounded, if there is one.
fn with_all_digits(text: &str, parsed: &Value) -> Option<Value> {
    let text = Some(text.trim_start_matches('\u{feff}')).filter(|_| rounding::has_float(parsed))?;
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    let json = if is_json { Cow::Borrowed(text) } else { Cow::Owned(python::to_json(text)?) };
    serde_json::from_str(&rounding::with_long_integers_quoted(&json)?).ok()
}

fn is_compound(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

fn gather_scalars<'v>(value: &'v Value, scalars: &mut HashSet<&'v Value>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| gather_scalars(item, scalars)),
        Value::Object(fields) => fields.values().for_each(|item| gather_scalars(item, scalars)),
        scalar => drop(scalars.insert(scalar)),
    }
}

/// The size of `value` as JSON, without building the text.
pub(super) fn json_bytes(value: &impl serde::Serialize) -> usize {
    struct Counter(usize);
    impl std::io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).map_or(0, |()| counter.0)
}
