//! What the server asks of a text, whether it is a library or a script.

use std::path::PathBuf;

use crate::Diagnostic;
use crate::outline::{Suggestions, Symbol, Token};

/// A text that has been read. Offsets are bytes of its [`Source`](crate::Source).
pub(super) trait Reading {
    fn diagnostics(&self) -> Vec<Diagnostic>;

    fn tokens(&self) -> &[Token];

    fn suggest(&self, offset: usize) -> Suggestions;

    fn symbol(&self, offset: usize) -> Option<Symbol>;

    /// The other files that the answers depend on.
    fn files_read(&self) -> Vec<PathBuf>;
}
