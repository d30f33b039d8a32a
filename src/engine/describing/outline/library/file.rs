//! One file of a library as its tokens tell it, so that its names are known also while it does not load.

use std::ops::Range;

use foldhash::HashMap;

use crate::engine::describing::outline::{Highlight, HighlightKind};
use crate::engine::ground::diagnostic::clip;
use crate::{Position, Source};

const SHOWN_CHARACTERS: usize = 200;

/// What a token is, more exactly than its [`TokenKind`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenRole {
    Keyword,
    Operator,
    Number,
    Comment,
    /// A word or a string of a directive or a header line, or text that is written as it stands.
    Word,
    /// A string in an expression.
    Text,
    Choice,
    Function,
    /// A function that a `within` line names.
    Parent,
    /// A macro or a helper.
    Macro,
    Type,
    /// The type of a capture.
    TypeOrFunction,
    Capture,
    /// `NAME:TYPE`, which the tokens split.
    ShortCapture,
    Variable,
    /// A name after a dot.
    Field,
    /// The key of an entry.
    Key,
}

impl TokenRole {
    pub fn kind(self) -> HighlightKind {
        match self {
            Self::Keyword => HighlightKind::Keyword,
            Self::Operator => HighlightKind::Operator,
            Self::Number => HighlightKind::Number,
            Self::Comment => HighlightKind::Comment,
            Self::Word | Self::Text => HighlightKind::String,
            Self::Choice => HighlightKind::Choice,
            Self::Function | Self::Parent | Self::Macro => HighlightKind::Function,
            Self::Type | Self::TypeOrFunction => HighlightKind::Type,
            Self::Capture | Self::ShortCapture | Self::Variable => HighlightKind::Variable,
            Self::Field | Self::Key => HighlightKind::Property,
        }
    }
}

pub(super) struct ScannedFile {
    pub source: Source<'static>,
    pub tokens: Vec<Highlight>,
    /// One for each token.
    pub parts: Vec<TokenRole>,
    pub blocks: Vec<ScannedBlock>,
    /// The expression that gives a variable its value or its items, by the index of the token that declares it.
    pub origins: HashMap<usize, Range<usize>>,
}

/// A function, a type, a macro, a file or the like.
pub(super) struct ScannedBlock {
    /// Its tokens run from this one up to those of the next block.
    pub first: usize,
    /// The token that names it, or else its keyword.
    pub name: usize,
    /// Through its `end`.
    pub bytes: Range<usize>,
}

/// One token of a file.
#[derive(Clone, Copy)]
pub(super) struct FileToken<'f> {
    pub file: &'f ScannedFile,
    pub index: usize,
}

impl ScannedFile {
    pub fn words(&self) -> impl DoubleEndedIterator<Item = FileToken<'_>> + Clone {
        self.words_in(0..self.tokens.len())
    }

    pub fn words_in(&self, indices: Range<usize>) -> impl DoubleEndedIterator<Item = FileToken<'_>> + Clone {
        indices.map(|index| FileToken { file: self, index })
    }

    /// The names of its blocks.
    pub fn heads(&self) -> impl Iterator<Item = FileToken<'_>> {
        self.blocks.iter().map(|block| FileToken { file: self, index: block.name })
    }

    /// The last token that starts at or before `offset`.
    pub fn word_before(&self, offset: usize) -> Option<FileToken<'_>> {
        let index = self.tokens.partition_point(|token| token.bytes.start <= offset).checked_sub(1)?;
        Some(FileToken { file: self, index })
    }

    /// The token under the cursor, or else the one that ends there. A name wins over a bracket that touches it.
    pub fn word_at(&self, offset: usize) -> Option<FileToken<'_>> {
        let word = self.word_before(offset).filter(|word| offset <= word.bytes().end)?;
        let touched = || self.word_before(offset.checked_sub(1)?).filter(|before| before.bytes().end == offset);
        Some(touched().filter(|_| word.part() == TokenRole::Operator).unwrap_or(word))
    }
}

impl<'f> FileToken<'f> {
    pub fn bytes(self) -> Range<usize> {
        self.file.tokens[self.index].bytes.clone()
    }

    pub fn part(self) -> TokenRole {
        self.file.parts[self.index]
    }

    pub fn declares(self) -> bool {
        self.file.tokens[self.index].is_declaration
    }

    /// Where it stands, without its quotes.
    pub fn name_bytes(self) -> Range<usize> {
        let (bytes, typed) = (self.bytes(), &self.file.source.text()[self.bytes()]);
        let is_quoted = typed.len() >= 2 && ["\"", "'"].iter().any(|it| typed.starts_with(it) && typed.ends_with(it));
        bytes.start + usize::from(is_quoted)..bytes.end - usize::from(is_quoted)
    }

    pub fn name(self) -> &'f str {
        &self.file.source.text()[self.name_bytes()]
    }

    pub fn position(self) -> Position {
        self.file.source.position(&self.name_bytes())
    }

    pub fn is(self, other: FileToken<'_>) -> bool {
        std::ptr::eq(self.file, other.file) && self.index == other.index
    }

    /// The line on which it starts, without its indent.
    pub fn line(self) -> String {
        let source = &self.file.source;
        clip(source.text()[source.line_at(self.bytes().start).1].trim(), SHOWN_CHARACTERS).into_owned()
    }

    /// The name of the block that it stands in.
    pub fn head(self) -> Option<Self> {
        let block = self.file.blocks[..self.blocks_begun()].last()?;
        Some(Self { index: block.name, ..self })
    }

    /// All the tokens of the block that it stands in.
    pub fn neighbours(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        let (before, after) = self.file.blocks.split_at(self.blocks_begun());
        let end = after.first().map_or(self.file.tokens.len(), |next| next.first);
        self.file.words_in(before.last().map_or(0, |block| block.first)..end)
    }

    /// The captures and variables of its block: those before it, the nearest first, and then the others.
    /// A loop at the end of a template's line declares its names after their uses.
    pub fn variables(self) -> impl Iterator<Item = Self> {
        let declared = self.neighbours().filter(|it| it.declares() && it.part().kind() == HighlightKind::Variable);
        let line_end = self.file.source.line_at(self.bytes().start).1.end;
        let near = declared.clone().rev().filter(move |it| it.bytes().start < line_end);
        near.chain(declared.filter(move |it| it.bytes().start >= line_end))
    }

    /// The captures of the function that it stands in.
    pub fn captures(self) -> impl Iterator<Item = Self> {
        self.neighbours().filter(|it| it.part() == TokenRole::Capture)
    }

    fn blocks_begun(self) -> usize {
        self.file.blocks.partition_point(|block| block.first <= self.index)
    }
}
