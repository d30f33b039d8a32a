//! What could be typed at one place of a library.

use super::tokens::{MODIFIERS, part_after};
use super::{LibraryText, helper_signature};
use crate::engine::describing::outline::TokenKind::{self, Comment, Function, Keyword, Property, Type, Variable};
use crate::engine::describing::outline::symbol::token_at;
use crate::engine::describing::outline::{Suggestion, Suggestions};
use crate::engine::ground::helpers::Helper;
use crate::engine::reading::program::Builtin;
use crate::engine::reading::program::body::Given;
use crate::engine::reading::syntax::{self, STATEMENTS};

pub(super) fn at(library: &LibraryText, offset: usize) -> Suggestions {
    let text = library.text();
    let start = text[..offset].trim_end_matches(|it: char| it.is_alphanumeric() || it == '_').len();
    let line_start = library.buffer.text.source.line_at(start).1.start;
    let before = &text[line_start..start];
    let is_in = |kind| {
        token_at(&library.tokens, offset).is_some_and(|token| {
            let is_begun_word = token.bytes.start == start && !text[token.bytes.clone()].ends_with('\n');
            token.kind == kind && !is_begun_word && (offset < token.bytes.end || kind == Comment)
        })
    };
    let is_in_hole = before.rsplit_once("${").is_some_and(|(_, inside)| !inside.contains('}'));
    let words: Vec<&str> = before.split_whitespace().collect();
    let is_statement = words.first().is_some_and(|first| STATEMENTS.iter().any(|(keyword, _)| keyword == first));

    let offers = match words[..] {
        _ if is_in(Comment) || (is_in(TokenKind::String) && !is_in_hole) => Vec::new(),
        _ if is_in_hole || is_statement => {
            if before.ends_with('.') {
                keys(library, start)
            } else {
                values(library, offset)
            }
        }
        [] => {
            let forms = syntax::forms_after(&text[..line_start]).into_iter();
            forms.map(|(keyword, form)| Suggestion::new(keyword, Keyword, form)).collect()
        }
        _ => match part_after(&words) {
            (_, true) => Vec::new(),
            (Type, _) => types(library, &words),
            (Function, _) => functions(library, words[0] == "within"),
            _ => fixed_words(&text[..line_start], &words),
        },
    };
    Suggestions::new(start..offset, &text[start..offset], offers)
}

/// The words that the line's form spells out at this place, as in `escape html|none`.
fn fixed_words(above: &str, words: &[&str]) -> Vec<Suggestion> {
    let keyword = |word: &str| Suggestion::new(word, Keyword, "");
    if words[0] == "arg" && words.len() > 2 && part_after(words).0 == Keyword {
        let allowed = match words[1] {
            "capture" => &MODIFIERS[..3],
            "flag" => &MODIFIERS[3..4],
            _ => &MODIFIERS[..],
        };
        return allowed.iter().filter(|modifier| !words[3..].contains(modifier)).map(|word| keyword(word)).collect();
    }
    let form = syntax::forms_after(above).into_iter().find(|(keyword, _)| *keyword == words[0]);
    let next = form.and_then(|(_, form)| form.split(' ').nth(words.len())).unwrap_or_default();
    let choices = next.trim_matches(['[', ']']).split('|');
    choices.filter(|word| word.starts_with(|first: char| first.is_ascii_lowercase())).map(keyword).collect()
}

fn types(library: &LibraryText, words: &[&str]) -> Vec<Suggestion> {
    let own = library.declared(Type).map(|token| library.name(token));
    let known = library.vocabulary.iter().flat_map(|it| &it.types);
    let imported = known.filter(|it| !library.buffer.is(&it.position.file)).map(|it| it.name.as_str());
    let declared = own.chain(imported).map(|name| Suggestion::new(name, Type, "type"));
    let built_in = Builtin::NAMED.iter().map(|(name, _)| Suggestion::new(*name, Type, "built-in type"));
    let calls = if words.get(1) == Some(&"capture") { functions(library, false) } else { Vec::new() };
    declared.chain(built_in).chain(calls).collect()
}

fn functions(library: &LibraryText, or_top: bool) -> Vec<Suggestion> {
    let own = library.declared(Function).filter(|token| !library.is_macro(token)).map(|token| library.name(token));
    let known = library.vocabulary.iter().flat_map(|it| &it.functions);
    let imported = known.filter(|it| !library.buffer.is(&it.position.file)).map(|it| it.name.as_str());
    let top = or_top.then(|| Suggestion::new("top", Keyword, "the top level"));
    own.chain(imported).map(|name| Suggestion::new(name, Function, "function")).chain(top).collect()
}

/// All that may start an operand.
fn values(library: &LibraryText, offset: usize) -> Vec<Suggestion> {
    let variables =
        library.variables_before(offset).map(|it| Suggestion::new(library.name(it), Variable, library.line_of(it)));
    let given = Given::NAMED.iter().map(|(name, _)| Suggestion::new(*name, Variable, ""));
    let own = library.declared(Function).filter(|token| library.is_macro(token)).map(|token| library.name(token));
    let known = library.loaded.library.iter().flat_map(|it| &it.program().macros).map(|it| it.name.as_str());
    let macros = own.chain(known).map(|name| Suggestion::new(name, Function, "macro"));
    let helpers = Helper::all().map(|helper| Suggestion::new(helper.name, Function, helper_signature(helper)));
    variables.chain(given).chain(macros).chain(helpers).collect()
}

/// The keys that other paths and the `context` block use.
fn keys(library: &LibraryText, start: usize) -> Vec<Suggestion> {
    let others = library.tokens.iter().filter(|token| token.kind == Property && token.bytes.start != start);
    others.map(|token| Suggestion::new(library.name(token), Property, "")).collect()
}
