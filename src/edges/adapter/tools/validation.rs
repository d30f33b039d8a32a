//! Checks arguments against a JSON Schema, but only as far as every server would judge the same.

use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value, json};

use crate::edges::adapter::secrets::Secrets;
use crate::procedure::{ArgumentSchema, Unknown};

pub(super) struct ArgumentCheck {
    document: Value,
    pub secrets: Arc<Secrets>,
    /// Read on first use, since a script calls few of a server's tools.
    schema: OnceLock<ArgumentSchema>,
}

impl ArgumentCheck {
    pub fn new(document: Value, secrets: Arc<Secrets>) -> Self {
        Self { document, secrets, schema: OnceLock::new() }
    }

    pub fn check(&self, arguments: &Value, unknowns: &[Unknown]) -> Result<(), String> {
        if !arguments.is_object() && unknowns.iter().all(|unknown| !unknown.pointer.is_empty()) {
            return Err("its arguments must be one object".to_owned());
        }
        let faults = self.schema.get_or_init(|| ArgumentSchema::new(&self.document)).faults(arguments, unknowns);
        if faults.is_empty() {
            return Ok(());
        }
        // A message clips what it quotes, so a secret must be hidden before it is made.
        let hidden = [&self.document, arguments].map(|json| self.secrets.hide_in(json));
        let shown = match &hidden {
            [None, None] => faults,
            [document, hidden_arguments] => ArgumentSchema::new(document.as_ref().unwrap_or(&self.document))
                .faults(hidden_arguments.as_ref().unwrap_or(arguments), unknowns),
        };
        let reasons =
            if shown.is_empty() { "an argument does not fit its schema".to_owned() } else { shown.join("; ") };
        Err(self.secrets.prose(&reasons))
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
