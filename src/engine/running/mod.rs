//! Running a script: from its text, through a tree of calls, to output.

pub(crate) mod expand;
pub(crate) mod matcher;
pub(crate) mod script;
