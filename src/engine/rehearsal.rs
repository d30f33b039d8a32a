//! Runs a script only to learn what is wrong with it.

use crate::engine::ground::diagnostic::{Code, Diagnostic, Error};
use crate::engine::ground::source::Source;
use crate::engine::job::Job;

/// What is known of a script in which no error was found.
pub(crate) struct Rehearsal {
    pub warnings: Vec<Diagnostic>,
    /// Why it was only matched and checked, if it could not be run.
    pub obstacle: Option<String>,
}

impl Job<'_> {
    /// A run that may have failed for want of a grant or an argument is no fault of the script's.
    pub(crate) fn rehearse(&self, script: Source<'_>) -> Result<Rehearsal, Error> {
        let error = match self.run(script.clone()) {
            Ok(output) => return Ok(Rehearsal { warnings: output.warnings, obstacle: None }),
            Err(error) => error,
        };
        let obstacle = match error.diagnostics().iter().find(|it| it.code == Code::Host) {
            Some(refusal) => refusal.message.clone(),
            None if !error.has(Code::Risk) && self.arguments.were_read.get() => "the library takes arguments".into(),
            None => return Err(error),
        };
        Ok(Rehearsal { warnings: self.check(script)?, obstacle: Some(obstacle) })
    }
}
