//! Spaces the parts of one statement, directive or header line.
//!
//! A blank can tell a call from a step or a subtraction, so one is added or dropped only beside an operator, a comma,
//! a colon or the inside of a bracket. Anywhere else a run of blanks becomes one.

use super::{BLANKS, indent};
use crate::engine::reading::syntax::{Pair, Rule};

/// Appends `line`, whose first line is already indented to `depth`.
pub(super) fn write(text: &mut String, source: &str, depth: usize, line: Pair<'_>) {
    let (mut read, end) = (line.as_span().start(), line.as_span().end());
    let mut writer = StatementWriter { text, depth, brackets: Vec::new(), gap: Gap::Forbidden };
    for part in line.into_inner().flatten() {
        let (rule, span) = (part.as_rule(), part.as_span());
        let is_whole = matches!(
            rule,
            Rule::string | Rule::plain_string | Rule::backtick | Rule::bare_word | Rule::bare_path | Rule::calls
        );
        if span.start() < read || !(is_whole || matches!(rule, Rule::infix | Rule::if_true | Rule::if_false)) {
            continue;
        }
        writer.syntax(&source[read..span.start()]);
        read = span.end();
        if is_whole {
            writer.token(part.as_str());
        } else {
            writer.spaced(part.as_str());
        }
    }
    writer.syntax(&source[read..end]);
}

struct StatementWriter<'w> {
    text: &'w mut String,
    /// The indent of the line being written.
    depth: usize,
    /// For each open bracket, the indent of the line on which it opened.
    brackets: Vec<usize>,
    gap: Gap,
}

/// What is due before the next token.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gap {
    Nothing,
    /// Nothing, even if the source has a blank.
    Forbidden,
    Blank,
    Break,
    EmptyLine,
}

impl StatementWriter<'_> {
    /// Writes the text between literals: keywords, names, numbers, punctuation and the comments inside brackets.
    fn syntax(&mut self, mut text: &str) {
        while let Some(character) = text.chars().next() {
            let length = if character == '#' { text.find('\n').unwrap_or(text.len()) } else { character.len_utf8() };
            let token;
            (token, text) = text.split_at(length);
            match character {
                '#' => self.spaced(token.trim_end_matches(BLANKS)),
                ' ' | '\t' => self.turn(Gap::Nothing, Gap::Blank),
                '\n' if matches!(self.gap, Gap::Break | Gap::EmptyLine) => self.gap = Gap::EmptyLine,
                '\n' => self.gap = Gap::Break,
                '|' | '=' => self.spaced(token),
                ',' | ':' => {
                    self.turn(Gap::Blank, Gap::Nothing);
                    self.token(token);
                    self.gap = Gap::Blank;
                }
                '(' | '[' | '{' => {
                    self.token(token);
                    self.brackets.push(self.depth);
                    self.gap = Gap::Forbidden;
                }
                ')' | ']' | '}' => {
                    self.turn(Gap::Blank, Gap::Nothing);
                    self.turn(Gap::EmptyLine, Gap::Break);
                    let depth = self.brackets.pop().unwrap_or_default();
                    self.token_at(depth, token);
                }
                _ => self.token(token),
            }
        }
    }

    fn spaced(&mut self, token: &str) {
        self.turn(Gap::Nothing, Gap::Blank);
        self.turn(Gap::Forbidden, Gap::Blank);
        self.token(token);
        self.gap = Gap::Blank;
    }

    fn token(&mut self, token: &str) {
        self.token_at(self.brackets.last().map_or(self.depth, |depth| depth + 1), token);
    }

    /// Writes a token, which gets the indent `depth` if it starts a line.
    fn token_at(&mut self, depth: usize, token: &str) {
        match std::mem::replace(&mut self.gap, Gap::Nothing) {
            Gap::Nothing | Gap::Forbidden => {}
            Gap::Blank => self.text.push(' '),
            gap => {
                self.text.push_str(if gap == Gap::Break { "\n" } else { "\n\n" });
                self.depth = depth;
                indent(self.text, depth);
            }
        }
        self.text.push_str(token);
    }

    fn turn(&mut self, from: Gap, to: Gap) {
        if self.gap == from {
            self.gap = to;
        }
    }
}
