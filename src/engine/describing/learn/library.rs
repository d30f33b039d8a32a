//! Puts the text of a library together.

use std::path::Path;

use serde_json::Value as Json;

use super::families::Families;
use super::samples::Sample;
use super::statement::FamilyStatement;
use super::{commonest, draft, function, tally};

/// Macros that the written code calls, by name. Each comes before those that it calls.
const MACROS: [(&str, &str); 8] = [
    (
        "needs",
        "part values\n    let missing = [for it in values if it[1] == null: \"`${it[0]}`\"]\n    \
        if missing: error \"the optional part `${part}` is incomplete: also give ${join ', ' missing}\"\nend",
    ),
    ("present", "items = [for item in items if item != null: item]"),
    ("option", "name value usual = value == null or value == usual ? \"\" : \" ${name}=${toScript value}\""),
    ("orElse", "other value = kind value == kind other ? value : other"),
    ("between", "before after text = kind text == \"string\" ? trimSuffix after (trimPrefix before text)"),
    ("entriesBut", "known map = kind map == \"map\" ? [for it in entries map if not contains it.key known: it]"),
    ("itemWith", "key value rank list\n    let found = where key value (itemsOf list)\n    return found[rank]\nend"),
    ("itemsOf", "list = kind list == \"list\" ? list : []"),
];

/// Where the `example` block goes: before the first function.
const FIRST_FUNCTION: &str = "\n# Learned from ";

/// The bundled library for files of the kind that most samples have.
pub(super) fn bundled_kind(samples: &[Sample<'_>]) -> Option<&'static str> {
    let kind = |document: &Json| {
        let has = |key| document.get(key).is_some();
        let is_service = |service: &Json| service.get("image").or(service.get("build")).is_some();
        match () {
            () if has("apiVersion") && has("kind") => Some("kubernetes"),
            () if has("on") && has("jobs") => Some("github-actions"),
            () if has("openapi") && has("info") => Some("openapi"),
            () => document["services"].as_object()?.values().any(is_service).then_some("compose"),
        }
    };
    let (kind, count) = commonest(samples.iter().filter_map(|sample| kind(&sample.documents[0])))?;
    (2 * count >= samples.len()).then_some(kind)
}

pub(super) fn write(
    samples: &[Sample<'_>],
    families: &Families<'_>,
    statements: &[FamilyStatement<'_>],
    kind: Option<&str>,
) -> String {
    let is_json = |sample: &Sample<'_>| {
        let is_named_so = Path::new(sample.source.name()).extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        is_named_so && sample.documents.len() == 1
    };
    let extension = if samples.iter().all(is_json) { "json" } else { "yaml" };
    let keywords: Vec<_> = statements.iter().map(|statement| statement.keyword.as_str()).collect();
    let mut text = format!("description \"Files in this project's own style: {}\"\n", keywords.join(", "));
    text += &format!("extension {extension}\nsealed\nallow set\nallow document\n");
    text.extend(kind.map(|kind| format!("import \"{kind}/risks.capy\"\n")));
    text += "\ncomments\n    line \"#\"\nend\n\n";

    let mut comments = shared(samples, |sample| &sample.comments);
    for statement in statements {
        let samples = if families.by_document { "documents" } else { "files" };
        text += &format!("{} {} {samples}.\n", FIRST_FUNCTION.trim(), statement.rows);
        text += &function::write(statement, None, &mut comments);
    }
    if !comments.is_empty() {
        text += "# The files also have these comments.\n";
        text.extend(comments.iter().map(|(_, comment)| format!("{comment}\n")));
        text += "\n";
    }
    let mut heading = shared(samples, |sample| &sample.heading);
    heading.retain(|line| !line.contains("${"));
    if heading.iter().any(|line| line.contains(char::is_alphanumeric)) {
        let lines: String = heading.iter().map(|line| format!("        {line}\n")).collect();
        text += &format!("file_template\n    template\n{lines}\n    end\n    write body\nend\n\n");
    }
    text += &draft::write(families, statements);
    for (name, rest) in MACROS {
        if ["(", "= ", "in "].iter().any(|before| text.contains(&format!("{before}{name} "))) {
            text += &format!("macro {name} {rest}\n\n");
        }
    }
    text
}

/// The comments that most files have, in the order of the file that has most of them.
fn shared<'s, T: Clone + Eq + std::hash::Hash + 's>(
    samples: &'s [Sample<'s>],
    of: impl Fn(&'s Sample<'s>) -> &'s Vec<T>,
) -> Vec<T> {
    let counts = tally(samples.iter().flat_map(|sample| tally(of(sample))).map(|(comment, _)| comment));
    let usual: foldhash::HashSet<_> =
        counts.into_iter().filter(|it| it.1 > 1 && 2 * it.1 > samples.len()).map(|it| it.0).collect();
    let kept =
        samples.iter().map(|sample| of(sample).iter().filter(|it| usual.contains(it)).cloned().collect::<Vec<_>>());
    kept.max_by_key(Vec::len).unwrap_or_default()
}

/// Adds a script of middling size as the example of the brief.
pub(super) fn with_example<'s>(library: &str, scripts: impl Iterator<Item = &'s str>) -> String {
    let statements =
        |script: &'s str| script.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>();
    let mut scripts: Vec<_> =
        scripts.filter(|it| !it.contains('`') && !it.contains("document ")).map(statements).collect();
    scripts.sort_by_key(|lines| lines.concat().len());
    let Some(lines) = scripts.get(scripts.len().saturating_sub(1) / 2) else { return library.to_owned() };
    let lines: String = lines.iter().map(|line| format!("    {line}\n")).collect();
    library.replacen(FIRST_FUNCTION, &format!("\nexample\n{lines}end\n{FIRST_FUNCTION}"), 1)
}
