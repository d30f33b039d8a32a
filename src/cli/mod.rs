//! The command line: a thin edge that reads arguments, calls the engine and prints what it gives.

mod check;
mod diff;
mod progress;
mod run;
mod shared;
mod terminal;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

pub use shared::Shared;

use crate::{Code, Error};

const EXAMPLES: &str = "\
Examples:
  capy init notes                       start a library, with an example
  capy run notes/lib.capy todo.notes    print what a script gives
  capy run app.postgres --out app.sql   find the library by the script's extension
  capy mcp notes/lib.capy               serve one library to an agent

The exit status is 0 on success, 1 for a fault in the input and 2 for wrong usage.";

/// Turns scripts in a language that a library defines into code, config or markup
#[derive(Parser)]
#[command(name = "capy", version, propagate_version = true, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: Shared,
}

// Deferring builds the options of the chosen command only, which shortens every start.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Turn a script into output
    Run(run::Options),
    /// Validate a library and list what it defines, or validate scripts without running them
    Check(check::Options),
}

/// Runs the command that `arguments` spell, without the program's name, and gives its exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let Arguments { command, shared } = Arguments::parse_from(std::iter::once("capy".into()).chain(arguments));
    dispatch(command, &shared).unwrap_or_else(|error| {
        shared.report(&error);
        ExitCode::from(if error.has(Code::Usage) { 2 } else { 1 })
    })
}

fn dispatch(command: Command, shared: &Shared) -> Result<ExitCode, Error> {
    match command {
        Command::Run(options) => run::run(&options, shared),
        Command::Check(options) => check::run(&options, shared),
    }
}
