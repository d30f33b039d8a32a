//! The part of a JSON Schema that generated code can express. Checking values is left to the validator.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Number, Value};

use crate::edges::adapter::secrets::Secrets;

/// The values that a schema allows, or a wider set.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueShape {
    Unknown,
    Null,
    Boolean,
    String,
    Number(Range),
    /// One string, number or boolean.
    Literal(Value),
    List(Box<ValueShape>),
    Object(Object),
    Union(Vec<ValueShape>),
    Intersection(Vec<ValueShape>),
    /// An index into [`ToolSchema::definitions`]. References are never inlined, so a shape is no larger than its schema.
    Defined(usize),
}

/// The numbers between two inclusive bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    pub whole: bool,
    pub min: Option<Number>,
    pub max: Option<Number>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object {
    pub fields: Vec<SchemaField>,
    /// The shape of other keys, if the schema invites any.
    pub rest: Option<Box<ValueShape>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SchemaField {
    pub name: String,
    pub description: String,
    /// As JSON.
    pub default: Option<String>,
    pub required: bool,
    pub shape: ValueShape,
}

/// The target of a local `$ref`.
pub struct Definition {
    pub name: String,
    pub description: String,
    pub shape: ValueShape,
}

/// One schema document.
pub struct ToolSchema {
    pub root: ValueShape,
    pub definitions: Vec<Definition>,
}

/// How many references may follow one another with no list or object between them.
const MAX_ALIAS_DEPTH: usize = 16;

impl ToolSchema {
    pub fn read(document: &Value, secrets: &Secrets) -> Self {
        let mut reader = SchemaReader { document, secrets, indexes: HashMap::new(), targets: Vec::new() };
        let root = reader.shape(document);
        let mut definitions = Vec::new();
        while let Some((name, target)) = reader.targets.get(definitions.len()).cloned() {
            definitions.push(Definition { name, description: reader.description(target), shape: reader.shape(target) });
        }
        let mut schema = Self { root, definitions };
        schema.cut_alias_cycles();
        schema
    }

    /// `shape`, or what it stands for if it is a reference.
    pub fn resolve<'a>(&'a self, mut shape: &'a ValueShape) -> &'a ValueShape {
        while let ValueShape::Defined(index) = shape {
            shape = &self.definitions[*index].shape;
        }
        shape
    }

    /// The root as one object, with the fields of all its `allOf`, `anyOf` and `oneOf` parts in the schema's order.
    pub fn parameters(&self) -> Object {
        let mut merged = Object::default();
        let mut positions: HashMap<&str, usize> = HashMap::new();
        let mut visited = HashSet::new();
        let mut pending = vec![(&self.root, true)];
        while let Some((shape, binding)) = pending.pop() {
            match shape {
                ValueShape::Defined(index) if visited.insert(index) => {
                    pending.push((&self.definitions[*index].shape, binding));
                }
                ValueShape::Intersection(parts) => pending.extend(parts.iter().rev().map(|part| (part, binding))),
                ValueShape::Union(parts) => pending.extend(parts.iter().rev().map(|part| (part, false))),
                ValueShape::Object(object) => {
                    merged.rest = merged.rest.or_else(|| object.rest.clone());
                    for field in &object.fields {
                        let position = *positions.entry(&field.name).or_insert(merged.fields.len());
                        let required = field.required && binding;
                        match merged.fields.get_mut(position) {
                            None => merged.fields.push(SchemaField { required, ..field.clone() }),
                            Some(known) => known.merge(field, required),
                        }
                    }
                }
                _ => {}
            }
        }
        merged
    }

    /// What is said of each field inside `shape`, as `name: description`.
    pub fn notes(&self, shape: &ValueShape) -> Vec<String> {
        let (mut notes, mut visited, mut pending) = (Vec::new(), HashSet::new(), vec![shape]);
        while let Some(shape) = pending.pop() {
            match shape {
                ValueShape::Defined(index) if visited.insert(index) => pending.push(&self.definitions[*index].shape),
                ValueShape::Union(parts) | ValueShape::Intersection(parts) => pending.extend(parts.iter().rev()),
                ValueShape::List(item) => pending.push(item),
                ValueShape::Object(Object { fields, .. }) => {
                    let described = fields.iter().filter(|field| !field.about().is_empty());
                    notes.extend(described.map(|field| format!("{}: {}", field.name, field.about())));
                    pending.extend(fields.iter().rev().map(|field| &field.shape));
                }
                _ => {}
            }
        }
        notes
    }

    /// Makes a definition unknown if it leads back to itself with no list or object between, which means nothing.
    fn cut_alias_cycles(&mut self) {
        let mut grounded = vec![false; self.definitions.len()];
        for _ in 0..MAX_ALIAS_DEPTH {
            grounded = self.definitions.iter().map(|definition| definition.shape.is_grounded(&grounded)).collect();
        }
        for (definition, _) in self.definitions.iter_mut().zip(grounded).filter(|(_, grounded)| !grounded) {
            definition.shape = ValueShape::Unknown;
        }
    }
}

impl SchemaField {
    /// The description and the default.
    pub fn about(&self) -> String {
        let default = self.default.as_ref().map(|default| format!(" (default {default})")).unwrap_or_default();
        format!("{}{default}", self.description).trim_start().to_owned()
    }

    /// Takes in another part's account of the same field. A part that only requires it says nothing of its shape.
    fn merge(&mut self, other: &Self, required: bool) {
        self.required |= required;
        if self.shape == ValueShape::Unknown {
            self.shape = other.shape.clone();
        } else if other.shape != ValueShape::Unknown && other.shape != self.shape {
            self.shape = union(vec![std::mem::replace(&mut self.shape, ValueShape::Unknown), other.shape.clone()]);
        }
    }
}

impl ValueShape {
    fn is_grounded(&self, grounded: &[bool]) -> bool {
        match self {
            Self::Defined(index) => grounded[*index],
            Self::Union(parts) | Self::Intersection(parts) => parts.iter().all(|part| part.is_grounded(grounded)),
            _ => true,
        }
    }
}

struct SchemaReader<'a> {
    document: &'a Value,
    secrets: &'a Secrets,
    indexes: HashMap<&'a str, usize>,
    /// The name and schema of each reference seen so far.
    targets: Vec<(String, &'a Value)>,
}

impl<'a> SchemaReader<'a> {
    fn shape(&mut self, schema: &'a Value) -> ValueShape {
        let Some(keywords) = schema.as_object() else { return ValueShape::Unknown };
        let mut parts = vec![self.literals(keywords).unwrap_or_else(|| self.typed(keywords))];
        if let Some(reference) = keywords.get("$ref").and_then(Value::as_str) {
            parts.push(self.reference(reference).unwrap_or(ValueShape::Unknown));
        }
        parts.extend(self.shapes(keywords.get("allOf")));
        parts.extend(["anyOf", "oneOf"].map(|keyword| union(self.shapes(keywords.get(keyword)))));
        parts.retain(|part| *part != ValueShape::Unknown);
        // A bare `type: object` adds nothing to the parts that give the fields.
        if parts.len() > 1 && parts[0] == ValueShape::Object(Object::default()) {
            parts.remove(0);
        }
        if parts.len() > 1 { ValueShape::Intersection(parts) } else { parts.pop().unwrap_or(ValueShape::Unknown) }
    }

    fn shapes(&mut self, list: Option<&'a Value>) -> Vec<ValueShape> {
        items(list).iter().map(|schema| self.shape(schema)).collect()
    }

    /// The `const` or `enum`, unless a value is a list, an object or a secret.
    fn literals(&self, keywords: &Map<String, Value>) -> Option<ValueShape> {
        let values = keywords.get("const").map_or_else(|| items(keywords.get("enum")), std::slice::from_ref);
        let literals = values.iter().map(|value| match value {
            Value::Null => Some(ValueShape::Null),
            Value::Array(_) | Value::Object(_) => None,
            _ => (!self.secrets.appear_in(&value.to_string())).then(|| ValueShape::Literal(value.clone())),
        });
        literals.collect::<Option<Vec<_>>>().filter(|literals| !literals.is_empty()).map(union)
    }

    fn typed(&mut self, keywords: &'a Map<String, Value>) -> ValueShape {
        let mut names: Vec<&str> = match keywords.get("type") {
            Some(Value::String(name)) => vec![name],
            Some(Value::Array(names)) => names.iter().filter_map(Value::as_str).collect(),
            _ if keywords.contains_key("properties") || keywords.contains_key("required") => vec!["object"],
            _ if keywords.contains_key("items") => vec!["array"],
            _ => Vec::new(),
        };
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(*name));
        let shapes = names.into_iter().map(|name| match name {
            "null" => ValueShape::Null,
            "boolean" => ValueShape::Boolean,
            "string" => ValueShape::String,
            "integer" | "number" => ValueShape::Number(self.range(keywords, name == "integer")),
            "array" => ValueShape::List(Box::new(self.item(keywords))),
            "object" => ValueShape::Object(self.object(keywords)),
            _ => ValueShape::Unknown,
        });
        union(shapes.collect())
    }

    /// An exclusive bound on a fraction is kept as an inclusive one.
    fn range(&self, keywords: &Map<String, Value>, whole: bool) -> Range {
        let number = |keyword: &str| {
            keywords.get(keyword)?.as_number().filter(|number| !self.secrets.appear_in(&number.to_string())).cloned()
        };
        let exclusive = |keyword, step| {
            let bound = number(keyword)?;
            Some(bound.as_i64().filter(|_| whole).map_or(bound, |bound| bound.saturating_add(step).into()))
        };
        let min = number("minimum").or_else(|| exclusive("exclusiveMinimum", 1));
        let max = number("maximum").or_else(|| exclusive("exclusiveMaximum", -1));
        Range { whole, min, max }
    }

    /// The items of a tuple differ, so they are unknown.
    fn item(&mut self, keywords: &'a Map<String, Value>) -> ValueShape {
        let item = keywords.get("items").filter(|_| !keywords.contains_key("prefixItems"));
        item.map_or(ValueShape::Unknown, |item| self.shape(item))
    }

    fn object(&mut self, keywords: &'a Map<String, Value>) -> Object {
        let required = || items(keywords.get("required")).iter().filter_map(Value::as_str);
        let mut undescribed: HashSet<&str> = required().collect();
        let mut fields = Vec::new();
        for (name, schema) in keywords.get("properties").and_then(Value::as_object).into_iter().flatten() {
            let required = undescribed.remove(name.as_str());
            let (description, shape) = (self.description(schema), self.shape(schema));
            let default = schema.get("default").filter(|default| !default.is_null());
            let default = default.map(|default| self.secrets.prose(&default.to_string()));
            fields.push(SchemaField { name: name.clone(), description, default, required, shape });
        }
        for name in required().filter(|name| undescribed.remove(name)) {
            fields.push(SchemaField {
                name: name.into(),
                description: String::new(),
                default: None,
                required: true,
                shape: ValueShape::Unknown,
            });
        }
        let rest = match keywords.get("additionalProperties") {
            _ if keywords.contains_key("patternProperties") => Some(ValueShape::Unknown),
            None | Some(Value::Bool(false)) => None,
            Some(schema) => Some(self.shape(schema)),
        };
        Object { fields, rest: rest.map(Box::new) }
    }

    /// Only a JSON pointer into this document is followed.
    fn reference(&mut self, reference: &'a str) -> Option<ValueShape> {
        let pointer = reference.strip_prefix('#')?;
        let target = self.document.pointer(pointer)?;
        let index = *self.indexes.entry(pointer).or_insert(self.targets.len());
        if index == self.targets.len() {
            let name = pointer.rsplit_once('/').map_or("Root", |(_, name)| name);
            self.targets.push((self.secrets.hide(name), target));
        }
        Some(ValueShape::Defined(index))
    }

    fn description(&self, schema: &Value) -> String {
        self.secrets.prose(schema.get("description").and_then(Value::as_str).unwrap_or_default())
    }
}

fn items(list: Option<&Value>) -> &[Value] {
    list.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn union(shapes: Vec<ValueShape>) -> ValueShape {
    let mut members = Vec::new();
    for shape in shapes {
        match shape {
            ValueShape::Unknown => return ValueShape::Unknown,
            ValueShape::Union(inner) if members.is_empty() => members = inner,
            ValueShape::Union(inner) => members.extend(inner),
            shape => members.push(shape),
        }
    }
    if members.len() > 1 { ValueShape::Union(members) } else { members.pop().unwrap_or(ValueShape::Unknown) }
}
