//! `capy mcp` and `capy replay`, and the options that every server takes.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, Subcommand};

use super::shared::parse_size;
use super::wrapping::ServeWrapped;
use super::{Shared, diff, terminal};
use crate::edges::disk::Stale;
use crate::edges::mcp::{self, Config, Difference, Server, Shutdown, stdio};
use crate::{Code, Error, Limits};

const MCP_EXAMPLES: &str = "\
Examples:
  capy mcp ops.capy                        serve one library, and let callers bring no other
  capy mcp --allow-write gen               serve capy_check, capy_run and capy_run_file, which may write below gen
  claude mcp add ops -- capy mcp ops.capy  give Claude Code the library's tools
  capy mcp --wrap -- mcp-server-memory     serve another server's tools as one that takes a script

The workspace is the current folder, unless --workspace is given or it is / or the home folder.";

const REPLAY_EXAMPLES: &str = "\
Examples:
  capy mcp ops.capy --record              keep each call in .capy/runs
  capy replay .capy/runs/NAME.json        exit with status 1 and a diff if the call now gives other bytes";

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Serve MCP on standard input and output
    #[command(after_help = MCP_EXAMPLES)]
    Mcp {
        #[command(flatten)]
        server: ServerArgs,
        #[command(flatten)]
        wrapped: Box<ServeWrapped>,
    },
    /// Run a recorded call again and show any difference
    #[command(after_help = REPLAY_EXAMPLES)]
    Replay {
        /// A file that --record wrote
        record: PathBuf,
    },
}

// What is served and what it may touch, on any transport.
#[derive(Args)]
pub struct ServerArgs {
    /// Serve only these libraries, by path or name; with none, callers bring their own
    #[arg(value_name = "LIBRARY")]
    libraries: Vec<PathBuf>,
    /// Let callers and scripts name files below this folder (repeatable; relative paths start at the first)
    #[arg(long, value_name = "DIR")]
    workspace: Vec<PathBuf>,
    /// Give the tools an `out` input that writes below this folder
    #[arg(long, value_name = "DIR")]
    allow_write: Option<PathBuf>,
    /// Keep each call for `capy replay` [default: .capy/runs]
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true, default_missing_value = ".capy/runs")]
    record: Option<PathBuf>,
    /// Limit the size of a result that is returned as text [default: 4MiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_result: Option<usize>,
    /// Limit how many calls run at once [default: the number of cores, at least 8]
    #[arg(long, value_name = "N")]
    max_calls: Option<NonZeroUsize>,
}

impl ServerArgs {
    /// The settings as given. The workspace is empty unless one was named.
    pub fn config(self, shared: &Shared) -> Config {
        let (defaults, reporter) = (Config::default(), shared.clone());
        Config {
            libraries: self.libraries,
            classic: shared.classic,
            allowed_risks: shared.allow_risk.clone(),
            limits: shared.limits(Limits::default()),
            grants: shared.grants(),
            workspace: self.workspace,
            allow_write: self.allow_write,
            record: self.record,
            max_result: self.max_result.unwrap_or(defaults.max_result),
            max_calls: self.max_calls.unwrap_or(defaults.max_calls),
            report: Arc::new(move |diagnostics| reporter.warn(diagnostics)),
        }
    }
}

pub fn run(command: Command, shared: &Shared) -> Result<ExitCode, Error> {
    match command {
        Command::Mcp { server, wrapped } if wrapped.is_requested() => wrapped.run(shared, &server.config(shared)),
        Command::Mcp { server, .. } => serve(server.config(shared).or_current_folder()),
        Command::Replay { record } => replay(&record, shared),
    }
}

fn serve(config: Config) -> Result<ExitCode, Error> {
    let server = Server::new(config)?;
    let served =
        stdio::block_on(async { stdio::serve(server.clone(), server.stdio_options(), Shutdown::on_signals()?).await });
    served.flatten().map_err(cannot_serve)?;
    Ok(ExitCode::SUCCESS)
}

pub fn cannot_serve(error: std::io::Error) -> Error {
    Error::new(Code::Io, format!("cannot serve: {error}"))
}

fn replay(record: &Path, shared: &Shared) -> Result<ExitCode, Error> {
    let differences = mcp::replay(record)?;
    if differences.is_empty() {
        shared.print("identical: the call gives the recorded result\n")?;
        return Ok(ExitCode::SUCCESS);
    }
    for Difference { part, recorded, replayed } in differences {
        let part = if replayed.is_some() { part } else { format!("{part} (not made again)") };
        terminal::show(&diff::render(&Stale { path: part.into(), old: recorded, new: &replayed.unwrap_or_default() }))?;
    }
    Err(Error::new(Code::Run, "the call does not give the recorded result; `-` is the record and `+` the replay"))
}
