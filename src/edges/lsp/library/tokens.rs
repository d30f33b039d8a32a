//! Tells the part that each token of a library plays, from the pairs of its grammar.

use std::ops::Range;

use pest::Parser;

use crate::engine::describing::outline::Token;
use crate::engine::describing::outline::TokenKind::{
    self, Comment, Function, Keyword, Number, Operator, Property, Type, Variable,
};
use crate::engine::ground::lexical::lexer::is_number;
use crate::engine::reading::syntax::{Grammar, Pair, Rule};

/// The words that may follow the type on an `arg` line. The first four take a word of their own.
pub(super) const MODIFIERS: [&str; 6] = ["sep", "join", "default", "key", "positional", "required"];

pub(super) fn read(text: &str) -> Vec<Token> {
    let mut reader = Reader { text, tokens: Vec::new() };
    Grammar::parse(Rule::library, text).into_iter().flatten().for_each(|line| reader.pair(line));
    reader.tokens
}

/// The part of the word that follows `before` on a directive or header line, and whether it declares a name.
pub(super) fn part_after(before: &[&str]) -> (TokenKind, bool) {
    match before {
        [] | ["export" | "arg" | "allow" | "escape" | "when_followed_by" | "when_not_followed_by"] => (Keyword, false),
        ["function" | "define" | "macro"] | ["export", _] => (Function, true),
        ["type"] => (Type, true),
        ["macro", ..] | ["arg", "capture" | "option" | "flag"] => (Variable, true),
        ["base"] | ["arg", "capture" | "option", _] => (Type, false),
        ["arg", "capture" | "option", _, .., last] if last.ends_with('|') => (Type, false),
        ["arg", "capture" | "option" | "flag", _, rest @ ..]
            if rest.last().is_none_or(|last| !MODIFIERS[..4].contains(last)) =>
        {
            (Keyword, false)
        }
        ["within", ..] | ["block_closer" | "block_verbatim"] | ["block_sections", .., "closer"] => (Function, false),
        ["declares", _, "within", ..] => (Function, false),
        ["block_sections", ..] => (Variable, true),
        ["declares" | "refers" | "block_open", _] => (Keyword, false),
        ["options", ..] => (TokenKind::Choice, false),
        _ => (TokenKind::String, false),
    }
}

struct Reader<'t> {
    text: &'t str,
    tokens: Vec<Token>,
}

