//! Finds the line that gave a value to a block's function, where the value itself does not tell.

use std::ops::Range;

use crate::engine::ground::data::path::Step;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::lexer::leading_blanks;
use crate::engine::ground::limits::Budget;
use crate::engine::ground::value::{Key, Value};

/// The one line, of the statement at `start` and its block, that spells `value`, or else the key that leads to it.
pub(crate) fn mention<'a>(
    script: &str,
    start: usize,
    (step, value): (Option<&Step<'_>>, &Value<'a>),
    budget: &'a Budget<'a>,
) -> Fallible<Option<Range<usize>>> {
    let line_start = script[..start].rfind('\n').map_or(0, |at| at + 1);
    let (indent, mut at, mut lines) = (leading_blanks(&script[line_start..]), line_start, Vec::new());
    for line in script[line_start..].split_inclusive('\n') {
        let (blanks, said) = (leading_blanks(line), line.trim());
        if at > line_start && blanks <= indent && !said.is_empty() {
            break;
        }
        budget.spend_on_bytes(line.len());
        budget.step()?;
        lines.extend(said.starts_with(char::is_alphanumeric).then_some(at + blanks..at + line.trim_end().len()));
        at += line.len();
    }
    let is_single = !matches!(value, Value::List(_) | Value::Map(_));
    let spelled = is_single.then(|| Key::of(value, budget)).transpose()?;
    let key = if let Some(Step::Key(key)) = step { Some(key.as_str()) } else { None };
    Ok(spelled.iter().map(Key::as_str).chain(key).filter(|word| !word.is_empty()).find_map(|word| {
        let mut naming = lines.iter().filter(|line| has_word(&script[(*line).clone()], word));
        naming.next().cloned().filter(|_| naming.next().is_none())
    }))
}

fn has_word(line: &str, word: &str) -> bool {
    let is_part = |character: char| character.is_alphanumeric() || "._:".contains(character);
    line.match_indices(word)
        .any(|(at, _)| !line[..at].ends_with(is_part) && !line[at + word.len()..].starts_with(is_part))
}
