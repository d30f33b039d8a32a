//! The keys and values that a schema names for one place.

use std::collections::BTreeSet;

use super::Indexed;
use super::rules::{Constraint, Subschema};
use crate::engine::ground::data::path::Step;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, Limits};

/// Of all the alternatives together.
#[derive(Default)]
pub(crate) struct Choices {
    pub keys: BTreeSet<String>,
    pub values: Vec<serde_json::Value>,
}

impl Choices {
    pub(super) fn at<'s>(loaded: Indexed<'s>, root: &'s Subschema, steps: &[Step<'_>]) -> Fallible<Self> {
        let (budget, mut rules) = (Budget::new(Limits::default(), None, None), flatten(loaded, vec![root])?);
        for step in steps {
            let mut nodes = Vec::new();
            for rule in rules {
                match (rule, step) {
                    (Constraint::Keys(keys), Step::Key(key)) => nodes.extend(keys.each_for(key.as_str(), &budget)?),
                    (Constraint::Items(leading, rest), Step::Index(index)) => {
                        nodes.extend(leading.get(*index).or(rest.as_ref()))
                    }
                    _ => {}
                }
            }
            rules = flatten(loaded, nodes)?;
        }
        let mut choices = Self::default();
        for rule in rules {
            match rule {
                Constraint::Keys(keys) => choices
                    .keys
                    .extend(keys.named.iter().filter(|(_, it)| !it.is_never()).map(|(key, _)| key.to_string())),
                Constraint::Values(values) => {
                    let known = choices.values.clone();
                    choices.values.extend(values.iter().filter(|value| !known.contains(value)).cloned())
                }
                _ => {}
            }
        }
        Ok(choices)
    }
}

/// The rules of `nodes`, and of all that these may bring to bear on the same value.
fn flatten<'s>(loaded: Indexed<'s>, mut nodes: Vec<&'s Subschema>) -> Fallible<Vec<&'s Constraint>> {
    let (mut seen, mut rules, mut next) = (foldhash::HashSet::default(), Vec::new(), 0);
    while let Some(&node) = nodes.get(next) {
        next += 1;
        for rule in &node.0 {
            match rule {
                Constraint::Reference(place) if seen.insert(*place) => nodes.push(loaded.node(*place)?),
                Constraint::All(inner) | Constraint::Any(inner) | Constraint::One(inner) => nodes.extend(inner),
                Constraint::If(parts) => nodes.extend(&parts[1..]),
                Constraint::Dependent(_, inner) => nodes.push(inner),
                _ => rules.push(rule),
            }
        }
    }
    Ok(rules)
}
