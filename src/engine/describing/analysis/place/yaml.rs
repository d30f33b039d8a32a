//! Follows YAML far enough to know where a scalar starts.

use super::{COMMENT_ADVICE, Objection, object};
use crate::engine::describing::analysis::piece::{Piece, Quoting};

const ADVICE: &str = "write the whole value with `toYAML`, which adds quotes where they are needed";

/// Deeper indents and brackets are not told apart, which keeps the number of places small.
const MAX_INDENT: u8 = 64;
const MAX_BRACKETS: u8 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::engine::describing::analysis) struct Yaml {
    at: At,
    /// The indent of this line, in which a `- ` counts.
    indent: u8,
    brackets: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum At {
    #[default]
    LineStart,
    ValueStart,
    Dash,
    /// An anchor or a tag, after which the value starts.
    Property,
    Plain,
    /// After free text that is plain or quoted, as the script has it.
    AfterValue,
    PlainBlank,
    Colon,
    Quoted(u8),
    Escape,
    /// After a single quote, which a second one reopens.
    Closed,
    Comment,
    /// A block scalar, which holds the lines that are indented at least this much.
    Block {
        least: u8,
        is_line_start: bool,
    },
}

impl Yaml {
    pub(super) fn after(self, text: &str) -> Self {
        text.bytes().fold(self, Self::step)
    }

    pub(super) fn after_free_value(self) -> Self {
        let after = self.after("x");
        if after.at == At::Plain { Self { at: At::AfterValue, ..after } } else { after }
    }

    /// For text on the line that goes on from here: it would break the file whenever the value got quotes.
    pub(super) fn objection_to_more(self) -> Option<Objection> {
        object("the start of a longer YAML scalar", ADVICE).filter(|_| self.at == At::AfterValue)
    }

    fn step(self, byte: u8) -> Self {
        let to = |at| Self { at, ..self };
        let indented = |at, by: u8| Self { at, indent: (self.indent + by).min(MAX_INDENT), ..self };
        let is_flow = self.brackets > 0;
        match (self.at, byte) {
            (At::Quoted(b'"'), b'\\') => to(At::Escape),
            (At::Quoted(quote), _) if quote == byte => to(if quote == b'"' { At::Plain } else { At::Closed }),
            (At::Quoted(_), _) => self,
            (At::Escape, _) => to(At::Quoted(b'"')),
            (At::Closed, b'\'') => to(At::Quoted(byte)),
            (At::Block { least, .. }, b'\n') => {
                Self { at: At::Block { least, is_line_start: true }, indent: 0, ..self }
            }
            (At::Block { is_line_start: true, .. }, b' ') => indented(self.at, 1),
            (At::Block { least, is_line_start: true }, _) if self.indent < least => to(At::LineStart).step(byte),
            (At::Block { least, .. }, _) => Self { at: At::Block { least, is_line_start: false }, indent: 0, ..self },
            (_, b'\n') => Self { at: At::LineStart, indent: 0, ..self },
            (At::Comment, _) => self,
            (At::LineStart, b' ') => indented(At::LineStart, 1),
            (At::LineStart, b'-') => to(At::Dash),
            (At::Dash, b' ') => indented(At::LineStart, 2),
            (At::ValueStart | At::Colon | At::Property, b' ') => to(At::ValueStart),
            (At::LineStart | At::ValueStart | At::PlainBlank, b'#') => to(At::Comment),
            (At::LineStart | At::ValueStart, b'"' | b'\'') => to(At::Quoted(byte)),
            (At::Colon, b'"' | b'\'' | b'[' | b'{') if is_flow => to(At::ValueStart).step(byte),
            (At::LineStart | At::ValueStart, b'&' | b'!') => to(At::Property),
            (At::LineStart | At::ValueStart, b'|' | b'>') if !is_flow => {
                let least = if self.at == At::LineStart { self.indent.saturating_sub(1) } else { self.indent + 1 };
                to(At::Block { least, is_line_start: false })
            }
            (At::LineStart | At::ValueStart, b'[' | b'{') => {
                Self { at: At::ValueStart, brackets: (self.brackets + 1).min(MAX_BRACKETS), ..self }
            }
            (_, b']' | b'}') if is_flow => Self { at: At::Plain, brackets: self.brackets - 1, ..self },
            (_, b',') if is_flow => to(At::ValueStart),
            (At::Property, _) => self,
            (_, b':') => to(At::Colon),
            (_, b' ' | b'\t') => to(At::PlainBlank),
            _ => to(At::Plain),
        }
    }

    /// Indented text counts its columns from its own margin, and cannot leave a block scalar that it starts in.
    pub(super) fn before_indented(self) -> Self {
        let at = match self.at {
            At::Block { least, is_line_start: true } if self.indent < least => At::LineStart,
            At::Block { is_line_start, .. } => At::Block { least: 0, is_line_start },
            at => at,
        };
        Self { at, indent: 0, ..self }
    }

    pub(super) fn after_indented(self, start: Self, width: u8) -> Self {
        let shifted = |column: u8| column.saturating_add(width).min(MAX_INDENT);
        match (self.at, start.at) {
            (At::Block { least: 0, is_line_start }, At::Block { least, .. }) => {
                Self { at: At::Block { least, is_line_start }, ..self }
            }
            (At::Block { least, is_line_start }, _) => {
                Self { at: At::Block { least: shifted(least), is_line_start }, ..self }
            }
            (At::LineStart, _) => self,
            _ => Self { indent: shifted(self.indent), ..self },
        }
    }

    /// For free text.
    pub(super) fn objection(self, piece: Piece) -> Option<Objection> {
        let fits = !piece.is_escaped && matches!(piece.quoting, Some(Quoting::Yaml | Quoting::Json));
        match self.at {
            At::Block { least, is_line_start: true } if self.indent < least && fits => None,
            At::LineStart | At::ValueStart if fits => None,
            At::LineStart | At::ValueStart => object("YAML", ADVICE),
            At::Comment => object("a comment", COMMENT_ADVICE),
            At::Block { .. } => object("a YAML block scalar", ADVICE),
            _ => object("the middle of a YAML scalar", ADVICE),
        }
    }
}
