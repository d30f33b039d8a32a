//! A text, and the ways between its bytes, the engine's positions and the protocol's.
//!
//! The engine counts characters from 1, in a text with no byte-order mark and no CRLF. The protocol counts UTF-16 code
//! units from 0, in the editor's own text, where a lone CR ends a line too.

use std::ops::Range;

use lsp_types as lsp;

use crate::outline::Highlight;
use crate::{Position, Source};

pub(super) struct LineText {
    pub source: Source<'static>,
    /// Where each of the editor's lines starts.
    starts: Vec<usize>,
    has_mark: bool,
    has_crlf: bool,
}

impl LineText {
    /// `typed` is what the editor holds, and `source` what the engine has made of it.
    pub fn new(source: Source<'static>, typed: &str) -> Self {
        let breaks = memchr::memchr2_iter(b'\n', b'\r', source.text().as_bytes());
        let starts = std::iter::once(0).chain(breaks.map(|at| at + 1)).collect();
        Self { source, starts, has_mark: typed.starts_with('\u{feff}'), has_crlf: typed.contains("\r\n") }
    }

    pub fn as_str(&self) -> &str {
        self.source.text()
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: lsp::Position) -> usize {
        let line = position.line as usize;
        let Some(&start) = self.starts.get(line) else { return self.as_str().len() };
        let (end, mut units) = (self.line_end(line), self.first_unit(line));
        let mut characters = self.as_str()[start..end].char_indices();
        let past = characters.find(|(_, character)| {
            units += character.len_utf16() as u32;
            units > position.character
        });
        past.map_or(end, |(at, _)| start + at)
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp::Range {
        lsp::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    /// The bytes of a position that the engine gave.
    pub fn bytes(&self, position: &Position) -> Range<usize> {
        self.source.bytes(position)
    }

    /// The edit that makes it `text`, with the line breaks and the mark that it has now.
    pub fn replaced_by(&self, text: &str) -> lsp::TextEdit {
        let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
        lsp::TextEdit::new(self.range(0..self.as_str().len()), text)
    }

    /// Tokens in the protocol's form: each on one line, and placed relative to the one before.
    pub fn encode<'t>(&self, tokens: impl Iterator<Item = &'t Highlight>) -> Vec<lsp::SemanticToken> {
        let (mut encoded, mut previous) = (Vec::new(), lsp::Position::default());
        let (mut line, mut at, mut column) = (0, 0, self.first_unit(0));
        for token in tokens {
            let mut start = token.bytes.start.max(at);
            while start < token.bytes.end {
                while self.starts.get(line + 1).is_some_and(|&next| next <= start) {
                    line += 1;
                    (at, column) = (self.starts[line], 0);
                }
                let end = token.bytes.end.min(self.line_end(line));
                (column, at) = (column + self.units(at..start), start);
                if start < end {
                    let delta_line = line as u32 - previous.line;
                    encoded.push(lsp::SemanticToken {
                        delta_line,
                        delta_start: if delta_line == 0 { column - previous.character } else { column },
                        length: self.units(start..end),
                        token_type: token.kind as u32,
                        token_modifiers_bitset: token.is_declaration.into(),
                    });
                    previous = lsp::Position::new(line as u32, column);
                }
                start = end + 1;
            }
        }
        encoded
    }

    fn position(&self, offset: usize) -> lsp::Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        lsp::Position::new(line as u32, self.first_unit(line) + self.units(self.starts[line]..offset))
    }

    fn line_end(&self, line: usize) -> usize {
        self.starts.get(line + 1).map_or(self.as_str().len(), |next| next - 1)
    }

    fn first_unit(&self, line: usize) -> u32 {
        (line == 0 && self.has_mark).into()
    }

    fn units(&self, bytes: Range<usize>) -> u32 {
        self.as_str().get(bytes).map_or(0, |text| text.encode_utf16().count() as u32)
    }
}
