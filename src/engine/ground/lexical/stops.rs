//! Sets of infix operators.

use crate::engine::ground::value::Operator;

/// Infix operators that are spelled but never computed.
const INERT_OPERATORS: [&str; 9] = ["in", "<=>", "|", "^", "&", "<<", ">>", "@", "**"];

/// The infix operators before which a capture's expression ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Stops(u32);

impl Stops {
    /// The set that holds `token`, which is empty unless it is an infix operator.
    pub fn of(token: &str) -> Self {
        let mut operators = Operator::SYMBOLS.iter().chain(&INERT_OPERATORS);
        Self(operators.position(|operator| *operator == token).map_or(0, |index| 1 << index))
    }

    /// Whether `token` is an infix operator that is not in the set.
    pub fn lets_pass(self, token: &str) -> bool {
        Self::of(token).0 & !self.0 != 0
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
