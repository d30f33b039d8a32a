//! `capy wrap`, `capy call` and `capy mcp --wrap`: the only commands that start another program.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum};

use super::Shared;
use crate::edges::adapter::{CancellationToken, Connection, Reply, Server};
use crate::edges::mcp::Shutdown;
use crate::{Code, Error, Limits, Source};

/// How long a command gets to stop by itself after a signal. One that is stuck on a full pipe never does.
const STOP_GRACE: Duration = Duration::from_millis(500);

const WRAP_EXAMPLES: &str = "\
Examples:
  capy wrap -- mcp-server-filesystem notes > files.capy     save the tools as a library
  capy wrap --emit ts --config client.json --server github  print declarations for a client's server";

const CALL_EXAMPLES: &str = "\
Examples:
  capy call copy.calls -- mcp-server-filesystem notes        make the calls
  echo 'help read_graph' | capy call - -- mcp-server-memory  show one tool

A statement is a tool's name, values in the order of its schema, then key=value. `x = STATEMENT` keeps the result, and
`x` or `x.field[0]` may be a later argument.";

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Print an MCP server's tools as a library, or as TypeScript declarations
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
}

// Which server to start, and how.
#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "The wrapped server")]
pub struct ServerOptions {
    /// Take the server from a client's mcpServers JSON
    #[arg(long, value_name = "FILE", conflicts_with = "command")]
    config: Option<PathBuf>,
    /// Which server of the file, if it has several
    #[arg(long, value_name = "NAME", requires = "config", conflicts_with = "command")]
    server: Option<String>,
    /// Give the server a variable; without a value, Capy's own is passed on
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// The name of the library, namespace or tool [default: the server's own]
    #[arg(long)]
    name: Option<String>,
    /// Their description [default: the server's own]
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// How long the server may take over one answer [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Go straight to the initialize handshake, for a server that ignores server/discover
    #[arg(long)]
    legacy: bool,
    /// The server's program and its arguments
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

impl ServerOptions {
    fn server(self, limits: Limits) -> Result<Server, Error> {
        let mut server = match (&self.config, self.command.split_first()) {
            (Some(path), _) => Server::from_config(&Source::read(path, limits.library_bytes)?, self.server.as_deref())?,
            (None, Some((program, args))) => Server::new(program).args(args),
            (None, None) => return Err(usage("name a server: `-- COMMAND ARG...` or `--config FILE`")),
        };
        for variable in &self.env {
            let (name, value) = variable_setting(variable)?;
            server = server.env(name, value);
        }
        server = self.name.into_iter().fold(server, Server::name);
        server = self.description.into_iter().fold(server, Server::description);
        Ok(server.timeout(self.timeout.unwrap_or(Server::DEFAULT_TIMEOUT)).legacy(self.legacy).limits(limits))
    }
}

/// Read here and not by clap, whose errors would show the value.
fn variable_setting(variable: &str) -> Result<(&str, OsString), Error> {
    match variable.split_once('=') {
        Some(("", _)) => Err(usage("--env needs a name before its `=`")),
        Some((name, value)) => Ok((name, value.into())),
        None => match std::env::var_os(variable) {
            Some(value) => Ok((variable, value)),
            None => Err(usage(&format!("--env names `{variable}`, which is not set"))),
        },
    }
}

fn usage(message: &str) -> Error {
    Error::new(Code::Usage, message)
}

// The arguments that `capy mcp` takes to serve another server.
#[derive(Args)]
pub struct ServeWrapped {
    /// Serve another MCP server's tools as one tool that takes a script of calls
    #[arg(long, conflicts_with_all = ["libraries", "workspace", "allow_write", "record", "max_calls"])]
    wrap: bool,
    #[command(flatten)]
    server: ServerOptions,
}

impl ServeWrapped {
    /// Whether any of these arguments was given.
    pub fn is_requested(&self) -> bool {
        self.wrap || self.server != ServerOptions::default()
    }

    pub fn run(self, shared: &Shared, max_result: usize) -> Result<ExitCode, Error> {
        if !self.wrap {
            return Err(usage("a server to wrap, and its options, need --wrap"));
        }
        with_connection(&self.server.server(shared.limits(Limits::default()))?, async |connection, signalled| {
            // A client kills us soon after its first signal, which leaves no time to drain.
            let abort = signalled.child_token();
            let shutdown = Shutdown { drain: abort.child_token(), abort };
            let shared = shared.clone();
            connection.serve(max_result, shutdown, move |error| shared.warn(error.diagnostics())).await
        })
    }
}

pub fn run(command: Command, shared: &Shared) -> Result<ExitCode, Error> {
    let limits = shared.limits(Limits::COMMAND_LINE);
    match command {
        Command::Wrap { emit, server } => with_connection(&server.server(limits)?, async |connection, _| {
            let toolset = connection.toolset();
            match emit {
                Emit::Capy => toolset.library().and_then(|_| shared.print(&toolset.manifest().library)),
                Emit::Ts => shared.print(&toolset.manifest().declarations),
            }
        }),
        Command::Call { script, dry_run, server } => {
            let (server, script) = (server.server(limits)?, shared.script_source(&script)?);
            with_connection(&server, async |connection, signalled| {
                let plan = connection.toolset().plan(script)?;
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
    shared.print(reply.text())?;
    if !reply.text().is_empty() && !reply.text().ends_with('\n') {
        shared.print("\n")?;
    }
    reply.attachments().iter().try_for_each(|block| shared.print(&format!("{}\n", serde_json::json!(block))))
}

/// Starts the server, does `work`, and ends the server whatever happens. `work` gets a token that a signal cancels.
fn with_connection(
    server: &Server,
    work: impl AsyncFnOnce(Arc<Connection>, &CancellationToken) -> Result<(), Error>,
) -> Result<ExitCode, Error> {
    let unstarted = |error| Error::new(Code::Io, format!("cannot start: {error}"));
    // The worker thread looks after the server and the signals while this one is busy or blocked.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
    runtime.map_err(unstarted)?.block_on(async {
        let signalled = Shutdown::on_signals().map_err(unstarted)?.drain;
        let connecting = signalled.run_until_cancelled(server.connect()).await;
        let connection =
            Arc::new(connecting.ok_or_else(|| Error::new(Code::Cancelled, "cancelled while connecting"))??);
        let watchdog = tokio::spawn(exit_if_stuck(connection.clone(), signalled.clone()));
        let outcome = work(connection.clone(), &signalled).await;
        watchdog.abort();
        connection.close().await;
        outcome.map(|()| ExitCode::SUCCESS)
    })
}

async fn exit_if_stuck(connection: Arc<Connection>, signalled: CancellationToken) {
    signalled.cancelled().await;
    tokio::time::sleep(STOP_GRACE).await;
    connection.close().await;
    std::process::exit(1);
}
