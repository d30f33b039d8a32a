//! What every stage stands on: texts and their positions, diagnostics, limits, values and helpers.

pub(crate) mod bytes;
pub(crate) mod columns;
pub(crate) mod data;
pub(crate) mod decoding;
pub(crate) mod diagnostic;
pub(crate) mod escaping;
pub(crate) mod helpers;
pub(crate) mod host;
pub(crate) mod lexical;
pub(crate) mod limits;
pub(crate) mod output;
pub(crate) mod regex;
pub(crate) mod source;
pub(crate) mod value;