impl Reader<'_> {
    fn pair(&mut self, pair: Pair<'_>) {
        let (rule, whole) = (pair.as_rule(), bytes(&pair));
        match rule {
            Rule::comment => self.add(whole, Comment, false),
            Rule::end | Rule::verb | Rule::file_mark | Rule::at | Rule::within | Rule::keeps_tabs => {
                self.add(whole, Keyword, false)
            }
            Rule::number => self.add(whole, Number, false),
            Rule::plain_string | Rule::example_line | Rule::bare_word | Rule::raw_backtick | Rule::unclosed => {
                self.add(whole, TokenKind::String, false);
            }
            Rule::prefix | Rule::infix | Rule::continued | Rule::if_true | Rule::if_false | Rule::at_sign => {
                self.add(whole, if pair.as_str().starts_with(char::is_alphabetic) { Keyword } else { Operator }, false);
            }
            Rule::words => self.words(pair),
            Rule::string | Rule::backtick | Rule::bare_path => self.text_with_holes(whole, pair.into_inner()),
            Rule::template => self.template(pair),
            Rule::hole | Rule::at_hole | Rule::control => {
                self.add(whole.start..whole.start + "${".len(), Operator, false);
                self.children(pair);
                self.add(whole.end - 1..whole.end, Operator, false);
            }
            Rule::write
            | Rule::error
            | Rule::let_line
            | Rule::if_line
            | Rule::else_line
            | Rule::visits
            | Rule::list_visits
            | Rule::filter
            | Rule::else_if => {
                self.keyword(whole.start);
                self.children(pair);
            }
            Rule::file
            | Rule::context
            | Rule::skipped
            | Rule::example
            | Rule::return_line
            | Rule::collect
            | Rule::short_macro => {
                self.keyword(whole.start);
                self.children(pair);
            }
            _ => self.children(pair),
        }
    }

    fn children(&mut self, pair: Pair<'_>) {
        let rule = pair.as_rule();
        for (index, child) in pair.into_inner().enumerate() {
            let is_constant = matches!(child.as_str(), "true" | "false" | "null");
            let (kind, is_declaration) = match (rule, child.as_rule()) {
                (Rule::short_macro, Rule::name) if index == 0 => (Function, true),
                (Rule::let_line | Rule::visits | Rule::list_visits | Rule::short_macro, Rule::name) => (Variable, true),
                (Rule::call | Rule::pipe | Rule::source_call | Rule::source_pipe | Rule::calls, Rule::name) => {
                    (Function, false)
                }
                (Rule::path, Rule::name) if index == 0 => (if is_constant { Keyword } else { Variable }, false),
                (_, Rule::name) => (Property, false),
                (Rule::entry, Rule::bare_word) if index == 0 => (Property, false),
                _ => {
                    self.pair(child);
                    continue;
                }
            };
            self.add(bytes(&child), kind, is_declaration);
        }
    }

    fn words(&mut self, line: Pair<'_>) {
        let mut before = Vec::new();
        for word in line.into_inner() {
            let (typed, whole) = (word.as_str(), bytes(&word));
            match part_after(&before) {
                (Function, is_declaration) => self.add(whole, Function, is_declaration),
                _ if word.as_rule() == Rule::plain_string => self.add(whole, TokenKind::String, false),
                (Variable, _) if typed == "closer" && before.first() == Some(&"block_sections") => {
                    self.add(whole, Keyword, false);
                }
                (Type | Keyword, false) if before.len() == 3 && MODIFIERS.contains(&typed) => {
                    self.add(whole, Keyword, false)
                }
                (Type, false) => self.alternatives(whole),
                (Keyword, _) if typed.starts_with('|') => self.alternatives(whole),
                (TokenKind::String, _) if is_number(typed) => self.add(whole, Number, false),
                (kind, is_declaration) => self.add(whole, kind, is_declaration),
            }
            before.push(typed);
        }
    }

    /// The names in `a|b*`.
    fn alternatives(&mut self, word: Range<usize>) {
        let mut start = word.start;
        for name in self.text[word].split(['|', '*', '+']) {
            self.add(start..start + name.len(), Type, false);
            start += name.len() + 1;
        }
    }

    fn template(&mut self, template: Pair<'_>) {
        let whole = bytes(&template);
        self.keyword(whole.start + crate::engine::ground::lexical::lexer::leading_blanks(template.as_str()));
        for part in template.into_inner() {
            match part.as_rule() {
                // With its line break, so that the end of the line counts as text too.
                Rule::template_line | Rule::at_line => {
                    let line = bytes(&part);
                    self.text_with_holes(line.start..self.text.len().min(line.end + 1), part.into_inner());
                }
                _ => self.pair(part),
            }
        }
    }

    fn text_with_holes<'p>(&mut self, whole: Range<usize>, parts: impl Iterator<Item = Pair<'p>>) {
        let mut start = whole.start;
        for hole in parts.filter(|part| matches!(part.as_rule(), Rule::hole | Rule::at_hole | Rule::control)) {
            self.add(start..bytes(&hole).start, TokenKind::String, false);
            start = bytes(&hole).end;
            self.pair(hole);
        }
        self.add(start..whole.end, TokenKind::String, false);
    }

    /// The grammar gives no pair for the word that starts a statement.
    fn keyword(&mut self, start: usize) {
        let length = self.text.as_bytes()[start..].iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        self.add(start..start + length, Keyword, false);
    }

    fn add(&mut self, bytes: Range<usize>, kind: TokenKind, is_declaration: bool) {
        if !bytes.is_empty() {
            self.tokens.push(Token { bytes, kind, is_declaration });
        }
    }
}

fn bytes(pair: &Pair<'_>) -> Range<usize> {
    pair.as_span().start()..pair.as_span().end()
}
