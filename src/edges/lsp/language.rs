//! What the server asks of a text, whether it is a library or a script.

use std::path::PathBuf;

use crate::outline::{Heading, Highlight, Suggestions, Symbol, Uses};
use crate::{Diagnostic, Error};

/// A text that has been read. Offsets are bytes of its [`Source`](crate::Source).
pub(super) trait Understood {
    fn diagnostics(&self) -> Vec<Diagnostic>;

    fn tokens(&self) -> &[Highlight];

    fn suggest(&self, offset: usize) -> Suggestions;

    fn symbol(&self, offset: usize) -> Option<Symbol>;

    fn uses(&self, offset: usize) -> Option<Uses>;

    fn headings(&self) -> Vec<Heading>;

    /// The path and the text of each file that running it gives.
    fn output(&self) -> Result<Vec<(String, String)>, Error>;

    /// The other files that the answers depend on.
    fn files_read(&self) -> Vec<PathBuf>;
}
