//! Comments that a compiler or a database obeys.

use super::super::landing::{IsDirective, Landing};
use super::super::scanner::{Region, Transition, head, region};

pub const fn comment(
    sequences: &'static [&'static str],
    is_directive: IsDirective,
    rules: &'static [Transition],
) -> Region {
    region("a comment", Landing::TrickyComment(sequences, is_directive), rules)
}

/// `//go:generate`, `//export` and `/*line`.
pub static GO_COMMENT: Region = comment(
    &[],
    |_, text| {
        let rest = text.trim_start_matches(|it: char| it.is_ascii_lowercase() || it.is_ascii_digit());
        (rest.len() < text.len() && rest.starts_with(':'))
            || ["line ", "export ", "extern "].iter().any(|word| text.starts_with(word))
    },
    &[],
);

/// `coding:` in the first two lines chooses how the whole file is decoded.
pub static PYTHON_COMMENT: Region = comment(
    &[],
    |opening, text| {
        let line = memchr::memchr_iter(b'\n', head(opening, 1 << 16).as_bytes()).take(2).count();
        text.lines().take(2 - line).any(|line| line.contains("coding:") || line.contains("coding="))
    },
    &[],
);

/// `# syntax=IMAGE` at the top chooses the program that builds the file.
pub static DOCKERFILE_COMMENT: Region = comment(
    &[],
    |opening, text| {
        let sets = |line: &str| {
            let key = head(line, 256).split_once('=').map_or("", |(key, _)| key.trim_matches([' ', '\t', '#']));
            ["syntax", "escape", "check"].iter().any(|known| key.eq_ignore_ascii_case(known))
        };
        sets(text) && head(opening, 4096).lines().rev().skip(1).all(sets)
    },
    &[],
);
