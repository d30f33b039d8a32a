//! What a check of a tool's arguments lets pass: parts that are not known yet, and rules on which servers differ.

use foldhash::HashMap;

use super::rules::{Constraint, Measure, Relation};
use crate::engine::ground::value::Value;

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
    pub has_stand_ins: bool,
}

impl Doubts {
    pub fn note(&mut self, value: &Value<'_>, doubt: Doubt) {
        self.known.insert(std::ptr::from_ref(value).addr(), doubt);
    }

    pub(super) fn of(&self, value: &Value<'_>) -> Option<Doubt> {
        self.known.get(&std::ptr::from_ref(value).addr()).copied()
    }

    /// Whether a value that breaks `rule` here could still pass on the server.
    pub(super) fn excuse(&self, rule: &Constraint, value: &Value<'_>) -> bool {
        match (self.of(value), rule, value) {
            (Some(Doubt::Anything), ..)
            | (_, Constraint::Not(_) | Constraint::Bound(_, Relation::MultipleOf, _), _) => true,
            // Which branch applies may depend on a stand-in.
            (_, Constraint::If(_), _) => self.has_stand_ins,
            (_, Constraint::Reference(_) | Constraint::All(_) | Constraint::Any(_) | Constraint::One(_), _) => false,
            (Some(Doubt::Text), rule, _) => !matches!(rule, Constraint::Types(_) | Constraint::Never),
            (Some(Doubt::Part), Constraint::Values(_) | Constraint::Unique | Constraint::Unevaluated(..), _) => true,
            // A whole number past 64 signed bits is held as its digits.
            (_, _, Value::Text(text)) if text.as_str().parse::<u64>().is_ok_and(|it| i64::try_from(it).is_err()) => {
                true
            }
            // `\w`, `$` and a length mean other things in Python than in JavaScript.
            (
                _,
                Constraint::Pattern(_) | Constraint::Bound(Measure::Characters, Relation::AtLeast, _),
                Value::Text(text),
            ) => !text.as_str().is_ascii() || text.as_str().contains('\n'),
            (_, Constraint::Keys(keys), Value::Map(map)) => {
                let is_disputed = !keys.matched.is_empty() && map.in_order().any(|(key, _)| !key.as_str().is_ascii());
                is_disputed || keys.matched.iter().any(|(pattern, _)| !pattern.is_understood())
            }
            _ => false,
        }
    }
}
