//! Who wrote each character of a string, and how. Escaping decides by this, and nothing else sees it.

use crate::engine::ground::bytes::{all, alphanumeric, among};

/// An offset into the script.
pub(crate) type Offset = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    /// The library's own text.
    Output,
    /// What a library put before a later line of a script's text.
    Indent,
    /// The spaces that `columns` put after a cell.
    Gap,
    /// The first of those from one call, which starts a table of its own.
    FirstGap,

    /// Text that is a string whatever it spells.
    Script,
    /// Text that was typed without quotes, and so may be a number or a keyword.
    Bare,
    /// Bare text whose type's pattern admits no quote or blank.
    Checked,
    /// What the library asked for as code, or listed itself.
    Code,
    /// Code that even markup takes as it is.
    Expr,
    /// A quote around a script's string.
    Delimiter,
    /// The content of a script's string, with its escapes.
    Spelled,

    /// What `toJSON` and its like wrote.
    Json,
    /// A list or a map as it is typed or printed, or what `toYAML` wrote.
    Data,
    /// Data with a map of the script's own, in a library that is sealed against those.
    Object,
    /// In quotes that are doubled inside, as in SQL and CSV.
    Enclosed,
    Shell,
    Markdown,
    /// What `escapeHtml` wrote.
    Entities,
    /// What markup escaping made of other marks.
    Escaped(Escaped),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Escaped {
    Text,
    Checked,
    Code,
    Spelled,
    Data,
}

impl Mark {
    #[inline]
    pub fn is_gap(self) -> bool {
        matches!(self, Self::Gap | Self::FirstGap)
    }

    /// The mark after markup escaping, if that applies.
    #[inline]
    pub fn escaped(self) -> Option<Self> {
        Some(Self::Escaped(match self {
            Self::Script | Self::Bare | Self::Enclosed | Self::Shell | Self::Markdown => Escaped::Text,
            Self::Checked => Escaped::Checked,
            Self::Code => Escaped::Code,
            Self::Spelled => Escaped::Spelled,
            Self::Data | Self::Object => Escaped::Data,
            _ => return None,
        }))
    }

    #[inline]
    pub fn unescaped(self) -> Self {
        match self {
            Self::Escaped(Escaped::Text) => Self::Script,
            Self::Escaped(Escaped::Checked) => Self::Checked,
            Self::Escaped(Escaped::Code) => Self::Code,
            Self::Escaped(Escaped::Spelled) => Self::Spelled,
            Self::Escaped(Escaped::Data) => Self::Json,
            other => other,
        }
    }

    /// Whether a part of such text can be judged without the rest.
    #[inline(always)]
    pub(super) fn is_divisible(self) -> bool {
        matches!(self, Self::Script | Self::Bare | Self::Checked | Self::Code | Self::Expr | Self::Entities)
    }
}

/// The marks of a whole borrowed string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
// As wide as a word, so that a value is moved as three whole words.
#[repr(usize)]
pub(crate) enum Marking {
    Output,
    Script,
    #[default]
    Bare,
    Checked,
    Code,
    Expr,
    Spelled,
    /// Spelled text between two delimiters.
    Quoted,
}

impl Marking {
    /// The mark of all its characters but the delimiters.
    #[inline(always)]
    pub fn mark(self) -> Mark {
        match self {
            Self::Output => Mark::Output,
            Self::Script => Mark::Script,
            Self::Bare => Mark::Bare,
            Self::Checked => Mark::Checked,
            Self::Code => Mark::Code,
            Self::Expr => Mark::Expr,
            Self::Spelled | Self::Quoted => Mark::Spelled,
        }
    }
}

/// A stretch of a buffer that is not plain output. It is empty for an empty string of the script's.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub start: usize,
    pub end: usize,
    pub origin: Offset,
    pub mark: Mark,
}

/// Whether it is an ASCII name or a whole number, which means the same wherever it stands in a program or in markup.
#[inline(always)]
pub(crate) fn is_plain_name(text: &str) -> bool {
    !matches!(text.as_bytes(), [] | [b'0', _, ..]) && all(text, |bytes| alphanumeric(bytes) | among(bytes, b"_"))
}
