//! `capy grammar`: writes the grammar of a library's scripts.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};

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
    #[arg(long, value_enum, default_value_t = Notation::Lark)]
    format: Notation,
}

#[derive(Clone, Copy, ValueEnum)]
enum Notation {
    Lark,
    Gbnf,
}

pub(super) fn run(options: &Options, shared: &Shared) -> Result<ExitCode, Error> {
    let library = shared.library(&catalog::locate(&options.library)?)?;
    shared.warn(library.load_warnings());
    shared.print(&library.grammar(match options.format {
        Notation::Lark => GrammarFormat::Lark,
        Notation::Gbnf => GrammarFormat::Gbnf,
    })?)?;
    Ok(ExitCode::SUCCESS)
}
