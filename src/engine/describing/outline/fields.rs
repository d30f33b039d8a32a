//! What could be typed in a `set` or `unset` line. A trial with a probe in the line's place tells where its path leads.

use super::HighlightKind;
use super::suggest::{Suggestion, Suggestions};
use crate::engine::describing::trial::Trial;
use crate::engine::ground::data::path::{self, Step};
use crate::engine::ground::data::script::is_bare;
use crate::engine::ground::data::walk::find;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::source::Source;
use crate::engine::ground::value::Value;
use crate::engine::job::Job;

/// A key or a value that no document has, and its spelling in a script.
const PROBE: (&str, &str) = ("\u{2}", "\"\\u0002\"");

impl Job<'_> {
    /// `None` outside such a line.
    pub(super) fn suggest_fields(&self, script: &Source<'_>, offset: usize) -> Option<Suggestions> {
        self.library.program().settings.allow_set?;
        let text = script.text();
        let start = offset - text[..offset].rsplit('\n').next()?.trim_start().len();
        let end = text[offset..].find('\n').map_or(text.len(), |length| offset + length);
        let (keyword, words) =
            text[start..offset].split_once(' ').filter(|(word, _)| matches!(*word, "set" | "unset"))?;
        let (earlier, word) = words.rsplit_once(' ').unwrap_or(("", words));
        let below = earlier
            .split_whitespace()
            .next()
            .filter(|first| keyword == "set" && path::length(first) == Some(first.len()));
        let under = |path: &str| {
            let below = below.unwrap_or_default();
            format!(
                "{below}{}{path}",
                if below.is_empty() || path.is_empty() || path.starts_with('[') { "" } else { "." }
            )
        };
        let probe = |line: String| {
            let probed = Source::new(script.name(), [&text[..start], &line, &text[end..]].concat());
            self.try_out(script.folder().into_iter().fold(probed, Source::in_folder), offers).unwrap_or_default()
        };
        let values = |path: &str| probe(format!("set {} {}", under(path), PROBE.1));
        let (typed, found) = match word.rsplit_once('=').filter(|(_, typed)| !typed.contains(']')) {
            Some((path, typed)) => (typed, values(path)),
            None => {
                let (path, typed) = word.rsplit_once('.').unwrap_or(("", word));
                let mut found = probe(format!("set {}[{}] 0", under(path), PROBE.1));
                found.retain(|offer| offer.kind == HighlightKind::Property || under(path).is_empty());
                found.extend(
                    (below == Some(earlier.trim()) && path.is_empty()).then(|| values("")).into_iter().flatten(),
                );
                (typed, found)
            }
        };
        Some(Suggestions::new(offset - typed.len()..offset, typed, found))
    }
}

fn offers(trial: &Trial<'_>) -> Fallible<Vec<Suggestion>> {
    let (budget, mut offers) = (trial.script.budget, Vec::new());
    let is_probed = |value: &Value<'_>| match value {
        Value::Map(map) => map.field(PROBE.0).is_some(),
        Value::Text(text) => text.as_str() == PROBE.0,
        _ => false,
    };
    for (document, file) in &trial.documents {
        let Some(steps) = find(document, budget, is_probed)? else { continue };
        let probed = steps.iter().try_fold(document, |value, step: &Step<'_>| Some(step.follow(value)?.0));
        let map = if let Some(Value::Map(map)) = probed { Some(map) } else { None };
        let mut keys: Vec<_> =
            map.into_iter().flat_map(|map| map.in_order()).map(|(key, _)| key.as_str().to_owned()).collect();
        for used in trial.script.program.documents.schemas.iter() {
            if used.covers(document, file, budget)? {
                let choices = used.schema.choices(document, &steps, budget)?;
                keys.extend(choices.keys.into_iter().filter(|_| map.is_some()));
                let spelled = |value: serde_json::Value| match value.as_str() {
                    Some(text) if is_bare(text) => text.to_owned(),
                    _ => value.to_string(),
                };
                let values = choices.values.into_iter().filter(|_| map.is_none());
                offers.extend(values.map(|value| Suggestion::new(spelled(value), HighlightKind::Choice, "")));
            }
        }
        offers.extend(keys.iter().filter(|key| *key != PROBE.0).map(|key| {
            let mut spelled = String::new();
            path::push_key(key, &mut spelled);
            // A key in quotes may follow a dot, which has been typed.
            let spelled =
                if spelled.starts_with('[') { serde_json::Value::from(key.as_str()).to_string() } else { spelled };
            Suggestion::new(spelled, HighlightKind::Property, "")
        }));
        let line = map.and_then(|map| map.field(PROBE.0)?.origin.get()).and_then(|origin| trial.statement(origin));
        offers.extend(line.map(|line| parts(trial, line.parent)).transpose()?.into_iter().flatten());
    }
    Ok(offers)
}

/// The names of the parts that a block, or else the script, makes.
fn parts(trial: &Trial<'_>, block: Option<usize>) -> Fallible<Vec<Suggestion>> {
    let mut parts = Vec::new();
    for (document, _) in &trial.documents {
        find(document, trial.script.budget, |value| {
            if let Value::Map(map) = value
                && let Some(name) = &map.part
                && (block.is_none()
                    || map.origin.get().is_some_and(|it| trial.outward(it).any(|it| Some(it.start) == block)))
            {
                parts.push(Suggestion::new(name.as_str(), HighlightKind::Variable, "part"));
            }
            false
        })?;
    }
    Ok(parts)
}
