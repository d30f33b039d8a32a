//! `capy check`: validates a library and lists what it defines, or runs scripts and drops their output.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anstyle::Style;
use clap::Args;
use serde_json::json;

use super::terminal::{self, GOOD, HEADING, paint};
use super::{Shared, run};
use crate::edges::catalog;
use crate::wording::count;
use crate::{Error, Library, SystemHost};

const EXAMPLES: &str = "\
Examples:
  capy check lib.capy                    list functions, types and open holes
  capy check lib.capy a.script b.script  find the errors that a run would, and write nothing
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
    let text = match options.check(shared) {
        Err(error) if options.json => {
            shared.print(&format!("{}\n", json!({ "valid": false, "errors": error.diagnostics() })))?;
            return Err(error);
        }
        text => text?,
    };
    if options.json { shared.print(&text) } else { terminal::show(&text) }?;
    Ok(ExitCode::SUCCESS)
}

impl Options {
    /// Gives what is to be printed. It goes through every script, so that one run reports the errors of all.
    fn check(&self, shared: &Shared) -> Result<String, Error> {
        let implied = self.scripts.is_empty().then(|| run::library_of(&self.library)).flatten();
        let is_named = implied.is_none();
        let scripts = if is_named { &self.scripts[..] } else { std::slice::from_ref(&self.library) };
        let source = shared.library_source(&implied.map_or_else(|| catalog::locate(&self.library), Ok)?)?;
        let folders = scripts.iter().filter_map(|script| script.parent());
        let host = folders.fold(shared.host(&[&source]), SystemHost::workspace);
        let library = shared.load(source.clone(), Arc::new(host))?;
        let report = self.json.then(|| library.report());
        match &report {
            Some(report) => shared.warn(&report.warnings),
            None => shared.warn(&library.warnings()),
        }

        let (mut verdicts, mut not_run, mut failure) = (String::new(), Vec::new(), None::<Error>);
        for path in scripts {
            let rehearsal = shared.script_source(path).and_then(|script| {
                library.job().host(Arc::new(shared.script_host(&source, &script, is_named))).rehearse(script)
            });
            match (rehearsal, &mut failure) {
                (Ok(rehearsal), _) => {
                    shared.warn(&rehearsal.warnings);
                    not_run.extend(
                        rehearsal
                            .obstacle
                            .iter()
                            .map(|reason| json!({ "script": path.display().to_string(), "reason": reason })),
                    );
                    let unrun = |reason| paint(Style::new(), format!("matches the library, but was not run: {reason}"));
                    let verdict = rehearsal.obstacle.map_or_else(|| "is valid".to_owned(), unrun);
                    verdicts += &format!("{} {verdict}\n", paint(GOOD, path.display()));
                }
                (Err(error), Some(earlier)) => earlier.extend(error),
                (Err(error), None) => failure = Some(error),
            }
        }
        match (failure, report) {
            (Some(error), _) => Err(error),
            (_, Some(report)) => {
                let mut report = json!(report);
                if !not_run.is_empty() {
                    report["not_run"] = not_run.into();
                }
                Ok(format!("{report}\n"))
            }
            (_, None) => Ok(summary(&library, scripts.is_empty()) + &verdicts),
        }
    }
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
