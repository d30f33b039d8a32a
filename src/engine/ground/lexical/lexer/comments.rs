//! Comment markers, and where one is text instead.

use super::{BLANK, Lexer, PUNCTUATION, Token, TokenKind, is};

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
    pub(super) fn may_start(&self, first: u8) -> bool {
        self.first_bytes[usize::from(first)]
    }

    pub fn start(&self, rest: &[u8]) -> bool {
        self.markers.iter().any(|marker| rest.starts_with(marker.as_bytes()))
    }
}

impl Lexer<'_> {
    /// The rest of a split run never starts a comment.
    pub(super) fn starts_comment(&self, at: usize) -> bool {
        let bytes = self.text.as_bytes();
        self.comments.start(&bytes[at..]) && !(at > 0 && is(bytes[at - 1], PUNCTUATION) && is(bytes[at], PUNCTUATION))
    }

    /// `token` as something that can take text sees it. After other tokens of its line, a marker then starts a
    /// comment only if it has a blank on both sides.
    #[inline]
    pub fn as_text(&self, token: Token) -> Token {
        let is_comment = token.kind == TokenKind::LineEnd && token.end > token.start;
        if is_comment && !self.is_classic { self.comment_as_text(token) } else { token }
    }

    #[cold]
    fn comment_as_text(&self, comment: Token) -> Token {
        let (before, rest) = self.text.as_bytes().split_at(comment.start);
        let starts_line = before.iter().rfind(|&&byte| !is(byte, BLANK)).is_none_or(|&byte| byte == b'\n');
        let has_blank_after = |marker: &String| {
            let after = rest.strip_prefix(marker.as_bytes());
            after.is_some_and(|after| after.first().is_none_or(|&next| is(next, BLANK) || next == b'\n'))
        };
        let stands_free =
            before.last().is_some_and(|&byte| is(byte, BLANK)) && self.comments.markers.iter().any(has_blank_after);
        if starts_line || stands_free { comment } else { Lexer::new(self.text, Comments::NONE).token(comment.start) }
    }
}
