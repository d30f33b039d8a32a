//! Gives the positions of many spans.

use crate::Position;
use crate::engine::ground::source::{FileId, Sources, Span};

/// Counts columns on from the last place that it was asked for, so that one very long line costs no more than many.
pub(super) struct Locator<'a> {
    sources: &'a Sources<'a>,
    /// The file and the line of that place.
    line: (FileId, usize),
    offset: usize,
    column: usize,
}

impl<'a> Locator<'a> {
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, line: (0, 0), offset: 0, column: 1 }
    }

    pub fn position(&mut self, span: Span) -> Position {
        let span = self.sources.trace(span);
        let (line, column) = self.move_to(span.file, span.bytes().start);
        let (end_line, end_column) = self.move_to(span.file, span.bytes().end);
        Position { file: self.sources.get(span.file).name().to_owned(), line, column, end_line, end_column }
    }

    fn move_to(&mut self, file: FileId, offset: usize) -> (usize, usize) {
        let source = self.sources.get(file);
        let (line, bytes) = source.line_at(offset);
        if self.line != (file, line) {
            (self.line, self.offset, self.column) = ((file, line), bytes.start, 1);
        }
        let distance = source.text()[offset.min(self.offset)..offset.max(self.offset)].chars().count();
        self.column = if offset < self.offset { self.column - distance } else { self.column + distance };
        self.offset = offset;
        (line, self.column)
    }
}
