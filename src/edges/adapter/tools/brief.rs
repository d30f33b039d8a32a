//! The description of the script tool: the grammar, every tool's name, and as much more as there is room for.

use super::signature::Signature;
use super::sketch::{required_usage, usage};
use super::toolset::Toolset;
use crate::wording::one_line;

/// Some clients cut a description at 2,048 characters, and others at 4,096. Only names may pass the first.
const MOST_BYTES: usize = 2000;
const MOST_BYTES_OF_NAMES: usize = 4000;
const SUMMARY_BYTES: usize = 60;
const WARNING_WORDS: [&str; 8] =
    ["warning", "caution", "danger", "unsafe", "irreversibl", "undone", "permanent", "deprecated"];

const GRAMMAR: &str = r#"Runs a script of calls, one statement a line, all checked before the first call.
TOOL VALUE... key=VALUE: calls and prints. <Required> values go in order; [optional] ones need their key.
x = TOOL ...: keeps the result unprinted; x is its text, x.rows[0].id a part.
§for r in x.rows / §if r.n > 5 and not r.done / §else / §end; §print VALUE; §try TOOL ... (then `failed` says why); §error "why"
Values: "text ${x.id}", 1, true, [1], {k: 1}, (len x.rows).
§help TOOL: its description and result. §help WORD: search. §help: the language."#;

const SHORT_GRAMMAR: &str = "Runs a script, one statement a line: TOOL <required> key=VALUE prints; \
    x = TOOL ... keeps; §print x.a[0]; §for, §if, §end; §help [TOOL|WORD].";

const BARE_GRAMMAR: &str = "Runs calls, one a line; `§help` says how.";

/// The brief of `tools`, within `bytes` if that leaves room for their names.
pub fn of(tools: &[&Signature], toolset: &Toolset, bytes: usize) -> String {
    let described = |tool: &Signature| match summary(&tool.description, SUMMARY_BYTES) {
        summary if summary.is_empty() => usage(tool),
        summary => format!("{} # {summary}", usage(tool)),
    };
    let lines =
        |show: &dyn Fn(&Signature) -> String| tools.iter().map(|tool| format!("\n{}", show(tool))).collect::<String>();
    // Where the description is left out, a mark says that it should be read.
    let mark = |tool: &Signature| if warnings(&tool.description).next().is_some() { "(!)" } else { "" };
    let legend = if tools.iter().all(|tool| mark(tool).is_empty()) { "" } else { "\n(!): read its help first." };
    let marked = |show: fn(&Signature) -> String| {
        legend.to_owned() + &lines(&|tool| format!("{} {}", show(tool), mark(tool)).trim_end().to_owned())
    };
    let names: Vec<_> = tools.iter().map(|tool| format!("{}{}", tool.keyword, mark(tool))).collect();
    let all_names = format!("{legend}\nTools: {}", names.join(" "));
    let (whole, forms, needs) = (lines(&described), marked(usage), marked(required_usage));
    let needs = format!("\nOptional parameters are left out below.{needs}");
    let choices = [
        (GRAMMAR, &whole),
        (GRAMMAR, &forms),
        (SHORT_GRAMMAR, &whole),
        (GRAMMAR, &needs),
        (SHORT_GRAMMAR, &forms),
        (GRAMMAR, &all_names),
        (SHORT_GRAMMAR, &needs),
    ];
    let join = |(grammar, list): (&str, &String)| with_keywords(grammar, toolset) + list;
    if let Some(brief) = choices.into_iter().map(join).find(|brief| brief.len() <= bytes.min(MOST_BYTES)) {
        return brief;
    }
    let is_tight = SHORT_GRAMMAR.len() + all_names.len() > bytes;
    let mut brief = join((if is_tight { BARE_GRAMMAR } else { SHORT_GRAMMAR }, &all_names));
    if brief.len() > MOST_BYTES_OF_NAMES {
        brief.truncate(brief[..brief.floor_char_boundary(MOST_BYTES_OF_NAMES)].rfind(' ').unwrap_or_default());
        brief += &format!(" … ({} in all; search for the others)", names.len());
    }
    brief
}

/// `text` with each `§word` as a script spells that statement: with a `_` after it if a tool has that name.
pub(super) fn with_keywords(text: &str, toolset: &Toolset) -> String {
    let mut parts = text.split('§');
    let mut spelled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (word, rest) = part.split_at(part.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(part.len()));
        let mut word = word.to_owned();
        while toolset.spelled(&word).is_some() {
            word.push('_');
        }
        spelled.extend([&word, rest]);
    }
    spelled
}

/// The sentences that open `prose`, as many as fit in `bytes`, and any that warn. A `…` marks that there is more.
pub fn summary(prose: &str, bytes: usize) -> String {
    let mut kept: Vec<String> = Vec::new();
    for sentence in sentences(prose.split("\n\n").next().unwrap_or_default()) {
        if !kept.is_empty() && kept.iter().map(String::len).sum::<usize>() + sentence.len() > bytes {
            break;
        }
        kept.push(sentence);
    }
    let more: Vec<_> = warnings(prose).filter(|warning| !kept.contains(warning)).collect();
    let summary = [kept, more].concat().join(" ");
    if summary == one_line(prose) { summary } else { format!("{} …", summary.trim_end_matches('.')) }
}

fn warnings(prose: &str) -> impl Iterator<Item = String> {
    sentences(prose).filter(|sentence| WARNING_WORDS.iter().any(|word| sentence.to_lowercase().contains(word)))
}

fn sentences(prose: &str) -> impl Iterator<Item = String> {
    let of_paragraph =
        |paragraph| one_line(paragraph).split_inclusive(". ").map(|it| it.trim_end().to_owned()).collect::<Vec<_>>();
    prose.split("\n\n").flat_map(of_paragraph)
}
