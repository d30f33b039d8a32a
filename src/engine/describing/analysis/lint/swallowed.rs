//! Finds functions whose `tail` takes statements that have the shape of another function.

use foldhash::HashMap;

use super::shadowed::{PatternToken, RIVALS, tokens};
use crate::engine::ground::diagnostic::{Code, Problem, quoted};
use crate::engine::ground::lexical::lexer::is_word;
use crate::engine::reading::program::{Builtin, Capture, Function, FunctionId, Program, Shape};

pub(super) fn statements(program: &Program) -> Vec<Problem> {
    // The functions that are tried later, by their first token if that is fixed.
    let mut later: HashMap<Option<&str>, Vec<FunctionId>> = HashMap::default();
    let mut lints = Vec::new();
    for &id in program.dispatch.order.iter().rev() {
        let function = &program.functions[id];
        let keyword = function.keyword().map(|literal| literal.first_token());
        if let [before @ .., PatternToken::Capture(tail)] = tokens(function).as_slice()
            && tail.builtin() == Some(Builtin::Tail)
            && function.block.is_none()
        {
            let groups = keyword.map(Some).into_iter().chain([None]).filter_map(|key| later.get(&key));
            let mut rivals = groups.flat_map(|group| group.iter().rev().take(RIVALS)).map(|&id| &program.functions[id]);
            lints.extend(rivals.find_map(|rival| Some(warning(function, rival, &swallowed(function, before, rival)?))));
        }
        later.entry(keyword).or_default().push(id);
    }
    lints
}

/// A statement of `rival` that `function` takes, where `before` is its pattern up to the tail.
fn swallowed(function: &Function, before: &[PatternToken<'_>], rival: &Function) -> Option<String> {
    let shares_a_place = function.within.is_empty() || function.within.iter().any(|&place| rival.is_allowed_in(place));
    // Different priorities are the author's own answer.
    if !shares_a_place || function.priority != rival.priority {
        return None;
    }
    let own = tokens(rival);
    let (start, rest) = own.split_at_checked(before.len())?;
    rest.iter().find(|token| matches!(token, PatternToken::Fixed(_)))?;
    let shared = before.iter().zip(start).map(|pair| match pair {
        (PatternToken::Fixed(text), PatternToken::Fixed(other)) => (text == other).then_some(*pair.0),
        (PatternToken::Fixed(text), PatternToken::Capture(capture))
        | (PatternToken::Capture(capture), PatternToken::Fixed(text)) => {
            (takes_a_word(capture) && is_word(text)).then_some(PatternToken::Fixed(text))
        }
        (PatternToken::Capture(capture), PatternToken::Capture(other)) => {
            let is_alike = capture.builtin().is_some() && capture.builtin() == other.builtin();
            (is_alike || (takes_a_word(capture) && takes_a_word(other))).then_some(*pair.1)
        }
    });
    let spelled = shared.chain(rest.iter().copied().map(Some)).map(|token| match token? {
        PatternToken::Fixed(text) => Some(text.to_owned()),
        PatternToken::Capture(capture) => Some(format!("<{}>", capture.name)),
    });
    Some(spelled.collect::<Option<Vec<_>>>()?.join(" "))
}

fn takes_a_word(capture: &Capture) -> bool {
    matches!(capture.shape, Shape::Tokens { .. }) && !capture.builtin().is_some_and(Builtin::is_scalar)
}

fn warning(function: &Function, rival: &Function, statement: &str) -> Problem {
    let (name, other) = (quoted(&function.name), quoted(&rival.name));
    Problem::new(Code::Lint, format!("the `tail` of {name} takes {}, a statement of {other}", quoted(statement)))
        .at(function.span)
        .label(rival.span, "this is tried later")
        .help(format!("give {other} a higher `priority`; a higher one for {name} says that this is meant"))
}
