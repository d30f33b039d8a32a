//! How scripts are spelled, whatever the library: tokens, escapes and fixed text.

pub(crate) mod escapes;
pub(crate) mod indent;
pub(crate) mod lexer;
pub(crate) mod literal;
pub(crate) mod stops;
