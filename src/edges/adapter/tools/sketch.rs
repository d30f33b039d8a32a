//! Shows shapes and calls as a script would spell them.

use serde_json::Value;

use super::names::identifier;
use super::shape::{SchemaField, ToolSchema, ValueShape};
use super::signature::Signature;

/// How many parts of a parameter's shape the form of a call shows.
const USAGE_PARTS: usize = 12;

/// As in `[{name: string, size?: int}]`, with `...` after so many `parts`.
pub fn sketch(shape: &ValueShape, schema: &ToolSchema, parts: usize) -> String {
    Sketch { schema, parts_left: parts, open: Vec::new() }.of(shape)
}

/// The form of a call, as in `click <ref> <times:int> [button="left"|"right"]`. Text has no type.
pub fn usage(tool: &Signature) -> String {
    let optional = parameters(tool, false).map(|(key, kind)| format!(" [{key}={kind}]"));
    let others = tool.parameters.rest.as_ref().map(|_| " [KEY=VALUE]...".to_owned());
    required_usage(tool) + &optional.chain(others).collect::<String>()
}

/// The form of a call with only what it needs.
pub fn required_usage(tool: &Signature) -> String {
    let required = parameters(tool, true).map(|(key, kind)| match kind.as_str() {
        "" => format!(" <{key}>"),
        _ => format!(" <{key}:{kind}>"),
    });
    tool.keyword.clone() + &required.collect::<String>()
}

fn parameters(tool: &Signature, required: bool) -> impl Iterator<Item = (&String, String)> {
    let fields = tool.keys.iter().zip(&tool.parameters.fields).filter(move |(_, field)| field.required == required);
    fields.map(|(key, field)| {
        let kind = sketch(&field.shape, &tool.input, USAGE_PARTS);
        let kind = kind.trim_end_matches(" | null");
        (key, if kind == "string" { String::new() } else { kind.replace(" | ", "|") })
    })
}

struct Sketch<'a> {
    schema: &'a ToolSchema,
    parts_left: usize,
    /// The definitions that are being shown, so that a recursive one is shown once.
    open: Vec<usize>,
}

impl Sketch<'_> {
    fn of(&mut self, shape: &ValueShape) -> String {
        self.parts_left = self.parts_left.saturating_sub(1);
        match shape {
            ValueShape::Unknown => "any".to_owned(),
            ValueShape::Null => "null".to_owned(),
            ValueShape::Boolean => "bool".to_owned(),
            ValueShape::String => "string".to_owned(),
            ValueShape::Number(range) => if range.whole { "int" } else { "float" }.to_owned(),
            ValueShape::Literal(value) => value.to_string(),
            ValueShape::List(item) => format!("[{}]", self.of(item)),
            ValueShape::Object(object) => {
                let mut fields = self.each(&object.fields, Self::field);
                fields.extend(object.rest.as_ref().map(|rest| format!("KEY: {}", self.of(rest))));
                format!("{{{}}}", if fields.is_empty() { "...".to_owned() } else { fields.join(", ") })
            }
            ValueShape::Union(parts) => self.each(parts, Self::of).join(" | "),
            ValueShape::Intersection(parts) => self.each(parts, Self::of).join(" & "),
            ValueShape::Defined(index) if self.open.contains(index) || self.parts_left == 0 => "...".to_owned(),
            ValueShape::Defined(index) => {
                self.open.push(*index);
                let sketch = self.of(&self.schema.definitions[*index].shape);
                self.open.pop();
                sketch
            }
        }
    }

    fn field(&mut self, SchemaField { name, required, shape, .. }: &SchemaField) -> String {
        let key = if identifier(name) == *name { name.clone() } else { Value::from(name.as_str()).to_string() };
        format!("{key}{}: {}", if *required { "" } else { "?" }, self.of(shape))
    }

    fn each<T>(&mut self, items: &[T], show: fn(&mut Self, &T) -> String) -> Vec<String> {
        let mut shown: Vec<_> =
            items.iter().map_while(|item| (self.parts_left > 0).then(|| show(self, item))).collect();
        if shown.len() < items.len() {
            shown.push("...".to_owned());
        }
        shown
    }
}
