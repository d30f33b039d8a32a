//! Finds the patterns of a schema that Capy cannot hold a document to.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::Schema;
use super::pattern::SchemaPattern;
use crate::engine::ground::diagnostic::{Code, Problem, listed, quoted};

/// No more patterns than this are compiled only to see whether that works.
const MOST_TRIED: usize = 50;

impl Schema {
    /// A warning that names those patterns, if there are any.
    pub fn unchecked(&self) -> Option<Problem> {
        let loaded = may_exceed_re2(self.source.text()).then(|| self.load().ok())??;
        let whole: Json = serde_json::from_str(loaded.json).ok()?;
        let (mut pending, mut patterns) = (vec![&whole], BTreeSet::new());
        while let Some(value) = pending.pop() {
            pending.extend(value.as_array().into_iter().flatten());
            pending.extend(value.as_object().into_iter().flat_map(|keywords| keywords.values()));
            let of_keys = value["patternProperties"].as_object().into_iter().flat_map(|map| map.keys());
            patterns
                .extend(of_keys.map(String::as_str).chain(value["pattern"].as_str()).filter(|it| may_exceed_re2(it)));
        }
        let unknown =
            patterns.into_iter().take(MOST_TRIED).filter(|source| !SchemaPattern::new(source).is_understood());
        let unknown = Some(listed(unknown.map(quoted), "or")).filter(|list| !list.is_empty())?;
        let problem =
            Problem::new(Code::Lint, format!("documents are not held to the pattern {unknown} of this schema"));
        Some(problem.help("a pattern may have what RE2 has, and lookaheads right after its `^`"))
    }
}

/// Whether it has a sign of a look-around or a back-reference.
fn may_exceed_re2(text: &str) -> bool {
    ["(?=", "(?!", "(?<=", "(?<!", r"\1", r"\k<"].iter().any(|sign| text.contains(sign))
}
