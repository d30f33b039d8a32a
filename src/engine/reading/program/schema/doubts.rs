//! What a check of a tool's arguments lets pass: parts that are not known yet, and rules on which servers differ.

use std::cell::Cell;

use foldhash::HashMap;

use super::pattern::SchemaPattern;
use super::rules::{Constraint, Measure, Relation};
use crate::engine::ground::value::Value;

/// From here on a float cannot hold every whole number.
const LEAST_ROUNDED: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

#[derive(Clone, Copy)]
pub(crate) enum Doubt {
    Anything,
    /// A string, of which nothing more is known.
    Text,
    /// A list or a map with a stand-in somewhere inside.
    Part,
}

#[derive(Default)]
pub(crate) struct Doubts {
    /// By the address of a value.
    known: HashMap<usize, Doubt>,
    /// How often something has passed that might not on the server.
    excuses: Cell<usize>,
}

impl Doubts {
    pub fn note(&mut self, value: &Value<'_>, doubt: Doubt) {
        self.known.insert(std::ptr::from_ref(value).addr(), doubt);
    }

    pub(super) fn of(&self, value: &Value<'_>) -> Option<Doubt> {
        self.known.get(&std::ptr::from_ref(value).addr()).copied()
    }

    pub(super) fn excuses(&self) -> usize {
        self.excuses.get()
    }

    pub(super) fn note_excuse(&self) {
        self.excuses.set(self.excuses.get() + 1);
    }

    /// Whether the server could judge the value by `rule` in another way than Capy.
    pub(super) fn excuse(&self, rule: &Constraint, value: &Value<'_>) -> bool {
        match (self.of(value), rule, value) {
            (Some(Doubt::Anything), ..)
            | (_, Constraint::Not(_) | Constraint::Bound(_, Relation::MultipleOf, _), _) => true,
            (
                _,
                Constraint::Reference(_)
                | Constraint::All(_)
                | Constraint::Any(_)
                | Constraint::One(_)
                | Constraint::If(_),
                _,
            ) => false,
            (Some(Doubt::Text), rule, _) => !matches!(rule, Constraint::Types(_) | Constraint::Never),
            (Some(Doubt::Part), Constraint::Values(_) | Constraint::Unique | Constraint::Unevaluated(..), _) => true,
            // A whole number past 64 signed bits is held as its digits.
            (_, _, Value::Text(text)) if text.as_str().parse::<u64>().is_ok_and(|it| i64::try_from(it).is_err()) => {
                true
            }
            (_, Constraint::Bound(Measure::Number, ..), _) => {
                value.number().is_some_and(|number| number.as_float().abs() >= LEAST_ROUNDED)
            }
            (_, Constraint::Bound(Measure::Characters, Relation::AtLeast, _), Value::Text(text)) => {
                !text.as_str().is_ascii()
            }
            (_, Constraint::Pattern(pattern), Value::Text(text)) => is_disputed(pattern, text.as_str()),
            (_, Constraint::Keys(keys), Value::Map(map)) => keys
                .matched
                .iter()
                .any(|(pattern, _)| map.in_order().any(|(key, _)| is_disputed(pattern, key.as_str()))),
            _ => false,
        }
    }
}

/// Python, JavaScript and Capy agree on `\w`, `\s` and `$` only in printable ASCII, and on some syntax not at all.
fn is_disputed(pattern: &SchemaPattern, text: &str) -> bool {
    const DIALECT: [&str; 9] = ["{,", "[:", "[]", "[^]", "&&", "--", "~~", r"\<", r"\>"];
    !text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        || DIALECT.iter().any(|syntax| pattern.source.contains(syntax))
        || !pattern.is_understood()
}
