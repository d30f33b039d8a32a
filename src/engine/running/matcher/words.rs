//! The captures that take text as it comes: `word` and `tail`.

use super::Matcher;
use super::pattern::Target;
use super::tree::{Arg, Form};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::escapes::looks_encoded;
use crate::engine::ground::lexical::lexer::{Token, TokenKind};

impl<'a> Matcher<'a> {
    pub(super) fn word(&mut self, target: &Target<'a>, first: Token, separator: Option<&str>) -> Option<Arg> {
        let (mut next, mut end) = (Some(first).filter(|first| first.is_content()), first.start);
        let mut first_string = None;
        while let Some(token) = next {
            self.script.budget.spend(1);
            self.script.budget.spend_on_bytes(token.end - token.start);
            let cut = self.separator_in(token, separator);
            end = cut.unwrap_or(token.end);
            next = if cut.is_none() { self.lexer.touching(end) } else { None };
            if token.kind == TokenKind::String {
                first_string = first_string.or(Some(token));
                next = next.filter(|&next| !self.is_due_after_string(target, next));
            }
        }
        // In `a=x, b=y` the comma stands between two options.
        if self.lexer.text[first.start..end].ends_with(',') && self.starts_option(target.function, end) {
            end -= 1;
        }
        // Quotes that stand in the middle, as in `print('hi')`, are part of the text. So is one after a backslash.
        let is_escaped =
            |string: Token| self.lexer.text[first.start..string.start].ends_with('\\') && !self.lexer.is_classic;
        let form = match first_string {
            Some(string) if string.end == end && !is_escaped(string) => Form::Unquoted(string.start as u32),
            _ => self.unquoted_form(first.start..end),
        };
        (end > first.start).then(|| Arg::new(form, first.start..end))
    }

    /// Whether `next`, which touches a string, belongs to the rest of the pattern and not to the word.
    fn is_due_after_string(&mut self, target: &Target<'a>, next: Token) -> bool {
        let (typed, capture) = (self.lexer.slice(next), target.capture());
        match next.kind {
            _ if self.lexer.is_classic || target.is_followed_by(typed) => true,
            _ if typed.starts_with(',') && capture.is_last && target.depth == 0 => {
                target.own_stops().find_in(",").is_some() || self.starts_option(target.function, next.start + 1)
            }
            TokenKind::Punctuation | TokenKind::Bracket => self.text_stops(target).find_in(typed) == Some(0),
            _ => false,
        }
    }

    pub(super) fn unquoted_form(&self, bytes: std::ops::Range<usize>) -> Form {
        if looks_encoded(&self.lexer.text[bytes]) { Form::Settled } else { Form::Plain }
    }

    pub(super) fn tail(&mut self, first: Token, separator: Option<&str>) -> Fallible<Option<Arg>> {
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
            let next = self.token(token.end);
            (end, token) = (token.end, self.lexer.as_text(next));
        }
        Ok((end > first.start).then(|| Arg::new(Form::Plain, first.start..end)))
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
}
