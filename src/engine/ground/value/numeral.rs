//! A number that keeps the spelling that it was given, such as `1.10`, `007` or `1e5`, until it is computed with.

use super::{Kind, Number, Value};

/// Each use of a numeral reads its digits again, so their count is bounded. A float needs 326 at the most.
pub(crate) const LONGEST_NUMERAL: usize = 400;

#[derive(Clone, Copy)]
pub(crate) struct Numeral<'a>(&'a str);

impl<'a> Numeral<'a> {
    /// The value of `typed`, which spells a number. `None` if it is longer than [`LONGEST_NUMERAL`].
    #[inline]
    pub fn value_of(typed: &'a str) -> Option<Value<'a>> {
        match typed.parse() {
            Ok(int) if typed == "0" || !digits(typed).starts_with('0') => Some(Value::Int(int)),
            _ => (typed.len() <= LONGEST_NUMERAL).then_some(Value::Numeral(Self(typed))),
        }
    }

    pub fn as_str(self) -> &'a str {
        self.0
    }

    /// `None` if it does not fit 64 bits.
    pub fn number(self) -> Option<Number> {
        Number::parse(self.0)
    }

    pub fn kind(self) -> Kind {
        if self.0.contains(['.', 'e', 'E']) { Kind::Float } else { Kind::Int }
    }

    pub fn is_zero(self) -> bool {
        self.0.bytes().take_while(|byte| !matches!(byte, b'e' | b'E')).all(|byte| !matches!(byte, b'1'..=b'9'))
    }

    /// Whether JSON, YAML, TOML and Python read the spelling as this number. They refuse `010`, or read it as octal.
    pub fn is_portable(self) -> bool {
        !matches!(digits(self.0).as_bytes(), [b'0', b'0'..=b'9', ..])
    }

    /// Whether `text` spells a number, and one that [is portable](Self::is_portable).
    pub fn is_portable_spelling(text: &'a str) -> bool {
        Number::is_spelled_by(text) && Self(text).is_portable()
    }
}

#[inline]
fn digits(typed: &str) -> &str {
    typed.strip_prefix('-').unwrap_or(typed)
}
