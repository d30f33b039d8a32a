//! The tokens that each built-in type, and a declared type with no base, takes.

use super::Matcher;
use super::expected::Expected;
use super::pattern::Target;
use super::tree::{Arg, Form};
use crate::engine::ground::data::path;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::lexer::{Token, TokenKind};
use crate::engine::ground::lexical::stops::Stops;
use crate::engine::reading::program::{Builtin, Take};
use crate::engine::running::script::expression::{Expression, Reading};

impl<'a> Matcher<'a> {
    #[inline(always)]
    pub(super) fn take(&mut self, target: &Target<'a>, take: &'a Take, at: usize) -> Fallible<Option<Arg>> {
        use TokenKind::{Float, Int, String, Word};
        let token = self.token(at);
        let one = |form| Some(Arg::new(form, token.bytes()));
        let taken = match (take, token.kind) {
            (Take::Builtin(Builtin::Ident | Builtin::Raw) | Take::Atom, Word) | (Take::Atom, Int | Float) => {
                one(Form::Plain)
            }
            (Take::Builtin(Builtin::String), String) => one(Form::String),
            (Take::Builtin(Builtin::Int | Builtin::Float), Int | Float) if self.is_hyphenated(token, target) => None,
            (Take::Builtin(Builtin::Int), Int) => one(Form::Number),
            (Take::Builtin(Builtin::Float), Int | Float) => {
                Some(Arg::new(Form::Number, self.lexer.with_exponent(token).bytes()))
            }
            (Take::Builtin(Builtin::Raw) | Take::Atom, String) if !self.lexer.slice(token).starts_with('`') => {
                one(Form::Unquoted(token.start as u32))
            }
            (Take::Builtin(Builtin::Bool), Word) if matches!(self.lexer.slice(token), "true" | "false") => {
                one(Form::Keyword)
            }
            _ => match self.lexer.as_text(token) {
                Token { kind: TokenKind::LineEnd, .. } => None,
                first => self.take_several(target, take, first)?,
            },
        };
        Ok(taken.or_else(|| self.fail(at, Expected::Capture(target.id, target.index))))
    }

    /// Whether the sign of `number` is the hyphen of `555-1234`, which must not be read as two captures.
    #[inline]
    fn is_hyphenated(&self, number: Token, target: &Target<'a>) -> bool {
        self.lexer.text.as_bytes()[number.start] == b'-'
            && target.capture().follows_capture
            && self.lexer.is_after_word(number.start)
            && !self.lexer.is_classic
    }

    /// Where a piece of text ends: at the capture's stop tokens, and at a comma that may stand before another value.
    pub(super) fn text_stops(&self, target: &Target<'a>) -> Stops {
        let is_alone = target.capture().is_last && target.depth == 0 && !target.function.has_options();
        target.own_stops().union(self.closing_stops).union(if is_alone { Stops::default() } else { Stops::COMMA })
    }

    #[inline(never)]
    fn take_several(&mut self, target: &Target<'a>, take: &'a Take, first: Token) -> Fallible<Option<Arg>> {
        let capture = target.capture();
        let separator =
            capture.repeat.as_ref().and_then(|repeat| repeat.sep.tokens().first()).map(|token| token.as_str());
        let is_name = first.kind == TokenKind::Word && !matches!(self.lexer.slice(first), "true" | "false" | "null");
        let parsed = match take {
            Take::Builtin(builtin) if capture.is_json && (is_name || *builtin == Builtin::Any) => {
                self.expressions.expression(first.start, Stops::default(), Reading::Data)?
            }
            Take::Builtin(Builtin::Any) if self.starts_number_with_unit(target, first) => {
                return Ok(Some(Arg::new(Form::Number, first.bytes())));
            }
            // In `x=5` the `=` cannot start a piece of text, since it is in the middle of one.
            Take::Builtin(Builtin::Any)
                if first.kind == TokenKind::Punctuation && self.lexer.is_after_word(first.start) =>
            {
                None
            }
            Take::Builtin(Builtin::Any) => {
                self.expressions.expression(first.start, self.text_stops(target), Reading::Text)?
            }
            Take::Builtin(Builtin::Expr) => {
                self.expressions.expression(first.start, target.own_stops(), Reading::Code)?
            }
            Take::Builtin(scalar)
                if scalar.is_scalar() && self.script.program.is_classic && capture.declared().is_none() =>
            {
                self.expressions.path(first, 0)?
            }
            Take::Builtin(Builtin::DottedIdent) if first.kind == TokenKind::Word => {
                return Ok(Some(self.dotted_ident(first)));
            }
            Take::Builtin(Builtin::KeyPath) => {
                let length = path::length(&self.lexer.text[first.start..]);
                return Ok(length.map(|length| Arg::new(Form::Plain, first.start..first.start + length)));
            }
            Take::Builtin(Builtin::Word) => return Ok(self.word(target, first, separator)),
            Take::Builtin(Builtin::Tail) => return self.tail(first, separator),
            Take::Group(delimiters) => return self.group(delimiters, first),
            _ => return Ok(None),
        };
        let furthest_failure = std::mem::take(&mut self.expressions.furthest_failure);
        if parsed.is_none() && furthest_failure > first.start {
            self.fail::<()>(furthest_failure, Expected::RestOfValue(target.id, target.index));
        }
        Ok(parsed.map(|(expression, end)| Arg::new(self.form_of(expression), first.start..end)))
    }

    /// Whether `first` is the number of `10px`, and the pattern goes on with the literal `px`.
    fn starts_number_with_unit(&self, target: &Target<'a>, first: Token) -> bool {
        matches!(first.kind, TokenKind::Int | TokenKind::Float)
            && self
                .lexer
                .touching(first.end)
                .is_some_and(|unit| unit.kind == TokenKind::Word && target.is_followed_by(self.lexer.slice(unit)))
    }

    fn form_of(&mut self, expression: Expression) -> Form {
        let Expression::Atom(token) = expression else { return self.tree.add_expression(expression) };
        match token.kind {
            TokenKind::String => Form::String,
            TokenKind::Word if matches!(self.lexer.slice(token), "true" | "false" | "null") => Form::Keyword,
            TokenKind::Word => self.unquoted_form(token.bytes()),
            _ => Form::Number,
        }
    }

    fn touching(&mut self, at: usize) -> Option<Token> {
        self.script.budget.spend(1);
        Some(self.token(at)).filter(|token| token.start == at && token.is_content())
    }

    fn dotted_ident(&mut self, first: Token) -> Arg {
        let mut end = first.end;
        while let Some(dot) = self.touching(end).filter(|&dot| self.lexer.slice(dot) == ".")
            && let Some(word) = self.touching(dot.end).filter(|word| word.kind == TokenKind::Word)
        {
            end = word.end;
        }
        Arg::new(Form::Plain, first.start..end)
    }
}
