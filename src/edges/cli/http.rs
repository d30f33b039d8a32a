//! `capy serve`.

use std::env;
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, value_parser};

use super::serving::{ServerArgs, cannot_serve};
use super::wrapping::ServeWrapped;
use super::{Shared, terminal};
use crate::adapter::Gateway;
use crate::edges::mcp::http::{self, BearerToken, HostName, Listener, Origin};
use crate::edges::mcp::{Server, Shutdown};
use crate::wording::quoted;
use crate::{Code, Error};

pub const EXAMPLES: &str = "\
Examples:
  capy serve                                      try the bundled libraries in a browser
  capy serve ops.capy --port 9000                 serve one library at http://127.0.0.1:9000/mcp
  capy serve --wrap -- mcp-server-time            serve another server, with a tool that takes a script of calls
  CAPY_TOKEN=... capy serve ops.capy --host 0.0.0.0 --allow-host capy.example.com

If CAPY_TOKEN is set, every caller must send it as a bearer token. Any address but a loopback one needs it.
Callers can name no file unless --workspace is given.";

#[derive(Args)]
pub struct Options {
    /// Listen on this address
    #[arg(long, value_name = "ADDRESS", default_value_t = http::Options::default().address.ip().to_string())]
    host: String,
    /// Listen on this port; 0 picks a free one
    #[arg(long, default_value_t = http::Options::default().address.port())]
    port: u16,
    /// Answer requests for this host name too (repeatable)
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<HostName>,
    /// Let the pages of this site call the server, such as https://app.example.com (repeatable)
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<Origin>,
    /// Limit how many connections are open at once
    #[arg(long, value_name = "N", default_value_t = http::Options::default().max_connections)]
    max_connections: NonZeroUsize,
    /// Close a connection whose client is this slow to send a request or to read a reply
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=86_400))]
    #[arg(default_value_t = http::Options::default().client_timeout.as_secs())]
    client_timeout: u64,
    /// Serve only /mcp and /healthz
    #[arg(long)]
    no_playground: bool,
    #[command(flatten)]
    server: ServerArgs,
    #[command(flatten)]
    wrapped: Box<ServeWrapped>,
}

enum Backend {
    Libraries(Server),
    Others(Gateway),
}

pub fn run(options: Options, shared: &Shared) -> Result<ExitCode, Error> {
    let playground = !options.no_playground && !options.wrapped.is_requested();
    let settings = http::Options {
        address: resolve(&options.host, options.port)?,
        token: token()?,
        hosts: options.allow_host.into_iter().chain(options.host.parse()).collect(),
        origins: options.allow_origin,
        max_connections: options.max_connections,
        client_timeout: Duration::from_secs(options.client_timeout),
        playground,
    };
    let config = options.server.config(shared);
    let served = match options.wrapped.is_requested() {
        true => Backend::Others(options.wrapped.gateway(shared, &config)?),
        false => Backend::Libraries(Server::new(config)?),
    };
    let runtime = tokio::runtime::Runtime::new().map_err(cannot_serve)?;
    let served = runtime.block_on(async {
        let shutdown = Shutdown::on_signals().map_err(cannot_serve)?;
        let listener = Listener::bind(settings).await?;
        let url = format!("http://{}/", listener.address());
        let page = if playground { format!("\nThe playground is at {url}") } else { String::new() };
        let announce = || terminal::note(&format!("Serving MCP at {url}mcp{page}\n"));
        match served {
            Backend::Others(gateway) => gateway.serve_http(listener, shutdown, announce).await?,
            Backend::Libraries(server) => {
                announce();
                listener.serve(server, shutdown).await;
            }
        }
        Ok(ExitCode::SUCCESS)
    });
    // Dropping its tasks ends a wrapped server that was still starting.
    runtime.shutdown_timeout(Duration::from_millis(500));
    served
}

fn resolve(host: &str, port: u16) -> Result<SocketAddr, Error> {
    let found = (host.trim_matches(['[', ']']), port).to_socket_addrs().ok().and_then(|mut found| found.next());
    found.ok_or_else(|| Error::new(Code::Usage, format!("--host: {} is not an address or a known name", quoted(host))))
}

/// A variable that is set but empty is an error: whoever set it means the server to be guarded.
fn token() -> Result<Option<BearerToken>, Error> {
    let token = env::var_os("CAPY_TOKEN").map(|token| token.to_string_lossy().parse());
    token.transpose().map_err(|reason| Error::new(Code::Usage, format!("CAPY_TOKEN is not usable: {reason}")))
}
