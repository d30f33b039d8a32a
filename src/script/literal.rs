//! Fixed text that a pattern expects, split into script tokens.

use compact_str::CompactString;
use smallvec::SmallVec;

use super::lexer::{Comments, Lexer, Token, TokenKind};

#[derive(Clone, Debug, Default)]
pub(crate) struct Literal {
    /// As the library spells it.
    pub text: CompactString,
    pub tokens: SmallVec<[CompactString; 1]>,
}

impl Literal {
    /// `None` if no line of a script could hold `text`.
    pub fn new(text: &str) -> Option<Self> {
        let lexer = Lexer::new(text, Comments::NONE);
        let mut tokens = SmallVec::new();
        let mut token = lexer.token(0);
        while token.is_content() {
            tokens.push(lexer.slice(token).into());
            token = lexer.token(token.end);
        }
        (token.kind == TokenKind::LineEnd && token.end == text.len()).then(|| Self { text: text.into(), tokens })
    }

    pub fn first_token(&self) -> &str {
        self.tokens.first().map_or("", |token| token)
    }

    /// Where a match at `at` ends, or else where it fails.
    #[inline]
    pub fn take(&self, lexer: &Lexer<'_>, at: usize) -> Result<usize, usize> {
        self.tokens.iter().try_fold(at, |at, token| lexer.take_splitting(at, token).ok_or(at))
    }

    /// Where a match that starts with `first` ends, if it needs no run to be split.
    pub fn take_whole(&self, lexer: &Lexer<'_>, first: Token) -> Option<usize> {
        let (expected, rest) = self.tokens.split_first()?;
        let at = (first.is_content() && lexer.slice(first) == expected).then_some(first.end)?;
        rest.iter().try_fold(at, |at, token| lexer.take(at, token))
    }
}
