//! The spelling and the value of a script's expression.

use std::iter::Peekable;

use super::{Accessor, Compound, Expression};
use crate::engine::ground::diagnostic::{Fallible, quoted};
use crate::engine::ground::lexical::escapes::{decode, looks_encoded};
use crate::engine::ground::lexical::lexer::{Token, TokenKind};
use crate::engine::ground::limits::Budget;
use crate::engine::ground::value::{
    Buffer, LONGEST_NUMERAL, List, Map, Mark, Marking, Number, Numeral, Operator, Text, Value, negate, run_error,
};

/// Gives meaning to the expressions of one text.
#[derive(Clone, Copy)]
pub(crate) struct Meaning<'a> {
    pub text: &'a str,
    /// What the text that is typed without quotes counts as.
    pub marking: Marking,
    /// Whether its maps must not become a part of a document.
    pub is_sealed: bool,
    pub is_classic: bool,
    pub budget: &'a Budget<'a>,
}

impl<'a> Meaning<'a> {
    /// `typed`, with this meaning's mark.
    #[inline]
    pub fn as_typed(&self, typed: &'a str) -> Text<'a> {
        Text::Borrowed(typed, self.marking)
    }

    /// The mark of the whole spelling of `expression`.
    pub(super) fn mark_of(&self, expression: &Expression) -> Mark {
        match (self.marking, expression) {
            (Marking::Bare | Marking::Checked, _) if self.is_sealed && has_map(expression) => Mark::Object,
            (Marking::Bare | Marking::Checked, Expression::Compound(it))
                if matches!(**it, Compound::List(_) | Compound::Object(_)) =>
            {
                Mark::Data
            }
            (marking, _) => marking.mark(),
        }
    }

    /// The decoded content of a string token.
    #[inline]
    pub fn decoded(&self, string: &'a str) -> Fallible<Text<'a>> {
        let content = &string[1..string.len() - 1];
        let marking = match self.marking {
            Marking::Bare => Marking::Script,
            // An escape may spell any character, so its result is never taken as it is.
            Marking::Checked | Marking::Code if content.contains('\\') || content.is_empty() => Marking::Script,
            Marking::Checked | Marking::Code
                if Number::is_spelled_by(content) || ["true", "false", "null"].contains(&content) =>
            {
                Marking::Script
            }
            other => other,
        };
        let text = Text::Borrowed(content, marking);
        let decoded = decode(&text, 0..content.len(), marking.mark(), self.is_classic, self.budget);
        if matches!(content.as_bytes(), [b'"' | b'\'' | b'`', ..]) { self.settled(decoded?) } else { decoded }
    }

    /// Text that means just what it shows, and that no helper may decode.
    pub fn settled(&self, text: Text<'a>) -> Fallible<Text<'a>> {
        if self.is_classic || !looks_encoded(text.as_str()) {
            return Ok(text);
        }
        let mut buffer = text.into_buffer(self.budget, false)?;
        buffer.settle();
        buffer.into_text()
    }

    #[inline]
    pub fn number(&self, typed: &'a str) -> Fallible<Value<'a>> {
        if self.is_classic {
            return self.computable_number(typed).map(Value::from);
        }
        Numeral::value_of(typed).ok_or_else(|| {
            run_error(format!("{} is longer than the {LONGEST_NUMERAL} characters of a number", quoted(typed)))
                .help("put it in quotes to keep it as text")
        })
    }

    pub fn computable_number(&self, typed: &str) -> Fallible<Number> {
        self.budget.spend_on_bytes(typed.len());
        Number::parse(typed).ok_or_else(|| run_error(format!("{} does not fit 64 bits", quoted(typed))))
    }

    pub fn spelling(&self, expression: &Expression) -> Fallible<Text<'a>> {
        match expression {
            Expression::Atom(token) => Ok(self.as_typed(self.slice(*token))),
            Expression::Compound(_) => {
                Text::build(self.budget, |out| self.spell(expression, self.mark_of(expression), out))
            }
        }
    }

    pub fn value(&self, expression: &Expression) -> Fallible<Value<'a>> {
        self.budget.step()?;
        let compound = match expression {
            Expression::Compound(compound) => &**compound,
            Expression::Atom(token) => {
                return match (token.kind, self.slice(*token)) {
                    (TokenKind::String, string) => self.decoded(string).map(Value::Text),
                    (TokenKind::Word, "null") => Ok(Value::Nil),
                    (TokenKind::Word, word @ ("true" | "false")) => Ok(Value::Bool(word == "true")),
                    (TokenKind::Word, word) => self.settled(self.as_typed(word)).map(Value::Text),
                    (_, number) => self.number(number),
                };
            }
        };
        match compound {
            Compound::List(items) => List::collect(items.iter().map(|item| self.value(item)), self.budget),
            Compound::Object(entries) => {
                let mut map = Map::with_capacity(entries.len(), self.budget)?;
                map.is_sealed = self.is_sealed && !entries.is_empty();
                for (key, item) in entries {
                    let typed = self.slice(*key);
                    let key = if key.kind == TokenKind::String { self.decoded(typed)? } else { self.as_typed(typed) };
                    map.insert(key.into(), self.value(item)?)?;
                }
                Ok(map.into())
            }
            Compound::Parens(inner) if self.is_computable(expression) => self.value(inner),
            Compound::Prefix(operator, operand) if self.is_computable(expression) => {
                let operand = self.value(operand)?;
                if operator.kind == TokenKind::Word { Ok(Value::Bool(!operand.is_truthy())) } else { negate(&operand) }
            }
            Compound::Infix(before, last) if self.is_computable(expression) => {
                let links = before
                    .iter()
                    .map(|(operand, operator)| (operand, Operator::from_symbol(&self.text[operator.clone()])));
                self.compute(&links.chain([(last, None)]).collect::<Vec<_>>())
            }
            _ => self.spelling(expression).map(Value::Text),
        }
    }

    /// Computes operands, each with the operator after it, by splitting them at the loosest operator.
    fn compute(&self, links: &[(&Expression, Option<Operator>)]) -> Fallible<Value<'a>> {
        let Some(((last, _), before)) = links.split_last() else { return Ok(Value::Nil) };
        let Some(loosest) = before.iter().filter_map(|(_, operator)| operator.map(Operator::rank)).min() else {
            return self.value(last);
        };
        let mut groups: Peekable<_> =
            links.split_inclusive(|(_, operator)| operator.map(Operator::rank) == Some(loosest)).peekable();
        let mut result = groups.peek().map_or(Ok(Value::Nil), |first| self.compute(first))?;
        while let (Some([.., (_, Some(operator))]), Some(right)) = (groups.next(), groups.peek()) {
            result = operator.apply(result, || self.compute(right), self.budget)?;
        }
        Ok(result)
    }

    fn is_computable(&self, expression: &Expression) -> bool {
        self.budget.spend(1);
        let compound = match expression {
            Expression::Compound(compound) => &**compound,
            Expression::Atom(token) => {
                return token.kind != TokenKind::Word || matches!(self.slice(*token), "true" | "false" | "null");
            }
        };
        match compound {
            Compound::Path(..) | Compound::Call(_) => false,
            Compound::List(items) => items.iter().all(|item| self.is_computable(item)),
            Compound::Object(entries) => entries.iter().all(|(_, item)| self.is_computable(item)),
            Compound::Parens(inner) => self.is_computable(inner),
            Compound::Prefix(operator, operand) => self.slice(*operator) != "~" && self.is_computable(operand),
            Compound::Infix(before, last) => {
                let is_known =
                    |operator: &std::ops::Range<usize>| Operator::from_symbol(&self.text[operator.clone()]).is_some();
                before.iter().all(|(operand, operator)| is_known(operator) && self.is_computable(operand))
                    && self.is_computable(last)
            }
        }
    }

    fn spell(&self, expression: &Expression, mark: Mark, out: &mut Buffer<'_>) -> Fallible<()> {
        self.budget.step()?;
        let push = |pieces: &[&str], out: &mut Buffer<'_>| pieces.iter().try_for_each(|piece| out.push(piece, mark));
        let enclose = |open, items: &[Expression], between, close, out: &mut Buffer<'_>| {
            push(&[open], out)?;
            for (index, item) in items.iter().enumerate() {
                push(&[if index > 0 { between } else { "" }], out)?;
                self.spell(item, mark, out)?;
            }
            push(&[close], out)
        };
        let compound = match expression {
            Expression::Atom(token) => return push(&[self.slice(*token)], out),
            Expression::Compound(compound) => &**compound,
        };
        match compound {
            Compound::List(items) => enclose("[", items, ", ", "]", out),
            Compound::Call(items) => enclose("(", items, " ", ")", out),
            Compound::Parens(inner) => enclose("(", std::slice::from_ref(inner), "", ")", out),
            Compound::Path(head, steps) => {
                push(&[self.slice(*head)], out)?;
                steps.iter().try_for_each(|step| match step {
                    Accessor::Field(field) => push(&[".", self.slice(*field)], out),
                    Accessor::Index(index) => enclose("[", std::slice::from_ref(index), "", "]", out),
                })
            }
            Compound::Object(entries) => {
                push(&["{"], out)?;
                for (index, (key, item)) in entries.iter().enumerate() {
                    let quote = if key.kind == TokenKind::Word { "\"" } else { "" };
                    push(&[if index > 0 { ", " } else { "" }, quote, self.slice(*key), quote, ": "], out)?;
                    self.spell(item, mark, out)?;
                }
                push(&["}"], out)
            }
            Compound::Prefix(operator, operand) => {
                push(&[self.slice(*operator), if operator.kind == TokenKind::Word { " " } else { "" }], out)?;
                self.spell(operand, mark, out)
            }
            Compound::Infix(before, last) => {
                for (operand, operator) in before {
                    self.spell(operand, mark, out)?;
                    push(&[" ", &self.text[operator.clone()], " "], out)?;
                }
                self.spell(last, mark, out)
            }
        }
    }

    pub fn slice(&self, token: Token) -> &'a str {
        &self.text[token.bytes()]
    }
}

fn has_map(expression: &Expression) -> bool {
    let Expression::Compound(compound) = expression else { return false };
    match &**compound {
        Compound::Object(entries) => !entries.is_empty(),
        Compound::List(items) => items.iter().any(has_map),
        _ => false,
    }
}
