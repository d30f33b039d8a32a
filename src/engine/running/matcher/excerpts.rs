//! The parts of a library's reference that an error brings along, so that the next try needs no look at the whole.

use crate::engine::ground::diagnostic::{clip, quoted};
use crate::engine::reading::program::notation::{short_choice, signature};
use crate::engine::reading::program::rules::{self, Rules};
use crate::engine::reading::program::{Builtin, Capture, FunctionId, Program, Role, Shape};

/// How many statements a list shows with their forms.
const FORMS_LISTED: usize = 24;

const DESCRIPTION_CHARACTERS: usize = 240;

/// How a statement is written, and what it does.
pub(super) fn form(program: &Program, id: FunctionId) -> String {
    let form = format!("the form is `{}`", signature(program, id));
    match gist(&program.functions[id].description) {
        description if description.is_empty() => form,
        description => format!("{form}: {description}"),
    }
}

/// What a capture takes, unless the name of its type says it all.
pub(super) fn type_of(program: &Program, capture: &Capture) -> Option<String> {
    let name = &capture.type_name;
    let (take, declared) = match &capture.shape {
        Shape::Tokens { take, declared } => (take, *declared),
        Shape::Calls(alternatives) => {
            let forms = alternatives.iter().take(FORMS_LISTED).map(|&id| format!("`{}`", signature(program, id)));
            return Some(format!("`{}` takes {}", capture.name, forms.collect::<Vec<_>>().join(" or ")));
        }
    };
    let Some(id) = declared else {
        let meaning = rules::meaning(take).filter(|_| capture.builtin() != Some(Builtin::String));
        return meaning.map(|(_, meaning)| format!("`{name}` is {meaning}"));
    };
    let rules = Rules::of(program, declared);
    // The form shows a short choice in the place of its name.
    if rules.description.is_empty() && short_choice(program, id).is_some() {
        return None;
    }
    let clauses = rules.clauses(program, take, rules.description.is_empty()).join(", ");
    let description = Some(gist(rules.description)).filter(|description| !description.is_empty());
    let description = description.map(|description| format!(": {description}")).unwrap_or_default();
    Some(format!("`{name}` is {}{description}", clip(&clauses, DESCRIPTION_CHARACTERS)))
}

/// The forms of the statements that may stand in a block of `parent`, a line each. `None` if they are too many.
pub(super) fn statements_in(program: &Program, parent: Option<FunctionId>) -> Option<String> {
    let is_allowed =
        |&id: &FunctionId| rules::is_statement(&program.functions[id]) && program.functions[id].is_allowed_in(parent);
    let allowed: Vec<_> = (0..program.functions.len()).filter(is_allowed).take(FORMS_LISTED + 1).collect();
    let lines = allowed.iter().map(|&id| format!("\n  {}", signature(program, id)));
    (1..=FORMS_LISTED).contains(&allowed.len()).then(|| format!("expected one of:{}", lines.collect::<String>()))
}

/// Says so if `word` is no statement but an option or a flag: of the block around it, or else of a statement in that.
pub(super) fn option_named(program: &Program, word: &str, parent: Option<FunctionId>) -> Option<String> {
    let allowed = (0..program.functions.len()).filter(|&id| program.functions[id].is_allowed_in(parent));
    parent.into_iter().chain(allowed).find_map(|id| {
        let function = &program.functions[id];
        let option = function.captures[function.positional..].iter().find(|option| option.key.text() == word)?;
        let role = if option.role == Role::Flag { "a flag" } else { "an option" };
        Some(format!("{} is {role}, and stands on the line of `{}`", quoted(word), signature(program, id)))
    })
}

fn gist(description: &str) -> String {
    clip(description, DESCRIPTION_CHARACTERS).replace('\n', " ")
}
