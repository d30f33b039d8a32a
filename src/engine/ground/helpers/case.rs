//! Letter case, and the conventions that join words into one name.

use std::ops::Range;
use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicodeRange, Hir, HirKind};

use super::Args;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::escapes::unquoted;
use crate::engine::ground::value::{Buffer, Mark, Text};

pub(super) fn upper(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    args.text(0).each_run(0..args.str(0).len(), |run, mark| match run.is_ascii() {
        true => out.push_changed(run, mark, str::make_ascii_uppercase),
        false => out.push_chars(run.chars().map(to_upper), mark),
    })
}

pub(super) fn lower(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    push_lower(args.text(0), 0..args.str(0).len(), out)
}

pub(super) fn dasherize(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    let dashed = |character| if character == '_' { '-' } else { character };
    args.text(0).each_run(0..args.str(0).len(), |run, mark| out.push_chars(run.chars().map(dashed), mark))
}

#[inline]
fn to_upper(character: char) -> char {
    if character.is_ascii() { character.to_ascii_uppercase() } else { alone(character.to_uppercase(), character) }
}

#[inline]
fn to_lower(character: char) -> char {
    // Only `İ` has more than one character in lower case: `i`, and a second dot.
    if character.is_ascii() {
        character.to_ascii_lowercase()
    } else {
        character.to_lowercase().next().unwrap_or(character)
    }
}

#[inline]
fn push_lower(text: &Text<'_>, bytes: Range<usize>, out: &mut Buffer<'_>) -> Fallible<()> {
    if text.as_str()[bytes.clone()].is_ascii() {
        return text.each_run(bytes, |run, mark| out.push_changed(run, mark, str::make_ascii_lowercase));
    }
    each_character(text, bytes.clone(), |at, character, mark| {
        out.push_char(lower_within(&text.as_str()[bytes.clone()], at - bytes.start, character), mark)
    })
}

/// A Greek sigma has another small form at the end of a word.
fn lower_within(text: &str, at: usize, character: char) -> char {
    let is_final_sigma = character == 'Σ'
        && text[..at].trim_end_matches(is_combining).ends_with(char::is_alphabetic)
        && !text[at + character.len_utf8()..].starts_with(char::is_alphabetic);
    if is_final_sigma { 'ς' } else { to_lower(character) }
}

/// Georgian has capitals, but never starts a word with one.
fn to_title(character: char) -> char {
    if ('\u{10d0}'..='\u{10ff}').contains(&character) { character } else { to_upper(character) }
}

fn alone(mut counterpart: impl ExactSizeIterator<Item = char>, original: char) -> char {
    if counterpart.len() == 1 { counterpart.next().unwrap_or(original) } else { original }
}

#[inline]
fn each_character(
    text: &Text<'_>,
    bytes: Range<usize>,
    mut visit: impl FnMut(usize, char, Mark) -> Fallible<()>,
) -> Fallible<()> {
    let mut start = bytes.start;
    text.each_run(bytes, |run, mark| {
        run.char_indices().try_for_each(|(at, character)| visit(start + at, character, mark))?;
        start += run.len();
        Ok(())
    })
}

/// How a name made of capitalised words begins.
#[derive(Clone, Copy)]
pub(super) enum Initial {
    Upper,
    Lower,
}

pub(super) fn join_capitalised(text: &Text<'_>, start: Initial, out: &mut Buffer<'_>) -> Fallible<()> {
    let lowered = if let Initial::Lower = start { words(text.as_str()).next().unwrap_or_default() } else { 0..0 };
    without_separators(text, out, |at, character, starts_word| match starts_word {
        _ if lowered.contains(&at) => lower_within(&text.as_str()[..lowered.end], at, character),
        true => to_title(character),
        false => character,
    })
}

pub(super) fn classic_capitalised(text: &Text<'_>, start: Initial, out: &mut Buffer<'_>) -> Fallible<()> {
    let mut lowers = matches!(start, Initial::Lower);
    without_separators(text, out, |_, character, starts_word| match starts_word {
        true if std::mem::take(&mut lowers) => character.to_ascii_lowercase(),
        true => character.to_ascii_uppercase(),
        false => character,
    })
}

/// `change` gets each character that stays, with its offset and whether it is the first of a word.
fn without_separators(
    text: &Text<'_>,
    out: &mut Buffer<'_>,
    mut change: impl FnMut(usize, char, bool) -> char,
) -> Fallible<()> {
    let mut starts_word = true;
    each_character(text, unquoted(text.as_str()), |at, character, mark| {
        let is_separator = matches!(character, ' ' | '-' | '_' | '.');
        let starts_word = std::mem::replace(&mut starts_word, is_separator);
        if is_separator { Ok(()) } else { out.push_char(change(at, character, starts_word), mark) }
    })
}

pub(super) fn join_words(text: &Text<'_>, between: &str, out: &mut Buffer<'_>) -> Fallible<()> {
    for (index, word) in words(text.as_str()).enumerate() {
        out.budget().step()?;
        out.push_output(if index > 0 { between } else { "" })?;
        push_lower(text, word, out)?;
    }
    Ok(())
}

pub(super) fn classic_snake_case(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    let bytes = unquoted(args.str(0));
    each_character(args.text(0), bytes.clone(), |at, character, mark| {
        if character.is_ascii_uppercase() && at > bytes.start {
            out.push_output("_")?;
        }
        out.push_char(if matches!(character, ' ' | '-' | '.') { '_' } else { character.to_ascii_lowercase() }, mark)
    })
}

/// Runs of letters and digits with their combining marks, also split where the case shows a new word: `parse`, `XML`, `File`.
pub(super) fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(char::is_alphanumeric)?;
        let mut characters = text[start..].char_indices();
        let (_, mut before) = characters.next()?;
        at = loop {
            let Some((offset, character)) = characters.next() else { break text.len() };
            if is_combining(character) {
                continue;
            }
            let after = characters.as_str();
            let starts_word = character.is_uppercase()
                && (before.is_lowercase()
                    || before.is_numeric()
                    || (before.is_uppercase() && leaves_capitals(&text[start..text.len() - after.len()], after)));
            if starts_word || !character.is_alphanumeric() {
                break start + offset;
            }
            before = character;
        };
        Some(start..at)
    })
}

/// Whether the last of some capitals starts a word, as in `XMLFile`. It does not in `FAQs` or in `IPv6`.
fn leaves_capitals(capitals: &str, after: &str) -> bool {
    let mut next = after.chars().filter(|&character| !is_combining(character));
    match (next.next(), next.next()) {
        (Some('v'), Some('0'..='9')) => false,
        // `URLIsValid` and `XMLAsText`, but `APIsByName`.
        (Some('s'), Some(second)) if second.is_uppercase() => {
            capitals.ends_with(['A', 'I']) && !["API", "CA", "CLI", "KPI", "SLA", "UI", "URI"].contains(&capitals)
        }
        (Some('s'), second) => second.is_some_and(char::is_lowercase),
        (first, _) => first.is_some_and(char::is_lowercase),
    }
}

#[inline]
fn is_combining(character: char) -> bool {
    // Patterns need Unicode's categories anyway, so no second table of them is linked.
    static MARKS: LazyLock<Vec<ClassUnicodeRange>> =
        LazyLock::new(|| match regex_syntax::parse(r"\p{M}").map(Hir::into_kind) {
            Ok(HirKind::Class(Class::Unicode(class))) => class.ranges().to_vec(),
            _ => Vec::new(),
        });
    !character.is_ascii()
        && MARKS
            .get(MARKS.partition_point(|range| range.end() < character))
            .is_some_and(|range| range.start() <= character)
}
