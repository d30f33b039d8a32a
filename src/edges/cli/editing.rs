//! `capy ast` and `capy lsp`: the commands that tell how a text is read.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, Subcommand};

use super::{Shared, exit_code, run};
use crate::edges::lsp;
use crate::engine::plumbing::visible;
use crate::outline::{Call, Outline};
use crate::{Code, Error, Limits, Position};

const AST_EXAMPLES: &str = "\
Examples:
  capy ast lib.capy site.menu  show which function matches each statement
  capy ast app.postgres        find the library by the script's extension
  capy ast lib.capy - --json   read standard input and print JSON";

const LSP_EXAMPLES: &str = "\
Examples:
  capy lsp                   what an editor starts
  capy lsp --max-errors 100  mark more errors in each file";

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Show which function matches each statement of a script, with its captures
    #[command(after_help = AST_EXAMPLES)]
    Ast(AstOptions),
    /// Serve libraries and scripts to an editor, over the Language Server Protocol
    #[command(after_help = LSP_EXAMPLES)]
    Lsp {
        /// Use standard input and output, as is always done; many editors pass this
        #[arg(long)]
        stdio: bool,
    },
}

#[derive(Args)]
pub(super) struct AstOptions {
    /// A path or a library's name; or, alone, a script whose extension names its library
    library: PathBuf,
    /// A path, or - for standard input
    script: Option<PathBuf>,
    /// Print the statements, the names and the diagnostics as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(command: Command, shared: &Shared) -> Result<ExitCode, Error> {
    match command {
        Command::Ast(options) => ast(&options, shared),
        Command::Lsp { stdio: _ } => {
            let limits = shared.limits(Limits::default());
            lsp::serve(lsp::EditorSettings { classic: shared.classic, limits, host: shared.host(&[]) }).map(exit_code)
        }
    }
}

fn ast(options: &AstOptions, shared: &Shared) -> Result<ExitCode, Error> {
    let (entry, script) = run::library_and_script(&options.library, options.script.as_deref())?;
    let (source, script) = (shared.library_source(&entry)?, shared.script_source(script)?);
    let host = Arc::new(shared.host(&[&source, &script]));
    let script_host = Arc::new(shared.script_host(&source, &script, options.script.is_some()));
    let library = shared.load(source, host)?;
    shared.warn(library.load_warnings());

    let mut listing = Listing { file: script.name().to_owned(), text: String::new() };
    let outline = library.job().host(script_host).outline(script);
    if options.json {
        listing.text = serde_json::to_string(&outline).map_err(|error| Error::new(Code::Io, error.to_string()))? + "\n";
    } else {
        listing.outline(&outline);
    }
    shared.print(&listing.text)?;
    match outline.error {
        Some(error) => return Err(error),
        None => shared.warn(&outline.diagnostics),
    }
    Ok(ExitCode::SUCCESS)
}

/// An outline as indented lines, each ending in its position.
struct Listing {
    /// The script's name, which positions leave out.
    file: String,
    text: String,
}

impl Listing {
    fn outline(&mut self, outline: &Outline) {
        self.calls(&outline.statements, 0);
        for declared in &outline.declarations {
            self.line(0, &format!("(declares {} {})", declared.kind, declared.name), Some(&declared.position));
        }
        for reference in &outline.references {
            let declared = reference.declaration.and_then(|index| outline.declarations.get(index));
            let target = declared.map_or("nothing".to_owned(), |declared| self.place(&declared.position));
            self.line(0, &format!("({} refers to {target})", reference.name), Some(&reference.position));
        }
    }

    fn calls<'c>(&mut self, calls: impl IntoIterator<Item = &'c Call>, depth: usize) {
        for call in calls {
            let remark = if call.is_broken { " (does not match)" } else { "" };
            self.line(depth, &format!("{}{remark}", call.function), Some(&call.position));
            for capture in &call.captures {
                self.line(depth + 1, &format!("{} = {}", capture.name, capture.text), Some(&capture.position));
                self.calls(&capture.calls, depth + 2);
            }
            call.verbatim.iter().for_each(|text| self.line(depth + 1, "(verbatim)", Some(text)));
            self.calls(&call.body, depth + 1);
            for section in &call.sections {
                self.line(depth, &format!("(section {})", section.name), None);
                self.calls(&section.body, depth + 1);
            }
            self.calls(call.closer.as_deref(), depth);
        }
    }

    fn line(&mut self, depth: usize, what: &str, position: Option<&Position>) {
        let place = position.map(|position| format!("  @{}", self.place(position))).unwrap_or_default();
        let line = visible(&format!("{what}{place}").replace('\n', "\\n"));
        let _ = writeln!(self.text, "{:indent$}{line}", "", indent = 2 * depth);
    }

    fn place(&self, Position { file, line, column, end_line, end_column }: &Position) -> String {
        let file = if *file == self.file { String::new() } else { format!("{file}:") };
        format!("{file}{line}:{column}-{end_line}:{end_column}")
    }
}
