//! The parts of a script that are the same for every library: expressions and includes.
//!
//! Nothing here knows what a function is.

pub(crate) mod expression;
pub(crate) mod mention;
pub(crate) mod piece;
pub(crate) mod preprocess;
