//! Tells the part that each token of a script plays.

use std::ops::Range;

use super::{Highlight, HighlightKind};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::lexer::{self, Lexer};
use crate::engine::ground::limits::Lease;
use crate::engine::reading::program::{Builtin, Capture, Program, Role, Shape, Take, Type};
use crate::engine::running::matcher::Script;
use crate::engine::running::script::preprocess::shebang_length;

/// What a stretch of a script is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Paint {
    /// Outside every pattern: comments, delimiters and lines that did not match.
    Unread,
    /// The fixed parts of a pattern.
    Literals,
    /// A capture whose tokens speak for themselves.
    Value,
    /// One token, and whether it declares a name.
    Whole(HighlightKind, bool),
}

impl Paint {
    pub fn of(program: &Program, capture: &Capture) -> Self {
        let has = |rule: fn(&Type) -> bool| program.lineage(capture.declared()).any(rule);
        match capture.shape {
            _ if capture.role == Role::Flag => Self::Whole(HighlightKind::Property, false),
            _ if has(|it| it.declares.is_some()) => Self::Whole(HighlightKind::Variable, true),
            _ if has(|it| it.refers.is_some()) => Self::Whole(HighlightKind::Variable, false),
            _ if has(|it| !it.options.is_empty()) => Self::Whole(HighlightKind::Choice, false),
            Shape::Tokens { take: Take::Builtin(Builtin::Tail | Builtin::Word) | Take::Group(_), .. } => {
                Self::Whole(HighlightKind::String, false)
            }
            _ => Self::Value,
        }
    }

    fn kind(self, token: lexer::TokenKind, typed: &str) -> Option<HighlightKind> {
        use lexer::TokenKind as Lexed;
        match (token, self) {
            (Lexed::LineEnd, _) => Some(HighlightKind::Comment),
            (Lexed::String, _) => Some(HighlightKind::String),
            (Lexed::Int | Lexed::Float, _) => Some(HighlightKind::Number),
            (_, Self::Unread) | (Lexed::Invalid | Lexed::Bracket | Lexed::Apostrophe, _) => None,
            (Lexed::Word, Self::Value) if !matches!(typed, "true" | "false" | "null") => Some(HighlightKind::Variable),
            (Lexed::Word, _) => Some(HighlightKind::Keyword),
            (Lexed::Punctuation, _) => Some(HighlightKind::Operator),
        }
    }
}

/// Goes through a script once, from its start to its end.
pub(super) struct Painter<'a> {
    script: Script<'a>,
    pub lexer: Lexer<'a>,
    at: usize,
    tokens: Vec<Highlight>,
    lease: Lease<'a>,
}

impl<'a> Painter<'a> {
    pub fn new(script: Script<'a>) -> Self {
        let (lexer, at) = (script.lexer(), shebang_length(script.text));
        Self { script, lexer, at, tokens: Vec::new(), lease: Lease::new(script.budget) }
    }

    /// Paints all that is left before `end`.
    pub fn paint(&mut self, end: usize, paint: Paint) -> Fallible<()> {
        while self.at < end {
            if let Paint::Whole(kind, is_declaration) = paint {
                let start = std::mem::replace(&mut self.at, end);
                return self.add(start..end, kind, is_declaration);
            }
            // With the text cut short, no token is read that belongs to the next stretch.
            let lexer = self.lexer.up_to(end);
            let token = lexer.token(self.at);
            let token = if paint == Paint::Unread { token } else { lexer.as_text(token) };
            self.at = end.min(token.end + usize::from(token.kind == lexer::TokenKind::LineEnd));
            if token.kind == lexer::TokenKind::Invalid {
                self.at = end.min(self.lexer.line_end(token.start));
            } else if let Some(kind) = paint.kind(token.kind, self.lexer.slice(token)) {
                self.add(token.bytes(), kind, false)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Fallible<Vec<Highlight>> {
        self.paint(self.script.text.len(), Paint::Unread).map(|()| self.tokens)
    }

    fn add(&mut self, bytes: Range<usize>, kind: HighlightKind, is_declaration: bool) -> Fallible<()> {
        let (is_empty, written) = (bytes.is_empty(), self.script.sources.trace(self.script.span(bytes)));
        let is_next = self.tokens.last().is_none_or(|last| last.bytes.end <= written.bytes().start);
        if !is_empty && is_next && written.file == self.script.sources.first_own() {
            self.lease.grow(2 * size_of::<Highlight>())?;
            self.tokens.push(Highlight { bytes: written.bytes(), kind, is_declaration });
        }
        Ok(())
    }
}
