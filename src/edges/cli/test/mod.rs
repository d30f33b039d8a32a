//! `capy test`: runs the examples beside a library against what they are expected to give.

mod expectation;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::terminal::{self, BAD, GOOD, HEADING, PLACE, paint};
use super::{Shared, exit_code};
use crate::edges::catalog::{self, EXAMPLES_FOLDER, Entry};
use crate::edges::pinned;
use crate::{Code, Diagnostic, Error, Library};
use expectation::{ExampleResult, Expectation};

const EXAMPLES: &str = "\
Each script in the `examples` folder beside a library is an example. Beside examples/NAME.EXT stands one of:
  NAME.expected   the output; for a library with `file` blocks, a folder of its files
  NAME.error      lines that its error must contain

Examples:
  capy test                test the lib.capy in this folder
  capy test libraries/*/   test several libraries
  capy test menu --update  accept what the examples give now";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// Libraries: paths, folders with a lib.capy, or names in CAPY_LIBS
    #[arg(value_name = "LIBRARY", default_value = catalog::MAIN_FILE)]
    libraries: Vec<PathBuf>,
    /// Write what each example gives as its expected result
    #[arg(long)]
    update: bool,
}

pub(super) fn run(options: &Options, shared: &Shared) -> Result<ExitCode, Error> {
    let mut is_success = true;
    for library in &options.libraries {
        if options.libraries.len() > 1 {
            terminal::show(&(paint(HEADING, library.display()) + "\n"))?;
        }
        is_success &= test_library(library, options.update, shared).unwrap_or_else(|error| {
            shared.report(&error);
            false
        });
    }
    Ok(exit_code(is_success))
}

/// Tells whether every example passed.
fn test_library(argument: &Path, update: bool, shared: &Shared) -> Result<bool, Error> {
    let entry = catalog::locate(argument)?;
    let library = shared.library(&entry)?;
    shared.warn(library.load_warnings());
    let scripts = examples(&entry)?;

    let (mut passed, mut updated, mut failed) = (0, 0, 0);
    let mut used = HashSet::new();
    for script in &scripts {
        let verdict = shared.script_source(script).and_then(|source| {
            let result = library.job().coverage(true).run(source);
            used.extend(result.iter().flat_map(|output| output.functions_used.iter().cloned()));
            Expectation::beside(script, update).judge(&library, &result)
        });
        let (tally, style, word, details) = match verdict.unwrap_or_else(|error| ExampleResult::failed_with(&error)) {
            ExampleResult::Passed => (&mut passed, GOOD, "ok", String::new()),
            ExampleResult::Updated(details) => (&mut updated, PLACE, "updated", details),
            ExampleResult::Failed(details) => (&mut failed, BAD, "FAILED", details),
        };
        *tally += 1;
        let name = paint(anstyle::Style::new(), script.file_stem().unwrap_or_default().display());
        terminal::show(&format!("{} {name}\n{details}", paint(style, format_args!("{word:7}"))))?;
    }
    let updated = if update { format!(", {updated} updated") } else { String::new() };
    terminal::show(&format!("{passed} passed{updated}, {failed} failed\n{}", unused_functions(&library, &used)))?;
    Ok(failed == 0)
}

fn examples(entry: &Entry) -> Result<Vec<PathBuf>, Diagnostic> {
    let Some(library) = &entry.path else {
        let error = Diagnostic::error(Code::Io, format!("`{}` is bundled without its expected results", entry.name));
        return Err(error.with_help("test its folder in Capy's source, below `libraries`"));
    };
    if pinned::split(library).is_some() {
        let error = Diagnostic::error(Code::Io, format!("`{}` was added without its expected results", entry.name));
        return Err(error.with_help("test it in the repository that it came from"));
    }
    let (scripts, folder) = (entry.example_files(), library.with_file_name(EXAMPLES_FOLDER));
    if scripts.is_empty() {
        let help = format!(
            "save a script as `{}`, then run `capy test --update`",
            folder.join("first").with_extension(super::init::extension(entry)).display()
        );
        return Err(
            Diagnostic::error(Code::Io, format!("there is no example in `{}`", folder.display())).with_help(help)
        );
    }
    let mut names = HashSet::new();
    match scripts.iter().find(|script| !names.insert(script.file_stem())) {
        Some(script) => {
            Err(Diagnostic::error(Code::Duplicate, format!("`{}` has the name of another example", script.display()))
                .with_help("rename one, or move a file that is no example into a subfolder"))
        }
        None => Ok(scripts.clone()),
    }
}

fn unused_functions(library: &Library, used: &HashSet<String>) -> String {
    let names =
        library.describe().functions.into_iter().filter(|function| !function.is_given).map(|function| function.name);
    let unused: Vec<String> = names.filter(|name| !used.contains(name)).collect();
    if unused.is_empty() { String::new() } else { format!("no example uses: {}\n", paint(PLACE, unused.join(", "))) }
}
