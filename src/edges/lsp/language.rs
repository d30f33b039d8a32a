//! What the server asks of a text, whether it is a library or a script.

use std::ops::Range;
use std::path::PathBuf;

use crate::engine::describing::describe::markdown::{fenced, text};
use crate::engine::describing::outline::{Suggestions, Token};
use crate::{Diagnostic, FunctionInfo, Position, TypeInfo};

/// A text that has been read. Offsets are bytes of its [`Source`](crate::Source).
pub(super) trait Reading {
    fn diagnostics(&self) -> Vec<Diagnostic>;

    fn tokens(&self) -> &[Token];

    fn suggest(&self, offset: usize) -> Suggestions;

    fn symbol(&self, offset: usize) -> Option<Symbol>;

    /// The other files that the answers depend on.
    fn files_read(&self) -> Vec<PathBuf>;
}

/// What stands at a place.
pub(super) struct Symbol {
    pub bytes: Range<usize>,
    /// Markdown.
    pub hover: String,
    pub definition: Option<Position>,
}

/// A line of code, and paragraphs below it that stay text whatever they hold.
pub(super) fn card(code: &str, paragraphs: &[&str]) -> String {
    let paragraphs = paragraphs.iter().filter(|paragraph| !paragraph.is_empty());
    paragraphs.fold(fenced(code), |card, paragraph| format!("{card}\n\n{}", text(paragraph)))
}

pub(super) fn function_card(function: &FunctionInfo) -> String {
    let described = function.inputs.iter().filter(|input| !input.description.is_empty());
    let inputs: String =
        described.map(|input| format!("\n- {}", text(&format!("{}: {}", input.name, input.description)))).collect();
    card(&function.signature, &[&function.description]) + if inputs.is_empty() { "" } else { "\n" } + &inputs
}

pub(super) fn type_card(declared: &TypeInfo) -> String {
    card(&format!("{}: {}", declared.name, declared.summary), &[&declared.description])
}

/// The token under the cursor, or else the one that ends there.
pub(super) fn token_at(tokens: &[Token], offset: usize) -> Option<&Token> {
    let started = tokens.partition_point(|token| token.bytes.start <= offset);
    tokens[..started].last().filter(|token| offset <= token.bytes.end)
}
