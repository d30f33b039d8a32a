//! What a tool gave back.

use std::sync::OnceLock;

use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::Value;

/// The result of a successful call.
#[derive(Clone, Debug)]
pub struct Reply {
    text: String,
    attachments: Vec<ContentBlock>,
    structured: Option<Value>,
    text_as_json: OnceLock<Option<Value>>,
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

    pub(super) fn of_text(text: String) -> Self {
        Self { text, attachments: Vec::new(), structured: None, text_as_json: OnceLock::new() }
    }

    pub(super) fn text_as_json(&self) -> Option<&Value> {
        self.text_as_json.get_or_init(|| serde_json::from_str(self.text.trim_start_matches('\u{feff}')).ok()).as_ref()
    }

    /// About how many bytes it holds.
    pub(super) fn bytes(&self) -> usize {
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
        let text = match &result.structured_content {
            Some(structured) if texts.is_empty() => structured.to_string(),
            _ => texts.join("\n"),
        };
        Self { text, attachments, structured: result.structured_content, text_as_json: OnceLock::new() }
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
