//! Helpers that read JSON, YAML and CSV. Whoever wrote the text, what is read from it counts as a script's.

use csv_core::{ReadFieldResult, ReaderBuilder};
use serde::de::IgnoredAny;

use super::Args;
use crate::engine::ground::data;
use crate::engine::ground::diagnostic::{Fallible, Problem, count, quoted};
use crate::engine::ground::limits::{Budget, Lease};
use crate::engine::ground::value::{Buffer, Key, List, Map, Mark, Text, Value, run_error};

/// YAML holds nearly all of JSON, so one reader makes the values of both.
pub(super) fn from_json<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    args.budget.spend(args.str(0).len() / 4);
    serde_json::from_str::<IgnoredAny>(content(args)).map_err(|error| run_error(format!("`fromJSON`: {error}")))?;
    let text = Text::build(args.budget, |out| respell(content(args), out))?;
    Ok(documents("fromJSON", &text, args.budget)?.pop().unwrap_or_default())
}

/// Mends the two things that JSON allows and YAML does not: raw control characters, and a key far from its `:`.
fn respell(mut json: &str, out: &mut Buffer<'_>) -> Fallible<()> {
    while let Some(start) = json.find('"') {
        out.budget().step()?;
        let mut strings = serde_json::Deserializer::from_str(&json[start..]).into_iter::<IgnoredAny>();
        let end = strings.next().map_or(json.len(), |_| start + strings.byte_offset());
        let (string, after) = (&json[start..end], &json[end..]);
        let is_far_key = after.trim_start().starts_with(':') && (string.len() > 1000 || !after.starts_with(':'));
        out.push(&json[..start], Mark::Script)?;
        out.push(if is_far_key { "? " } else { "" }, Mark::Script)?;
        for character in string.chars() {
            match character {
                '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                    out.push(&format!("\\u{:04x}", u32::from(character)), Mark::Script)?
                }
                _ => out.push_char(character, Mark::Script)?,
            }
        }
        json = after;
    }
    out.push(json, Mark::Script)
}

pub(super) fn from_yaml<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let mut documents = documents("fromYAML", &marked(args)?, args.budget)?;
    if documents.len() > 1 {
        let problem = run_error(format!("`fromYAML` reads one document, but gets {}", documents.len()));
        return Err(problem.help("`fromYAMLAll` gives them as a list"));
    }
    Ok(documents.pop().unwrap_or_default())
}

pub(super) fn from_yaml_all<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    List::collect(documents("fromYAMLAll", &marked(args)?, args.budget)?.into_iter().map(Ok), args.budget)
}

/// Those that are not empty.
fn documents<'a>(helper: &str, text: &Text<'a>, budget: &'a Budget<'a>) -> Fallible<Vec<Value<'a>>> {
    let mut documents = data::read(text, budget).map_err(|problem| in_helper(helper, problem))?.documents;
    documents.retain(|document| !matches!(document, Value::Nil));
    Ok(documents)
}

fn marked<'a>(args: &Args<'_, 'a>) -> Fallible<Text<'a>> {
    Text::copy_of(content(args), Mark::Script, args.budget)
}

fn content<'c>(args: &Args<'c, '_>) -> &'c str {
    args.str(0).trim_start_matches('\u{feff}')
}

fn in_helper(helper: &str, problem: Problem) -> Problem {
    if problem.is_fatal() { problem } else { problem.within(format_args!("`{helper}`")) }
}

pub(super) fn from_csv<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    table(content(args), args.budget).map_err(|problem| in_helper("fromCSV", problem))
}

/// A map for each row after the first, whose cells are the keys.
fn table<'a>(text: &str, budget: &'a Budget<'a>) -> Fallible<Value<'a>> {
    let (mut rows, mut header) = (List::with_capacity(0, budget)?, None::<Vec<Key<'a>>>);
    each_row(text, budget, |cells| {
        if cells.iter().all(|cell| cell.as_str().trim().is_empty()) {
            cells.clear();
            return Ok(());
        }
        let Some(header) = &header else {
            let name = |cell: Text<'a>| Text::copy_of(cell.as_str().trim(), Mark::Script, budget).map(Key::from);
            header = Some(cells.drain(..).map(name).collect::<Fallible<_>>()?);
            return Ok(());
        };
        if cells.len() != header.len() {
            return Err(run_error(format!(
                "the row has {}, but the header has {}",
                count(cells.len(), "cell"),
                header.len()
            )));
        }
        let mut row = Map::with_capacity(header.len(), budget)?;
        // A spreadsheet saves the unused columns at its right as cells with no name.
        for (key, cell) in header
            .iter()
            .zip(cells.drain(..))
            .filter(|(key, cell)| !(key.as_str().is_empty() && cell.as_str().is_empty()))
        {
            if row.get(key.as_str()).is_some() {
                return Err(run_error(format!("the header has two columns named {}", quoted(key.as_str()))));
            }
            row.insert(key.clone(), cell.into())?;
        }
        rows.push_back(row.into())
    })?;
    Ok(rows.into())
}

/// `visit` takes the cells out.
fn each_row<'a>(
    text: &str,
    budget: &'a Budget<'a>,
    mut visit: impl FnMut(&mut Vec<Text<'a>>) -> Fallible<()>,
) -> Fallible<()> {
    let mut lease = Lease::new(budget);
    lease.grow(text.len() + 1)?;
    let mut reader = ReaderBuilder::new().delimiter(delimiter(text)).build();
    let (mut cell, mut length, mut cells) = (vec![0; text.len() + 1], 0, Vec::new());
    let (mut read, mut row_start) = (0, 0);
    let at_row = |start: usize, problem: Problem| {
        let first_cell = text.len() - text[start.min(text.len())..].trim_start_matches(['\r', '\n']).len();
        if problem.is_fatal() {
            problem
        } else {
            problem.within(format_args!("line {}", text[..first_cell].matches('\n').count() + 1))
        }
    };
    // The reader ends a cell at the end of its input, closed or not, so a line break stands in for that end.
    for mut input in [text.as_bytes(), b"\n"] {
        while !input.is_empty() {
            budget.step()?;
            let (result, taken, given) = reader.read_field(input, &mut cell[length..]);
            (input, read, length) = (&input[taken..], read + taken, length + given);
            let ReadFieldResult::Field { record_end } = result else { continue };
            lease.cover(cell.len() + 4 * size_of_val(cells.as_slice()))?;
            cells.push(Text::copy_of(
                &String::from_utf8_lossy(&cell[..std::mem::take(&mut length)]),
                Mark::Script,
                budget,
            )?);
            if record_end {
                visit(&mut cells).map_err(|problem| at_row(row_start, problem))?;
                row_start = read;
            }
        }
    }
    if length > 0 { Err(at_row(row_start, run_error("a quoted cell is never closed"))) } else { Ok(()) }
}

/// Spreadsheets save with a tab, or with `;` where a comma is the decimal point.
fn delimiter(text: &str) -> u8 {
    let header = text.lines().find(|line| !line.is_empty()).unwrap_or_default();
    let is_unquoted = |mark: &u8| header.split('"').step_by(2).any(|bare| bare.as_bytes().contains(mark));
    [b'\t', b',', b';'].into_iter().find(is_unquoted).unwrap_or(b',')
}
