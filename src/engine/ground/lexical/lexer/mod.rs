//! Splits a script into tokens on demand.
//!
//! The token at an offset depends on the text alone, so the matcher backtracks by going back to an offset, and splits
//! a run of punctuation by stopping in the middle of it.

mod comments;
mod numbers;

use std::ops::Range;

pub(crate) use comments::Comments;
pub(crate) use numbers::is_number;

use super::indent::Indent;
use crate::engine::ground::bytes::{among, offsets};
use crate::engine::ground::diagnostic::{Code, Problem};
use numbers::{exponent_length, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Word,
    Int,
    Float,
    Apostrophe,
    String,
    Bracket,
    Punctuation,
    /// The end of a line or of the script. It covers the comment before it, if any, and not the line break.
    LineEnd,
    /// A quote that never closes, or a character that no token may hold.
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn bytes(self) -> Range<usize> {
        self.start..self.end
    }

    /// Whether it is a token that a pattern can take.
    pub fn is_content(self) -> bool {
        !matches!(self.kind, TokenKind::LineEnd | TokenKind::Invalid)
    }
}

const WORD: u8 = 1;
const DIGIT: u8 = 2;
const PUNCTUATION: u8 = 4;
const BLANK: u8 = 8;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b' ' | b'\t' => BLANK,
            b'0'..=b'9' => DIGIT,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.. => WORD,
            b'=' | b'<' | b'>' | b'!' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'~' | b'?' | b':'
            | b',' | b'.' | b';' | b'@' | b'$' | b'#' | b'\\' => PUNCTUATION,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// Where the run of bytes of `class` that starts at `at` ends.
#[inline(always)]
fn skip(bytes: &[u8], mut at: usize, class: u8) -> usize {
    while bytes.get(at).is_some_and(|&byte| is(byte, class)) {
        at += 1;
    }
    at
}

pub(crate) fn is_punctuation(byte: u8) -> bool {
    is(byte, PUNCTUATION)
}

pub(crate) fn is_word(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| is(first, WORD)) && skip(text.as_bytes(), 0, WORD | DIGIT) == text.len()
}

#[inline(always)]
fn word_or_number(bytes: &[u8], first: u8, start: usize) -> (TokenKind, usize) {
    if is(first, WORD) { (TokenKind::Word, skip(bytes, start + 1, WORD | DIGIT)) } else { number(bytes, start) }
}

#[inline]
pub(crate) fn leading_blanks(text: &str) -> usize {
    skip(text.as_bytes(), 0, BLANK)
}

/// The first token after any empty lines.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Upcoming {
    pub token: Token,
    /// Where its line starts, if it is the first token of a line.
    pub line_start: Option<usize>,
}

impl Upcoming {
    pub fn is_script_end(self) -> bool {
        self.token.kind == TokenKind::LineEnd
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    pub text: &'a str,
    comments: &'a Comments,
    pub is_classic: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, comments: &'a Comments) -> Self {
        Self { text, comments, is_classic: false }
    }

    pub fn classic(self, is_classic: bool) -> Self {
        Self { is_classic, ..self }
    }

    /// The same lexer for a text that ends at `end`.
    pub fn up_to(self, end: usize) -> Self {
        Self { text: &self.text[..end], ..self }
    }

