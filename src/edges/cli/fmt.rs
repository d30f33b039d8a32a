//! `capy fmt`: formats libraries in place.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use walkdir::{DirEntry, WalkDir};

use super::shared::{is_dash, read_input};
use super::{Shared, diff, exit_code, terminal};
use crate::edges::catalog::EXAMPLES_FOLDER;
use crate::edges::disk::{Plan, Stale};
use crate::{Code, Error, Limits};

const EXAMPLES: &str = "\
Examples:
  capy fmt lib.capy      format one library in place
  capy fmt --check .     exit 1 with a diff if a library below this folder is not formatted
  capy fmt - < lib.capy  print the formatted text";

/// Folders that hold scripts or other people's files.
const SKIPPED: &[&str] = &[EXAMPLES_FOLDER, "node_modules", "target"];

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// Libraries, folders to search for .capy files, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Write nothing, and exit 1 with a diff if anything would change
    #[arg(long)]
    check: bool,
}

pub(super) fn run(options: &Options, shared: &Shared) -> Result<ExitCode, Error> {
    let mut is_success = true;
    for path in options.paths.iter().flat_map(|path| libraries(path)) {
        match path.and_then(|path| format_file(&path, options.check, shared)) {
            Ok(is_formatted) => is_success &= is_formatted,
            Err(error) => {
                shared.report(&error);
                is_success = false;
            }
        }
    }
    Ok(exit_code(is_success))
}

/// Tells whether the file is now formatted. One that differs only by a byte-order mark or CRLF is, and is left alone.
fn format_file(path: &Path, check: bool, shared: &Shared) -> Result<bool, Error> {
    let source = read_input(path, shared.limits(Limits::COMMAND_LINE).library_bytes)?;
    let formatted = crate::format(source.clone())?;
    let is_formatted = crate::Source::from(&formatted).text() == source.text();
    if check && !is_formatted {
        let stale = Stale { path: source.name().into(), old: Some(source.text().to_owned()), new: &formatted };
        terminal::show(&diff::render(&stale))?;
        return Ok(false);
    }
    if !check && is_dash(path) {
        shared.print(&formatted)?;
    } else if !is_formatted {
        let mut plan = Plan::default();
        plan.add(path, &formatted);
        plan.write()?;
        shared.status(&format!("formatted {}", terminal::paint(terminal::GOOD, path.display())));
    }
    Ok(true)
}

/// The path itself or, for a folder, the libraries below it. Links are not followed.
fn libraries(path: &Path) -> Vec<Result<PathBuf, Error>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || SKIPPED.contains(&&*name))
    };
    let is_library =
        |entry: &DirEntry| entry.file_type().is_file() && entry.path().extension() == Some("capy".as_ref());
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_searched);
    let found: Vec<_> = entries
        .filter(|entry| entry.as_ref().map_or(true, is_library))
        .map(|entry| entry.map(DirEntry::into_path).map_err(|error| Error::new(Code::Io, error.to_string())))
        .collect();
    if found.is_empty() {
        return vec![Err(Error::new(Code::Io, format!("there is no .capy file below `{}`", path.display())))];
    }
    found
}
