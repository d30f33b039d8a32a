//! `capy docs`: writes the reference of a library.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::Shared;
use crate::Error;
use crate::edges::catalog::{self, Entry, Example};
use crate::engine::plumbing::markdown::{fenced, text};

const EXAMPLES: &str = "\
Examples:
  capy docs lib.capy > REFERENCE.md  signatures, types and the examples beside the library
  capy docs lib.capy --brief         what a model is told";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// A path or a library's name
    library: PathBuf,
    /// Print the compact form that models get
    #[arg(long)]
    brief: bool,
}

pub(super) fn run(options: &Options, shared: &Shared) -> Result<ExitCode, Error> {
    let entry = catalog::locate(&options.library)?;
    let library = shared.library(&entry)?;
    shared.warn(library.load_warnings());
    let reference = if options.brief { library.brief() } else { library.markdown() + &examples(&entry) };
    shared.print(&format!("{}\n", reference.trim_end()))?;
    Ok(ExitCode::SUCCESS)
}

fn examples(entry: &Entry) -> String {
    let examples = entry.examples();
    let heading = (!examples.is_empty()).then(|| "\n## Examples\n".to_owned());
    let show = |example: &Example| format!("\n### {}\n\n{}\n", text(&example.name), fenced(example.script.trim_end()));
    heading.into_iter().chain(examples.iter().map(show)).collect()
}
