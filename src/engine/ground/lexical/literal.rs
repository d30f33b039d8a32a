//! Fixed text that a pattern expects, split into script tokens.

use compact_str::CompactString;

use super::lexer::{Comments, Lexer, Token, TokenKind};

/// Three words, with a keyword inside, so that a whole pattern takes few cache lines.
#[derive(Clone, Debug)]
pub(crate) enum Literal {
    Token(CompactString),
    Other(Box<Spelled>),
}

/// Text that is not exactly one token.
#[derive(Clone, Debug)]
pub(crate) struct Spelled {
    text: CompactString,
    tokens: Vec<CompactString>,
}

impl Default for Literal {
    fn default() -> Self {
        Self::Token(CompactString::default())
    }
}

impl Literal {
    /// `None` if no line of a script could hold `text`.
    pub fn new(text: &str) -> Option<Self> {
        let lexer = Lexer::new(text, Comments::NONE);
        let mut token = lexer.token(0);
        if token.is_content() && token.bytes() == (0..text.len()) {
            return Some(Self::Token(text.into()));
        }
        let mut tokens = Vec::new();
        while token.is_content() {
            tokens.push(lexer.slice(token).into());
            token = lexer.token(token.end);
        }
        (token.kind == TokenKind::LineEnd && token.end == text.len()).then(|| Self::spelled(text, tokens))
    }

    pub fn spelled(text: &str, tokens: Vec<CompactString>) -> Self {
        Self::Other(Box::new(Spelled { text: text.into(), tokens }))
    }

    /// As the library spells it.
    pub fn text(&self) -> &str {
        match self {
            Self::Token(token) => token,
            Self::Other(spelled) => &spelled.text,
        }
    }

    #[inline(always)]
    pub fn tokens(&self) -> &[CompactString] {
        match self {
            Self::Token(token) if token.is_empty() => &[],
            Self::Token(token) => std::slice::from_ref(token),
            Self::Other(spelled) => &spelled.tokens,
        }
    }

    pub fn first_token(&self) -> &str {
        self.tokens().first().map_or("", |token| token)
    }

    /// Where a match at `at` ends, or else where it fails.
    #[inline]
    pub fn take(&self, lexer: &Lexer<'_>, at: usize) -> Result<usize, usize> {
        self.tokens().iter().try_fold(at, |at, token| lexer.take_splitting(at, token).ok_or(at))
    }

    /// Where a match that starts with `first` ends, if it needs no run to be split.
    pub fn take_whole(&self, lexer: &Lexer<'_>, first: Token) -> Option<usize> {
        let (expected, rest) = self.tokens().split_first()?;
        let at = (first.is_content() && lexer.slice(first) == expected).then_some(first.end)?;
        rest.iter().try_fold(at, |at, token| lexer.take(at, token))
    }
}
