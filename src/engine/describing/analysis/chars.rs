//! Sets of characters, and what a type's pattern says about the characters of a value.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// A set of ASCII characters, in which the bit of DEL stands for every other character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Chars(u128);

const OTHER: u8 = 127;

impl Chars {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u128::MAX);
    pub const DIGITS: Self = Self::range(b'0', b'9');
    pub const LETTERS: Self = Self::range(b'a', b'z').with(Self::range(b'A', b'Z')).with(Self::range(OTHER, OTHER));
    pub const NAME: Self = Self::LETTERS.with(Self::DIGITS).with(Self::of("_"));
    pub const QUOTES: Self = Self::of("\"'`");
    /// What no escaped markup holds.
    pub const MARKUP: Self = Self::of("<>\"'");
    pub const LINE_BREAKS: Self = Self::range(b'\n', b'\r');
    /// Text that may hold one of these is free text. A backslash counts because it disarms a closing quote.
    pub const FREE: Self = Self::range(0, b' ').with(Self::QUOTES).with(Self::of("<>&\\"));

    const fn range(first: u8, last: u8) -> Self {
        Self((u128::MAX << first) & (u128::MAX >> (OTHER - last)))
    }

    pub const fn of(text: &str) -> Self {
        let (mut bits, mut rest) = (0, text.as_bytes());
        while let [byte, after @ ..] = rest {
            bits |= 1 << if *byte < OTHER { *byte } else { OTHER };
            rest = after;
        }
        Self(bits)
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub const fn only(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn has(self, byte: u8) -> bool {
        self.meets(Self::byte(byte))
    }

    pub fn byte(byte: u8) -> Self {
        Self(1 << byte.min(OTHER))
    }

    /// Whether it has this lower-case character in either case.
    pub fn has_any_case(self, byte: u8) -> bool {
        self.has(byte) || self.has(byte.to_ascii_uppercase())
    }

    fn between(first: u32, last: u32) -> Self {
        let clamp = |code: u32| code.min(OTHER.into()) as u8;
        // YAML 1.1, C# and JavaScript also end a line at these.
        let breaks_lines = [0x85, 0x2028, 0x2029].iter().any(|code| (first..=last).contains(code));
        Self::range(clamp(first), clamp(last)).with(if breaks_lines { Self::of("\n") } else { Self::NONE })
    }

    /// Every character that a match of `hir` can hold.
    pub fn matched_by(hir: &Hir) -> Self {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => Self::NONE,
            HirKind::Literal(literal) => {
                let text = String::from_utf8_lossy(&literal.0);
                text.chars().map(|character| Self::between(character.into(), character.into())).collect()
            }
            HirKind::Class(Class::Unicode(class)) => {
                class.iter().map(|range| Self::between(range.start().into(), range.end().into())).collect()
            }
            HirKind::Class(Class::Bytes(class)) => {
                class.iter().map(|range| Self::between(range.start().into(), range.end().into())).collect()
            }
            kind => kind.subs().iter().map(Self::matched_by).collect(),
        }
    }

    /// Every character of a text in which `hir` finds a match.
    pub fn admitted_by(hir: &Hir) -> Self {
        let is_anchored = is_anchored_at_start(hir) && hir.properties().look_set_suffix().contains(Look::End);
        if is_anchored { Self::matched_by(hir) } else { Self::ALL }
    }
}

pub(super) fn is_anchored_at_start(hir: &Hir) -> bool {
    hir.properties().look_set_prefix().contains(Look::Start)
}

impl FromIterator<Self> for Chars {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::with)
    }
}
