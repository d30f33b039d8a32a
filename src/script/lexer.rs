//! Splits a script into tokens on demand.
//!
//! The token at an offset depends on the text alone, so the matcher backtracks by going back to an offset, and splits
//! a run of punctuation by stopping in the middle of it.

use std::ops::Range;

use crate::diagnostic::{Code, Problem};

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

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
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

#[inline]
fn run_length(bytes: &[u8], class: u8) -> usize {
    bytes.iter().position(|&byte| !is(byte, class)).unwrap_or(bytes.len())
}

pub(crate) fn is_punctuation(byte: u8) -> bool {
    is(byte, PUNCTUATION)
}

pub(crate) fn is_word(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| is(first, WORD)) && run_length(text.as_bytes(), WORD | DIGIT) == text.len()
}

#[inline]
pub(crate) fn number_length(bytes: &[u8]) -> Option<usize> {
    let sign = usize::from(bytes.first() == Some(&b'-'));
    let whole = sign + Some(run_length(&bytes[sign..], DIGIT)).filter(|&digits| digits > 0)?;
    let fraction = if bytes.get(whole) == Some(&b'.') { run_length(&bytes[whole + 1..], DIGIT) } else { 0 };
    Some(whole + fraction + usize::from(fraction > 0))
}

#[inline]
pub(crate) fn leading_blanks(text: &str) -> usize {
    blank_length(text.as_bytes())
}

#[inline]
fn blank_length(bytes: &[u8]) -> usize {
    bytes.iter().position(|&byte| byte != b' ' && byte != b'\t').unwrap_or(bytes.len())
}

/// The markers that start a comment in a library's scripts.
#[derive(Clone, Debug)]
pub(crate) struct Comments {
    pub markers: Vec<String>,
    first_bytes: [bool; 256],
}

impl Comments {
    pub const NONE: &'static Self = &Self { markers: Vec::new(), first_bytes: [false; 256] };

    pub fn new(markers: Vec<String>) -> Self {
        let mut first_bytes = [false; 256];
        for first in markers.iter().filter_map(|marker| marker.bytes().next()) {
            first_bytes[usize::from(first)] = true;
        }
        Self { markers, first_bytes }
    }

    #[inline]
    pub fn start(&self, rest: &[u8]) -> bool {
        rest.first().is_some_and(|&first| self.first_bytes[usize::from(first)])
            && self.markers.iter().any(|marker| rest.starts_with(marker.as_bytes()))
    }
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
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, comments: &'a Comments) -> Self {
        Self { text, comments }
    }

    #[inline]
    pub fn slice(&self, token: Token) -> &'a str {
        &self.text[token.bytes()]
    }

    /// The token at or after `at`, on the same line.
    #[inline]
    pub fn token(&self, at: usize) -> Token {
        let bytes = self.text.as_bytes();
        let start = at + blank_length(&bytes[at..]);
        let rest = &bytes[start..];
        let follows = |class| start > 0 && is(bytes[start - 1], class);
        let (kind, length) = match rest.first() {
            None | Some(b'\n') => (TokenKind::LineEnd, 0),
            // The rest of a split run never starts a comment.
            Some(&first) if self.comments.start(rest) && !(is(first, PUNCTUATION) && follows(PUNCTUATION)) => {
                (TokenKind::LineEnd, self.line_end(start) - start)
            }
            Some(&first) if is(first, WORD) => (TokenKind::Word, run_length(rest, WORD | DIGIT)),
            Some(b'\'') if follows(WORD | DIGIT) => (TokenKind::Apostrophe, 1),
            Some(&quote @ (b'"' | b'\'' | b'`')) => {
                string_length(rest, quote).map_or((TokenKind::Invalid, 1), |length| (TokenKind::String, length))
            }
            Some(b'(' | b')' | b'[' | b']' | b'{' | b'}') => (TokenKind::Bracket, 1),
            Some(&first) => match number_length(rest) {
                Some(length) if rest[..length].iter().any(|&byte| byte == b'.') => (TokenKind::Float, length),
                Some(length) => (TokenKind::Int, length),
                None if is(first, PUNCTUATION) => (TokenKind::Punctuation, run_length(rest, PUNCTUATION)),
                None => (TokenKind::Invalid, 1),
            },
        };
        Token { kind, start, end: start + length }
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
        let mut upcoming = Upcoming { token: self.token(at), line_start: None };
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

    /// The width of the blanks that start a line.
    #[inline]
    pub fn indent(&self, line_start: usize) -> usize {
        let widths = self.text.as_bytes()[line_start..].iter().map_while(|byte| match byte {
            b' ' => Some(1),
            b'\t' => Some(4),
            _ => None,
        });
        widths.sum()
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

#[inline]
fn string_length(rest: &[u8], quote: u8) -> Option<usize> {
    let stop = if quote == b'`' { quote } else { b'\n' };
    let mut at = 1;
    loop {
        at += memchr::memchr3(quote, b'\\', stop, rest.get(at..)?)?;
        match rest[at] {
            found if found == quote => return Some(at + 1),
            b'\\' if stop == quote || rest.get(at + 1) != Some(&b'\n') => at += 2,
            _ => return None,
        }
    }
}
