//! Tells the part that each word of a directive or a header line plays, from the words before it.

use super::file::TokenRole;
use crate::engine::reading::syntax::{HEADER_LINES, LineForm, TYPE_LINES};

/// The words that may follow the type on an `arg` line. The first four take a word of their own.
pub(super) const MODIFIERS: [&str; 6] = ["sep", "join", "default", "key", "positional", "required"];

/// The words of a line so far.
#[derive(Default)]
pub(super) struct LineSoFar<'t> {
    /// Those of its last clause. The first line of a function or a type may go on with what could be lines of their own.
    pub words: Vec<&'t str>,
    clauses: &'static [LineForm],
    /// Whether the clause has reached a list that runs to the end of the line.
    takes_all: bool,
}

impl<'t> LineSoFar<'t> {
    pub fn push(&mut self, word: &'t str) {
        if self.starts_clause(word) {
            self.words.clear();
        }
        self.words.push(word);
        match self.words[..] {
            ["function" | "define", _] | ["export", _, _] => self.clauses = &HEADER_LINES[1..],
            ["type", _, "="] => self.clauses = TYPE_LINES,
            ["options"] | [.., "or"] => self.takes_all = true,
            _ => {}
        }
    }

    /// The clauses that may start at the next word.
    pub fn clauses(&self) -> &'static [LineForm] {
        let wants_word = |&(keyword, form): &LineForm| self.words[..] == [keyword] && form != keyword;
        if self.takes_all || self.clauses.iter().any(wants_word) { &[] } else { self.clauses }
    }

    fn starts_clause(&self, word: &str) -> bool {
        self.clauses().iter().any(|(keyword, _)| *keyword == word)
    }

    /// The part of `word` if it came next, and whether it would declare a name.
    pub fn part_of(&self, word: &str) -> (TokenRole, bool) {
        match self.words[..] {
            _ if self.starts_clause(word) => (TokenRole::Keyword, false),
            [] | ["export" | "arg" | "allow" | "deny" | "escape" | "when_followed_by" | "when_not_followed_by"] => {
                (TokenRole::Keyword, false)
            }
            ["function" | "define"] | ["export", _] => (TokenRole::Function, true),
            ["function" | "define" | "export", ..] => (TokenRole::ShortCapture, true),
            ["macro"] => (TokenRole::Macro, true),
            ["macro", ..] => (TokenRole::Variable, true),
            ["type"] => (TokenRole::Type, true),
            ["type", _] => (TokenRole::Operator, false),
            ["base"] | ["type", _, "="] => (TokenRole::Type, false),
            ["arg", "capture" | "option" | "flag"] | ["arg", "flags", ..] => (TokenRole::Capture, true),
            ["arg", "capture" | "option", _] if !MODIFIERS.contains(&word) => (TokenRole::TypeOrFunction, false),
            ["arg", "capture" | "option", _, .., last] if last.ends_with('|') || word.starts_with('|') => {
                (TokenRole::TypeOrFunction, false)
            }
            ["arg", "capture" | "option" | "flag", _, ref rest @ ..]
                if rest.last().is_none_or(|last| !MODIFIERS[..4].contains(last)) =>
            {
                (TokenRole::Keyword, false)
            }
            ["within", ..] => (TokenRole::Parent, false),
            ["block_closer" | "block_verbatim"] | ["block_sections", .., "closer"] | ["declares", _, "within", ..] => {
                (TokenRole::Function, false)
            }
            ["block_sections", ..] if word == "closer" => (TokenRole::Keyword, false),
            ["block_sections", ..] => (TokenRole::Capture, true),
            ["block_close_seq", ..] => (TokenRole::Variable, false),
            ["declares" | "refers" | "block_open", _] => (TokenRole::Keyword, false),
            ["options", ..] => (TokenRole::Choice, false),
            _ => (TokenRole::Word, false),
        }
    }
}
