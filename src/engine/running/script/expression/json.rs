//! The JSON that a capture of a type with `variables` stands for.
//!
//! A path is written `{"$ref":[NAME,STEP...]}`. A key that starts with `$` gets a second one, so that a script cannot
//! make data look like a path.

use super::{Accessor, Compound, Expression, Meaning};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::lexical::lexer::{Token, TokenKind};
use crate::engine::ground::value::{Buffer, Mark, Notation, Text, Value};

impl<'a> Meaning<'a> {
    pub fn json(&self, data: &Expression) -> Fallible<Text<'a>> {
        Text::build(self.budget, |out| self.write_json(data, out))
    }

    /// Whether the token is a word that starts a path.
    pub fn is_variable(&self, token: Token) -> bool {
        token.kind == TokenKind::Word && !matches!(self.slice(token), "true" | "false" | "null")
    }

    /// Refuses a number that the readers of its JSON would not hold.
    pub fn check_literal(&self, token: Token) -> Fallible<()> {
        let is_number = matches!(token.kind, TokenKind::Int | TokenKind::Float);
        if is_number { self.computable_number(self.slice(token)).map(drop) } else { Ok(()) }
    }

    fn write_json(&self, data: &Expression, out: &mut Buffer<'_>) -> Fallible<()> {
        self.budget.step()?;
        let compound = match data {
            Expression::Atom(token) if self.is_variable(*token) => return self.write_path(*token, &[], out),
            Expression::Atom(_) => return self.value(data)?.write(Notation::Json, Mark::Data, out),
            Expression::Compound(compound) => &**compound,
        };
        match compound {
            Compound::Path(head, steps) => self.write_path(*head, steps, out),
            Compound::List(items) => self.write_all(["[", "]"], items, out, |item, out| self.write_json(item, out)),
            Compound::Object(entries) => self.write_all(["{", "}"], entries, out, |(key, item), out| {
                let typed = self.slice(*key);
                let key = if key.kind == TokenKind::String { self.decoded(typed)? } else { self.as_typed(typed) };
                let dollar = if key.as_str().starts_with('$') { "$" } else { "" };
                self.write_name(&format!("{dollar}{}", key.as_str()), out)?;
                out.push(":", Mark::Data)?;
                self.write_json(item, out)
            }),
            _ => self.value(data)?.write(Notation::Json, Mark::Data, out),
        }
    }

    fn write_path(&self, head: Token, steps: &[Accessor], out: &mut Buffer<'_>) -> Fallible<()> {
        out.push(r#"{"$ref":["#, Mark::Data)?;
        self.write_name(self.slice(head), out)?;
        for step in steps {
            out.push(",", Mark::Data)?;
            match step {
                Accessor::Field(field) => self.write_name(self.slice(*field), out)?,
                Accessor::Index(index) => self.write_json(index, out)?,
            }
        }
        out.push("]}", Mark::Data)
    }

    fn write_name(&self, name: &str, out: &mut Buffer<'_>) -> Fallible<()> {
        Value::from(Text::script(name)).write(Notation::Json, Mark::Data, out)
    }

    fn write_all<T>(
        &self,
        [open, close]: [&str; 2],
        items: &[T],
        out: &mut Buffer<'_>,
        write: impl Fn(&T, &mut Buffer<'_>) -> Fallible<()>,
    ) -> Fallible<()> {
        out.push(open, Mark::Data)?;
        for (index, item) in items.iter().enumerate() {
            out.push(if index > 0 { "," } else { "" }, Mark::Data)?;
            write(item, out)?;
        }
        out.push(close, Mark::Data)
    }
}

impl Expression {
    /// Visits the strings, the numbers and the words that stand as values, but not the words of keys and steps.
    pub fn each_literal_or_name(&self, visit: &mut impl FnMut(Token) -> Fallible<()>) -> Fallible<()> {
        let compound = match self {
            Self::Atom(token) => return visit(*token),
            Self::Compound(compound) => &**compound,
        };
        match compound {
            Compound::Path(head, steps) => {
                visit(*head)?;
                steps.iter().try_for_each(|step| match step {
                    Accessor::Index(index) => index.each_literal_or_name(visit),
                    Accessor::Field(_) => Ok(()),
                })
            }
            Compound::List(items) => items.iter().try_for_each(|item| item.each_literal_or_name(visit)),
            Compound::Object(entries) => entries.iter().try_for_each(|(_, item)| item.each_literal_or_name(visit)),
            _ => Ok(()),
        }
    }
}
