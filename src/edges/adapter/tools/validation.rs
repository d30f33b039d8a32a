//! Checks arguments against a JSON Schema, but only as far as every server would judge the same.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, ValidationError, Validator};
use serde_json::{Map, Value, json};

use crate::edges::adapter::secrets::Secrets;
use crate::procedure::Unknown;
use crate::wording::{clip, quoted};

/// How much of a value, and of the validator's whole message, an error quotes.
const VALUE_CHARACTERS: usize = 60;
const MESSAGE_CHARACTERS: usize = 300;
/// How many faults of one call an error gives.
const REASONS: usize = 8;

pub(super) struct Judge {
    document: Value,
    pub secrets: Arc<Secrets>,
    /// Compiled on first use, since a script calls few of a server's tools. A faulty or remote schema has none.
    validator: OnceLock<Option<Validator>>,
}

impl Judge {
    pub fn new(document: Value, secrets: Arc<Secrets>) -> Self {
        Self { document, secrets, validator: OnceLock::new() }
    }

    pub fn check(&self, arguments: &Value, unknowns: &[Unknown]) -> Result<(), String> {
        if !arguments.is_object() && unknowns.iter().all(|unknown| !unknown.pointer.is_empty()) {
            return Err("its arguments must be one object".to_owned());
        }
        let Some(validator) = self.validator.get_or_init(|| compile(self.document.clone())) else { return Ok(()) };
        let doubts = Doubts::new(unknowns);
        let errors = validator.iter_errors(arguments).filter(|error| doubts.is_certain(error));
        let reasons: Vec<_> = errors.take(REASONS).map(|error| self.describe(&error, &doubts)).collect();
        if reasons.is_empty() { Ok(()) } else { Err(self.secrets.prose(&reasons.join("; "))) }
    }

    fn describe(&self, error: &ValidationError<'_>, doubts: &Doubts<'_>) -> String {
        let shorten = |text: String, characters| clip(&self.secrets.hide(&text), characters).into_owned();
        let value = match doubts.at(error) {
            Some(Doubt::Text) => "text".to_owned(),
            _ => shorten(error.instance().to_string(), VALUE_CHARACTERS),
        };
        let reason = shorten(error.masked_with(value).to_string(), MESSAGE_CHARACTERS);
        if error.instance_path().is_empty() { reason } else { format!("in {}: {reason}", place(error)) }
    }
}

/// `schema` with the spellings of other dialects turned into JSON Schema's.
pub(super) fn normalised(mut schema: Value) -> Value {
    each_schema(&mut schema, &mut |keywords| {
        for (exclusive, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            if keywords.get(exclusive).is_some_and(Value::is_boolean)
                && keywords.shift_remove(exclusive) == Some(true.into())
                && let Some(bound) = keywords.shift_remove(bound)
            {
                keywords.insert(exclusive.to_owned(), bound);
            }
        }
        if keywords.get("nullable") == Some(&true.into())
            && let Some(kind @ Value::String(_)) = keywords.get_mut("type")
        {
            *kind = json!([kind.take(), "null"]);
        }
        // Some generators list a property as required although its default stands in for it.
        if let Some(Value::Array(mut required)) = keywords.get("required").cloned() {
            let default = |name: &Value| keywords.get("properties")?.get(name.as_str()?)?.get("default");
            required.retain(|name| default(name).is_none());
            keywords.insert("required".to_owned(), required.into());
        }
    });
    schema
}

fn compile(mut schema: Value) -> Option<Validator> {
    let options = || jsonschema::options().offline().should_validate_formats(false);
    each_schema(&mut schema, &mut |keywords| {
        keywords.retain(|keyword, value| match keyword.as_str() {
            // Generators often name one draft and write another.
            "$schema" => false,
            "pattern" => options().build(&json!({"pattern": value})).is_ok(),
            _ => true,
        });
    });
    [Draft::Draft202012, Draft::Draft7].into_iter().find_map(|draft| options().with_draft(draft).build(&schema).ok())
}

