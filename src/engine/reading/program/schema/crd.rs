//! The schemas inside CustomResourceDefinitions, as a Kubernetes server applies them.

use serde_json::{Map, Value as Json, json};

/// What tells the kind of a document.
pub(super) const KEYS: [&str; 2] = ["apiVersion", "kind"];

/// One schema with a definition for each version of each kind. `None` if no document defines one.
pub(super) fn to_schema(documents: &[Json]) -> Option<Json> {
    let listed = documents.iter().flat_map(|document| document["items"].as_array()).flatten();
    let mut definitions = Map::new();
    for document in documents.iter().chain(listed).filter(|document| document["kind"] == "CustomResourceDefinition") {
        let spec = &document["spec"];
        for version in spec["versions"].as_array().into_iter().flatten() {
            let mut schema = version["schema"]["openAPIV3Schema"].clone();
            close(&mut schema, true);
            let (group, kind) = (spec["group"].as_str()?, spec["names"]["kind"].as_str()?);
            definitions.insert(format!("{group}/{} {kind}", version["name"].as_str()?), schema);
        }
    }
    (!definitions.is_empty()).then(|| json!({ "$defs": definitions }))
}

/// A server refuses the keys that a definition does not list, but every resource has three of its own.
fn close(schema: &mut Json, is_root: bool) {
    let is_resource = is_root || schema["x-kubernetes-embedded-resource"] == true;
    let is_open = schema["x-kubernetes-preserve-unknown-fields"] == true;
    let Json::Object(keywords) = schema else { return };
    for keyword in ["items", "additionalProperties"] {
        keywords.get_mut(keyword).into_iter().for_each(|inner| close(inner, false));
    }
    let Some(Json::Object(properties)) = keywords.get_mut("properties") else { return };
    properties.values_mut().for_each(|inner| close(inner, false));
    if is_resource {
        properties.extend(KEYS.into_iter().chain(["metadata"]).map(|key| (key.to_owned(), Json::Bool(true))));
    }
    keywords.entry("additionalProperties").or_insert(is_open.into());
}
