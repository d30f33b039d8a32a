//! What is known of a stretch of text that the library does not spell out, and how helpers change that.

use super::chars::Chars;
use crate::engine::reading::program::TypeId;

/// An index into the graph's origins.
pub(super) type OriginId = usize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Piece {
    /// `None` for numbers and for the library's own text.
    pub origin: Option<OriginId>,
    /// What it may hold, leaving aside what quoting and escaping add.
    pub chars: Chars,
    /// The helper whose whole result it is.
    pub quoting: Option<Quoting>,
    /// The declared type whose patterns still say how it starts.
    pub declared: Option<TypeId>,
    /// Whether the `html` escape mode would escape it.
    pub is_marked: bool,
    /// Whether markup escaping was the last thing done to it.
    pub is_escaped: bool,
    /// Whether the script's own quotes stand around it, which the escape mode leaves alone.
    pub has_delimiters: bool,
    /// Whether its quoting gives each item of a list or a map a line of its own.
    pub is_spread: bool,
}

/// The ways in which helpers make one token of any text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Quoting {
    Json,
    Yaml,
    SqlString,
    SqlIdent,
    Shell,
    Csv,
    Markdown,
}

/// What a helper does to text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Effect {
    Quote(Quoting),
    Escape,
    /// Lays JSON out over several lines.
    Spread,
    /// Changes the case of letters.
    Recase,
    /// Keeps only some characters, in any stretch of the text, and may add others.
    Rewrite {
        keep: Chars,
        add: Chars,
    },
    Unquote,
    Decode,
    /// Decodes only some strings, so the script's quotes may stay.
    Unescape,
    /// A helper of which nothing is known.
    Unknown,
}

impl Effect {
    pub const CUT: Self = Self::Rewrite { keep: Chars::ALL, add: Chars::NONE };
}

impl Piece {
    pub fn of_library(chars: Chars) -> Self {
        Self { chars, ..Self::default() }
    }

    pub fn is_free(self) -> bool {
        self.origin.is_some() && self.chars.meets(Chars::FREE)
    }

    /// Whether a line break of the script's can stand in it as it is.
    pub fn keeps_line_breaks(self) -> bool {
        self.chars.meets(Chars::LINE_BREAKS)
            && !matches!(self.quoting, Some(Quoting::Json | Quoting::Yaml | Quoting::Markdown))
    }

    /// After a hole in the `html` escape mode.
    pub fn auto_escaped(self) -> Self {
        Self { is_escaped: self.is_escaped || self.is_marked, is_marked: false, ..self }
    }

    /// As a part of a longer text, or with a part of it gone.
    pub fn torn(self) -> Self {
        let chars = if self.quoting.is_some() && self.is_free() { Chars::ALL } else { self.chars };
        Self { chars, quoting: None, declared: None, ..self }
    }

    /// The piece after a helper, and a second one if the helper makes new characters of it.
    pub fn after(self, effect: Effect, is_whole: bool) -> [Option<Self>; 2] {
        let torn = self.torn();
        let this = if is_whole { self } else { torn };
        let changed = match effect {
            Effect::Quote(quoting) => Self {
                quoting: Some(quoting),
                is_marked: self.is_marked && quoting != Quoting::Json,
                is_escaped: false,
                has_delimiters: false,
                is_spread: self.is_spread && quoting != Quoting::Json,
                ..torn
            },
            Effect::Spread => Self { is_spread: true, ..this },
            Effect::Escape => Self { is_escaped: true, is_marked: false, has_delimiters: false, ..this },
            Effect::Recase if torn.chars.meets(Chars::LETTERS) => {
                Self { chars: torn.chars.with(Chars::LETTERS), ..torn }
            }
            Effect::Recase => torn,
            Effect::Rewrite { keep, add } => Self { chars: torn.chars.only(keep).with(add), ..torn },
            Effect::Unquote | Effect::Decode if self.has_delimiters && is_whole => {
                Self { has_delimiters: false, ..this }
            }
            Effect::Unquote | Effect::Decode | Effect::Unescape
                if !self.chars.meets(Chars::QUOTES) && self.quoting.is_none() =>
            {
                this
            }
            Effect::Unquote | Effect::Decode | Effect::Unescape => torn,
            Effect::Unknown => Self { origin: self.origin, chars: Chars::ALL, ..Self::default() },
        };
        let has_escapes = matches!(effect, Effect::Decode | Effect::Unescape) && changed.chars.has(b'\\');
        let decoded = Self { chars: Chars::ALL, is_marked: true, is_escaped: false, ..changed };
        [Some(changed), has_escapes.then_some(decoded)]
    }
}
