//! Puts a failure into words.

use serde_json::Value as Json;

use super::rules::{Constraint, Measure, Relation, Subschema, TYPES};
use super::validate::{Breach, BreachKind};
use super::{Choices, Doubt, Doubts, Indexed};
use crate::engine::ground::data::path::{Step, spell};
use crate::engine::ground::diagnostic::{Fallible, listed, nearest, quoted};
use crate::engine::ground::value::Value;

/// What a schema finds wrong with a document.
#[derive(Default)]
pub(crate) struct Violation<'a> {
    pub steps: Vec<Step<'a>>,
    /// Whether the last step is itself at fault, and not the value that it leads to.
    pub is_of_key: bool,
    /// A key that the map there lacks.
    pub missing: Option<String>,
    pub message: String,
    pub help: Option<String>,
}

pub(super) fn explain<'s, 'a>(
    Breach { mut steps, fault }: Breach<'s, 'a>,
    loaded: Indexed<'s>,
    root: &'s Subschema,
    document: &Value<'a>,
    doubts: Option<&Doubts>,
) -> Fallible<Violation<'a>> {
    steps.reverse();
    let value = steps.iter().try_fold(document, |value, step| Some(step.follow(value)?.0)).unwrap_or(&Value::Nil);
    let whole = if doubts.is_some() { "the call" } else { "the document" };
    let place = |steps: &[Step<'_>]| if steps.is_empty() { whole.to_owned() } else { format!("`{}`", spell(steps)) };
    let found = match (value, doubts.and_then(|doubts| doubts.of(value))) {
        (_, Some(Doubt::Text)) => "text".to_owned(),
        (Value::Nil, _) => "null".to_owned(),
        _ => value.describe(),
    };
    let (subject, mut violation) = (place(&steps), Violation::default());
    violation.message = match (fault, &steps[..]) {
        (BreachKind::UnknownKey, [before @ .., Step::Key(key)]) => {
            let keys = Choices::at(loaded, root, before)?.keys;
            violation.is_of_key = true;
            violation.help = offer(key.as_str(), keys.iter().map(String::as_str), "its keys are", "and");
            format!("{} cannot have the key {}", place(before), quoted(key.as_str()))
        }
        (BreachKind::Lacks(key), _) => {
            violation.missing = Some(key.to_owned());
            format!("{subject} lacks `{key}`")
        }
        (BreachKind::Types(bits), _) => {
            let wanted = TYPES.iter().enumerate().filter(|(place, _)| bits & (1 << place) != 0);
            let is_scalar = matches!(value, Value::Bool(_)) || value.number().is_some();
            violation.help = (bits & 1 != 0 && is_scalar).then(|| "put it in quotes".to_owned());
            if matches!(value, Value::Numeral(numeral) if !numeral.is_portable()) {
                violation.help = Some("with a leading zero it is written as text; give the number in decimal".into());
            }
            format!("{subject} must be {}, but is {found}", listed(wanted.map(|(_, (_, name))| name.to_string()), "or"))
        }
        (BreachKind::Breaks(Constraint::Values(own)), _) => {
            let all = Choices::at(loaded, root, &steps)?.values;
            let typed = if let Value::Text(text) = value { text.as_str() } else { "" };
            // A value that another alternative allows is no help here.
            let values = if all.iter().any(|it| it == typed) { own } else { &all };
            let spelled = |it: &Json| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
            let values: Vec<_> = values.iter().map(spelled).collect();
            violation.help = offer(typed, values.iter().map(String::as_str), "it may be", "or");
            format!("{subject} cannot be {found}")
        }
        (BreachKind::Breaks(Constraint::Bound(measure, relation, limit)), _) => {
            let relation = match relation {
                Relation::AtLeast => "at least",
                Relation::AtMost => "at most",
                Relation::Above => "more than",
                Relation::Below => "less than",
                Relation::MultipleOf => "a multiple of",
            };
            let counted =
                |noun| format!("{subject} must have {relation} {limit} {noun}{}", if *limit == 1.0 { "" } else { "s" });
            match measure {
                Measure::Number => format!("{subject} must be {relation} {limit}, but is {found}"),
                Measure::Characters => counted("character"),
                Measure::Items => counted("item"),
                Measure::Keys => counted("key"),
            }
        }
        (BreachKind::Breaks(Constraint::Pattern(pattern)), _) => {
            format!("{subject} must match {}, but is {found}", quoted(&pattern.source))
        }
        (BreachKind::Breaks(Constraint::Unique), _) => format!("{subject} repeats an earlier item"),
        (BreachKind::Breaks(Constraint::Contains(_, counts)), _) => match (counts.start(), *counts.end()) {
            (1, usize::MAX) => format!("{subject} lacks an item that the schema asks for"),
            (least, usize::MAX) => {
                format!("{subject} must have at least {least} of the items that the schema asks for")
            }
            (least, most) => format!("{subject} must have {least} to {most} of the items that the schema asks for"),
        },
        (BreachKind::Breaks(Constraint::One(_)), _) => {
            format!("{subject} mixes forms of which the schema allows only one")
        }
        (BreachKind::Breaks(Constraint::Not(Subschema(rules))), _) if let [Constraint::Required(keys)] = &rules[..] => {
            format!("{subject} cannot have {}", listed(keys.iter().map(|key| quoted(key)), "together with"))
        }
        _ => format!("{subject} cannot be {found} here"),
    };
    Ok(Violation { steps, ..violation })
}

fn offer<'n>(
    typed: &str,
    names: impl Iterator<Item = &'n str> + Clone,
    lead: &str,
    conjunction: &str,
) -> Option<String> {
    match nearest(typed, names.clone()) {
        Some(meant) => Some(format!("did you mean `{meant}`?")),
        None => names.clone().next().map(|_| format!("{lead} {}", listed(names.map(quoted), conjunction))),
    }
}
