//! What `help` prints: the language, one tool in full, or the tools that match some words.

use std::cmp::Reverse;

use super::brief::{summary, with_keywords};
use super::grants::Grants;
use super::signature::Signature;
use super::sketch::{sketch, usage};
use super::toolset::Toolset;
use crate::Diagnostic;

const LANGUAGE: &str = include_str!("language.txt");
const HELPERS: &str = "len, first, last, reverse, sort, unique, sortBy FIELD, where FIELD VALUE, having FIELD, \
    lacking FIELD, pluck FIELD, concat A B, keys, contains PART, join SEPARATOR, trim, upper, lower, \
    replace OLD NEW, startsWith PREFIX, endsWith SUFFIX, default FALLBACK, toJSON, sqlString, shellQuote, urlEncode; \
    but split TEXT SEPARATOR";
const SKETCHED_PARTS: usize = 400;
const SUMMARY_BYTES: usize = 120;
const MATCHES: usize = 10;

pub(super) fn on(topic: &str, toolset: &Toolset, grants: Option<&Grants>) -> Result<String, Diagnostic> {
    let is_callable = |tool: &Signature| grants.is_none_or(|grants| grants.cover(tool));
    // A model must not learn from us of a tool that its client hides.
    let tools =
        || toolset.signatures.iter().map(|tool| &**tool).filter(|tool| grants.is_none() || !tool.needs_client());
    let remark = |tool: &Signature| match is_callable(tool) {
        true => String::new(),
        false => format!(" (not in scripts: call the tool {} by itself)", tool.direct_name),
    };
    let words: Vec<_> = topic.split([' ', '\t', ',', '"', '\'', '`']).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        let names: Vec<_> = tools().filter(|tool| is_callable(tool)).map(|tool| tool.keyword.as_str()).collect();
        return Ok(format!("{}{HELPERS}\n\nTools: {}\n", with_keywords(LANGUAGE, toolset), names.join(" ")));
    }
    let named = words.iter().map(|word| tools().find(|tool| tool.keyword == *word));
    if let Some(named) = named.collect::<Option<Vec<_>>>() {
        return Ok(named.into_iter().map(|tool| in_full(tool, &remark(tool))).collect::<Vec<_>>().join("\n"));
    }
    let mut found: Vec<_> = tools().map(|tool| (score(tool, &words), tool)).filter(|(score, _)| *score > 0).collect();
    if found.is_empty() {
        return Err(toolset.unknown(&words.join(" ")));
    }
    found.sort_by_key(|(score, _)| Reverse(*score));
    let line = |tool| format!("{}{} # {}\n", usage(tool), remark(tool), summary(&tool.description, SUMMARY_BYTES));
    let mut text: String = found.iter().take(MATCHES).map(|(_, tool)| line(tool)).collect();
    if let Some(others @ [_, ..]) = found.get(MATCHES..) {
        text += &format!("and {} more; another word narrows the search\n", others.len());
    }
    Ok(text)
}

/// A word counts most in the name.
fn score(tool: &Signature, words: &[&str]) -> usize {
    let parameters: String = tool.parameters.fields.iter().flat_map(|it| [&*it.name, " ", &it.description]).collect();
    let places = [(&tool.keyword, 4), (&tool.description, 2), (&parameters, 1)];
    let places = places.map(|(text, weight)| (text.to_lowercase(), weight));
    let weight = |word: String| places.iter().find(|(text, _)| text.contains(&word)).map(|(_, weight)| weight);
    words.iter().filter_map(|word| weight(word.to_lowercase())).sum()
}

fn in_full(tool: &Signature, remark: &str) -> String {
    let mut lines = vec![usage(tool) + remark, tool.description.clone()];
    for (key, field) in tool.keys.iter().zip(&tool.parameters.fields) {
        let about = Some(field.about()).filter(|about| !about.is_empty()).map(|about| format!(" # {about}"));
        let shape = sketch(&field.shape, &tool.input, SKETCHED_PARTS);
        lines.push(format!("  {key}: {shape}{}", about.unwrap_or_default()));
        lines.extend(tool.input.notes(&field.shape).into_iter().map(|note| format!("    {note}")));
    }
    if let Some(output) = &tool.output {
        lines.push(format!("result: {}", sketch(&output.root, output, SKETCHED_PARTS)));
        lines.extend(output.notes(&output.root).into_iter().map(|note| format!("    {note}")));
    }
    lines.into_iter().filter(|line| !line.is_empty()).map(|line| line + "\n").collect()
}
