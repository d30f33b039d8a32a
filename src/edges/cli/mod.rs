//! The command line: a thin edge that reads arguments, calls the engine and prints what it gives.

mod build;
mod check;
mod completions;
mod diff;
mod docs;
mod drift;
mod editing;
mod fmt;
mod grammar;
mod http;
mod import;
mod init;
mod learn;
mod libraries;
mod progress;
mod run;
mod serving;
mod shared;
mod sharing;
mod skills;
mod terminal;
mod test;
mod watch;
mod wrapping;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

pub use shared::Shared;

use crate::{Code, Error};

const EXAMPLES: &str = "\
Examples:
  capy init menu                       start a library, with an example
  capy run menu/lib.capy site.menu     print what a script gives
  capy run app.postgres --out app.sql  find the library by the script's extension
  capy mcp menu/lib.capy               serve one library to an agent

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
    /// Run every recorded script of the project again
    Build(build::Options),
    /// Validate a library and list what it defines, or find the errors of scripts and write nothing
    Check(check::Options),
    /// Print the script that gives existing YAML or JSON files
    Import(import::Options),
    /// Write a library from YAML or JSON files that are alike
    Learn(learn::Options),
    /// Start a library, with an example and its expected output
    Init(init::Options),
    /// Run the examples beside a library
    Test(test::Options),
    /// Format libraries
    Fmt(fmt::Options),
    /// Print a library's reference, in Markdown
    Docs(docs::Options),
    /// Print a grammar of a library's scripts, to which a model can be held
    Grammar(grammar::Options),
    #[command(flatten)]
    Editing(editing::Command),
    /// Show the libraries that can be used by name, or add one from a git repository
    #[command(subcommand, after_help = libraries::EXAMPLES)]
    Lib(libraries::Command),
    #[command(flatten)]
    Wrapping(wrapping::Command),
    /// Install the skills that teach an agent to use Capy
    #[command(subcommand, after_help = skills::EXAMPLES)]
    Skills(skills::Command),
    /// Print a completion script for a shell
    Completions(completions::Options),
    #[command(flatten)]
    Serving(serving::Command),
    /// Serve MCP over HTTP, with a playground
    #[command(after_help = http::EXAMPLES)]
    Serve(http::Options),
}

/// Runs the command that `arguments` spell, without the program's name, and gives its exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    crate::engine::plumbing::name_limits_by_option();
    let Arguments { command, shared } = Arguments::parse_from(std::iter::once("capy".into()).chain(arguments));
    dispatch(command, &shared).unwrap_or_else(|error| {
        shared.report(&error);
        ExitCode::from(if error.has(Code::Usage) { 2 } else { 1 })
    })
}

fn dispatch(command: Command, shared: &Shared) -> Result<ExitCode, Error> {
    match command {
        Command::Run(options) => run::run(&options, shared),
        Command::Build(options) => build::run(&options, shared),
        Command::Check(options) => check::run(&options, shared),
        Command::Import(options) => import::run(&options, shared),
        Command::Learn(options) => learn::run(&options, shared),
        Command::Init(options) => init::run(&options, shared),
        Command::Test(options) => test::run(&options, shared),
        Command::Fmt(options) => fmt::run(&options, shared),
        Command::Docs(options) => docs::run(&options, shared),
        Command::Grammar(options) => grammar::run(&options, shared),
        Command::Editing(command) => editing::run(command, shared),
        Command::Lib(command) => libraries::run(&command, shared),
        Command::Wrapping(command) => wrapping::run(command, shared),
        Command::Skills(command) => skills::run(&command, shared),
        Command::Completions(options) => completions::run(&options, shared),
        Command::Serve(options) => http::run(options, shared),
        Command::Serving(command) => serving::run(command, shared),
    }
}

fn exit_code(is_success: bool) -> ExitCode {
    if is_success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
