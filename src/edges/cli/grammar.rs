//! `capy grammar`: writes the grammar of a library's scripts.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Shared;
use crate::{Error, GrammarFormat, catalog};

const EXAMPLES: &str = "\
Examples:
  capy grammar postgres > postgres.lark           for llguidance
  capy grammar lib.capy --format gbnf > lib.gbnf  for llama.cpp's --grammar-file";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// A path or a library's name
    library: PathBuf,
    /// The notation to write it in
    #[arg(long, default_value = GrammarFormat::Lark.name(), value_parser = formats())]
    format: GrammarFormat,
}

fn formats() -> impl TypedValueParser<Value = GrammarFormat> {
    PossibleValuesParser::new(GrammarFormat::ALL.iter().map(|format| format.name())).try_map(|name| name.parse())
}

pub(super) fn run(options: &Options, shared: &Shared) -> Result<ExitCode, Error> {
    let library = shared.library(&catalog::locate(&options.library)?)?;
    shared.warn(library.load_warnings());
    shared.print(&library.grammar(options.format)?)?;
    Ok(ExitCode::SUCCESS)
}
