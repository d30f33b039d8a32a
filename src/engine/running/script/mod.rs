//! The parts of a script that are the same for every library: tokens, escapes, expressions and includes.
//!
//! Nothing here knows what a function is.

pub(crate) mod escapes;
pub(crate) mod expression;
pub(crate) mod lexer;
pub(crate) mod literal;
pub(crate) mod preprocess;
