//! JSON Schemas. A file is indexed when a document first needs it, and each definition is compiled when one reaches it.

mod choices;
mod crd;
mod doubts;
mod explain;
mod pattern;
mod rules;
mod unchecked;
mod validate;

use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use serde_json::Value as Json;
use serde_json::value::RawValue;

pub(crate) use choices::Choices;
pub(crate) use doubts::{Doubt, Doubts};
pub(crate) use explain::Violation;

use crate::engine::ground::data::path::Step;
use crate::engine::ground::data::{self, Format};
use crate::engine::ground::diagnostic::{Code, Fallible, Problem, quoted};
use crate::engine::ground::limits::{Budget, Limits};
use crate::engine::ground::source::Source;
use crate::engine::ground::value::{Buffer, Key, Mark, Text, Value};
use rules::Subschema;

pub(crate) struct Schema {
    pub source: Source<'static>,
    /// The keys of a document whose values name its definition. With none, it is held to the root.
    by: Vec<String>,
    index: OnceLock<Result<Index, String>>,
}

struct Index {
    /// The file as JSON, if it is not that already.
    converted: Option<String>,
    by: Vec<String>,
    /// Where each entry of `$defs` or `definitions` is in the JSON. Its place here is that of its node.
    definitions: Vec<Range<usize>>,
    by_name: [HashMap<String, usize>; 2],
    /// The other pointers that `$ref`s have named so far. Their nodes follow those of the definitions.
    pointers: Mutex<Vec<String>>,
    nodes: Box<[OnceLock<Result<Subschema, String>>]>,
    whole: OnceLock<Json>,
}

const SECTIONS: [&str; 2] = ["$defs", "definitions"];

/// A schema that has been indexed.
#[derive(Clone, Copy)]
struct Indexed<'s> {
    name: &'s str,
    json: &'s str,
    index: &'s Index,
}

impl Schema {
    pub fn new(source: Source<'static>, by: Vec<String>) -> Self {
        Self { source, by, index: OnceLock::new() }
    }

    /// The first thing that is wrong with a document. With `doubts`, only what is sure to be.
    pub fn check<'a>(
        &self,
        document: &Value<'a>,
        doubts: Option<&Doubts>,
        budget: &'a Budget<'a>,
    ) -> Fallible<Option<Violation<'a>>> {
        let loaded = self.load()?;
        let Some(root) = loaded.root_for(document, budget)? else { return loaded.misspelt_kind(document, budget) };
        let failure = validate::Validator { loaded, doubts, budget }.check(root, document, 0)?;
        failure.map(|failure| explain::explain(*failure, loaded, root, document, doubts)).transpose()
    }

    /// What may stand at a place of a document.
    pub fn choices<'a>(&self, document: &Value<'a>, steps: &[Step<'_>], budget: &'a Budget<'a>) -> Fallible<Choices> {
        let loaded = self.load()?;
        loaded.root_for(document, budget)?.map_or(Ok(Choices::default()), |root| Choices::at(loaded, root, steps))
    }

    fn load(&self) -> Fallible<Indexed<'_>> {
        let name = self.source.name();
        let index = self.index.get_or_init(|| Index::new(self.source.text(), &self.by));
        let index = index.as_ref().map_err(|fault| broken(name, fault))?;
        Ok(Indexed { name, json: index.converted.as_deref().unwrap_or(self.source.text()), index })
    }
}

fn broken(name: &str, fault: &str) -> Problem {
    Problem::new(Code::Declaration, format!("the schema {} cannot be used: {fault}", quoted(name)))
}

impl Index {
    fn new(text: &str, by: &[String]) -> Result<Self, String> {
        let top = serde_json::from_str::<HashMap<String, &RawValue>>(text);
        let Some(top) = top.ok().filter(|top| !top.contains_key("apiVersion")) else {
            let documents = read_as_json(text).map_err(|problem| problem.message().to_owned())?;
            let (json, by) = match (crd::to_schema(&documents), documents.as_slice()) {
                (Some(json), _) => (json, crd::KEYS.map(String::from).to_vec()),
                (None, [json @ Json::Object(fields)]) if !fields.contains_key("apiVersion") => {
                    (json.clone(), by.to_vec())
                }
                _ => return Err("it holds neither one JSON Schema nor a CustomResourceDefinition".into()),
            };
            let json = json.to_string();
            return Self::new(&json, &by).map(|index| Self { converted: Some(json), ..index });
        };
        let (mut definitions, mut by_name) = (Vec::new(), <[HashMap<String, usize>; 2]>::default());
        for (section, by_name) in SECTIONS.iter().zip(&mut by_name) {
            let Some(raw) = top.get(*section) else { continue };
            let entries: HashMap<String, &RawValue> =
                serde_json::from_str(raw.get()).map_err(|_| format!("`{section}` is not an object"))?;
            for (name, definition) in entries {
                let start = definition.get().as_ptr().addr() - text.as_ptr().addr();
                by_name.insert(name, definitions.len());
                definitions.push(start..start + definition.get().len());
            }
        }
        // The three kinds of reference end alike.
        let most_nodes = definitions.len() + 1 + memchr::memmem::find_iter(text.as_bytes(), "ef\"").count();
        Ok(Self {
            converted: None,
            by: by.to_vec(),
            definitions,
            by_name,
            pointers: Mutex::new(vec![String::new()]),
            nodes: std::iter::repeat_with(OnceLock::new).take(most_nodes).collect(),
            whole: OnceLock::new(),
        })
    }

