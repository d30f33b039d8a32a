//! The tokens before which a capture ends, because the pattern around it waits for them.

use crate::engine::ground::value::Operator;

/// Infix operators that are spelled but never computed.
const INERT_OPERATORS: [&str; 9] = ["in", "<=>", "|", "^", "&", "<<", ">>", "@", "**"];

/// Every character of punctuation and every bracket, each of which has one bit.
const SIGNS: &[u8] = br",:=<>!+-*/%&|^~?.;@$#\()[]{}";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Stops {
    operators: u32,
    /// The tokens of one sign.
    signs: u32,
    /// The first signs of the longer tokens.
    runs: u32,
}

impl Stops {
    pub const COMMA: Self = Self { operators: 0, signs: 1, runs: 0 };

    /// The set that holds `token`.
    pub fn of(token: &str) -> Self {
        let sign = token.bytes().next().map_or(0, sign_bit);
        let (signs, runs) = if token.len() == 1 { (sign, 0) } else { (0, sign) };
        Self { operators: operator_bit(token), signs, runs }
    }

    /// The set that ends a piece of text at the first character of `token`, and no expression.
    pub fn of_first_sign(token: &str) -> Self {
        Self { signs: token.bytes().next().map_or(0, sign_bit), ..Self::default() }
    }

    /// Whether `token` is an infix operator that is not in the set.
    pub fn lets_pass(self, token: &str) -> bool {
        operator_bit(token) & !self.operators != 0
    }

    /// Where a member of the set may start in a bracket or a run of punctuation.
    pub fn find_in(self, run: &str) -> Option<usize> {
        let starts_at = |(at, sign): (usize, u8)| {
            sign_bit(sign) & (self.signs | if at + 1 < run.len() { self.runs } else { 0 }) != 0
        };
        run.bytes().enumerate().position(starts_at)
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            operators: self.operators | other.operators,
            signs: self.signs | other.signs,
            runs: self.runs | other.runs,
        }
    }
}

fn operator_bit(token: &str) -> u32 {
    Operator::SYMBOLS.iter().chain(&INERT_OPERATORS).position(|operator| *operator == token).map_or(0, |at| 1 << at)
}

fn sign_bit(sign: u8) -> u32 {
    SIGNS.iter().position(|&known| known == sign).map_or(0, |at| 1 << at)
}
