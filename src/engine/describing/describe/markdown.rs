//! The full reference in Markdown. Whatever the library's author wrote stays text.

use super::brief::{legend, limits};
use crate::engine::reading::program::notation::{self, Signatures};
use crate::engine::reading::program::rules::{self, Rules};
use crate::engine::reading::program::{Capture, Function, FunctionId, Program, Role, Shape, TypeId};

pub(super) fn write(program: &Program, file_name: &str) -> String {
    let settings = &program.settings;
    let mut blocks = vec![format!("# {}", text(settings.name.as_deref().unwrap_or(file_name)))];
    if let Some(description) = &settings.description {
        // The layout of lines after the first may matter.
        let (summary, example) = description.split_once('\n').unwrap_or((description.as_str(), ""));
        blocks.push(text(summary));
        if !example.trim().is_empty() {
            blocks.push(fenced(example.trim_matches('\n')));
        }
    }
    blocks.extend(settings.example.iter().map(|example| fenced(example.text.trim_end())));
    let version = settings.version.iter().map(|version| format!("- Version: {}", text(version)));
    let extension = settings.extension.iter().map(|extension| format!("- Output: {}", code(&extension.text)));
    let files = program.files.iter().map(|file| format!("- File: {}", code(&file.name.text)));
    blocks.push(version.chain(extension).chain(files).collect::<Vec<_>>().join("\n"));
    blocks.push(text(&legend(program).join(" ")));

    let inlined = |id: TypeId| notation::short_choice(program, id);
    let notation = Signatures { program, is_terse: false, inlined: &inlined };
    let statements = program.functions.iter().filter(|function| rules::is_statement(function));
    section(
        &mut blocks,
        "Statements",
        statements.flat_map(|function| entry(program, function, &notation.statement(function))),
    );
    let closers = program.functions.iter().filter(|function| function.is_closer && !function.is_fragment);
    section(&mut blocks, "Closers", closers.flat_map(|function| entry(program, function, &notation.header(function))));
    let fragments = program.functions.iter().filter(|function| function.is_fragment);
    section(
        &mut blocks,
        "Fragments",
        fragments.flat_map(|function| entry(program, function, &notation.header(function))),
    );
    section(&mut blocks, "Types", (0..program.types.len()).flat_map(|id| declared_type(program, id)));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn section(blocks: &mut Vec<String>, title: &str, content: impl Iterator<Item = String>) {
    let mut content = content.peekable();
    if content.peek().is_some() {
        blocks.push(format!("## {title}"));
        blocks.extend(content);
    }
}

fn entry(program: &Program, function: &Function, shape: &str) -> [String; 4] {
    let mut facts: Vec<String> = function.captures.iter().map(|capture| input(program, capture)).collect();
    if !function.within.is_empty() {
        let place = |parent: &Option<FunctionId>| match *parent {
            Some(id) => format!("in {}", code(&program.functions[id].name)),
            None => "at the top level".to_owned(),
        };
        facts.push(format!("- Stands {}", function.within.iter().map(place).collect::<Vec<_>>().join(" or ")));
    }
    facts.extend(limits(function).into_iter().map(|limit| format!("- Rule: {limit}")));
    if function.is_exported {
        facts.push("- Served as a tool".to_owned());
    }
    [format!("### {}", code(&function.name)), fenced(shape), text(&function.description), facts.join("\n")]
}

fn input(program: &Program, capture: &Capture) -> String {
    let name = if capture.role == Role::Positional { &capture.name } else { capture.key.text() };
    let mut traits = vec![match &capture.shape {
        _ if capture.role == Role::Flag => "flag".to_owned(),
        Shape::Tokens { take, declared: None } if let Some((name, meaning)) = rules::meaning(take) => {
            format!("{}: {}", code(name), text(meaning))
        }
        Shape::Calls(choice) if notation::named_alternatives(program, choice).len() < choice.len() => {
            "a statement".to_owned()
        }
        _ => code(&capture.type_name),
    }];
    if capture.repeat.is_some() {
        traits.push("repeated".to_owned());
    }
    match &capture.default {
        Some(preset) => traits.push(format!("default {}", code(&preset.text))),
        None if capture.role != Role::Flag && !rules::must_be_given(capture) => traits.push("optional".to_owned()),
        None => {}
    }
    let colon = if capture.description.is_empty() { "" } else { ": " };
    format!("- {} ({}){colon}{}", code(name), traits.join("; "), text(&capture.description))
}

fn declared_type(program: &Program, id: TypeId) -> [String; 3] {
    let (declared, rules) = (&program.types[id], Rules::of(program, Some(id)));
    let mut clauses = rules.clauses(program, &declared.take, true).into_iter();
    let takes = clauses.next().map(|clause| format!("- Takes {}", code(&clause)));
    let meaning = rules::meaning(&declared.take).filter(|_| rules.options.is_empty());
    let meaning = meaning.map(|(name, meaning)| format!("- {} is: {}", code(name), text(meaning)));
    let names = clauses.map(|clause| format!("- Names: {}", text(&clause)));
    let variable_kinds = rules.variables.into_iter().flat_map(|variables| &variables.path);
    let variables = variable_kinds
        .map(|&kind| format!("- Also takes a declared {}, or a path into one", text(&program.name_kinds[kind])));
    let facts: Vec<String> = takes.into_iter().chain(meaning).chain(names).chain(variables).collect();
    [format!("### {}", code(&declared.name)), text(rules.description), facts.join("\n")]
}

pub(crate) fn text(raw: &str) -> String {
    crate::engine::ground::helpers::markdown_text(raw).collect()
}

fn code(raw: &str) -> String {
    let line = raw.replace(char::is_control, " ");
    let fence = "`".repeat(longest_backtick_run(&line) + 1);
    let pad = if fence.len() > 1 || line.is_empty() { " " } else { "" };
    format!("{fence}{pad}{line}{pad}{fence}")
}

pub(crate) fn fenced(raw: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(raw).max(2) + 1);
    let lines = raw.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), " ");
    format!("{fence}text\n{lines}\n{fence}")
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or_default()
}
