//! `capy wrap`, `capy call` and `--wrap`: the only commands that start another program or reach another server.

mod servers;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum};

use super::Shared;
use crate::adapter::{CancellationToken, Connection, Gateway, GatewayOptions, Grants, Plan, Reply, Server};
use crate::mcp::{Config, Shutdown, stdio};
use crate::{Code, Error, Limits};
use servers::{ServerOptions, usage, warn_of_unmatched};

/// How long a command gets to stop by itself after a signal. One that is stuck on a full pipe never does.
const STOP_GRACE: Duration = Duration::from_millis(500);

const WRAP_EXAMPLES: &str = "\
Examples:
  capy wrap -- mcp-server-filesystem notes > files.capy         save the tools as a library
  capy wrap --emit ts-module --config .mcp.json --server github  print a module that calls a client's server";

const CALL_EXAMPLES: &str = "\
Examples:
  capy call copy.calls -- mcp-server-filesystem notes        make the calls
  echo 'help read_graph' | capy call - -- mcp-server-memory  show one tool

A call is a tool's name, its required values in order, then key=value. `x = CALL` keeps the result, to be used as `x` or
`x.field[0]`. There are also `for`, `if`, `print`, `try` and `stop`; the script `help` shows them all.";

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Print an MCP server's tools as a library, or as TypeScript
    #[command(after_help = WRAP_EXAMPLES)]
    Wrap {
        /// What to print
        #[arg(long, value_enum, default_value_t = Emit::Capy)]
        emit: Emit,
        #[command(flatten)]
        server: ServerOptions,
    },
    /// Run a script of calls to an MCP server's tools
    #[command(after_help = CALL_EXAMPLES)]
    Call {
        /// The script, or - for standard input
        script: PathBuf,
        /// Check the script and print the planned calls as JSON Lines, but make none
        #[arg(long)]
        dry_run: bool,
        /// Limit how many calls the script makes
        #[arg(long, value_name = "N", default_value_t = Plan::MAX_CALLS)]
        max_tool_calls: usize,
        #[command(flatten)]
        server: ServerOptions,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Emit {
    /// A library with one function for each tool
    Capy,
    /// TypeScript declarations
    Ts,
    /// A TypeScript module for Node.js that calls the tools
    TsModule,
}

// The arguments that `capy mcp` and `capy serve` take to serve other servers.
#[derive(Args, Default, PartialEq)]
pub struct ServeWrapped {
    /// Serve other MCP servers, with one tool that takes a script of calls
    #[arg(long, conflicts_with_all = ["workspace", "allow_write", "record", "max_calls"])]
    wrap: bool,
    /// Let scripts call the tools that match, or `all`, besides the read-only ones (repeatable)
    #[arg(long, value_name = "GLOB", value_delimiter = ',')]
    allow_tool: Vec<String>,
    /// Limit how many calls one script makes [default: 1000]
    #[arg(long, value_name = "N")]
    max_tool_calls: Option<usize>,
    /// Pass every tool through, and serve no script tool
    #[arg(long, conflicts_with_all = ["allow_tool", "max_tool_calls"])]
    direct: bool,
    #[command(flatten)]
    server: ServerOptions,
}

impl ServeWrapped {
    /// Whether any of these arguments was given.
    pub fn is_requested(&self) -> bool {
        *self != Self::default()
    }

    pub fn gateway(self, shared: &Shared, config: &Config) -> Result<Gateway, Error> {
        if !self.wrap {
            return Err(usage("a server to wrap, and its options, need --wrap"));
        }
        if !config.libraries.is_empty() {
            return Err(usage("--wrap serves no library: put `--` before the command that starts the server"));
        }
        let servers = self.server.servers(shared.limits(Limits::default()))?;
        let grants = self.allow_tool.iter().fold(Grants::default(), |grants, glob| grants.allow(glob));
        let (globs, inspector, warner) =
            ([self.allow_tool, self.server.deny_tool].concat(), shared.clone(), shared.clone());
        let options = GatewayOptions {
            name: self.server.name,
            grants: (!self.direct).then_some(grants),
            max_result: config.max_result,
            max_calls: self.max_tool_calls.unwrap_or(GatewayOptions::default().max_calls),
            inspect: Arc::new(move |toolset| warn_of_unmatched(&globs, toolset, &inspector)),
            warn: Arc::new(move |error| warner.warn(error.diagnostics())),
        };
        Ok(Gateway::new(servers, options))
    }

    pub fn run(self, shared: &Shared, config: &Config) -> Result<ExitCode, Error> {
        let gateway = self.gateway(shared, config)?;
        let served = stdio::block_on(async {
            // A client kills us soon after its first signal, which leaves no time to drain.
            let abort = Shutdown::on_signals().map_err(unstarted)?.drain;
            gateway.serve(Shutdown { drain: abort.child_token(), abort }).await
        });
        served.map_err(unstarted)?.map(|()| ExitCode::SUCCESS)
    }
}

pub fn run(command: Command, shared: &Shared) -> Result<ExitCode, Error> {
    let limits = shared.limits(Limits::COMMAND_LINE);
    match command {
        Command::Wrap { emit, server } => {
            with_connection(&server.servers(limits)?, &server.deny_tool, shared, async |connection, _| {
                let toolset = connection.toolset();
                match emit {
                    Emit::Capy => toolset.library().and_then(|_| shared.print(&toolset.manifest().library)),
                    Emit::Ts => shared.print(&toolset.manifest().declarations),
                    Emit::TsModule => shared.print(&toolset.module(&server.for_a_module()?)),
                }
            })
        }
        Command::Call { script, dry_run, max_tool_calls, server } => {
            let (servers, script) = (server.servers(limits)?, shared.script_source(&script)?);
            with_connection(&servers, &server.deny_tool, shared, async |connection, signalled| {
                let plan = connection.toolset().plan(script)?.max_calls(max_tool_calls);
                if dry_run {
                    return shared.print(plan.json_lines());
                }
                connection.execute(&plan, signalled, |reply| print(&reply, shared)).await
            })
        }
    }
}

/// The text, ended by a line feed, then a line of JSON for each block that is not text.
fn print(reply: &Reply, shared: &Shared) -> Result<(), Error> {
    let text = reply.whole_text();
    shared.print(&if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" })?;
    reply.attachments().iter().try_for_each(|block| shared.print(&format!("{}\n", serde_json::json!(block))))
}

/// Starts the servers, does `work`, and ends them whatever happens. `work` gets a token that a signal cancels.
fn with_connection(
    servers: &[Server],
    denied: &[String],
    shared: &Shared,
    work: impl AsyncFnOnce(Arc<Connection>, &CancellationToken) -> Result<(), Error>,
) -> Result<ExitCode, Error> {
    // The worker thread looks after the server and the signals while this one is busy or blocked.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().map_err(unstarted)?;
    let outcome = runtime.block_on(async {
        let signalled = Shutdown::on_signals().map_err(unstarted)?.drain;
        let connecting = signalled.run_until_cancelled(Connection::open(servers)).await;
        let connection =
            Arc::new(connecting.ok_or_else(|| Error::new(Code::Cancelled, "cancelled while connecting"))??);
        warn_of_unmatched(denied, &connection.toolset(), shared);
        let watchdog = tokio::spawn(exit_if_stuck(connection.clone(), signalled.clone()));
        let outcome = work(connection.clone(), &signalled).await;
        watchdog.abort();
        connection.close().await;
        outcome.map(|()| ExitCode::SUCCESS)
    });
    // Dropping its tasks ends a server that was still starting.
    runtime.shutdown_timeout(STOP_GRACE);
    outcome
}

fn unstarted(error: std::io::Error) -> Error {
    Error::new(Code::Io, format!("cannot start: {error}"))
}

async fn exit_if_stuck(connection: Arc<Connection>, signalled: CancellationToken) {
    signalled.cancelled().await;
    tokio::time::sleep(STOP_GRACE).await;
    connection.close().await;
    std::process::exit(1);
}
