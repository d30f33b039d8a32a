//! The capture types of a generated library: one for each distinct shape of a parameter.

use std::collections::HashMap;

use serde_json::{Number, Value};

use super::library::quote;
use super::names::{Names, identifier, type_name};
use super::shape::{Field, Range, Schema, Shape};

/// How many parts of a shape its sketch shows.
const SKETCHED_PARTS: usize = 48;

/// The types declared so far.
pub(super) struct Types {
    names: Names,
    /// The name of the type that has these lines.
    declared: HashMap<Vec<String>, String>,
    pub blocks: Vec<String>,
}

impl Types {
    /// `names` holds those of the functions, each of which would hide a type of the same name.
    pub fn new(names: Names) -> Self {
        Self { names, declared: HashMap::new(), blocks: Vec::new() }
    }

    /// The type for the parameter `name`. It may allow more than the schema does, but never less.
    pub fn of_parameter(&mut self, name: &str, shape: &Shape, schema: &Schema) -> String {
        let own = type_name(name);
        let (wanted, mut lines) = match schema.resolve(shape) {
            Shape::Unknown => ("Json", Vec::new()),
            Shape::String => ("Text", vec![base("string")]),
            Shape::Boolean => ("Bool", vec![base("bool")]),
            Shape::Number(range) => match number(range) {
                lines if lines.len() > 1 => (own.as_str(), lines),
                lines => (if range.whole { "Int" } else { "Number" }, lines),
            },
            Shape::List(item) if **item == Shape::String => ("Texts", sketched(shape, schema)),
            resolved => (own.as_str(), choice(resolved).unwrap_or_else(|| sketched(shape, schema))),
        };
        lines.push("variables result".to_owned());
        self.declare(wanted, lines)
    }

    pub fn declare(&mut self, wanted: &str, lines: Vec<String>) -> String {
        let name = self.declared.entry(lines).or_insert_with_key(|lines| {
            let name = self.names.claim(wanted);
            self.blocks.push(super::library::block(&format!("type {name}"), lines));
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
fn choice(shape: &Shape) -> Option<Vec<String>> {
    let members = if let Shape::Union(members) = shape { members } else { std::slice::from_ref(shape) };
    let spell = |spelling: fn(&Value) -> Option<String>| {
        let words =
            members.iter().map(|member| if let Shape::Literal(value) = member { spelling(value) } else { None });
        Some(format!("options {}", words.collect::<Option<Vec<_>>>()?.join(" ")))
    };
    let plain = |value: &Value| {
        let text = value.as_str()?;
        (!text.contains(|character: char| character.is_control() || "\"\\".contains(character))).then(|| quote(text))
    };
    (spell(plain).map(|options| vec![base("string"), options]))
        .or_else(|| spell(|value| Some(value.as_i64()?.to_string())).map(|options| vec![base("int"), options]))
}

fn sketched(shape: &Shape, schema: &Schema) -> Vec<String> {
    let sketch = Sketch { schema, parts_left: SKETCHED_PARTS, open: Vec::new() }.of(shape);
    vec![format!("description {}", quote(&sketch))]
}

/// Shows a shape as a script would spell it: `[{name: string, size?: int}]`.
struct Sketch<'a> {
    schema: &'a Schema,
    parts_left: usize,
    /// The definitions that are being shown, so that a recursive one is shown once.
    open: Vec<usize>,
}

impl Sketch<'_> {
    fn of(&mut self, shape: &Shape) -> String {
        self.parts_left = self.parts_left.saturating_sub(1);
        match shape {
            Shape::Unknown => "any".to_owned(),
            Shape::Null => "null".to_owned(),
            Shape::Boolean => "bool".to_owned(),
            Shape::String => "string".to_owned(),
            Shape::Number(range) => if range.whole { "int" } else { "float" }.to_owned(),
            Shape::Literal(value) => value.to_string(),
            Shape::List(item) => format!("[{}]", self.of(item)),
            Shape::Object(object) => {
                let mut fields = self.each(&object.fields, Self::field);
                fields.extend(object.rest.as_ref().map(|rest| format!("KEY: {}", self.of(rest))));
                format!("{{{}}}", if fields.is_empty() { "...".to_owned() } else { fields.join(", ") })
            }
            Shape::Union(parts) => self.each(parts, Self::of).join(" | "),
            Shape::Intersection(parts) => self.each(parts, Self::of).join(" & "),
            Shape::Defined(index) if self.open.contains(index) || self.parts_left == 0 => "...".to_owned(),
            Shape::Defined(index) => {
                self.open.push(*index);
                let sketch = self.of(&self.schema.definitions[*index].shape);
                self.open.pop();
                sketch
            }
        }
    }

    fn field(&mut self, Field { name, required, shape, .. }: &Field) -> String {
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
