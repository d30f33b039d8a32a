//! The one diagnostic record that the terminal, JSON, MCP and the language server all show.

mod pasting;
mod problem;
mod render;
pub mod wording;

use std::fmt;
use std::ops::Range;

use serde::Serialize;

pub use super::source::Position;
pub(crate) use pasting::pasting_mistake;
pub(crate) use problem::{Fallible, Problem, Problems};
pub use render::Style;
#[cfg(feature = "cli")]
pub(crate) use wording::visible;
pub(crate) use wording::{clip, count, listed, nearest, quoted};

/// Why a library or a script was refused: one or more diagnostics, in source order.
///
/// `Display` gives the whole report as plain text.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
    omitted: usize,
}

impl Error {
    /// An error that points at no source text.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Diagnostic::error(code, message).into()
    }

    /// The diagnostics, up to [`Limits::errors`](crate::Limits::errors).
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// How many more there were.
    pub fn omitted(&self) -> usize {
        self.omitted
    }

    /// Whether the run ended because it was cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.has(Code::Cancelled)
    }

    /// Whether any diagnostic is of this kind.
    pub fn has(&self, code: Code) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.code == code)
    }

    /// Gives the first diagnostic this help, unless it has some or a limit caused it.
    pub(crate) fn or_help(mut self, help: &str) -> Self {
        if let Some(first) = self.diagnostics.first_mut().filter(|it| !matches!(it.code, Code::Limit | Code::Cancelled))
        {
            first.help.get_or_insert_with(|| help.into());
        }
        self
    }

    /// Adds the diagnostics of another error.
    pub fn extend(&mut self, other: Self) {
        self.diagnostics.extend(other.diagnostics);
        self.omitted += other.omitted;
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic], omitted: 0 }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.render(Style::Plain).trim_end())
    }
}

// `fn main() -> Result` and `unwrap` print this form, so it is the readable one too.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    /// Whether it stops the run.
    pub severity: Severity,
    /// Its kind.
    pub code: Code,
    /// What is wrong, on one line.
    pub message: String,
    /// The place at fault, then any others that explain it.
    pub labels: Vec<Label>,
    /// How to put it right.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error that points at no source text.
    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, code, message: message.into(), labels: Vec::new(), help: None }
    }

    /// Sets the help.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Adds a place.
    pub fn with_label(mut self, label: Label) -> Self {
        self.labels.push(label);
        self
    }
}

/// A place in a source text, with a remark on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Label {
    /// Where it is.
    #[serde(flatten)]
    pub position: Position,
    /// The remark; may be empty.
    pub text: String,
    /// The source line, shortened around the place if it is long.
    pub source_line: String,
    #[serde(skip)]
    underlined: Range<usize>,
}

/// Whether a diagnostic stops the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// It does.
    Error,
    /// It changes nothing.
    Warning,
}

/// The kind of a diagnostic. JSON gives it in kebab-case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Code {
    /// A file or a stream cannot be read or written.
    Io,
    /// The command line is wrong.
    Usage,
    /// Text is not UTF-8.
    Encoding,
    /// A size or step limit was passed.
    Limit,
    /// Something is nested too deeply.
    Nesting,
    /// The caller cancelled the run.
    Cancelled,
    /// An input of a tool call is missing, unknown or of the wrong kind.
    Input,
    /// A library's text is not in the language.
    Syntax,
    /// Something is declared twice.
    Duplicate,
    /// A library uses a name that does not exist.
    UnknownName,
    /// A function's header or a type contradicts itself.
    Declaration,
    /// A helper or an operator gets the wrong number or kind of values.
    Arguments,
    /// An import or an include cannot be followed.
    Import,
    /// A script holds an unterminated string or a stray character.
    Token,
    /// No function matches a statement.
    NoMatch,
    /// A block lacks a part, or a closer stands where none is due.
    Block,
    /// A statement breaks a `within`, `once` or `required` rule.
    Placement,
    /// A capture breaks a rule of its type.
    Check,
    /// A script names something that it never declares.
    Reference,
    /// Evaluation failed.
    Run,
    /// A host call has no grant, or failed.
    Host,
    /// A document breaks its schema.
    Schema,
    /// A script takes a risk that has not been allowed.
    Risk,
    /// An output path is refused.
    Path,
    /// A file on disk is not the script's to replace, or is no longer written.
    Conflict,
    /// Free text reaches the output unescaped.
    OpenHole,
    /// Something is allowed but is probably a mistake.
    Lint,
}
