//! `capy import`: prints the script for files that exist.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::Shared;
use crate::{Error, catalog};

const EXAMPLES: &str = "\
Examples:
  capy import compose compose.yaml > app.compose  start from the file that you have
  capy import kubernetes k8s/*.yaml               one script for several files
  capy import lib.capy app.yaml --draft           see how far a library's draft gets";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// A path or a library's name
    library: PathBuf,
    /// YAML or JSON files, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print the library's draft instead, and say which of its statements were refused
    #[arg(long)]
    draft: bool,
}

pub(super) fn run(options: &Options, shared: &Shared) -> Result<ExitCode, Error> {
    let library = shared.library(&catalog::locate(&options.library)?)?;
    let files = options.files.iter().map(|file| shared.script_source(file)).collect::<Result<Vec<_>, _>>()?;
    let import = library.job().import(files)?;
    let (text, notes) = if options.draft { (import.draft, import.refusals) } else { (import.script, import.warnings) };
    shared.warn(&notes);
    shared.print(&text).map(|()| ExitCode::SUCCESS)
}
