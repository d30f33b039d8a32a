//! The expressions that `expr` and `any` captures take. They are data: nothing in one can name anything.

mod json;
mod meaning;
mod parser;

use std::ops::Range;
use std::rc::Rc;

pub(crate) use meaning::Meaning;
pub(crate) use parser::{Parser, Reading};

use crate::engine::ground::lexical::lexer::Token;

#[derive(Clone)]
pub(crate) enum Expression {
    /// A number, a string, or a word, as which a whole piece of text counts too.
    Atom(Token),
    /// Shared, because the parser remembers what it has read.
    Compound(Rc<Compound>),
}

pub(crate) enum Compound {
    Path(Token, Vec<Accessor>),
    List(Vec<Expression>),
    Object(Vec<(Token, Expression)>),
    Parens(Expression),
    /// The callee, as a word or a path, then the arguments.
    Call(Vec<Expression>),
    Prefix(Token, Expression),
    /// Operands with the operator that follows each, then the last operand.
    Infix(Vec<(Expression, Range<usize>)>, Expression),
}

pub(crate) enum Accessor {
    Field(Token),
    Index(Expression),
}

impl Expression {
    /// Whether nothing in it is computed.
    pub fn is_literal(&self) -> bool {
        let Self::Compound(compound) = self else { return true };
        match &**compound {
            Compound::Path(..) => true,
            Compound::List(items) => items.iter().all(Self::is_literal),
            Compound::Object(entries) => entries.iter().all(|(_, value)| value.is_literal()),
            Compound::Parens(_) | Compound::Call(_) | Compound::Prefix(..) | Compound::Infix(..) => false,
        }
    }
}

impl From<Compound> for Expression {
    fn from(compound: Compound) -> Self {
        Self::Compound(Rc::new(compound))
    }
}
