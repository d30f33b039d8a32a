//! Describing a library or a script to a person, a model or an editor.

pub(crate) mod analysis;
pub(crate) mod describe;
pub(crate) mod grammar;
pub(crate) mod import;
pub(crate) mod learn;
pub mod outline;
mod trial;
