//! What the checker of a script of calls asks of whoever owns the tools.

use serde_json::Value as Json;

use crate::engine::ground::diagnostic::Diagnostic;

/// The tools that a script may name. The engine puts each error in its place in the script.
pub trait Tools {
    /// Whether a line that starts with `word` is a call, even if a word of the language is spelled so.
    fn contains(&self, word: &str) -> bool;

    /// The parameter for each value of a call, given the keys that some have. `None` means all arguments in one.
    ///
    /// `tool` may be any word, so this is where an unknown or forbidden tool is refused.
    fn bind(&self, tool: &str, keys: &[Option<&str>]) -> Result<Vec<Option<String>>, Misfit>;

    /// What may stand at `place` in the arguments.
    fn accepted(&self, tool: &str, place: &[Hop]) -> Accepted;

    /// Refuses arguments that are wrong whatever the `unknowns` in them turn out to be.
    fn check_arguments(&self, tool: &str, arguments: &Json, unknowns: &[Unknown]) -> Result<(), Diagnostic>;

    /// Refuses a path into the tool's result if its last hop cannot be taken.
    fn check_field(&self, tool: &str, path: &[Hop]) -> Result<(), Diagnostic>;

    /// What `help` prints for the rest of its line.
    fn help(&self, topic: &str) -> Result<String, Diagnostic>;
}

/// One step down into a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hop {
    /// To the field of this name.
    Field(String),
    /// To any item of a list, or any value of a map.
    Item,
}

/// Why the values of a call fit no parameters.
#[derive(Debug)]
pub struct Misfit {
    /// The value at fault, if it is one.
    pub argument: Option<usize>,
    /// What is wrong.
    pub error: Box<Diagnostic>,
}

/// What a place in a tool's arguments takes.
#[derive(Debug, Default)]
pub struct Accepted {
    /// The strings that a script may write there without quotes.
    pub words: Vec<String>,
    /// Whether a result's name there means its text, and not its data.
    pub takes_text: bool,
}

/// A part of a call's arguments that is computed when the script runs. An empty string stands in for it.
#[derive(Debug)]
pub struct Unknown {
    /// Its place, as a JSON pointer.
    pub pointer: String,
    /// Whether it is sure to be a string.
    pub is_text: bool,
}
