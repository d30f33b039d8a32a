//! `capy init`: starts a library, with an example and its expected output.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::Shared;
use crate::edges::catalog::{EXAMPLES_FOLDER, Entry, MAIN_FILE};
use crate::edges::disk::Plan;
use crate::{Code, Diagnostic, Error, Library};

const LIBRARY: &str = include_str!("starter/lib.capy");
const SCRIPT: &str = include_str!("starter/site.script");

const EXAMPLES: &str = "\
Examples:
  capy init menu  make menu/lib.capy, whose scripts end in .menu
  capy init       use the current folder";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// The library's folder, which also names it [default: the current one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub(super) fn run(options: &Options, shared: &Shared) -> Result<ExitCode, Error> {
    let folder = options.folder.clone().unwrap_or_default();
    let (library, example) = (folder.join(MAIN_FILE), folder.join(EXAMPLES_FOLDER).join("site"));
    let (script, expected) =
        (example.with_extension(extension(&Entry::at(&library))), example.with_extension("expected"));
    let output = Library::new(LIBRARY)?.run(SCRIPT)?;

    let files = [(library.clone(), LIBRARY), (script, SCRIPT), (expected, output.as_str())];
    create(&files, "name a new folder, as in `capy init menu`")?;
    let report: String = files.iter().map(|(path, _)| format!("created {}\n", path.display())).collect();
    shared.print(&format!("{report}next: capy test {}\n", shell_word(&library)))?;
    Ok(ExitCode::SUCCESS)
}

/// Writes all the files, or none if one of them exists.
pub(super) fn create(files: &[(PathBuf, &str)], advice: &str) -> Result<(), Error> {
    let mut plan = Plan::default();
    for (path, text) in files {
        if path.symlink_metadata().is_ok() {
            let error = Diagnostic::error(Code::Path, format!("`{}` exists already", path.display()));
            return Err(error.with_help(format!("nothing was written; {advice}")).into());
        }
        plan.add(path, text);
    }
    plan.write()?;
    Ok(())
}

/// The extension of a library's scripts: its name, unless that cannot be one or means something else.
pub(super) fn extension(entry: &Entry) -> &str {
    let is_plain = entry.name.chars().all(|character| character.is_alphanumeric() || "-_".contains(character));
    if is_plain && !matches!(entry.name.as_str(), "" | "capy" | "expected" | "error") { &entry.name } else { "script" }
}

/// A path as it can be pasted into a shell.
pub(super) fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_plain = text.chars().all(|character| character.is_alphanumeric() || "-_./".contains(character));
    if is_plain { text.into_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
