//! Letter case, and the conventions that join words into one name.

use std::ops::Range;

use super::Args;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::value::{Buffer, Mark, Text};
use crate::engine::running::script::escapes::unquoted;

pub(super) fn upper(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    convert(args.text(0), 0..args.str(0).len(), to_upper, out)
}

pub(super) fn lower(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    convert(args.text(0), 0..args.str(0).len(), to_lower, out)
}

pub(super) fn dasherize(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    convert(args.text(0), 0..args.str(0).len(), |character| if character == '_' { '-' } else { character }, out)
}

#[inline]
fn to_upper(character: char) -> char {
    if character.is_ascii() { character.to_ascii_uppercase() } else { alone(character.to_uppercase(), character) }
}

#[inline]
fn to_lower(character: char) -> char {
    if character.is_ascii() { character.to_ascii_lowercase() } else { alone(character.to_lowercase(), character) }
}

fn alone(mut counterpart: impl ExactSizeIterator<Item = char>, original: char) -> char {
    if counterpart.len() == 1 { counterpart.next().unwrap_or(original) } else { original }
}

#[inline]
fn convert(text: &Text<'_>, bytes: Range<usize>, change: impl Fn(char) -> char, out: &mut Buffer<'_>) -> Fallible<()> {
    text.each_run(bytes, |run, mark| out.push_chars(run.chars().map(&change), mark))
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
pub(super) enum Start {
    Upper,
    LowerWord,
    LowerLetter,
}

pub(super) fn join_capitalised(text: &Text<'_>, start: Start, out: &mut Buffer<'_>) -> Fallible<()> {
    let first_word = words(text.as_str()).next().unwrap_or_default();
    let (mut starts_word, mut is_first) = (true, true);
    each_character(text, unquoted(text.as_str()), |at, character, mark| {
        if matches!(character, ' ' | '-' | '_' | '.') {
            starts_word = true;
            return Ok(());
        }
        let character = match (start, std::mem::take(&mut is_first), std::mem::take(&mut starts_word)) {
            (Start::LowerWord, ..) if first_word.contains(&at) => to_lower(character),
            (Start::LowerLetter, true, _) => character.to_ascii_lowercase(),
            (_, _, true) => character.to_ascii_uppercase(),
            _ => character,
        };
        out.push_char(character, mark)
    })
}

pub(super) fn join_words(text: &Text<'_>, between: &str, out: &mut Buffer<'_>) -> Fallible<()> {
    for (index, word) in words(text.as_str()).enumerate() {
        out.budget().step()?;
        out.push_output(if index > 0 { between } else { "" })?;
        convert(text, word, to_lower, out)?;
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

/// Runs of letters and digits, also split where the case shows a new word: `parse`, `XML`, `File`.
pub(super) fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(char::is_alphanumeric)?;
        let mut characters = text[start..].char_indices().peekable();
        let (_, mut before) = characters.next()?;
        at = loop {
            let Some((offset, character)) = characters.next() else { break text.len() };
            let ends_capitals = before.is_uppercase() && characters.peek().is_some_and(|(_, next)| next.is_lowercase());
            let starts_word =
                character.is_uppercase() && (before.is_lowercase() || before.is_numeric() || ends_capitals);
            if starts_word || !character.is_alphanumeric() {
                break start + offset;
            }
            before = character;
        };
        Some(start..at)
    })
}
