//! `capy check`: validates a library and lists what it defines, or validates scripts without running them.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anstyle::Style;
use clap::Args;
use serde_json::json;

use super::terminal::{self, GOOD, HEADING, paint};
use super::{Shared, run};
use crate::edges::catalog::{self, Entry};
use crate::wording::count;
use crate::{Code, Error, Library};

const EXAMPLES: &str = "\
Examples:
  capy check lib.capy                    list functions, types and open holes
  capy check lib.capy a.script b.script  validate scripts without running them
  capy check app.postgres                find the library by the script's extension
  capy check lib.capy --json             print what the MCP tool capy_check returns";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// A path or a library's name; or, alone, a script whose extension names its library
    library: PathBuf,
    /// Paths, or - for standard input
    #[arg(value_name = "SCRIPT")]
    scripts: Vec<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(options: &Options, shared: &Shared) -> Result<ExitCode, Error> {
    let implied = options.scripts.is_empty().then(|| run::library_of(&options.library)).flatten();
    let scripts = if implied.is_some() { std::slice::from_ref(&options.library) } else { &options.scripts[..] };
    let entry = implied.map_or_else(|| catalog::locate(&options.library), Ok);
    let library = match entry.and_then(|entry| validate(shared, &entry, scripts)) {
        Ok(library) => library,
        Err(error) if options.json => {
            shared.print(&format!("{}\n", json!({ "valid": false, "errors": error.diagnostics() })))?;
            return Err(error);
        }
        Err(error) => return Err(error),
    };
    if options.json {
        let report =
            serde_json::to_string(&library.report()).map_err(|error| Error::new(Code::Io, error.to_string()))?;
        shared.print(&(report + "\n"))?;
    } else {
        let valid = scripts.iter().map(|script| format!("{} is valid\n", paint(GOOD, script.display())));
        terminal::show(&(summary(&library, scripts.is_empty()) + &valid.collect::<String>()))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Loads the library and checks every script, so that one run reports the errors of all.
fn validate(shared: &Shared, entry: &Entry, scripts: &[PathBuf]) -> Result<Library, Error> {
    let source = shared.library_source(entry)?;
    let host = shared.host(&[&source]);
    let folders = scripts.iter().filter_map(|script| script.parent());
    let library = shared.load(source, Arc::new(folders.fold(host.clone(), |host, folder| host.workspace(folder))))?;
    shared.warn(&library.warnings());

    let mut failure: Option<Error> = None;
    for script in scripts {
        let host = script.parent().into_iter().fold(host.clone(), |host, folder| host.workspace(folder));
        match shared.script_source(script).and_then(|script| library.job().host(Arc::new(host)).check(script)) {
            Ok(warnings) => shared.warn(&warnings),
            Err(error) => match &mut failure {
                Some(earlier) => earlier.extend(error),
                None => failure = Some(error),
            },
        }
    }
    failure.map_or(Ok(library), Err)
}

fn summary(library: &Library, lists_all: bool) -> String {
    let description = library.describe();
    let holes = library.open_holes().into_iter().map(|hole| {
        format!("{}: {}{}", hole.position, hole.to_diagnostic().message, if hole.waived { " (waived)" } else { "" })
    });
    let sections: [(&str, Vec<String>); 3] = [
        (
            "function",
            description.functions.iter().map(|function| labelled(&function.name, &function.signature)).collect(),
        ),
        ("type", description.types.iter().map(|declared| declared.name.to_string()).collect()),
        ("open hole", holes.collect()),
    ];
    let counts: Vec<String> = sections.iter().map(|(noun, lines)| count(lines.len(), noun)).collect();
    let name = library.sources().first().map_or("the library", |source| source.name());
    let mut text = format!("{} is valid: {}\n", paint(GOOD, name), counts.join(", "));
    text.extend(library.unescaped().iter().filter(|_| lists_all).map(|sentence| format!("{sentence}\n")));
    let risks = library.risks().into_iter().map(|risk| labelled(&risk.name, &risk.description));
    for (noun, lines) in
        sections.iter().chain([&("risk", risks.collect())]).filter(|(_, lines)| lists_all && !lines.is_empty())
    {
        text += &format!("\n{}\n", paint(HEADING, format_args!("{noun}s")));
        text.extend(lines.iter().map(|line| format!("  {}\n", paint(Style::new(), line))));
    }
    text
}

/// A signature, after its function's name unless it starts with that.
fn labelled(name: &str, signature: &str) -> String {
    if signature.split(' ').next() == Some(name) { signature.to_owned() } else { format!("{name}: {signature}") }
}
