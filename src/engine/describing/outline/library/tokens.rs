//! Tells the part that each token of a library plays, from the pairs of its grammar.

use std::ops::Range;

use pest::Parser;

use super::file::{ScannedBlock, ScannedFile, TokenRole};
use super::line::LineSoFar;
use crate::Source;
use crate::engine::describing::outline::Highlight;
use crate::engine::ground::lexical::lexer::{is_number, leading_blanks};
use crate::engine::reading::syntax::{Grammar, Pair, Rule};

/// The keywords that start a block of their own.
const OPENERS: [&str; 10] =
    ["function", "export", "type", "macro", "file", "file_template", "context", "example", "comments", "preprocess"];

pub(super) fn read(source: Source<'static>) -> ScannedFile {
    let (tokens, parts, blocks, origins) = Default::default();
    let mut file = ScannedFile { source: Source::new("", ""), tokens, parts, blocks, origins };
    let mut reader = TokenReader { text: source.text(), file: &mut file };
    Grammar::parse(Rule::library, source.text()).into_iter().flatten().for_each(|line| reader.line(line));
    ScannedFile { source, ..file }
}

struct TokenReader<'t> {
    text: &'t str,
    file: &'t mut ScannedFile,
}

impl TokenReader<'_> {
    fn line(&mut self, line: Pair<'_>) {
        let (whole, first) = (bytes(&line), self.file.tokens.len());
        self.pair(line);
        let ScannedFile { tokens, parts, blocks, .. } = &mut self.file;
        let Some(token) = tokens.get(first).filter(|_| parts[first] == TokenRole::Keyword) else { return };
        let (keyword, is_outermost) =
            (&self.text[token.bytes.clone()], !self.text[..whole.start].ends_with([' ', '\t']));
        // `risk` is a statement too.
        if OPENERS.contains(&keyword) || (keyword == "risk" && is_outermost) {
            let is_name = |&index: &usize| tokens[index].is_declaration && parts[index] != TokenRole::Variable;
            blocks.push(ScannedBlock {
                first,
                name: (first..tokens.len()).find(is_name).unwrap_or(first),
                bytes: whole,
            });
        } else if let Some(block) = blocks.last_mut().filter(|_| keyword == "end") {
            block.bytes.end = whole.end;
        }
    }

    fn pair(&mut self, pair: Pair<'_>) {
        let (rule, whole) = (pair.as_rule(), bytes(&pair));
        match rule {
            Rule::comment => self.add(whole, TokenRole::Comment, false),
            Rule::end | Rule::verb | Rule::file_mark | Rule::at | Rule::within | Rule::keeps_tabs => {
                self.add(whole, TokenRole::Keyword, false)
            }
            Rule::number => self.add(whole, TokenRole::Number, false),
            Rule::plain_string => self.add(whole, TokenRole::Text, false),
            Rule::example_line | Rule::bare_word | Rule::raw_backtick | Rule::unclosed => {
                self.add(whole, TokenRole::Word, false);
            }
            Rule::prefix | Rule::infix | Rule::continued | Rule::if_true | Rule::if_false | Rule::at_sign => {
                let is_word = pair.as_str().starts_with(char::is_alphabetic);
                self.add(whole, if is_word { TokenRole::Keyword } else { TokenRole::Operator }, false);
            }
            Rule::words => self.words(pair),
            Rule::string => self.text_with_holes(whole, TokenRole::Text, pair.into_inner()),
            Rule::backtick | Rule::bare_path => self.text_with_holes(whole, TokenRole::Word, pair.into_inner()),
            Rule::template => self.template(pair),
            Rule::hole | Rule::at_hole | Rule::control => {
                self.add(whole.start..whole.start + "${".len(), TokenRole::Operator, false);
                match &self.text[whole.start + "${".len()..whole.end - 1] {
                    "else" | "end" => self.keyword(whole.start + "${".len()),
                    _ => self.children(pair),
                }
                self.add(whole.end - 1..whole.end, TokenRole::Operator, false);
            }
            Rule::write
            | Rule::error
            | Rule::let_line
            | Rule::if_line
            | Rule::else_line
            | Rule::visits
            | Rule::list_visits
            | Rule::filter
            | Rule::else_if
            | Rule::file
            | Rule::context
            | Rule::skipped
            | Rule::example
            | Rule::return_line
            | Rule::collect
            | Rule::emit
            | Rule::short_macro => {
                self.keyword(whole.start);
                self.children(pair);
            }
            _ => self.children(pair),
        }
    }

    fn children(&mut self, pair: Pair<'_>) {
        let (rule, mut declared) = (pair.as_rule(), None);
        for (index, child) in pair.into_inner().enumerate() {
            let is_constant = matches!(child.as_str(), "true" | "false" | "null");
            let (part, is_declaration) = match (rule, child.as_rule()) {
                (Rule::short_macro, Rule::name) if index == 0 => (TokenRole::Macro, true),
                (Rule::short_macro, Rule::name) => (TokenRole::Variable, true),
                (Rule::let_line | Rule::visits | Rule::list_visits, Rule::name) => {
                    declared = Some(self.file.tokens.len());
                    (TokenRole::Variable, true)
                }
                (Rule::calls, Rule::name | Rule::plain_string) => (TokenRole::Function, false),
                (Rule::call | Rule::pipe | Rule::source_call | Rule::source_pipe, Rule::name) => {
                    (TokenRole::Macro, false)
                }
                (Rule::path, Rule::name) if index > 0 => (TokenRole::Field, false),
                (Rule::path, Rule::name) => (if is_constant { TokenRole::Keyword } else { TokenRole::Variable }, false),
                (_, Rule::name) => (TokenRole::Key, false),
                (Rule::entry, Rule::bare_word) if index == 0 => (TokenRole::Key, false),
                (_, inner) => {
                    if matches!(inner, Rule::expr | Rule::source) {
                        self.file.origins.extend(declared.take().map(|variable| (variable, bytes(&child))));
                    }
                    self.pair(child);
                    continue;
                }
            };
            self.add(bytes(&child), part, is_declaration);
        }
    }

    fn words(&mut self, words: Pair<'_>) {
        let mut line = LineSoFar::default();
        for word in words.into_inner() {
            let (typed, whole) = (word.as_str(), bytes(&word));
            match line.part_of(typed) {
                (part @ (TokenRole::Function | TokenRole::Parent), is_declaration) => {
                    self.add(whole, part, is_declaration)
                }
                _ if word.as_rule() == Rule::plain_string => self.add(whole, TokenRole::Word, false),
                (TokenRole::ShortCapture, _) => {
                    let name_end = whole.start + typed.find(':').unwrap_or(typed.len());
                    self.add(whole.start..name_end, TokenRole::Capture, true);
                    self.alternatives(whole.end.min(name_end + 1)..whole.end);
                }
                (TokenRole::TypeOrFunction, _) => self.alternatives(whole),
                (TokenRole::Word, _) if is_number(typed) => self.add(whole, TokenRole::Number, false),
                (part, is_declaration) => self.add(whole, part, is_declaration),
            }
            line.push(typed);
        }
    }

    /// The names in `a|b*`.
    fn alternatives(&mut self, word: Range<usize>) {
        let mut start = word.start;
        for name in self.text[word].split(['|', '*', '+']) {
            self.add(start..start + name.len(), TokenRole::TypeOrFunction, false);
            start += name.len() + 1;
        }
    }

    fn template(&mut self, template: Pair<'_>) {
        self.keyword(bytes(&template).start + leading_blanks(template.as_str()));
        for part in template.into_inner() {
            match part.as_rule() {
                // With its line break, so that the end of the line counts as text too.
                Rule::template_line | Rule::at_line => {
                    let line = bytes(&part);
                    self.text_with_holes(
                        line.start..self.text.len().min(line.end + 1),
                        TokenRole::Word,
                        part.into_inner(),
                    );
                }
                _ => self.pair(part),
            }
        }
    }

    fn text_with_holes<'p>(&mut self, whole: Range<usize>, text: TokenRole, parts: impl Iterator<Item = Pair<'p>>) {
        let mut start = whole.start;
        for hole in parts.filter(|part| matches!(part.as_rule(), Rule::hole | Rule::at_hole | Rule::control)) {
            self.add(start..bytes(&hole).start, text, false);
            start = bytes(&hole).end;
            self.pair(hole);
        }
        self.add(start..whole.end, text, false);
    }

    /// The grammar gives no pair for the word that starts a statement.
    fn keyword(&mut self, start: usize) {
        let length = self.text.as_bytes()[start..].iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        self.add(start..start + length, TokenRole::Keyword, false);
    }

    fn add(&mut self, bytes: Range<usize>, part: TokenRole, is_declaration: bool) {
        if !bytes.is_empty() {
            self.file.tokens.push(Highlight { bytes, kind: part.kind(), is_declaration });
            self.file.parts.push(part);
        }
    }
}

fn bytes(pair: &Pair<'_>) -> Range<usize> {
    pair.as_span().start()..pair.as_span().end()
}
