//! `requires_capy`: the oldest Capy that can read a library.

use crate::engine::ground::diagnostic::{Code, Fallible, Problem, quoted};
use crate::engine::ground::source::{FileId, Span};

const KEYWORD: &str = "requires_capy";
const OWN: &str = env!("CARGO_PKG_VERSION");

pub(super) fn check(wanted: &str, span: Span) -> Fallible<()> {
    let Some(numbers) = parse(wanted) else {
        let problem = Problem::new(Code::Syntax, format!("{} is not a version", quoted(wanted)));
        return Err(problem.at(span).help("write the oldest that will do, as in `requires_capy 0.2` or `0.2.1`"));
    };
    if OWN.split(['-', '+']).next().and_then(parse).is_some_and(|own| own >= numbers) {
        return Ok(());
    }
    let problem =
        Problem::new(Code::Declaration, format!("this library needs Capy {wanted} or later, and this is {OWN}"));
    Err(problem.at(span).help("update Capy, or use an older version of the library"))
}

/// Checks the directive if it is the first of a file, before the rest is parsed: whatever is newer there would only
/// give errors that mislead.
pub(crate) fn check_first_line(file: FileId, text: &str) -> Fallible<()> {
    let is_passed_over = |line: &&str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let start: usize = text.split_inclusive('\n').take_while(is_passed_over).map(str::len).sum();
    let line = text[start..].split(['\n', '#']).next().unwrap_or_default().trim_end();
    let mut words = line.split_whitespace();
    match (words.next(), words.next().map(|word| word.trim_matches(['"', '\'']))) {
        (Some(KEYWORD), Some(wanted)) if parse(wanted).is_some() => {
            check(wanted, Span::new(file, start..start + line.len()))
        }
        _ => Ok(()),
    }
}

/// Numbers that are left out are 0.
fn parse(version: &str) -> Option<[u32; 3]> {
    let mut numbers = [0; 3];
    for (index, part) in version.split('.').enumerate() {
        *numbers.get_mut(index)? = part.parse().ok()?;
    }
    Some(numbers)
}
