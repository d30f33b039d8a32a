//! How text is written between quotes. One routine serves every style of string.

use std::borrow::Cow;
use std::fmt::Write;

use super::scanner::{head, tail};
use crate::engine::ground::bytes::{all, alphanumeric, among};
use crate::engine::ground::data::scalar::needs_escape;

/// No sequence is longer.
const WINDOW: usize = 8;

/// A style of string.
#[derive(Clone, Copy)]
pub(super) struct Quoting {
    /// Characters that always have another spelling.
    pub swaps: &'static [(char, &'static str)],
    /// Characters that cannot stand as they are, besides control characters and the closer.
    pub banned: &'static str,
    /// The control characters that can.
    pub controls: &'static str,
    /// Texts that must not come about, also not with what stands around the value.
    pub sequences: &'static [&'static str],
    /// What may follow a backslash.
    pub escapes: &'static str,
    /// Characters that are written twice where they would be the closer or start a sequence.
    pub doubled: &'static str,
    pub numeric: Numeric,
    /// Whether the indent that a library gave to later lines is layout, not a part of the value.
    pub keeps_indent: bool,
    /// Whether a line break right after the opening quote is no part of the value.
    pub drops_first_break: bool,
    /// Whether blanks at the start of a line are no part of the value.
    pub trims_lines: bool,
}

/// How a character is written that has no other escape.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Numeric {
    /// It cannot be.
    Never,
    /// It cannot be, but control characters other than NUL need not be.
    Needless,
    Unicode,
    Braced,
    Octal,
    /// As `Octal`, for all that is not ASCII too.
    Bytes,
    Entity,
    /// As `Entity`, but most control characters cannot be.
    XmlEntity,
    Css,
    Percent,
}

/// What stands around a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Around<'t> {
    /// The content of the string so far.
    pub before: &'t str,
    pub after: &'t str,
    pub close: &'static str,
    /// Sequences that a region further out forbids.
    pub outer: &'static [&'static str],
}

impl Quoting {
    /// A string with no escapes at all.
    pub const RAW: Self = Self {
        swaps: &[],
        banned: "",
        controls: "\t\n",
        sequences: &[],
        escapes: "",
        doubled: "",
        numeric: Numeric::Never,
        keeps_indent: false,
        drops_first_break: false,
        trims_lines: false,
    };

    /// What JSON and most programming languages share.
    pub const BACKSLASH: Self =
        Self { banned: "\\", controls: "\t", escapes: "ntrbfu\\\"", numeric: Numeric::Unicode, ..Self::RAW };

    /// `value` as the content of a string, or the character that no such string can hold.
    pub fn write<'v>(&self, value: &'v str, around: Around<'_>) -> Result<Cow<'v, str>, char> {
        if is_inert(value) && !self.banned.contains(' ') {
            return Ok(value.into());
        }
        let (tangled, mut out) = (self.tangled(value, around)?, String::new());
        let mut previous = around.before.chars().next_back();
        for (at, character) in value.char_indices() {
            let is_dropped = match character {
                '\n' => self.drops_first_break && previous.is_none(),
                ' ' => {
                    self.trims_lines
                        && at == 0
                        && tail(around.before, 512).trim_end_matches([' ', '\t']).ends_with('\n')
                }
                _ => false,
            };
            let is_tangled = is_dropped || tangled.get(at) == Some(&true);
            match self.swaps.iter().find(|(swapped, _)| *swapped == character) {
                _ if !is_tangled && character.is_ascii_alphanumeric() => out.push(character),
                Some((_, spelling)) => out.push_str(spelling),
                None if !is_tangled && self.lets_stand(character) => out.push(character),
                // In HCL `$${` is an escape, so a `$` before it would be read into it.
                None if self.doubled.contains(character)
                    && (around.close.starts_with(character)
                        || (previous != Some(character) && value[at + 1..].starts_with('{'))) =>
                {
                    out.extend([character; 2]);
                }
                None => self.escape(character, &mut out).ok_or(character)?,
            }
            previous = Some(character);
        }
        Ok(out.into())
    }

    /// Whether the content of a JSON string, or of a script's, means the same here, so that its spelling can stay.
    pub fn reads(&self, spelled: &str, around: Around<'_>) -> bool {
        let (mut rest, mut plain) = (spelled, String::new());
        while let Some((before, escape)) = rest.split_once('\\') {
            let Some(letter) =
                escape.chars().next().filter(|&it| "ntrbfu\\\"'".contains(it) && self.escapes.contains(it))
            else {
                return false;
            };
            let code = escape.get(1..5).and_then(|digits| u32::from_str_radix(digits, 16).ok());
            // Java resolves these before it looks for the end of the string.
            let is_harmless =
                |it: char| !"\n\r\"\\{}%$".contains(it) && !self.banned.contains(it) && !escape[1..].starts_with('+');
            if letter == 'u' && !code.and_then(char::from_u32).is_some_and(is_harmless) {
                return false;
            }
            plain.extend([before, "_"]);
            rest = &escape[1..];
        }
        plain.push_str(rest);
        self.write(&plain, around).is_ok_and(|written| written == plain)
    }

