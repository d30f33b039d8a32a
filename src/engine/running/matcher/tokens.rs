//! The tokens that each built-in type, and a declared type with no base or a group, takes.

use super::Matcher;
use super::expected::Expected;
use super::pattern::Target;
use super::tree::{Arg, Form, Run};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::lexer::{Token, TokenKind};
use crate::engine::ground::lexical::literal::Literal;
use crate::engine::reading::program::{Builtin, Take};
use crate::engine::running::script::expression::Expression;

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
            (Take::Builtin(Builtin::Int), Int) | (Take::Builtin(Builtin::Float), Int | Float) => one(Form::Number),
            (Take::Builtin(Builtin::Raw) | Take::Atom, String) if !self.lexer.slice(token).starts_with('`') => {
                one(Form::Unquoted(token.start as u32))
            }
            (Take::Builtin(Builtin::Bool), Word) if matches!(self.lexer.slice(token), "true" | "false") => {
                one(Form::Keyword)
            }
            (_, TokenKind::LineEnd) => None,
            _ => self.take_several(target, take, token)?,
        };
        Ok(taken.or_else(|| self.fail(at, Expected::Capture(target.id, target.index))))
    }

    #[inline(never)]
    fn take_several(&mut self, target: &Target<'a>, take: &'a Take, first: Token) -> Fallible<Option<Arg>> {
        let capture = target.capture();
        let separator =
            capture.repeat.as_ref().and_then(|repeat| repeat.sep.tokens().first()).map(|token| token.as_str());
        let is_name = first.kind == TokenKind::Word && !matches!(self.lexer.slice(first), "true" | "false" | "null");
        let parsed = match take {
            Take::Builtin(builtin) if capture.is_json && (is_name || *builtin == Builtin::Any) => {
                self.expressions.data(first.start)?
            }
            Take::Builtin(Builtin::Any | Builtin::Expr) => {
                self.expressions.expression(first.start, target.own_stops())?
            }
            Take::Builtin(scalar)
                if scalar.is_scalar() && self.script.program.is_classic && capture.declared().is_none() =>
            {
                self.expressions.path(first, 0)?
            }
            Take::Builtin(Builtin::DottedIdent) if first.kind == TokenKind::Word => {
                return Ok(Some(self.dotted_ident(first)));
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

    fn form_of(&mut self, expression: Expression) -> Form {
        let Expression::Atom(token) = expression else { return self.tree.add_expression(expression) };
        match token.kind {
            TokenKind::String => Form::String,
            TokenKind::Word if matches!(self.lexer.slice(token), "true" | "false" | "null") => Form::Keyword,
            TokenKind::Word => Form::Plain,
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

    /// Where the separator of a list starts in `token`, if it does.
    fn separator_in(&self, token: Token, separator: Option<&str>) -> Option<usize> {
        let (typed, separator) = (self.lexer.slice(token), separator?);
        let offset = if token.kind == TokenKind::Punctuation {
            typed.find(separator)
        } else {
            (typed == separator).then_some(0)
        };
        offset.map(|offset| token.start + offset)
    }

    fn word(&mut self, target: &Target<'a>, first: Token, separator: Option<&str>) -> Option<Arg> {
        let (mut next, mut end, mut form) = (Some(first).filter(|first| first.is_content()), first.start, Form::Plain);
        while let Some(token) = next {
            let cut = self.separator_in(token, separator);
            end = cut.unwrap_or(token.end);
            if token.kind == TokenKind::String {
                form = Form::Unquoted(token.start as u32);
            }
            next = if cut.is_none() && form == Form::Plain { self.touching(end) } else { None };
        }
        // In `a=x, b=y` the comma stands between two options.
        if self.lexer.text[first.start..end].ends_with(',') && self.starts_option(target.function, end) {
            end -= 1;
        }
        (end > first.start).then(|| Arg::new(form, first.start..end))
    }

    fn tail(&mut self, first: Token, separator: Option<&str>) -> Fallible<Option<Arg>> {
        let (mut token, mut end) = (first, first.start);
        // Prose has apostrophes at the start of words too, as in `'tis` and `the '90s`.
        while token.is_content() || (token.kind == TokenKind::Invalid && self.lexer.slice(token) == "'") {
            self.script.budget.step()?;
            if token.kind == TokenKind::Invalid {
                self.script.budget.spend_on_bytes(self.lexer.line_end(token.end) - token.end);
            }
            if let Some(cut) = self.separator_in(token, separator) {
                end = if cut > token.start { cut } else { end };
                break;
            }
            (end, token) = (token.end, self.token(token.end));
        }
        Ok((end > first.start).then(|| Arg::new(Form::Plain, first.start..end)))
    }

    fn group(&mut self, [open, close]: &'a [Literal; 2], first: Token) -> Fallible<Option<Arg>> {
        let Some(inside) = open.take_whole(&self.lexer, first) else { return Ok(None) };
        let (mut at, mut depth) = (inside, 1);
        loop {
            self.script.budget.step()?;
            let token = self.upcoming(at).token;
            at = match (close.take_whole(&self.lexer, token), open.take_whole(&self.lexer, token)) {
                _ if token.kind == TokenKind::Invalid => {
                    return Ok(self.fail(token.start, Expected::Literal(close.text())));
                }
                _ if token.kind == TokenKind::LineEnd => {
                    return Ok(self.fail(self.lexer.line_end(inside), Expected::Literal(close.text())));
                }
                (Some(end), _) if depth == 1 => {
                    return Ok(Some(Arg::new(Form::Group(Run::new(inside..token.start)), first.start..end)));
                }
                (Some(end), _) => {
                    depth -= 1;
                    end
                }
                (None, Some(end)) => {
                    depth += 1;
                    end
                }
                (None, None) => token.end,
            };
        }
    }
}
