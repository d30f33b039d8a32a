//! The regions of each language: what opens and closes them, and what becomes of script text that lands in them.

pub(super) mod data;
mod directives;
pub(super) mod javascript;
pub(super) mod markdown;
pub(super) mod markup;
pub(super) mod programs;
pub(super) mod shell;
pub(super) mod sql;

use super::landing::Landing;
use super::quoting::Quoting;
use super::scanner::{Fence, FenceKind, Region, Scanner, Then, Transition, first_word, last_word, on, open, region};

const BACKSLASH: Transition = on("\\", Then::Escape);
const ENDS_WITH_LINE: Transition = on("\n", Then::Leave);

const SLASHES: Transition = open("//", &LINE_COMMENT, "\n");
const HASH: Transition = open("#", &LINE_COMMENT, "\n");
const SLASH_STAR: Transition = open("/*", &BLOCK_COMMENT, "*/");
const NESTED_SLASH_STAR: Transition = open("/*", &NESTED_COMMENT, "*/");

static LINE_COMMENT: Region = comment(&[], &[]);
static BLOCK_COMMENT: Region = comment(&[], &[]);
static NESTED_COMMENT: Region = comment(&["/*"], &[on("/*", Then::Nest("*/"))]);
static RAW_STRING: Region = region("a raw string", Landing::Quoted(Quoting::RAW), &[]);

const fn comment(sequences: &'static [&'static str], rules: &'static [Transition]) -> Region {
    region("a comment", Landing::Comment(sequences), rules)
}

const fn string(quoting: Quoting, rules: &'static [Transition]) -> Region {
    region("this kind of string", Landing::Quoted(quoting), rules)
}

/// A string on one line, in which a backslash starts an escape.
const fn short_string(quoting: Quoting) -> Region {
    string(quoting, &[BACKSLASH, ENDS_WITH_LINE])
}

fn has_prefix(before: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| last_word(before).eq_ignore_ascii_case(prefix))
}

/// A line break, after which a here-document may start.
const NEXT_LINE: Transition = on("\n", Then::Call(next_line));

fn next_line(scanner: &mut Scanner, _: &str) {
    if let Some((region, fence)) = scanner.awaited.pop_front() {
        scanner.fence(region, fence);
    }
}

/// Reads what follows `<<`. `regions` are for a bare word and for a quoted one.
fn await_document(scanner: &mut Scanner, text: &str, regions: [&'static Region; 2], margin: [&'static str; 2]) {
    let rest = &text[scanner.at..];
    let word = rest.strip_prefix('-').unwrap_or(rest).trim_start_matches([' ', '\t']);
    let spelled = word.split(|it: char| it.is_whitespace() || ";&|<>()".contains(it)).next().unwrap_or_default();
    let closer = spelled.replace(['"', '\'', '\\'], "");
    // The script's text comes next, so the closer is not known.
    scanner.is_lost |= word.is_empty();
    if !first_word(&closer).is_empty() || closer.len() < spelled.len() || closer.len() == 1 {
        let region = regions[usize::from(closer.len() < spelled.len())];
        let form = FenceKind::Line(margin[usize::from(rest.starts_with('-'))], "");
        scanner.at = text.len() - word.len() + spelled.len();
        scanner.awaited.push_back((region, Fence::new(closer, form)));
    }
}
