//! `--check`: shows the files that are not what their scripts give, and fails if there are any.

use std::path::PathBuf;

use super::{diff, terminal};
use crate::edges::disk::Stale;
use crate::edges::project::{ChangeReport, Fate};
use crate::wording::{count, listed};
use crate::{Code, Diagnostic, Error};

#[derive(Default)]
pub(super) struct Drift {
    stale: Vec<PathBuf>,
    has_new_library: bool,
    is_refused: bool,
}

impl Drift {
    pub fn show(&mut self, report: &ChangeReport<'_>) -> Result<(), Error> {
        for change in report.changes.iter().filter(|change| !change.fate.is_settled()) {
            self.stale.push(report.root.join(&change.path));
            self.has_new_library |= report.has_new_library;
            self.is_refused |= matches!(change.fate, Fate::Refused(_));
        }
        terminal::show(&diff::render_report(report))
    }

    pub fn show_file(&mut self, file: &Stale<'_>) -> Result<(), Error> {
        self.stale.push(file.path.clone());
        terminal::show(&diff::render(file))
    }

    pub fn conclude(self, advice: &str) -> Result<(), Error> {
        if self.stale.is_empty() {
            return Ok(());
        }
        let names = listed(self.stale.iter().map(|path| format!("`{}`", path.display())), "and");
        let cause = if self.has_new_library { "; the library has changed since the last run" } else { "" };
        let message = format!("{}: {names}{cause}", count(self.stale.len(), "stale file"));
        let force =
            if self.is_refused { "; only --force replaces a file that is edited or not the script's own" } else { "" };
        Err(Diagnostic::error(Code::Io, message).with_help(format!("{advice}{force}")).into())
    }
}
