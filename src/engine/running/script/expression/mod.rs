//! The expressions that `expr` and `any` captures take. They are data: nothing in one can name anything.

mod json;
mod meaning;
mod parser;

use std::ops::Range;
use std::rc::Rc;

pub(crate) use meaning::Meaning;
pub(crate) use parser::Parser;

use super::lexer::Token;
use crate::engine::ground::value::Operator;

/// Infix operators that are spelled but never computed.
const INERT_OPERATORS: [&str; 9] = ["in", "<=>", "|", "^", "&", "<<", ">>", "@", "**"];

#[derive(Clone)]
pub(crate) enum Expression {
    /// A number, a string or one word.
    Atom(Token),
    /// Shared, because the parser remembers what it has read.
    Compound(Rc<Compound>),
}

pub(crate) enum Compound {
    Path(Token, Vec<Step>),
    List(Vec<Expression>),
    Object(Vec<(Token, Expression)>),
    Parens(Expression),
    /// The callee, as a word or a path, then the arguments.
    Call(Vec<Expression>),
    Prefix(Token, Expression),
    /// Operands with the operator that follows each, then the last operand.
    Infix(Vec<(Expression, Range<usize>)>, Expression),
}

pub(crate) enum Step {
    Field(Token),
    Index(Expression),
}

impl From<Compound> for Expression {
    fn from(compound: Compound) -> Self {
        Self::Compound(Rc::new(compound))
    }
}

/// The infix operators before which a capture's expression ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Stops(u32);

impl Stops {
    /// The set that holds `token`, which is empty unless it is an infix operator.
    pub fn of(token: &str) -> Self {
        let mut operators = Operator::SYMBOLS.iter().chain(&INERT_OPERATORS);
        Self(operators.position(|operator| *operator == token).map_or(0, |index| 1 << index))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
