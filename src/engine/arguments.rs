//! Holds the arguments of a tool call to the tool's JSON Schema, but only as far as every server would judge the same.

use serde_json::{Value as Json, json};

use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, Limits};
use crate::engine::ground::source::Source;
use crate::engine::ground::value::Value;
use crate::engine::reading::procedure::Unknown;
use crate::engine::reading::program::schema::{Doubt, Doubts, Schema};

/// How many faults of one call are given.
const MOST_FAULTS: usize = 8;

/// The JSON Schema of a tool's arguments.
pub struct ArgumentSchema(Schema);

impl ArgumentSchema {
    /// A schema that is faulty, or refers to another file or from an embedded one, refuses nothing.
    pub fn new(schema: &Json) -> Self {
        let schema = if parts(schema).any(|part| refers_from_embedded(part, false)) { &json!({}) } else { schema };
        Self(Schema::new(Source::exact("schema", schema.to_string()), Vec::new()))
    }

    /// What is wrong whatever the `unknowns` turn out to be: the first fault of each argument, in words.
    pub fn faults(&self, arguments: &Json, unknowns: &[Unknown]) -> Vec<String> {
        let mut faults = Vec::new();
        // The server checks the call as well, so a check that cannot finish loses nothing.
        let _ = self.find_faults(arguments, unknowns, &mut faults);
        faults
    }

    fn find_faults(&self, arguments: &Json, unknowns: &[Unknown], faults: &mut Vec<String>) -> Fallible<()> {
        let budget = &Budget::new(Limits::default(), None, None);
        let (arguments, mut doubts) = (Value::from_json(arguments, budget)?, Doubts::default());
        for Unknown { pointer, is_text } in unknowns {
            let mut value = &arguments;
            for step in pointer.split('/').skip(1) {
                doubts.note(value, Doubt::Part);
                value = value
                    .get(&Value::output(budget.keep_text(&step.replace("~1", "/").replace("~0", "~"))?), budget)?;
            }
            doubts.note(value, if *is_text { Doubt::Text } else { Doubt::Anything });
        }
        while let Some(violation) = self.0.check(&arguments, Some(&doubts), budget)? {
            let fault = violation.message + &violation.help.map(|help| format!(" ({help})")).unwrap_or_default();
            if faults.contains(&fault) || faults.len() == MOST_FAULTS {
                break;
            }
            faults.push(fault);
            let argument = violation.steps.first().and_then(|step| step.follow(&arguments));
            doubts.note(argument.map_or(&arguments, |(value, _)| value), Doubt::Anything);
        }
        Ok(())
    }
}

fn parts(schema: &Json) -> impl Iterator<Item = &Json> {
    schema.as_array().into_iter().flatten().chain(schema.as_object().into_iter().flat_map(|keywords| keywords.values()))
}

/// Under an `$id` of its own, servers differ on what a `$ref` starts from.
fn refers_from_embedded(schema: &Json, is_embedded: bool) -> bool {
    let is_embedded = is_embedded || schema["$id"].as_str().is_some_and(|id| !id.starts_with('#'));
    (is_embedded && schema["$ref"].is_string()) || parts(schema).any(|part| refers_from_embedded(part, is_embedded))
}
