//! Finds functions that can never win, because one that is tried earlier matches whatever they do.

use foldhash::{HashMap, HashSet};

use crate::engine::ground::diagnostic::{Code, Problem, quoted};
use crate::engine::ground::lexical::literal::Literal;
use crate::engine::reading::program::{
    Block, Builtin, Capture, Element, Function, FunctionId, Program, Segment, Shape, Take,
};

/// How many earlier functions of each group one is compared with, which keeps the work linear.
pub(super) const RIVALS: usize = 32;

/// One token of a literal, or a capture.
#[derive(Clone, Copy)]
pub(super) enum PatternToken<'p> {
    Fixed(&'p str),
    Capture(&'p Capture),
}

pub(super) fn functions(program: &Program) -> Vec<Problem> {
    let patterns: Vec<Vec<PatternToken<'_>>> = program.functions.iter().map(tokens).collect();
    let captures = program.functions.iter().flat_map(|function| &function.captures);
    let used_as_type: HashSet<FunctionId> = captures.flat_map(Capture::alternatives).copied().collect();
    let parents = program.functions.iter().flat_map(|function| &function.within);
    let named_blocks: HashSet<FunctionId> = parents.flatten().copied().collect();

    // A rival's opening tokens are the first few of the loser's, so functions are filed in a trie of those.
    let mut trie: HashMap<(usize, &str), usize> = HashMap::default();
    let mut groups: Vec<Vec<FunctionId>> = vec![Vec::new()];
    let mut lints = Vec::new();
    for &id in &program.dispatch.order {
        let mut path = vec![0];
        for token in &patterns[id] {
            let PatternToken::Fixed(text) = *token else { break };
            path.push(*trie.entry((path[path.len() - 1], text)).or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            }));
        }
        let function = &program.functions[id];
        let has_other_use = function.is_closer || function.is_exported || used_as_type.contains(&id);
        let rivals = path.iter().flat_map(|&group| groups[group].iter().rev().take(RIVALS)).filter(|_| !has_other_use);
        // A block with statements of its own wins when the rival's block refuses them.
        let mut rivals =
            rivals.filter(|&&rival| program.functions[rival].block.is_none() || !named_blocks.contains(&id));
        if let Some(&rival) =
            rivals.find(|&&rival| always_wins(&program.functions[rival], &patterns[rival], function, &patterns[id]))
        {
            lints.push(warning(function, &program.functions[rival]));
        }
        groups[path[path.len() - 1]].push(id);
    }
    lints
}

fn warning(loser: &Function, winner: &Function) -> Problem {
    let (name, rival) = (quoted(&loser.name), quoted(&winner.name));
    Problem::new(Code::Lint, format!("function {name} can never win against {rival}"))
        .at(loser.span)
        .label(winner.span, "this is tried first, and matches the same statements")
        .help(format!(
            "give {name} a higher `priority`, a literal of its own or a `within` line; checks of types do not choose"
        ))
}

pub(super) fn tokens(function: &Function) -> Vec<PatternToken<'_>> {
    let each = function.pattern.iter().flat_map(|element| match element {
        Element::Literal(literal) => literal.tokens().iter().map(|token| PatternToken::Fixed(token)).collect(),
        Element::Capture(index) => vec![PatternToken::Capture(&function.captures[*index])],
    });
    each.collect()
}

