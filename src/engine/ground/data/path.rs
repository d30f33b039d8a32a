//! The way to one place in a document.

use std::fmt::Write;

use crate::engine::ground::value::{Field, Key, Value};

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Step<'a> {
    Key(Key<'a>),
    Index(usize),
}

impl Step<'_> {
    /// The value that it leads to, with its entry if it is one of a map.
    pub fn follow<'v, 'a>(&self, from: &'v Value<'a>) -> Option<(&'v Value<'a>, Option<&'v Field<'a>>)> {
        match (self, from) {
            (Self::Key(key), Value::Map(map)) => map.field(key.as_str()).map(|field| (&field.value, Some(field))),
            (Self::Index(index), Value::List(list)) => list.get(*index).map(|item| (item, None)),
            _ => None,
        }
    }
}

/// A path as a script spells it.
pub(crate) fn spell(steps: &[Step<'_>]) -> String {
    let mut spelled = String::new();
    for step in steps {
        match step {
            Step::Key(key) => push_key(key.as_str(), &mut spelled),
            Step::Index(index) => drop(write!(spelled, "[{index}]")),
        }
    }
    spelled
}

pub(crate) fn push_key(key: &str, path: &mut String) {
    let is_made_of = |others: &str| {
        !key.is_empty() && key.chars().all(|character| character.is_ascii_alphanumeric() || others.contains(character))
    };
    if is_made_of("_-/${}") && !key.starts_with(['{', '-']) {
        path.push_str(if path.is_empty() { "" } else { "." });
        path.push_str(key);
    } else if is_made_of("_-/${}.:*@") && key.parse::<i64>().is_err() {
        path.extend(["[", key, "]"]);
    } else {
        path.extend(["[", &serde_json::Value::from(key).to_string(), "]"]);
    }
}
