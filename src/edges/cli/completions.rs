//! `capy completions`: prints a shell's completion script.

use std::process::ExitCode;

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Arguments, Shared};
use crate::Error;

const EXAMPLES: &str = "\
Examples:
  capy completions bash > ~/.local/share/bash-completion/completions/capy
  capy completions fish > ~/.config/fish/completions/capy.fish
  capy completions zsh > \"${fpath[1]}/_capy\"";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// The shell to write for
    shell: Shell,
}

pub(super) fn run(options: &Options, shared: &Shared) -> Result<ExitCode, Error> {
    // clap_complete panics if a write fails, so it gets a buffer and not a pipe that may close.
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut Arguments::command(), "capy", &mut script);
    shared.print(&String::from_utf8_lossy(&script))?;
    Ok(ExitCode::SUCCESS)
}