fn each_schema(schema: &mut Value, visit: &mut impl FnMut(&mut Map<String, Value>)) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(|inner| each_schema(inner, visit)),
        Value::Object(keywords) => {
            visit(keywords);
            for (keyword, value) in keywords {
                match (keyword.as_str(), value) {
                    ("const" | "enum" | "default" | "examples", _) => {}
                    ("properties" | "patternProperties" | "$defs" | "definitions", Value::Object(named)) => {
                        named.values_mut().for_each(|inner| each_schema(inner, visit));
                    }
                    (_, inner) => each_schema(inner, visit),
                }
            }
        }
        _ => {}
    }
}

/// Where the error is, as a script would spell it: `edits[0].oldText`.
fn place(error: &ValidationError<'_>) -> String {
    let mut place = String::new();
    for segment in error.instance_path().segments().map(|segment| segment.to_string()) {
        place += &if segment.parse::<usize>().is_ok() { format!("[{segment}]") } else { format!(".{segment}") };
    }
    quoted(place.trim_start_matches('.'))
}

/// Whether servers differ on this fault. `\w`, `$` and a length mean other things in Python than in JavaScript.
fn is_disputed(error: &ValidationError<'_>) -> bool {
    let is_plain = || error.instance().as_str().is_some_and(|text| text.is_ascii() && !text.contains('\n'));
    match error.kind() {
        Kind::Pattern { .. } | Kind::MinLength { .. } => !is_plain(),
        Kind::AdditionalProperties { unexpected } => !unexpected.iter().any(|key| key.is_ascii()),
        Kind::PropertyNames { error } => is_disputed(error),
        Kind::BacktrackLimitExceeded { .. } | Kind::OneOfMultipleValid { .. } => true,
        kind => matches!(kind.keyword(), "not" | "multipleOf" | "contentEncoding" | "contentMediaType"),
    }
}

/// The parts of the arguments that are not known yet, by JSON pointer.
struct Doubts<'a>(HashMap<&'a str, Doubt>);

#[derive(Clone, Copy)]
enum Doubt {
    Anything,
    Text,
    /// The value is a list or an object with a stand-in somewhere inside.
    Part,
}

impl<'a> Doubts<'a> {
    fn new(unknowns: &'a [Unknown]) -> Self {
        let mut doubts = HashMap::new();
        for Unknown { pointer, is_text } in unknowns {
            doubts.extend(pointer.match_indices('/').map(|(end, _)| (&pointer[..end], Doubt::Part)));
            doubts.insert(pointer.as_str(), if *is_text { Doubt::Text } else { Doubt::Anything });
        }
        Self(doubts)
    }

    fn at(&self, error: &ValidationError<'_>) -> Option<Doubt> {
        self.0.get(error.instance_path().as_str()).copied()
    }

    /// Whether the error stands whatever the unknowns turn out to be. The others wait for the check before the call.
    fn is_certain(&self, error: &ValidationError<'_>) -> bool {
        // Which branch of a condition applies may depend on an unknown.
        let is_conditional = || error.evaluation_path().as_str().split('/').any(|key| matches!(key, "then" | "else"));
        if is_disputed(error) || (!self.0.is_empty() && is_conditional()) {
            return false;
        }
        match (self.at(error), error.kind()) {
            (_, Kind::AnyOf { context } | Kind::OneOfNotValid { context }) => {
                context.iter().all(|branch| branch.iter().any(|error| self.is_certain(error)))
            }
            (None, _) => true,
            (Some(Doubt::Anything), _) => false,
            (Some(Doubt::Text), kind) => matches!(kind, Kind::Type { .. }),
            (Some(Doubt::Part), kind) => matches!(
                kind.keyword(),
                "type"
                    | "required"
                    | "additionalProperties"
                    | "additionalItems"
                    | "propertyNames"
                    | "minItems"
                    | "maxItems"
                    | "minProperties"
                    | "maxProperties"
            ),
        }
    }
}