    #[inline(always)]
    pub fn slice(&self, token: Token) -> &'a str {
        &self.text[token.bytes()]
    }

    /// The token at or after `at`, on the same line.
    #[inline(always)]
    pub fn token(&self, at: usize) -> Token {
        let (kind, bytes) = self.scan(at);
        Token { kind, start: bytes as u32 as usize, end: (bytes >> 32) as usize }
    }

    #[inline(never)]
    fn scan(&self, at: usize) -> (TokenKind, u64) {
        let bytes = self.text.as_bytes();
        let start = skip(bytes, at, BLANK);
        match bytes.get(start) {
            None | Some(b'\n') => packed(start, (TokenKind::LineEnd, start)),
            Some(&first) if is(first, WORD | DIGIT) && !self.comments.may_start(first) => {
                packed(start, word_or_number(bytes, first, start))
            }
            Some(&first) => self.scan_other(first, start),
        }
    }

    /// All that may need a further call, so that `scan` saves no registers.
    #[inline(never)]
    fn scan_other(&self, first: u8, start: usize) -> (TokenKind, u64) {
        let bytes = self.text.as_bytes();
        let found = match first {
            _ if self.comments.may_start(first) && self.starts_comment(start) => {
                (TokenKind::LineEnd, self.line_end(start))
            }
            _ if is(first, WORD | DIGIT) => word_or_number(bytes, first, start),
            b'\'' if start > 0 && is(bytes[start - 1], WORD | DIGIT) => (TokenKind::Apostrophe, start + 1),
            b'"' | b'\'' | b'`' => string_length(&bytes[start..], first)
                .map_or((TokenKind::Invalid, start + 1), |length| (TokenKind::String, start + length)),
            b'(' | b')' | b'[' | b']' | b'{' | b'}' => (TokenKind::Bracket, start + 1),
            b'-' if bytes.get(start + 1).is_some_and(|&next| is(next, DIGIT)) => number(bytes, start + 1),
            _ if is(first, PUNCTUATION) => (TokenKind::Punctuation, skip(bytes, start + 1, PUNCTUATION)),
            _ => (TokenKind::Invalid, start + 1),
        };
        packed(start, found)
    }

    /// The token of text that starts exactly at `at`.
    #[inline]
    pub fn touching(&self, at: usize) -> Option<Token> {
        let next = *self.text.as_bytes().get(at)?;
        (!is(next, BLANK) && next != b'\n').then(|| self.as_text(self.token(at))).filter(|token| token.is_content())
    }

    /// Whether `at` is right after a word or a number.
    pub fn is_after_word(&self, at: usize) -> bool {
        self.text.as_bytes()[..at].last().is_some_and(|&byte| is(byte, WORD | DIGIT))
    }

    /// A number together with its exponent, if it has one.
    #[inline]
    pub fn with_exponent(&self, number: Token) -> Token {
        match exponent_length(&self.text.as_bytes()[number.end..]) {
            length if length == 0 || self.is_classic => number,
            length => Token { kind: TokenKind::Float, start: number.start, end: number.end + length },
        }
    }

    /// Where the next token ends, if it is `expected`.
    #[inline]
    pub fn take(&self, at: usize, expected: &str) -> Option<usize> {
        let token = self.token(at);
        (token.is_content() && &self.text.as_bytes()[token.bytes()] == expected.as_bytes()).then_some(token.end)
    }

    /// The same, but `expected` may also be the front of a longer run of punctuation.
    #[inline]
    pub fn take_splitting(&self, at: usize, expected: &str) -> Option<usize> {
        self.front_of(self.token(at), expected)
    }

    #[inline]
    pub fn front_of(&self, token: Token, expected: &str) -> Option<usize> {
        let found = &self.text.as_bytes()[token.bytes()];
        let is_match = match token.kind {
            TokenKind::Punctuation => found.starts_with(expected.as_bytes()),
            _ => token.is_content() && found == expected.as_bytes(),
        };
        is_match.then_some(token.start + expected.len())
    }

    /// The token at or after `at`, across line breaks, comments and empty lines.
    #[inline]
    pub fn upcoming(&self, at: usize) -> Upcoming {
        self.upcoming_from(self.token(at))
    }

    #[inline(always)]
    pub fn upcoming_from(&self, token: Token) -> Upcoming {
        let mut upcoming = Upcoming { token, line_start: None };
        while upcoming.token.kind == TokenKind::LineEnd && upcoming.token.end < self.text.len() {
            let line_start = upcoming.token.end + 1;
            upcoming = Upcoming { token: self.token(line_start), line_start: Some(line_start) };
        }
        upcoming
    }

    pub fn line_end(&self, at: usize) -> usize {
        memchr::memchr(b'\n', &self.text.as_bytes()[at..]).map_or(self.text.len(), |offset| at + offset)
    }

    pub fn line_start(&self, at: usize) -> usize {
        memchr::memrchr(b'\n', &self.text.as_bytes()[..at]).map_or(0, |offset| offset + 1)
    }

    #[inline]
    pub fn indent(&self, line_start: usize) -> Indent {
        Indent::of(&self.text.as_bytes()[line_start..])
    }

    /// The error that an [`Invalid`](TokenKind::Invalid) token is.
    pub fn explain(&self, token: Token) -> Problem {
        match self.text.as_bytes()[token.start] {
            b'`' => Problem::new(Code::Token, "this backtick string is never closed"),
            quote @ (b'"' | b'\'') => Problem::new(Code::Token, "this string is not closed on its line")
                .help(format!("end it with {}; a string in backticks may span lines", char::from(quote))),
            stray => Problem::new(Code::Token, format!("stray control character U+{stray:04X}")),
        }
    }
}

/// Puts a token's two offsets in one word, so that it is returned in registers.
#[inline(always)]
fn packed(start: usize, (kind, end): (TokenKind, usize)) -> (TokenKind, u64) {
    (kind, start as u64 | (end as u64) << 32)
}

#[inline]
fn string_length(rest: &[u8], quote: u8) -> Option<usize> {
    let stop = if quote == b'`' { quote } else { b'\n' };
    let mut at = 1;
    loop {
        at = offsets(rest, at, |bytes| among(bytes, &[quote, b'\\', stop])).next()?;
        match rest[at] {
            found if found == quote => return Some(at + 1),
            b'\\' if stop == quote || rest.get(at + 1) != Some(&b'\n') => at += 2,
            _ => return None,
        }
    }
}
