//! Reading a library: from its text to a checked program. This layer knows no script.

pub(crate) mod check;
pub(crate) mod format;
pub(crate) mod procedure;
pub(crate) mod program;
pub(crate) mod syntax;
