//! One tool: what generated code says of it, and the check of its arguments against its whole JSON Schema.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, Validator};
use rmcp::model::{JsonObject, Tool};
use serde_json::Value;

use super::reference::Reference;
use super::secrets::Secrets;
use super::shape::{Object, Schema};
use crate::engine::ground::diagnostic::{clip, quoted};
use crate::{Code, Diagnostic};

/// How much of a value, and of the validator's whole message, an error quotes.
const VALUE_CHARACTERS: usize = 60;
const MESSAGE_CHARACTERS: usize = 300;
/// How many faults of one call an error gives.
const REASONS: usize = 8;

pub(super) struct Signature {
    pub tool: Tool,
    pub name: String,
    pub description: String,
    pub input: Schema,
    pub parameters: Object,
    pub output: Option<Schema>,
    secrets: Arc<Secrets>,
    /// Compiled on first use, since a script calls few of a server's tools.
    validator: OnceLock<Result<Validator, String>>,
}

impl Signature {
    pub fn new(tool: Tool, secrets: Arc<Secrets>) -> Self {
        let read = |schema: &Arc<JsonObject>| Schema::read(&document(schema), &secrets);
        let input = read(&tool.input_schema);
        Self {
            name: tool.name.to_string(),
            description: secrets.prose(tool.description.as_deref().or(tool.title.as_deref()).unwrap_or_default()),
            parameters: input.parameters(),
            input,
            output: tool.output_schema.as_ref().map(read),
            validator: OnceLock::new(),
            secrets,
            tool,
        }
    }

    /// Refuses `arguments` if they are wrong whatever the `pending` references in them turn out to be.
    pub fn check(&self, arguments: &Value, pending: &[Reference]) -> Result<(), Diagnostic> {
        let refusal = |reason: String| {
            Diagnostic::error(Code::Input, format!("{}: {}", quoted(&self.name), self.secrets.prose(&reason)))
        };
        if !arguments.is_object() && pending.iter().all(|reference| !reference.pointer.is_empty()) {
            return Err(refusal("its arguments must be one object".to_owned()));
        }
        let validator = self.validator.get_or_init(|| {
            let compiled = jsonschema::options().offline().build(&document(&self.tool.input_schema));
            compiled.map_err(|error| self.describe(&error))
        });
        let validator = validator.as_ref().map_err(|reason| {
            refusal(format!("its arguments cannot be checked, because its schema is faulty or remote: {reason}"))
        })?;
        let unknowns = Unknowns::new(pending);
        let mut errors = validator.iter_errors(arguments).filter(|error| unknowns.is_certain(error)).peekable();
        if errors.peek().is_none() {
            return Ok(());
        }
        let reasons = errors.map(|error| match unknowns.at(&error) {
            Some(Doubt::Whole(reference)) if reference.steps.is_empty() => {
                format!("{}is no place for text, and `{reference}` is the text of a result", place(&error))
            }
            _ => self.describe(&error),
        });
        Err(refusal(reasons.take(REASONS).collect::<Vec<_>>().join("; ")))
    }

    fn describe(&self, error: &ValidationError<'_>) -> String {
        let shorten = |text: String, characters| clip(&self.secrets.hide(&text), characters).into_owned();
        let value = shorten(error.instance().to_string(), VALUE_CHARACTERS);
        let reason = shorten(error.masked_with(value).to_string(), MESSAGE_CHARACTERS);
        if error.instance_path().is_empty() { reason } else { format!("in {}: {reason}", place(error).trim_end()) }
    }
}

fn document(schema: &JsonObject) -> Value {
    Value::Object(schema.clone())
}

/// Where the error is, as a script would spell it: `edits[0].oldText`.
fn place(error: &ValidationError<'_>) -> String {
    let mut place = String::new();
    for segment in error.instance_path().segments().map(|segment| segment.to_string()) {
        place += &if segment.parse::<usize>().is_ok() { format!("[{segment}]") } else { format!(".{segment}") };
    }
    format!("{} ", quoted(place.trim_start_matches('.')))
}

/// The parts of the arguments that are not known yet, by JSON pointer.
struct Unknowns<'a>(HashMap<&'a str, Doubt<'a>>);

#[derive(Clone, Copy)]
enum Doubt<'a> {
    /// The value is a stand-in for a reference.
    Whole(&'a Reference),
    /// The value is a list or an object with a stand-in somewhere inside.
    Part,
}

impl<'a> Unknowns<'a> {
    fn new(pending: &'a [Reference]) -> Self {
        let mut doubts = HashMap::new();
        for reference in pending {
            let pointer = reference.pointer.as_str();
            doubts.extend(pointer.match_indices('/').map(|(end, _)| (&pointer[..end], Doubt::Part)));
            doubts.insert(pointer, Doubt::Whole(reference));
        }
        Self(doubts)
    }

    fn at(&self, error: &ValidationError<'_>) -> Option<Doubt<'a>> {
        self.0.get(error.instance_path().as_str()).copied()
    }

    /// Whether the error stands whatever the references turn out to be. The others wait for the check before the call.
    fn is_certain(&self, error: &ValidationError<'_>) -> bool {
        if self.0.is_empty() {
            return true;
        }
        // Which branch of a condition applies may depend on a reference.
        if error.evaluation_path().as_str().split('/').any(|keyword| matches!(keyword, "then" | "else")) {
            return false;
        }
        match (self.at(error), error.kind()) {
            (None, _) => true,
            (_, Kind::AnyOf { context } | Kind::OneOfNotValid { context }) => {
                context.iter().all(|branch| branch.iter().any(|error| self.is_certain(error)))
            }
            // A name with no steps is always text, as its stand-in is.
            (Some(Doubt::Whole(reference)), kind) => reference.steps.is_empty() && matches!(kind, Kind::Type { .. }),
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
