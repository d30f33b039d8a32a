//! Reads one expression from a script.

use std::ops::Range;

use foldhash::HashMap;

use super::{Accessor, Compound, Expression};
use crate::engine::ground::diagnostic::{Code, Fallible, Problem};
use crate::engine::ground::lexical::lexer::{Lexer, Token, TokenKind, is_punctuation};
use crate::engine::ground::lexical::stops::Stops;
use crate::engine::ground::limits::{Budget, Lease};
use crate::engine::ground::source::{FileId, Span};
use crate::engine::ground::value::Operator;
use crate::engine::reading::syntax::MAX_NESTING;
use crate::engine::running::script::piece::piece_end;

/// From this depth on results are remembered. A bracket can be read in two ways, which would double at every level.
const REMEMBERED_DEPTH: usize = 3;

/// What was read and where it ends, or `None` if the text is no such thing.
type Parsed<T> = Fallible<Option<(T, usize)>>;

type Remembered = HashMap<(usize, Reading), Option<(Expression, usize)>>;

/// What a capture makes of tokens.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Reading {
    /// As `expr` does: an operator needs no blanks.
    Code,
    /// As `any` does: tokens that touch are one piece of text.
    Text,
    /// Only literals, lists, objects and paths.
    Data,
}

pub(crate) struct Parser<'a> {
    lexer: Lexer<'a>,
    file: FileId,
    lease: Lease<'a>,
    remembered: Option<Remembered>,
    reading: Reading,
    /// The furthest offset at which something inside a bracket went wrong.
    pub furthest_failure: usize,
}

impl<'a> Parser<'a> {
    pub fn new(lexer: Lexer<'a>, file: FileId, budget: &'a Budget<'a>) -> Self {
        Self { lexer, file, lease: Lease::new(budget), remembered: None, reading: Reading::Code, furthest_failure: 0 }
    }

    /// Gives back what the expressions read so far have cost, once they are dropped.
    #[inline]
    pub fn forget(&mut self) {
        if !self.lease.is_empty() {
            self.lease = Lease::new(self.lease.budget());
            self.remembered = None;
        }
    }

    pub fn expression(&mut self, at: usize, stops: Stops, reading: Reading) -> Parsed<Expression> {
        self.reading = reading;
        let parsed = if reading == Reading::Data { self.nested(at, 0) } else { self.chain(at, stops, 0) };
        self.reading = Reading::Code;
        parsed
    }

    /// A word and its steps, unless the word is `true`, `false` or `null`.
    pub fn path(&mut self, head: Token, depth: usize) -> Parsed<Expression> {
        if head.kind != TokenKind::Word || matches!(self.lexer.slice(head), "true" | "false" | "null") {
            return Ok(None);
        }
        self.steps(head, Some(depth)).map(Some)
    }

    fn nested(&mut self, at: usize, depth: usize) -> Parsed<Expression> {
        if self.reading == Reading::Data {
            let token = self.lexer.token(at);
            let is_computed = matches!(self.lexer.slice(token), "not" | "-" | "~" | "(");
            let parsed = if is_computed { self.fail(token.start) } else { self.operand(at, Stops::COMMA, depth)? };
            // A step that cannot be read must not pass for the next value.
            return Ok(
                parsed.and_then(|it| if self.lexer.text[it.1..].starts_with('[') { self.fail(it.1) } else { Some(it) })
            );
        }
        if depth < REMEMBERED_DEPTH {
            return self.chain(at, Stops::COMMA, depth);
        }
        if let Some(known) = self.remembered.as_ref().and_then(|remembered| remembered.get(&(at, self.reading))) {
            self.lease.budget().step()?;
            return Ok(known.clone());
        }
        let parsed = self.chain(at, Stops::COMMA, depth)?;
        if !matches!(parsed, Some((Expression::Atom(_), _))) {
            self.lease.grow(2 * size_of::<Compound>())?;
            self.remembered.get_or_insert_default().insert((at, self.reading), parsed.clone());
        }
        Ok(parsed)
    }

    fn chain(&mut self, at: usize, stops: Stops, depth: usize) -> Parsed<Expression> {
        let Some((mut last, mut end)) = self.operand(at, stops, depth)? else { return Ok(None) };
        let mut before = Vec::new();
        while let Some(operator) = self.infix(end, stops) {
            let Some((operand, operand_end)) = self.operand(operator.end, stops, depth)? else { break };
            before.push((std::mem::replace(&mut last, operand), operator));
            end = operand_end;
        }
        Ok(Some((if before.is_empty() { last } else { Compound::Infix(before, last).into() }, end)))
    }

