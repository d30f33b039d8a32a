//! Follows a path through a schema: to check a field of a result, and to see what an argument may be.

use std::collections::HashSet;

use serde_json::Value;

use super::shape::{Object, ToolSchema, ValueShape};
use super::signature::Signature;
use crate::procedure::{Accepted, Hop};
use crate::wording::{listed, nearest, quoted};
use crate::{Code, Diagnostic};

/// A result with only one of these fields is a wrapper, and a script may leave that field out of a path.
const WRAPPERS: [&str; 6] = ["result", "content", "text", "output", "data", "value"];

/// Refuses a path whose last step is a field that the tool's `outputSchema` rules out.
pub(super) fn check(tool: &Signature, path: &[Hop]) -> Result<(), Diagnostic> {
    let (Some(schema), [before @ .., last @ Hop::Field(name)]) = (&tool.output, path) else { return Ok(()) };
    let mut roots = vec![&schema.root];
    if let ValueShape::Object(Object { fields, .. }) = schema.resolve(&schema.root)
        && let [only] = fields.as_slice()
        && WRAPPERS.contains(&only.name.as_str())
    {
        // Wrapped text may be JSON of any shape.
        let is_text = members(schema, vec![&only.shape]).contains(&&ValueShape::String);
        roots.push(if is_text { &ValueShape::Unknown } else { &only.shape });
    }
    let holders = follow(schema, members(schema, roots), before);
    if holders.is_empty() || !follow(schema, holders.clone(), std::slice::from_ref(last)).is_empty() {
        return Ok(());
    }
    let objects =
        holders.iter().filter_map(|shape| if let ValueShape::Object(object) = shape { Some(object) } else { None });
    let mut known: Vec<_> = objects.flat_map(|object| &object.fields).map(|field| field.name.as_str()).collect();
    known.dedup();
    let help = match (nearest(name, known.iter().copied()), holders.iter().any(|it| matches!(it, ValueShape::List(_))))
    {
        (Some(meant), _) => format!("did you mean `{meant}`?"),
        (None, true) => "this is a list: take an item with `[0]`, or visit all with `for`".to_owned(),
        (None, false) if known.is_empty() => "this part is neither a list nor an object".to_owned(),
        (None, false) => {
            let known = listed(known.into_iter().map(quoted), "and");
            format!("its schema has {known}; `[{}]` reads a field that the schema leaves out", Value::from(&**name))
        }
    };
    let message = format!("the result of {} has no field {} here", quoted(&tool.keyword), quoted(name));
    Err(Diagnostic::error(Code::Reference, message).with_help(help))
}

/// What may stand at `place` in the tool's arguments.
pub(super) fn accepted(tool: &Signature, place: &[Hop]) -> Accepted {
    let shapes = follow(&tool.input, members(&tool.input, vec![&tool.input.root]), place);
    let word = |shape: &&ValueShape| {
        if let ValueShape::Literal(Value::String(word)) = shape { Some(word.clone()) } else { None }
    };
    let words: Vec<_> = shapes.iter().filter_map(word).collect();
    let takes_text = shapes.iter().any(|shape| matches!(shape, ValueShape::String | ValueShape::Unknown));
    Accepted { takes_text: takes_text || shapes.is_empty() || !words.is_empty(), words }
}

/// Every shape that `path` can lead to.
fn follow<'s>(schema: &'s ToolSchema, start: Vec<&'s ValueShape>, path: &[Hop]) -> Vec<&'s ValueShape> {
    let step_from = |shape: &'s ValueShape, step: &Hop| match (shape, step) {
        (ValueShape::Unknown, _) => vec![shape],
        (ValueShape::List(item), Hop::Item) => vec![&**item],
        (ValueShape::Object(Object { fields, rest: None }), _) if fields.is_empty() => vec![&ValueShape::Unknown],
        (ValueShape::Object(Object { fields, rest }), Hop::Item) => {
            fields.iter().map(|field| &field.shape).chain(rest.as_deref()).collect()
        }
        (ValueShape::Object(Object { fields, rest }), Hop::Field(name)) => {
            let field = fields.iter().find(|field| field.name == *name);
            field.map(|field| &field.shape).or(rest.as_deref()).into_iter().collect()
        }
        _ => Vec::new(),
    };
    path.iter().fold(start, |shapes, step| {
        members(schema, shapes.into_iter().flat_map(|shape| step_from(shape, step)).collect())
    })
}

/// `shapes` with their references, unions and intersections taken apart.
fn members<'s>(schema: &'s ToolSchema, mut shapes: Vec<&'s ValueShape>) -> Vec<&'s ValueShape> {
    let (mut members, mut visited) = (Vec::new(), HashSet::new());
    shapes.reverse();
    while let Some(shape) = shapes.pop() {
        match shape {
            ValueShape::Defined(index) => {
                shapes.extend(visited.insert(index).then(|| &schema.definitions[*index].shape))
            }
            ValueShape::Union(parts) | ValueShape::Intersection(parts) => shapes.extend(parts.iter().rev()),
            shape => members.push(shape),
        }
    }
    members
}
