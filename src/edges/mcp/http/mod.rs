//! Serves a [`Server`] over Streamable HTTP, with a playground beside it.
//!
//! `connections` bounds the sockets, `access` decides who may ask, `intake` bounds what they send, `endpoint` answers
//! `/mcp` and `playground` the rest, and `backlog` bounds the replies that wait to be read. Each request stands alone, so any replica can answer it.

mod access;
mod backlog;
mod connections;
mod endpoint;
mod intake;
mod playground;

use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::middleware::{from_fn_with_state, map_response_with_state};
use axum::routing::get;
use rmcp::ServerHandler;
use tokio::net::TcpListener;

use access::Access;
pub use access::{BearerToken, HostName, Origin};
use backlog::Backlog;
use intake::Intake;

use super::shutdown::ABORT_GRACE;
use super::{Server, Shutdown, stdio};
use crate::{Code, Diagnostic, Error};

/// The settings of a [`Listener`].
#[derive(Clone)]
pub struct Options {
    /// Where to listen. Any address but a loopback one needs a `token`.
    pub address: SocketAddr,
    /// The bearer token that every caller must send.
    pub token: Option<BearerToken>,
    /// The names by which the server may be called, besides `localhost` and its addresses.
    pub hosts: Vec<HostName>,
    /// The sites whose pages may call the server, besides its own.
    pub origins: Vec<Origin>,
    /// How many connections may be open at once.
    pub max_connections: NonZeroUsize,
    /// How long a client may take to send a request's head, to send its body, or to read on in a reply.
    pub client_timeout: Duration,
    /// Whether the playground is served.
    pub playground: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            address: (Ipv4Addr::LOCALHOST, 8484).into(),
            token: None,
            hosts: Vec::new(),
            origins: Vec::new(),
            // Half of the 1,024 files that a process may commonly open.
            max_connections: NonZeroUsize::MIN.saturating_add(511),
            client_timeout: Duration::from_secs(30),
            playground: true,
        }
    }
}

impl Options {
    fn is_local(&self) -> bool {
        self.address.ip().to_canonical().is_loopback()
    }
}

/// A bound port, on which a [`Server`] can be served.
///
/// ```no_run
/// use capy::mcp::http::{Listener, Options};
/// use capy::mcp::{Config, Server, Shutdown};
///
/// # async fn example() -> Result<(), Box<dyn std::error::Error>> {
/// let server = Server::new(Config { libraries: vec!["ops.capy".into()], ..Config::default() })?;
/// Listener::bind(Options::default()).await?.serve(server, Shutdown::on_signals()?).await;
/// # Ok(())
/// # }
/// ```
pub struct Listener {
    socket: TcpListener,
    options: Options,
}

impl Listener {
    /// Binds the address, unless that would let other machines in without a token.
    pub async fn bind(mut options: Options) -> Result<Self, Error> {
        let address = options.address;
        if options.token.is_none() && !options.is_local() {
            let message = format!("{} is not a loopback address, so serving on it needs a token", address.ip());
            let help = "set CAPY_TOKEN to a long random text, such as the output of `openssl rand -hex 32`";
            return Err(Diagnostic::error(Code::Usage, message).with_help(help).into());
        }
        let refused = |error| {
            Diagnostic::error(Code::Io, format!("cannot listen on {address}: {error}"))
                .with_help("choose another with --host or --port; --port 0 takes any free port")
        };
        let socket = TcpListener::bind(address).await.map_err(refused)?;
        options.address = socket.local_addr().map_err(refused)?;
        Ok(Self { socket, options })
    }

    /// The address, with the port that was picked for port 0.
    pub fn address(&self) -> SocketAddr {
        self.options.address
    }

    /// Serves until `shutdown` drains and every request in flight has its reply, or until it aborts.
    pub async fn serve(self, server: Server, shutdown: Shutdown) {
        let bounds = server.stdio_options();
        let intake = Intake::new(&bounds, self.options.client_timeout);
        let changes = Some(bounds.changes.clone()).filter(|_| !server.config().libraries.is_empty());
        let (mut guarded, mut public) = (endpoint::routes(server.clone(), changes, intake.clone()), Router::new());
        if self.options.playground {
            guarded = guarded.merge(playground::api(server, intake));
            public = playground::assets();
        }
        self.serve_routes(guarded, public, &bounds, shutdown).await;
    }

    /// Serves any rmcp handler in the same way, within the bounds that it would have on stdio, and with no playground.
    pub async fn serve_handler(self, handler: impl ServerHandler + Clone, bounds: &stdio::Options, shutdown: Shutdown) {
        let intake = Intake::new(bounds, self.options.client_timeout);
        let guarded = endpoint::routes(handler, Some(bounds.changes.clone()), intake);
        self.serve_routes(guarded, Router::new(), bounds, shutdown).await;
    }

    async fn serve_routes(self, guarded: Router, public: Router, bounds: &stdio::Options, shutdown: Shutdown) {
        let Self { socket, options } = self;
        let open = connections::accept(socket, routes(guarded, public, &options), &options, &shutdown).await;
        // A subscription has no end of its own, so a drain could not wait for it.
        bounds.changes.end();
        let finished = async {
            open.wait().await;
            if let Some(workers) = &bounds.workers {
                workers.idle().await;
            }
        };
        tokio::select! {
            () = finished => {}
            () = async { shutdown.abort.cancelled().await; tokio::time::sleep(ABORT_GRACE).await } => {}
        }
    }
}

fn routes(guarded: Router, public: Router, options: &Options) -> Router {
    let access = Arc::new(Access::new(options));
    guarded
        .route_layer(map_response_with_state(Backlog::default(), backlog::bound))
        .route_layer(from_fn_with_state(access.clone(), access::check_token))
        .route_layer(access.cors())
        .merge(public.route("/healthz", get("ok\n")))
        .layer(from_fn_with_state(access, access::check_site))
}