    fn infix(&self, at: usize, stops: Stops) -> Option<Range<usize>> {
        let token = self.lexer.token(at);
        let (symbol, touches) = (self.lexer.slice(token), token.start == at);
        let has_blank_after = self.lexer.text[token.end..].starts_with([' ', '\t']);
        let operator = match token.kind {
            _ if self.reading == Reading::Text && (touches || !has_blank_after) => return None,
            TokenKind::Int | TokenKind::Float if touches && symbol.starts_with('-') => token.start..token.start + 1,
            TokenKind::Word => token.bytes(),
            TokenKind::Punctuation => {
                let compares = symbol == "<=>" || Operator::from_symbol(symbol).is_some_and(Operator::is_comparison);
                let starts_next_thing = !touches && !compares && !has_blank_after;
                (!starts_next_thing).then_some(token.bytes())?
            }
            _ => return None,
        };
        stops.lets_pass(&self.lexer.text[operator.clone()]).then_some(operator)
    }

    fn operand(&mut self, at: usize, stops: Stops, depth: usize) -> Parsed<Expression> {
        let token = self.text_token(self.lexer.token(at));
        let budget = self.lease.budget();
        budget.spend_on_bytes(token.end - at);
        budget.step()?;
        self.lease.grow(2 * size_of::<Expression>())?;
        if self.reading != Reading::Text {
            return self.primary(token, stops, depth);
        }
        let piece = |end| Some((Expression::Atom(Token { kind: TokenKind::Word, start: token.start, end }), end));
        if token.kind == TokenKind::Punctuation || self.lexer.slice(token) == "not" {
            let end = piece_end(&self.lexer, token.start, stops, budget)?;
            let typed = &self.lexer.text[token.start..end];
            if typed != "not" && !typed.bytes().all(is_punctuation) {
                return Ok(piece(end));
            }
        }
        let Some((primary, end)) = self.primary(token, stops, depth)? else { return Ok(None) };
        let further = piece_end(&self.lexer, end, stops, budget)?;
        Ok(if further > end { piece(further) } else { Some((primary, end)) })
    }

    /// A piece of text may start with a comment marker, as `#fff` does.
    fn text_token(&self, token: Token) -> Token {
        if self.reading == Reading::Text { self.lexer.as_text(token) } else { token }
    }

    /// The token at or after `at`, across line breaks and comments.
    fn upcoming(&self, at: usize) -> Token {
        self.lexer.upcoming_from(self.text_token(self.lexer.token(at))).token
    }

    fn primary(&mut self, token: Token, stops: Stops, depth: usize) -> Parsed<Expression> {
        match (token.kind, self.lexer.slice(token)) {
            (TokenKind::Word, "not") | (TokenKind::Punctuation, "-" | "~") => {
                let operand = self.operand(token.end, stops, self.deeper(token, depth)?)?;
                Ok(operand.map(|(operand, end)| (Compound::Prefix(token, operand).into(), end)))
            }
            (TokenKind::Int | TokenKind::Float, _) => {
                let atom = self.number(token, depth);
                Ok(Some((Expression::Atom(atom), atom.end)))
            }
            (TokenKind::Word | TokenKind::String, _) => {
                Ok(self.path(token, depth)?.or(Some((Expression::Atom(token), token.end))))
            }
            (TokenKind::Bracket, open @ ("(" | "[" | "{")) => {
                let depth = self.deeper(token, depth)?;
                self.lease.grow(2 * size_of::<Compound>())?;
                let compound = match open {
                    "(" => self.parens_or_call(token.end, depth)?,
                    "[" => self.items(token.end, "]", |parser, at| parser.nested(at, depth))?.map(wrap(Compound::List)),
                    _ => self.items(token.end, "}", |parser, at| parser.entry(at, depth))?.map(wrap(Compound::Object)),
                };
                Ok(compound.map(wrap(Expression::from)))
            }
            _ => Ok(self.fail(token.start)),
        }
    }

    /// Inside brackets no pattern can be waiting for the unit of `10px`, so code too takes the two as text.
    fn number(&self, token: Token, depth: usize) -> Token {
        let number = self.lexer.with_exponent(token);
        let takes_unit = depth > 0 && self.reading == Reading::Code && !self.lexer.is_classic;
        match takes_unit.then(|| self.lexer.touching(number.end)).flatten() {
            Some(unit) if unit.kind == TokenKind::Word => Token { start: number.start, ..unit },
            _ => number,
        }
    }

    fn deeper(&self, token: Token, depth: usize) -> Fallible<usize> {
        if depth < MAX_NESTING {
            return Ok(depth + 1);
        }
        let message = format!("this expression passes the limit of {MAX_NESTING} nested brackets and prefix operators");
        Err(Problem::new(Code::Nesting, message).at(Span::new(self.file, token.bytes())))
    }

