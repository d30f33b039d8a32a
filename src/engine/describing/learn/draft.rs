//! Writes the macros with which `capy import` drafts a script for a file that the library has not seen.

use super::arguments::Argument;
use super::code::Snippet;
use super::families::Families;
use super::names::joined;
use super::pattern;
use super::statement::FamilyStatement;

pub(super) fn write(families: &Families<'_>, statements: &[FamilyStatement<'_>]) -> String {
    let mut text = "# The rest is for `capy import`: it reads the arguments back from a file.\n".to_owned();
    text += match families.by_document {
        true => "macro draft all\n    for document in all\n        let documents = [document]\n",
        false => "macro draft all files\n    for file in files\n        let documents = file.documents\n",
    };
    for (index, (family, statement)) in families.list.iter().zip(statements).enumerate() {
        let keyword = if index == 0 { "if" } else { "else if" };
        text += &format!("        {keyword} {}: write ({} documents)\n", family.test, macro_name(statement));
    }
    text += "    end\nend\n\n";
    text + &statements.iter().map(|statement| write_macro(statement, 0)).collect::<String>()
}

fn macro_name(statement: &FamilyStatement<'_>) -> String {
    joined("draft", &statement.name)
}

/// Whether the statement needs the first argument of the one around it.
fn inherits(statement: &FamilyStatement<'_>) -> bool {
    statement.arguments.first().is_some_and(|it| it.is_inherited)
        && (is_needed(statement, 0) || statement.fillings.iter().any(|filling| filling.uses(0)))
}

/// Whether the default or the frame of another argument uses this one.
fn is_needed(statement: &FamilyStatement<'_>, index: usize) -> bool {
    statement.arguments.iter().any(|other| {
        let frame = other.frame.iter().flat_map(|frame| [&frame.before, &frame.after]);
        other.default.iter().any(|it| it.uses(index))
            || frame.flat_map(|it| pattern::arguments_in(it)).any(|it| it == index)
    })
}

fn write_macro(statement: &FamilyStatement<'_>, depth: usize) -> String {
    let (arguments, mut lines) = (&statement.arguments, Vec::new());
    let is_bound = |index| statement.positional.contains(&index) || is_needed(statement, index);
    let default = |argument: &Argument| argument.default.as_ref().map(|default| statement.whole_code_of(default));
    for (_, argument) in arguments.iter().enumerate().filter(|(index, it)| !it.is_inherited && is_bound(*index)) {
        let lead = format!("let {} = {}", argument.name, reading(statement, argument));
        lines.push(default(argument).map_or_else(|| Snippet::atom(&lead), |it| it.between(&format!("{lead} ?? "), "")));
    }
    let values: String =
        statement.positional.iter().map(|&it| format!(" ${{toScript {}}}", arguments[it].name)).collect();
    lines.push(Snippet::atom(format!("write \"{}{}{values}\"", "  ".repeat(depth), statement.keyword)));
    for argument in statement.options().into_iter().map(|index| &arguments[index]) {
        let lead = format!("write (option \"{}\" {} ", argument.name, reading(statement, argument));
        lines.push(default(argument).unwrap_or_else(|| Snippet::atom("null")).between(&lead, ")"));
    }
    for flag in &statement.flags {
        let optional = &statement.table.optionals[flag.optionals[0]];
        let outer = optional.place.within.last().filter(|_| flag.takes_away).map(|&it| &statement.table.optionals[it]);
        let outer = outer.map_or(String::new(), |outer| format!("{} and ", outer.tests[0]));
        let test = &optional.tests[usize::from(flag.takes_away)];
        lines.push(Snippet::atom(format!("if {outer}{test}: write \" {}\"", flag.name)));
    }
    lines.push(Snippet::atom("write \"\\n\""));
    for (child, repetition) in statement.children.iter().zip(&statement.table.repetitions) {
        let first = statement.positional.first().filter(|_| inherits(child)).map(|&index| &arguments[index].name);
        let parent = first.map_or(String::new(), |name| format!(" {{{name}: {name}}}"));
        lines.push(Snippet::atom(format!(
            "for item in {}: write ({} item{parent})",
            repetition.place.path,
            macro_name(child)
        )));
    }
    let mut body: String = lines.iter().map(|line| line.laid_out(4) + "\n").collect();
    for (name, expression) in statement.table.bindings.iter().rev() {
        if has_word(&body, name) {
            body.insert_str(0, &format!("    let {name} = {expression}\n"));
        }
    }
    let parameters = if depth == 0 {
        "documents"
    } else if inherits(statement) {
        "item parent"
    } else {
        "item"
    };
    let children: String = statement.children.iter().map(|child| write_macro(child, depth + 1)).collect();
    format!("macro {} {parameters}\n{body}end\n\n{children}", macro_name(statement))
}

fn has_word(code: &str, word: &str) -> bool {
    code.match_indices(word).any(|(at, _)| !code[at + word.len()..].starts_with(char::is_alphanumeric))
}

/// The value of an argument in a file. One that is needed but missing gets a stand-in, which `set` then corrects.
fn reading(statement: &FamilyStatement<'_>, argument: &Argument) -> String {
    let mut code = argument.place.path.clone();
    if let Some(frame) = &argument.frame {
        code = format!("(between {} {} {code})", statement.spell(&frame.before), statement.spell(&frame.after));
    }
    let sure = match argument.kind {
        "word" => format!("(orElse \"none\" {code})"),
        "int" => format!("(orElse 0 {code})"),
        "bool" => format!("(orElse false {code})"),
        _ => format!("({code} ?? 0)"),
    };
    let tests = statement.parts_needing(argument).map(|part| part.tests[0].as_str());
    match tests.collect::<Vec<_>>().join(" or ") {
        _ if argument.is_required() => sure,
        test if test.is_empty() => code,
        test => format!("({test} ? {sure})"),
    }
}
