//! The capture types of a generated library: one for each distinct shape of a parameter.

use std::collections::HashMap;

use serde_json::{Number, Value};

use super::syntax::{block, quote};
use crate::edges::adapter::tools::names::{TakenNames, type_name};
use crate::edges::adapter::tools::shape::{Range, ToolSchema, ValueShape};
use crate::edges::adapter::tools::sketch::sketch;

/// How many parts of a shape its sketch shows.
const SKETCHED_PARTS: usize = 48;

/// The types declared so far.
pub(super) struct Types {
    names: TakenNames,
    /// The name of the type with these lines that wanted this name. Another parameter's name would mislead.
    declared: HashMap<(String, Vec<String>), String>,
    pub blocks: Vec<String>,
}

impl Types {
    /// `names` holds those of the functions, each of which would hide a type of the same name.
    pub fn new(names: TakenNames) -> Self {
        Self { names, declared: HashMap::new(), blocks: Vec::new() }
    }

    /// The type for the parameter `name`. It may allow more than the schema does, but never less.
    pub fn of_parameter(&mut self, name: &str, shape: &ValueShape, schema: &ToolSchema) -> String {
        let own = type_name(name);
        let (wanted, mut lines) = match schema.resolve(shape) {
            ValueShape::Unknown => ("Json", Vec::new()),
            ValueShape::String => ("Text", vec![base("string")]),
            ValueShape::Boolean => ("Bool", vec![base("bool")]),
            ValueShape::Number(range) => match number(range) {
                lines if lines.len() > 1 => (own.as_str(), lines),
                lines => (if range.whole { "Int" } else { "Number" }, lines),
            },
            ValueShape::List(item) if **item == ValueShape::String => ("Texts", sketched(shape, schema)),
            resolved => (own.as_str(), choice(resolved).unwrap_or_else(|| sketched(shape, schema))),
        };
        lines.push("variables result".to_owned());
        self.declare(wanted, lines)
    }

    pub fn declare(&mut self, wanted: &str, lines: Vec<String>) -> String {
        let name = self.declared.entry((wanted.to_owned(), lines)).or_insert_with_key(|(_, lines)| {
            let name = self.names.claim(wanted);
            self.blocks.push(block(&format!("type {name}"), lines));
            name
        });
        name.clone()
    }
}

fn base(name: &str) -> String {
    format!("base {name}")
}

fn number(range: &Range) -> Vec<String> {
    // Schema generators put the limits of a machine's numbers in; those say nothing about the tool.
    let bound = |keyword: &str, bound: &Option<Number>| {
        let bound = bound.as_ref()?.as_f64().filter(|bound| bound.abs() < 9e15)?;
        Some(format!("{keyword} {bound}"))
    };
    let is_empty = matches!((&range.min, &range.max), (Some(min), Some(max)) if min.as_f64() > max.as_f64());
    let bounds = [bound("min", &range.min), bound("max", &range.max)].into_iter().flatten().filter(|_| !is_empty);
    [base(if range.whole { "int" } else { "float" })].into_iter().chain(bounds).collect()
}

/// `options` compares spellings, so it suits only whole numbers, and strings that need no escapes.
fn choice(shape: &ValueShape) -> Option<Vec<String>> {
    let members = if let ValueShape::Union(members) = shape { members } else { std::slice::from_ref(shape) };
    let spell = |spelling: fn(&Value) -> Option<String>| {
        let words =
            members.iter().map(|member| if let ValueShape::Literal(value) = member { spelling(value) } else { None });
        Some(format!("options {}", words.collect::<Option<Vec<_>>>()?.join(" ")))
    };
    let plain = |value: &Value| {
        let text = value.as_str()?;
        (!text.contains(|character: char| character.is_control() || "\"\\".contains(character))).then(|| quote(text))
    };
    (spell(plain).map(|options| vec![base("string"), options]))
        .or_else(|| spell(|value| Some(value.as_i64()?.to_string())).map(|options| vec![base("int"), options]))
}

fn sketched(shape: &ValueShape, schema: &ToolSchema) -> Vec<String> {
    vec![format!("description {}", quote(&sketch(shape, schema, SKETCHED_PARTS)))]
}