    /// Reads `.name` steps after `head`, and `[index]` steps too if a depth is given.
    fn steps(&mut self, head: Token, depth: Option<usize>) -> Fallible<(Expression, usize)> {
        let (mut steps, mut end) = (Vec::new(), head.end);
        while let Some((step, step_end)) = self.step(end, depth)? {
            self.lease.grow(2 * size_of::<Accessor>())?;
            steps.push(step);
            end = step_end;
        }
        Ok((if steps.is_empty() { Expression::Atom(head) } else { Compound::Path(head, steps).into() }, end))
    }

    fn step(&mut self, at: usize, depth: Option<usize>) -> Parsed<Accessor> {
        let token = self.lexer.token(at);
        Ok(match (self.lexer.slice(token), depth) {
            _ if !token.is_content() || (self.reading != Reading::Code && token.start > at) => None,
            ("[", _) if self.reading == Reading::Data => {
                let index = Some(self.lexer.token(token.end));
                let index = index.filter(|index| matches!(index.kind, TokenKind::Int | TokenKind::String));
                index.and_then(|index| {
                    Some((Accessor::Index(Expression::Atom(index)), self.lexer.take(index.end, "]")?))
                })
            }
            (".", _) => {
                let field = self.lexer.token(token.end);
                (field.kind == TokenKind::Word).then_some((Accessor::Field(field), field.end))
            }
            ("[", Some(depth)) => {
                let index = self.nested(self.lexer.token(token.end).start, self.deeper(token, depth)?)?;
                index.and_then(|(index, end)| Some((Accessor::Index(index), self.lexer.take(end, "]")?)))
            }
            _ => None,
        })
    }

    fn parens_or_call(&mut self, at: usize, depth: usize) -> Parsed<Compound> {
        let first = self.upcoming(at);
        if let Some((inner, end)) = self.nested(first.start, depth)? {
            let next = self.lexer.upcoming(end).token;
            match self.lexer.front_of(next, ")") {
                Some(end) => return Ok(Some((Compound::Parens(inner), end))),
                None => self.furthest_failure = self.furthest_failure.max(next.start),
            }
        }
        if first.kind != TokenKind::Word {
            return Ok(None);
        }
        let (callee, end) = self.steps(first, None)?;
        let arguments = self.items(end, ")", |parser, at| parser.nested(at, depth))?;
        Ok(arguments.map(wrap(|arguments: Vec<_>| Compound::Call(std::iter::once(callee).chain(arguments).collect()))))
    }

    fn entry(&mut self, at: usize, depth: usize) -> Parsed<(Token, Expression)> {
        let Some(key) = self.key(at)? else { return Ok(self.fail(at)) };
        let next = if self.lexer.is_classic { self.lexer.token(key.end) } else { self.upcoming(key.end) };
        let Some(colon) = self.lexer.front_of(next, ":") else { return Ok(self.fail(key.end)) };
        Ok(self.nested(self.upcoming(colon).start, depth)?.map(wrap(|item| (key, item))))
    }

    fn key(&self, at: usize) -> Fallible<Option<Token>> {
        let first = self.lexer.token(at);
        Ok(match first.kind {
            TokenKind::String => Some(first).filter(|_| !self.lexer.slice(first).starts_with('`')),
            TokenKind::Word if self.lexer.is_classic => Some(first),
            TokenKind::Word | TokenKind::Int | TokenKind::Float if !self.lexer.is_classic => {
                let end = piece_end(&self.lexer, first.end, Stops::COMMA.union(Stops::of(":")), self.lease.budget())?;
                // The spelling puts the key in quotes as it is.
                Some(Token { kind: TokenKind::Word, start: first.start, end })
                    .filter(|&key| !self.lexer.slice(key).contains(['"', '\\']))
            }
            _ => None,
        })
    }

    fn items<T>(
        &mut self,
        mut at: usize,
        close: &str,
        mut item: impl FnMut(&mut Self, usize) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        loop {
            let mut next = self.upcoming(at);
            if let Some(comma) = self.lexer.front_of(next, ",") {
                next = self.upcoming(comma);
            }
            self.lease.budget().spend_on_bytes(next.end - at);
            if let Some(end) = self.lexer.front_of(next, close) {
                return Ok(Some((items, end)));
            }
            // What touches an item is part of it, and must not pass for the next one.
            if next.start == at && !items.is_empty() && !self.lexer.is_classic && self.lexer.is_after_word(at) {
                return Ok(self.fail(at));
            }
            let Some((parsed, end)) = item(self, next.start)? else { return Ok(None) };
            items.push(parsed);
            at = end;
        }
    }

    fn fail<T>(&mut self, at: usize) -> Option<T> {
        self.furthest_failure = self.furthest_failure.max(at);
        None
    }
}

fn wrap<T, U>(make: impl FnOnce(T) -> U) -> impl FnOnce((T, usize)) -> (U, usize) {
    |(parsed, end)| (make(parsed), end)
}
