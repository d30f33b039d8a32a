//! References to kept results, as a plan spells them and as they are looked up.

use std::fmt;

use serde_json::{Map, Value};

use super::Reply;
use super::names::identifier;
use super::secrets::Secrets;
use crate::engine::ground::diagnostic::{count, listed, quoted};

/// `x` or `x.field[0]`, somewhere in the arguments of a call.
pub(super) struct Reference {
    /// Its place in the arguments, as a JSON pointer.
    pub pointer: String,
    pub name: String,
    /// Strings and integers.
    pub steps: Vec<Value>,
}

impl Reference {
    /// Takes the references out of planned `arguments`, leaving an empty string in the place of each.
    ///
    /// A plan spells one as `{"$ref": [NAME, STEP...]}`, and doubles the `$` that starts any key of the script's own.
    pub fn extract(arguments: &mut Value) -> Vec<Self> {
        let mut found = Vec::new();
        extract(arguments, &mut String::new(), &mut found);
        found
    }

    /// The part of `reply` that the steps lead to: in its structured content, or else in its text read as JSON.
    pub fn follow<'a>(&self, reply: &'a Reply, secrets: &Secrets) -> Result<&'a Value, String> {
        let structured = reply.structured().map(|root| self.walk(root));
        if let Some(Ok(value)) = structured {
            return Ok(value);
        }
        let dead_end = match (structured, reply.text_as_json().map(|root| self.walk(root))) {
            (_, Some(Ok(value))) => return Ok(value),
            (Some(Err(first)), Some(Err(second))) => std::cmp::max_by_key(second, first, |(taken, _)| *taken),
            (Some(Err(only)), _) | (_, Some(Err(only))) => only,
            _ => return Err(format!("`{}` has no structured content, and its text is not JSON", self.name)),
        };
        Err(format!("`{}` {}", self.spelling(dead_end.0), contents(dead_end.1, secrets)))
    }

    /// The error is how many steps could be taken, and where they led.
    fn walk<'a>(&self, root: &'a Value) -> Result<&'a Value, (usize, &'a Value)> {
        self.steps.iter().enumerate().try_fold(root, |value, (taken, step)| child(value, step).ok_or((taken, value)))
    }

    fn spelling(&self, steps: usize) -> String {
        let steps = self.steps[..steps].iter().map(|step| match step {
            Value::String(key) if identifier(key) == *key => format!(".{key}"),
            step => format!("[{step}]"),
        });
        self.name.clone() + &steps.collect::<String>()
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.spelling(self.steps.len()))
    }
}

fn extract(value: &mut Value, pointer: &mut String, found: &mut Vec<Reference>) {
    if let Some([Value::String(name), steps @ ..]) = value.get("$ref").and_then(Value::as_array).map(Vec::as_slice) {
        found.push(Reference { pointer: pointer.clone(), name: name.clone(), steps: steps.to_vec() });
        *value = Value::from("");
        return;
    }
    let mut visit = |step: &str, item: &mut Value| {
        let length = pointer.len();
        pointer.push('/');
        pointer.push_str(&step.replace('~', "~0").replace('/', "~1"));
        extract(item, pointer, found);
        pointer.truncate(length);
    };
    match value {
        Value::Array(items) => items.iter_mut().enumerate().for_each(|(index, item)| visit(&index.to_string(), item)),
        Value::Object(fields) => {
            let mut plain = Map::new();
            for (key, mut item) in std::mem::take(fields) {
                let key = key.strip_prefix('$').unwrap_or(&key);
                visit(key, &mut item);
                plain.insert(key.to_owned(), item);
            }
            *fields = plain;
        }
        _ => {}
    }
}

/// A negative index counts from the end, as it does in a library.
fn child<'a>(value: &'a Value, step: &Value) -> Option<&'a Value> {
    match (value, step) {
        (Value::Object(fields), Value::String(key)) => fields.get(key),
        (Value::Array(items), Value::Number(index)) => {
            let index = isize::try_from(index.as_i64()?).ok()?;
            items.get(if index < 0 { items.len().checked_add_signed(index)? } else { index.unsigned_abs() })
        }
        _ => None,
    }
}

fn contents(value: &Value, secrets: &Secrets) -> String {
    match value {
        Value::Object(fields) if fields.is_empty() => "is an empty object".to_owned(),
        Value::Object(fields) => {
            format!("has only {}", listed(fields.keys().map(|key| quoted(&secrets.prose(key))), "and"))
        }
        Value::Array(items) => format!("is a list of {}", count(items.len(), "item")),
        _ => "is neither a list nor an object".to_owned(),
    }
}
