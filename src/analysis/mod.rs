//! What can be known of a library without a script: likely mistakes, and where free text reaches the output.

use serde::Serialize;

use crate::Library;
use crate::diagnostic::{Code, Diagnostic, Position, Problems};
use crate::program::Program;
use crate::source::Sources;

/// A place where a script's free text reaches the output with no escaping that fits.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OpenHole {
    /// The hole.
    pub position: Position,
    /// The capture that the text comes from.
    pub capture: String,
}

impl OpenHole {
    /// The hole as a diagnostic.
    pub fn to_diagnostic(&self) -> Diagnostic {
        Diagnostic::error(Code::OpenHole, format!("{}: `{}` reaches the output unescaped", self.position, self.capture))
    }
}

impl Library {
    /// What loading warned of, and what is allowed but probably a mistake.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.load_warnings().to_vec()
    }

    /// Every place where a script's free text reaches the output with no escaping that fits.
    pub fn open_holes(&self) -> Vec<OpenHole> {
        Vec::new()
    }
}

/// Reports each open hole as an error. The flow analysis is not written yet, so this finds none.
pub(crate) fn check_sealed(_program: &Program, _sources: &Sources<'_>, _problems: &mut Problems) {}
