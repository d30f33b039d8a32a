//! Named texts, and the way from a byte offset back to a file, a line and a column.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::Serialize;

/// A stretch of a source text. Lines and columns count from 1, and a column is a character.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Position {
    /// The name of the source.
    pub file: String,
    /// The first line.
    pub line: usize,
    /// The first column.
    pub column: usize,
    /// The last line.
    pub end_line: usize,
    /// The column after the last character.
    pub end_column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A library or a script, with the name that diagnostics give it.
///
/// A leading byte-order mark is dropped and CRLF is read as LF.
#[derive(Clone, Debug)]
pub struct Source<'a> {
    name: String,
    text: Cow<'a, str>,
    path: Option<PathBuf>,
    folder: Option<PathBuf>,
    /// Where each stretch was written, for a text that is put together from others.
    origins: Vec<Provenance>,
    line_starts: OnceLock<Vec<u32>>,
}

#[derive(Clone, Copy, Debug)]
struct Provenance {
    start: usize,
    file: FileId,
    offset: usize,
}

impl<'a> Source<'a> {
    /// Text that comes from no file.
    pub fn new(name: impl Into<String>, text: impl Into<Cow<'a, str>>) -> Self {
        Self::exact(name, normalise(text.into()))
    }

    /// Text in which even a carriage return is data.
    pub(crate) fn exact(name: impl Into<String>, text: impl Into<Cow<'a, str>>) -> Self {
        let (name, text) = (name.into(), text.into());
        Self { name, text, path: None, folder: None, origins: Vec::new(), line_starts: OnceLock::new() }
    }

    /// Sets the folder in which relative imports, includes and `read_file` paths start.
    pub fn in_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Says which file the text was read from, with links resolved.
    pub fn with_path(mut self, path: impl Into<PathBuf>) -> Self {
        self.path = Some(path.into());
        self
    }

    /// The name that diagnostics show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text, with LF line breaks.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The file that the text was read from, with links resolved.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The folder in which its relative paths start.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// Copies the text if it is borrowed.
    pub fn into_owned(self) -> Source<'static> {
        let Self { name, text, path, folder, origins, line_starts } = self;
        Source { name, text: Cow::Owned(text.into_owned()), path, folder, origins, line_starts }
    }

    pub(crate) fn or_named(mut self, name: &str) -> Self {
        if self.name.is_empty() {
            self.name = name.to_owned();
        }
        self
    }

    /// The same file with one character in place of `bytes`.
    pub(crate) fn replacing(&self, bytes: Range<usize>, character: char) -> Self {
        let text = format!("{}{character}{}", &self.text[..bytes.start], &self.text[bytes.end..]);
        Self { path: self.path.clone(), folder: self.folder.clone(), ..Self::exact(&self.name, text) }
    }

    /// Appends `text`, which is written at `offset` in `file`.
    pub(crate) fn append_from(&mut self, text: &str, file: FileId, offset: usize) {
        self.origins.push(Provenance { start: self.text.len(), file, offset });
        self.append(text);
    }

    /// Appends text that no diagnostic will point at.
    pub(crate) fn append(&mut self, text: &str) {
        self.text.to_mut().push_str(text);
    }

    /// The line, from 1, that holds `offset`, and the bytes of that line.
    pub(crate) fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start as usize <= offset);
        (line, starts[line - 1] as usize..starts.get(line).map_or(self.text.len(), |&next| next as usize - 1))
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at as u32 + 1)).collect()
        })
    }

    /// Where a position in this source is in its [`text`](Self::text). What lies past the end means the end.
    pub fn bytes(&self, position: &Position) -> Range<usize> {
        let offset = |line: usize, column: usize| {
            let start = self.line_starts().get(line.saturating_sub(1)).map_or(self.text.len(), |&at| at as usize);
            self.text[start..]
                .char_indices()
                .nth(column.saturating_sub(1))
                .map_or(self.text.len(), |(at, _)| start + at)
        };
        offset(position.line, position.column)..offset(position.end_line, position.end_column)
    }

    fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let (line, bytes) = self.line_at(offset);
        (line, self.text[bytes.start..offset].chars().count() + 1)
    }

    pub(crate) fn position(&self, bytes: &Range<usize>) -> Position {
        let (line, column) = self.line_and_column(bytes.start);
        let (end_line, end_column) = self.line_and_column(bytes.end);
        Position { file: self.name.clone(), line, column, end_line, end_column }
    }
}

impl<'a> From<&'a str> for Source<'a> {
    fn from(text: &'a str) -> Self {
        Self::new("", text)
    }
}

impl<'a> From<&'a String> for Source<'a> {
    fn from(text: &'a String) -> Self {
        Self::new("", text)
    }
}

impl From<String> for Source<'static> {
    fn from(text: String) -> Self {
        Self::new("", text)
    }
}

pub(crate) fn normalise(text: Cow<'_, str>) -> Cow<'_, str> {
    let text = match text.strip_prefix('\u{feff}') {
        Some(rest) => Cow::Owned(rest.to_owned()),
        None => text,
    };
    if memchr::memchr(b'\r', text.as_bytes()).is_some() { Cow::Owned(text.replace("\r\n", "\n")) } else { text }
}

impl Source<'_> {
    pub(super) fn end(&self) -> (usize, usize) {
        self.line_and_column(self.text.len())
    }
}

pub(crate) type FileId = u32;

/// A stretch of one of the [`Sources`]. The size limits keep every offset within 32 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The texts that spans point into. Those of a script continue the numbering of its library's.
#[derive(Debug, Default)]
pub(crate) struct Sources<'a> {
    library: &'a [Source<'a>],
    own: Vec<Source<'a>>,
}

impl<'a> Sources<'a> {
    pub fn after(library: &'a Sources<'a>) -> Self {
        Self { library: &library.own, own: Vec::new() }
    }

    pub fn add(&mut self, source: Source<'a>) -> FileId {
        self.own.push(source);
        (self.library.len() + self.own.len() - 1) as FileId
    }

    /// The script itself, or the main file of a library.
    pub fn first_own(&self) -> FileId {
        self.library.len() as FileId
    }

    pub fn own(&self) -> &[Source<'a>] {
        &self.own
    }

    pub fn get(&self, file: FileId) -> &Source<'a> {
        self.library.get(file as usize).unwrap_or_else(|| &self.own[file as usize - self.library.len()])
    }

    pub fn text(&self, span: Span) -> &str {
        &self.get(span.file).text[span.bytes()]
    }

    /// Follows a span back to the file in which its text is written.
    pub fn trace(&self, span: Span) -> Span {
        let (mut file, mut bytes) = (span.file, span.bytes());
        loop {
            let source = self.get(file);
            let before = source.origins.partition_point(|origin| origin.start <= bytes.start);
            let Some(origin) = source.origins[..before].last() else {
                let text = source.text();
                return Span::new(file, text.floor_char_boundary(bytes.start)..text.floor_char_boundary(bytes.end));
            };
            let start = origin.offset + bytes.start - origin.start;
            (file, bytes) = (origin.file, start..start + bytes.len());
        }
    }

    /// The line on which a span starts, and the text before it on that line.
    pub fn line_before(&self, span: Span) -> (usize, &str) {
        let span = self.trace(span);
        let source = self.get(span.file);
        let (line, bytes) = source.line_at(span.bytes().start);
        (line, &source.text()[bytes.start..span.bytes().start])
    }

    pub fn position(&self, span: Span) -> Position {
        let span = self.trace(span);
        self.get(span.file).position(&span.bytes())
    }
}
