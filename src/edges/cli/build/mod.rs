//! `capy build`: runs every script that the ledgers of a project list.

mod find;
mod rerun;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::drift::Drift;
use super::run::{accept, warning};
use super::terminal::{self, BAD, GOOD, paint};
use super::watch::{self, WatchedFiles};
use super::{Shared, exit_code};
use crate::edges::project::{ChangeReport, Fate, LEDGER_FOLDER, Ledger, Lock, Proposal, Survey, WriteMode};
use crate::wording::count;
use crate::{Code, Diagnostic, Error};
use rerun::Runner;

const EXAMPLES: &str = "\
A script is recorded in .capy when it writes with --out-dir, --out FILE --track, `output_file`, or `out` over MCP.
A record holds no grant: give --allow-env and the like again here.

Examples:
  capy build          bring every generated file of the project up to date
  capy build --check  for CI: fail with a diff if any is stale, edited or left over
  capy build --watch  build again after each save";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// Build only what is recorded below this folder [default: the git repository, else the current folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Write nothing, and exit 1 with a diff if the files on disk are stale
    #[arg(long, conflicts_with = "watch")]
    check: bool,
    /// Replace files that Capy did not write, or that have been edited since
    #[arg(long, conflicts_with_all = ["check", "watch"])]
    force: bool,
    /// Build again whenever a library, a script or a file that they read is saved
    #[arg(short, long)]
    watch: bool,
    /// Also let records name scripts and libraries below this folder (repeatable)
    #[arg(long, value_name = "DIR")]
    workspace: Vec<PathBuf>,
}

/// One pass over a project.
struct Build<'a> {
    shared: &'a Shared,
    mode: WriteMode,
    runner: Runner<'a>,
    drift: Drift,
    scripts: usize,
    skipped: usize,
    failed: usize,
    changed: usize,
}

pub(super) fn run(options: &Options, shared: &Shared) -> Result<ExitCode, Error> {
    if !options.watch {
        return options.build(shared, None).map(exit_code);
    }
    options.find()?;
    watch::repeat(shared, |inputs| options.build(shared, Some(inputs)).map(|_| true))?;
    Ok(ExitCode::SUCCESS)
}

impl Options {
    /// A check that passed for want of records would hide a `.capy` that was never committed.
    fn find(&self) -> Result<find::Project, Error> {
        let project = find::project(self.folder.as_deref())?;
        if !project.roots.is_empty() {
            return Ok(project);
        }
        let folder = self.folder.as_deref().unwrap_or(&project.top);
        let help = "run a script once with `capy run SCRIPT --out-dir DIR` or `--out FILE --track`, and commit `.capy`";
        Err(Diagnostic::error(Code::Io, format!("no script is recorded in `{}`", folder.display()))
            .with_help(help)
            .into())
    }

    /// Tells whether every script succeeded.
    fn build(&self, shared: &Shared, inputs: Option<&WatchedFiles>) -> Result<bool, Error> {
        let project = self.find()?;
        let mode = match (self.check, self.force) {
            (true, _) => WriteMode::Preview,
            (_, true) => WriteMode::Force,
            _ => WriteMode::Write,
        };
        let runner = Runner::new(shared, &project.top, &self.workspace, inputs);
        let mut build =
            Build { shared, mode, runner, drift: Drift::default(), scripts: 0, skipped: 0, failed: 0, changed: 0 };
        for root in &project.roots {
            build.folder(root).unwrap_or_else(|error| build.fail(&error));
        }
        let Build { drift, scripts, skipped, failed, changed, .. } = build;
        if scripts == 0 && skipped > 0 {
            let help = "save the script and its library as files, and run it once with no secret among its arguments";
            return Err(Diagnostic::error(Code::Io, "no recorded script can be run again").with_help(help).into());
        }
        drift.conclude("run `capy build` to update")?;
        let outcome = if changed == 0 { "up to date".into() } else { format!("{} updated", count(changed, "file")) };
        let outcome = if failed == 0 { outcome } else { format!("{failed} failed") };
        let rest = if skipped == 0 { String::new() } else { format!("; {skipped} more skipped") };
        terminal::show(&format!("{}: {outcome}{rest}\n", count(scripts, "script")))?;
        Ok(failed == 0)
    }
}

impl Build<'_> {
    fn folder(&mut self, root: &Path) -> Result<(), Error> {
        let mut ledger =
            Ledger::open(root, if self.mode == WriteMode::Preview { Lock::IfPresent } else { Lock::Always })?;
        let mut due: Vec<String> = ledger.entries().keys().cloned().collect();
        self.scripts += due.len();
        // A file may be on its way from a later script to an earlier one, so a refused script gets a second turn.
        for is_last_turn in [false, true] {
            due.retain(|name| match self.script(&mut ledger, name) {
                Err(error) if error.has(Code::Conflict) && !is_last_turn => true,
                Err(mut error) => {
                    let record = ledger.shown(&format!("{LEDGER_FOLDER}/{name}"));
                    let note = Diagnostic::error(Code::Io, format!("`{}` could not be built", record.display()));
                    if error.has(Code::Import) || error.has(Code::Io) {
                        error.extend(
                            note.with_help("if it is wanted no more, delete that record; its files stay").into(),
                        );
                    }
                    self.fail(&error);
                    false
                }
                Ok(()) => false,
            });
        }
        Ok(())
    }

    fn script(&mut self, ledger: &mut Ledger, name: &str) -> Result<(), Error> {
        let Some(entry) = ledger.entries().get(name).cloned() else { return Ok(()) };
        let Some((library, output)) = self.runner.run(ledger, &entry)? else {
            let place = ledger.shown(if entry.recipe.place == "." { LEDGER_FOLDER } else { &entry.recipe.place });
            let reason = match entry.recipe.lacks_secret() {
                true => "one of its arguments looked like a secret, and was not recorded",
                false => "it or its library came through a pipe",
            };
            self.shared.warn(&[warning(Code::Io, format!("skipped a script in `{}`: {reason}", place.display()))]);
            (self.scripts, self.skipped) = (self.scripts - 1, self.skipped + 1);
            return Ok(());
        };
        let (name, sent) = (name.to_owned(), Vec::new());
        let adopts = entry.caller_folder.is_none() || self.mode == WriteMode::Force;
        let draft =
            Proposal { name, entry, library: &library, output: &output, sent, succeeds_siblings: false, adopts };
        let survey = Survey::new(ledger, &draft, self.mode)?;
        if self.mode == WriteMode::Preview {
            return self.drift.show(&survey.report);
        }
        let report = survey.apply(ledger)?;
        accept(&report)?;
        self.tell(&report)
    }

    fn tell(&mut self, report: &ChangeReport<'_>) -> Result<(), Error> {
        let mut lines = String::new();
        for change in report.changes.iter().filter(|change| !change.fate.is_settled()) {
            let is_written = matches!(change.fate, Fate::Created | Fate::Changed);
            let cause = if is_written && report.has_new_library { " (the library has changed)" } else { "" };
            let line = paint(if is_written { GOOD } else { BAD }, change.describe(&report.root));
            lines += &format!("{line}{cause}\n");
            self.changed += usize::from(change.fate != Fate::Kept);
        }
        terminal::show(&lines)
    }

    fn fail(&mut self, error: &Error) {
        self.shared.report(error);
        self.failed += 1;
    }
}