    /// The place of the node that a `$ref` names.
    fn locate(&self, reference: &str) -> Result<usize, String> {
        let pointer =
            reference.strip_prefix('#').ok_or_else(|| format!("{} leads out of the file", quoted(reference)))?;
        let pointer = pointer.replace("%24", "$").replace("%20", " ").replace("%22", "\"").replace("%25", "%");
        if let ["", section, name] = pointer.split('/').collect::<Vec<_>>()[..]
            && let Some(section) = SECTIONS.iter().position(|known| *known == section)
            && let Some(&place) = self.by_name[section].get(&name.replace("~1", "/").replace("~0", "~"))
        {
            return Ok(place);
        }
        let mut pointers = self.pointers.lock().unwrap_or_else(PoisonError::into_inner);
        let place = pointers.iter().position(|known| *known == pointer).unwrap_or_else(|| {
            pointers.push(pointer);
            pointers.len() - 1
        });
        Ok(self.definitions.len() + place)
    }
}

/// The outermost schema that has this anchor.
fn anchored<'j>(whole: &'j Json, name: &str) -> Option<&'j Json> {
    let mut pending = std::collections::VecDeque::from([whole]);
    while let Some(value) = pending.pop_front() {
        if value["$anchor"] == name || value["$dynamicAnchor"] == name {
            return Some(value);
        }
        pending.extend(value.as_array().into_iter().flatten());
        pending.extend(value.as_object().into_iter().flat_map(|keywords| keywords.values()));
    }
    None
}

/// Reading has its own budget, so that a run costs the same whether or not an earlier one has loaded the schema.
fn read_as_json(text: &str) -> Fallible<Vec<Json>> {
    let budget = Budget::new(Limits::default(), None, None);
    let stream = data::read(&Text::output(text), &budget)?;
    let documents = stream.documents.iter().filter(|document| !matches!(document, Value::Nil)).map(|document| {
        let mut json = Buffer::new(&budget, false);
        Format::Json.write(document, &mut json)?;
        serde_json::from_str(json.as_str()).map_err(|error| Problem::new(Code::Nesting, error.to_string()))
    });
    documents.collect()
}

impl<'s> Indexed<'s> {
    #[inline]
    fn node(self, place: usize) -> Fallible<&'s Subschema> {
        let slot = self.index.nodes.get(place).ok_or_else(|| broken(self.name, "a `$ref` is spelled with escapes"))?;
        slot.get_or_init(|| self.compile(place)).as_ref().map_err(|fault| broken(self.name, fault))
    }

    #[cold]
    fn compile(self, place: usize) -> Result<Subschema, String> {
        let index = self.index;
        if let Some(bytes) = index.definitions.get(place) {
            return Subschema::new(
                &serde_json::from_str(&self.json[bytes.clone()]).map_err(|error| error.to_string())?,
                index,
            );
        }
        let pointer =
            index.pointers.lock().unwrap_or_else(PoisonError::into_inner)[place - index.definitions.len()].clone();
        let whole = index.whole.get_or_init(|| serde_json::from_str(self.json).unwrap_or_default());
        Subschema::new(
            whole
                .pointer(&pointer)
                .or_else(|| anchored(whole, &pointer))
                .ok_or_else(|| format!("it has no `#{pointer}`"))?,
            index,
        )
    }

    /// `None` if the schema has no definition for this kind of document.
    fn root_for<'a>(self, document: &Value<'a>, budget: &'a Budget<'a>) -> Fallible<Option<&'s Subschema>> {
        if self.index.by.is_empty() {
            return self.node(self.index.definitions.len()).map(Some);
        }
        let name = self.kind_of(document, budget)?.iter().map(Key::as_str).collect::<Vec<_>>().join(" ");
        self.index.by_name.iter().find_map(|names| names.get(&name)).map(|&place| self.node(place)).transpose()
    }

    fn kind_of<'a>(self, document: &Value<'a>, budget: &'a Budget<'a>) -> Fallible<smallvec::SmallVec<[Key<'a>; 2]>> {
        let value = |key: &String| if let Value::Map(map) = document { map.get(key) } else { None };
        self.index.by.iter().map(|key| Key::of(value(key).unwrap_or(&Value::Nil), budget)).collect()
    }

    /// A kind that the schema does not know passes, unless it lacks a part or is a slip for one that it knows.
    fn misspelt_kind<'a>(self, document: &Value<'a>, budget: &'a Budget<'a>) -> Fallible<Option<Violation<'a>>> {
        let (kind, mut violation) = (self.kind_of(document, budget)?, Violation::default());
        if let Some((key, _)) = self.index.by.iter().zip(&kind).find(|(_, value)| value.as_str().is_empty()) {
            violation.message = format!("the document lacks `{key}`");
            return Ok(Some(violation));
        }
        let Some((last, before)) = kind.split_last() else { return Ok(None) };
        let start: String = before.iter().flat_map(|value| [value.as_str(), " "]).collect();
        budget.spend(self.index.definitions.len());
        let known = self.index.by_name.iter().flat_map(HashMap::keys).filter_map(|name| name.strip_prefix(&start));
        let known = known.filter(|name| name.len().abs_diff(last.as_str().len()) <= 2);
        let near = known.map(|name| (strsim::osa_distance(name, last.as_str()), name)).min();
        Ok(near.filter(|(edits, name)| *edits <= 2.min(name.len() / 3)).map(|(_, meant)| {
            violation.message = format!("the schema has no {}", quoted(&(start.clone() + last.as_str())));
            violation.steps.extend(
                self.index
                    .by
                    .last()
                    .and_then(|key| Text::copy_of(key, Mark::Output, budget).ok())
                    .map(|key| Step::Key(key.into())),
            );
            violation.help = Some(format!("did you mean `{meant}`?"));
            violation
        }))
    }
}
