//! Tells apart the functions of a large group that start alike, so that a statement need not try each of them.

use compact_str::CompactString;
use foldhash::HashMap;

use super::Ranked;
use crate::engine::ground::lexical::lexer::{Lexer, Token, TokenKind, is_number, is_word};
use crate::engine::reading::program::{Builtin, Element, Function, Shape, Take};

/// A smaller group is quicker to try than to narrow.
pub(super) const FEWEST: usize = 16;

/// A longer line is not searched, since it may hold many statements.
const LONGEST_LINE: usize = 1024;

#[derive(Default)]
pub(super) struct Crowd {
    /// Each function under the rarest word or number among its literals.
    by_word: HashMap<CompactString, Vec<Ranked>>,
    /// Those that have none.
    rest: Vec<Ranked>,
    /// Whether one of the words may stand after a value in brackets, and so on a later line.
    has_word_after_value: bool,
}

impl Crowd {
    pub fn new(group: &[Ranked], functions: &[Function]) -> Self {
        let words = |&(_, id): &Ranked| needed_words(&functions[id as usize]);
        let mut counts = HashMap::<&str, usize>::default();
        group.iter().flat_map(words).for_each(|word| *counts.entry(word).or_default() += 1);
        let has_word_after_value = group.iter().any(|&(_, id)| has_literal_after_value(&functions[id as usize]));
        let mut crowd = Self { has_word_after_value, ..Self::default() };
        for ranked in group {
            match words(ranked).min_by_key(|word| counts[word]) {
                Some(word) => crowd.by_word.entry(word.into()).or_default().push(*ranked),
                None => crowd.rest.push(*ranked),
            }
        }
        crowd
    }

    /// The functions that a statement which starts with `line` could match. `None` if any could.
    pub fn fitting(&self, line: &LineWords<'_>) -> Option<impl Iterator<Item = &Ranked>> {
        let filed = line.words.iter().filter_map(|word| self.by_word.get(*word)).flatten();
        (!(line.leaves_bracket_open && self.has_word_after_value)).then_some(filed.chain(&self.rest))
    }
}

fn has_literal_after_value(function: &Function) -> bool {
    let takes_brackets = |element: &Element| match element {
        Element::Capture(index) => !matches!(function.captures[*index].builtin(), Some(Builtin::Ident | Builtin::Word)),
        Element::Literal(_) => false,
    };
    let mut rest = function.pattern.iter().skip_while(|element| !takes_brackets(element));
    rest.any(|element| matches!(element, Element::Literal(_)))
}

/// The words of a pattern's literals, up to the first capture that may hold a group and so run on to another line.
fn needed_words(function: &Function) -> impl Iterator<Item = &str> {
    let literals = function.pattern.iter().map_while(|element| match element {
        Element::Literal(literal) => Some(literal.tokens()),
        Element::Capture(index) => match function.captures[*index].shape {
            Shape::Calls(_) | Shape::Tokens { take: Take::Group(_), .. } => None,
            Shape::Tokens { .. } => Some(&[]),
        },
    });
    literals.flatten().filter(|token| is_word(token) || is_number(token)).map(|token| unsigned(token))
}

/// Whether a `-` is a number's sign depends on how the run before it was split.
fn unsigned(token: &str) -> &str {
    token.trim_start_matches('-')
}

pub(super) struct LineWords<'t> {
    /// Its words and numbers, each once.
    words: Vec<&'t str>,
    leaves_bracket_open: bool,
}

impl<'t> LineWords<'t> {
    /// From `first` on. `None` if it is too long or cannot be read.
    pub fn read(lexer: &Lexer<'t>, first: Token) -> Option<Self> {
        let (mut words, mut token, mut open_brackets) = (Vec::new(), first, 0usize);
        while token.is_content() && token.end - first.start <= LONGEST_LINE {
            match (token.kind, lexer.slice(token)) {
                (TokenKind::Word | TokenKind::Int | TokenKind::Float, word) => words.push(unsigned(word)),
                (TokenKind::Bracket, "(" | "[" | "{") => open_brackets += 1,
                (TokenKind::Bracket, _) => open_brackets = open_brackets.saturating_sub(1),
                _ => {}
            }
            token = lexer.as_text(lexer.token(token.end));
        }
        words.sort_unstable();
        words.dedup();
        (token.kind == TokenKind::LineEnd).then_some(Self { words, leaves_bracket_open: open_brackets > 0 })
    }
}