    fn lets_stand(&self, character: char) -> bool {
        let is_awkward = match self.numeric {
            Numeric::Needless => character == '\0',
            Numeric::Octal | Numeric::Entity => character.is_ascii_control(),
            Numeric::Bytes => !matches!(character, ' '..='~'),
            Numeric::Braced => needs_escape(character) || reorders(character),
            _ => needs_escape(character),
        };
        !self.banned.contains(character) && (!is_awkward || self.controls.contains(character))
    }

    fn backslashed(&self, character: char) -> Option<char> {
        let letter = match character {
            '\n' => 'n',
            '\t' => 't',
            '\r' => 'r',
            other if other.is_ascii_punctuation() => other,
            _ => return None,
        };
        self.escapes.contains(letter).then_some(letter)
    }

    fn escape(&self, character: char, out: &mut String) -> Option<()> {
        if let Some(letter) = self.backslashed(character) {
            out.extend(['\\', letter]);
            return Some(());
        }
        let (code, mut utf8) = (u32::from(character), [0; 4]);
        let mut bytes = character.encode_utf8(&mut utf8).bytes();
        let written = match self.numeric {
            Numeric::Never | Numeric::Needless => return None,
            Numeric::Octal if !character.is_ascii() => return None,
            Numeric::Entity if character == '\0' => return None,
            Numeric::XmlEntity if matches!(code, 0..9 | 11 | 12 | 14..32 | 0xfffe | 0xffff) => return None,
            Numeric::Unicode => write!(out, "\\u{code:04x}"),
            Numeric::Braced => write!(out, "\\u{{{code:x}}}"),
            Numeric::Octal | Numeric::Bytes => bytes.try_for_each(|byte| write!(out, "\\{byte:03o}")),
            Numeric::Entity | Numeric::XmlEntity => write!(out, "&#{code};"),
            Numeric::Css => write!(out, "\\{code:06x} "),
            Numeric::Percent => bytes.try_for_each(|byte| write!(out, "%{byte:02X}")),
        };
        written.ok()
    }

    /// For each byte of `value`, whether it must be escaped to break up a sequence. Empty if none must.
    fn tangled(&self, value: &str, around: Around<'_>) -> Result<Vec<bool>, char> {
        let mut tangled = Vec::new();
        let sequences = self.sequences.iter().chain(around.outer).chain([&around.close]);
        for Occurrence { sequence, inside, .. } in occurrences(sequences, value, around) {
            // The blanks around an empty value are the library's own.
            if inside.is_empty() && sequence.contains(' ') {
                continue;
            }
            let first = value[inside.clone()].chars().next().ok_or(sequence.chars().next().unwrap_or_default())?;
            tangled.resize(value.len(), false);
            let mut short = value[inside.clone()].match_indices(|it| self.backslashed(it).is_some()).peekable();
            if short.peek().is_none() || self.doubled.contains(first) {
                tangled[inside.start] = true;
            }
            short.for_each(|(offset, _)| tangled[inside.start + offset] = true);
        }
        Ok(tangled)
    }
}

pub(super) struct Occurrence {
    sequence: &'static str,
    /// The part of the value that it takes.
    pub inside: std::ops::Range<usize>,
    pub starts_inside: bool,
}

/// Each place where a sequence stands in `value`, across one of its ends, or across all of it.
pub(super) fn occurrences<'s>(
    sequences: impl Iterator<Item = &'s &'static str>,
    value: &str,
    around: Around<'_>,
) -> Vec<Occurrence> {
    let before = tail(around.before, WINDOW);
    let window = [before, value, head(around.after, WINDOW)].concat();
    let (start, end, mut found) = (before.len(), before.len() + value.len(), Vec::new());
    for &sequence in sequences {
        let Some(first) = sequence.bytes().next() else { continue };
        let starts = memchr::memchr_iter(first, &window.as_bytes()[..end]);
        let meeting = starts.filter(|&at| at + sequence.len() > start && window[at..].starts_with(sequence));
        found.extend(meeting.map(|at| Occurrence {
            sequence,
            inside: at.max(start) - start..(at + sequence.len()).min(end) - start,
            starts_inside: at >= start,
        }));
    }
    found
}

/// Whether it is ASCII words with blanks between them, which every string and comment holds as they are.
#[inline]
pub(super) fn is_inert(value: &str) -> bool {
    let bytes = value.as_bytes();
    bytes.first().is_some_and(|first| *first != b' ')
        && bytes.last() != Some(&b' ')
        && all(value, |bytes| alphanumeric(bytes) | among(bytes, b" "))
}

/// Whether it changes the order in which an editor shows code, which compilers refuse.
pub(super) fn reorders(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