fn always_wins(
    first: &Function,
    first_tokens: &[PatternToken<'_>],
    second: &Function,
    second_tokens: &[PatternToken<'_>],
) -> bool {
    let stands_there = first.within.is_empty()
        || (!second.within.is_empty() && second.within.iter().all(|&place| first.is_allowed_in(place)));
    if !stands_there
        || first.lookahead.is_some_and(|wanted| second.lookahead != Some(wanted))
        || !block_covers(first, second)
    {
        return false;
    }
    let (options, other_options) = (&first.captures[first.positional..], &second.captures[second.positional..]);
    for (at, &token) in first_tokens.iter().enumerate() {
        let is_last = at + 1 == first_tokens.len();
        match (token, second_tokens.get(at).copied()) {
            (PatternToken::Fixed(text), Some(PatternToken::Fixed(other))) if text == other => {}
            (PatternToken::Capture(tail), Some(other))
                if is_last && is_single(tail, Builtin::Tail) && first.block.is_none() =>
            {
                return tail.is_optional() || !matches!(other, PatternToken::Capture(other) if other.is_optional());
            }
            (PatternToken::Capture(capture), Some(PatternToken::Capture(other)))
                if covers(capture, other, is_last && options.is_empty()) => {}
            (PatternToken::Capture(capture), None) if capture.is_optional() && options.is_empty() => {}
            _ => return false,
        }
    }
    let same_option = |(option, other): (&Capture, &Capture)| {
        (option.role, option.key.tokens(), option.is_required, option.is_positional)
            == (other.role, other.key.tokens(), other.is_required, other.is_positional)
            && covers(option, other, false)
    };
    second_tokens.len() <= first_tokens.len()
        && options.len() == other_options.len()
        && options.iter().zip(other_options).all(same_option)
}

fn is_single(capture: &Capture, builtin: Builtin) -> bool {
    capture.builtin() == Some(builtin) && capture.repeat.is_none()
}

/// Whether `wide` takes exactly the tokens that `narrow` takes, whenever that matches.
fn covers(wide: &Capture, narrow: &Capture, is_last: bool) -> bool {
    use Builtin::{Any, Bool, DottedIdent, Expr, Float, Ident, Int, Raw, String, Word};
    let rounds = |capture: &Capture| capture.repeat.as_ref().map(|repeat| (repeat.min, repeat.sep.tokens().to_vec()));
    let is_same = match (&wide.shape, &narrow.shape) {
        (Shape::Calls(functions), Shape::Calls(others)) => functions == others,
        (Shape::Tokens { take, .. }, Shape::Tokens { take: other, .. }) => match (take, other) {
            (Take::Builtin(Any | Expr), Take::Builtin(Any | Expr)) | (Take::Atom, Take::Atom) => true,
            (Take::Builtin(builtin), Take::Builtin(other)) => builtin == other,
            (Take::Group(pair), Take::Group(other)) => same(&pair[0], &other[0]) && same(&pair[1], &other[1]),
            _ => false,
        },
        _ => false,
    };
    // A wider type may take what an optional or repeated capture would leave for the next one.
    let is_wider = !narrow.is_optional()
        && narrow.repeat.is_none()
        && match (&wide.shape, narrow.builtin()) {
            (Shape::Tokens { take: Take::Atom, .. }, Some(Ident | Raw | Int | Float | Bool)) => true,
            (_, Some(other)) => match (wide.builtin(), other) {
                (Some(Float), Int) | (Some(Ident | Raw), Bool) | (Some(Raw), Ident) => true,
                (Some(Any | Expr | Word), Ident | DottedIdent | Raw | String | Int | Float | Bool) => is_last,
                (Some(DottedIdent), Ident | Bool) => is_last,
                _ => false,
            },
            _ => false,
        };
    (is_same || is_wider) && rounds(wide) == rounds(narrow) && (wide.is_optional() || !narrow.is_optional())
}

fn same(literal: &Literal, other: &Literal) -> bool {
    literal.tokens() == other.tokens()
}

fn block_covers(first: &Function, second: &Function) -> bool {
    match (first.block.as_deref(), second.block.as_deref()) {
        // A flat function is content with the header's line.
        (None, None | Some(Block::Indented { .. } | Block::Verbatim { .. })) => true,
        (Some(Block::Verbatim { closer }), Some(Block::Verbatim { closer: other })) => closer == other,
        (Some(Block::Indented { .. }), Some(Block::Indented { .. })) => {
            let (sections, others) = (first.sections().iter(), second.sections().iter());
            first.closer() == second.closer() && sections.map(|word| &word.text).eq(others.map(|word| &word.text))
        }
        (
            Some(Block::Delimited { open, close, continuations }),
            Some(Block::Delimited { open: a, close: b, continuations: c }),
        ) => {
            same(open, a)
                && same(close, b)
                && continuations.iter().map(|word| word.tokens()).eq(c.iter().map(|word| word.tokens()))
        }
        (Some(Block::Sequence(segments)), Some(Block::Sequence(others))) => {
            segments.len() == others.len()
                && segments.iter().zip(others).all(|pair| match pair {
                    (Segment::Literal(literal), Segment::Literal(other)) => same(literal, other),
                    (Segment::Capture(index), Segment::Capture(other)) => index == other,
                    _ => false,
                })
        }
        _ => false,
    }
}
