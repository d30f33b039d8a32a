//! Serves wrapped servers to an agent: one tool that takes a script, and beside it all that a script must not hide.
//!
//! `menu` decides which tools a script may call and which are passed through, and `script` runs one. `relay` passes
//! resources and prompts on, `errand` carries progress and questions between a server and the client, and `handler`
//! is the protocol's view of all that.

mod errand;
mod handler;
mod hub;
mod menu;
mod relay;
mod script;

use std::sync::Arc;

pub use hub::GatewayOptions;

use super::server::Server;
use crate::mcp::http::Listener;
use crate::mcp::{Shutdown, stdio};
use crate::{Code, Error};
use handler::Handler;
use hub::Hub;

/// Wrapped servers, ready to be served. It ends them when it has finished.
pub struct Gateway {
    servers: Vec<Server>,
    options: GatewayOptions,
}

impl Gateway {
    /// Nothing is started yet.
    pub fn new(servers: Vec<Server>, options: GatewayOptions) -> Self {
        Self { servers, options }
    }

    /// Serves one client on standard input and output.
    ///
    /// The servers start at its first request, so that they are offered just what that client can do.
    pub async fn serve(self, shutdown: Shutdown) -> Result<(), Error> {
        let hub = Hub::new(self.servers, self.options, true, shutdown.clone());
        let options = stdio::Options { max_message: hub.limits.script_bytes, ..Default::default() };
        let served = stdio::serve(Handler::new(hub.clone()), options, shutdown.clone()).await;
        // A client that has asked nothing still learns from our exit status that a server cannot start.
        let started = shutdown.abort.run_until_cancelled(hub.connection(Default::default(), false)).await;
        hub.close().await;
        started.transpose()?;
        served.map_err(|error| Error::new(Code::Io, format!("cannot serve: {error}")))
    }

    /// Serves any number of clients over Streamable HTTP, and calls `ready` once the servers run.
    pub async fn serve_http(self, listener: Listener, shutdown: Shutdown, ready: impl FnOnce()) -> Result<(), Error> {
        let hub: Arc<Hub> = Hub::new(self.servers, self.options, false, shutdown.clone());
        if shutdown.drain.run_until_cancelled(hub.connection(Default::default(), false)).await.transpose()?.is_some() {
            ready();
            let (max_message, changes) = (hub.limits.script_bytes, hub.list_changes.clone());
            let options = stdio::Options { max_message, changes, ..Default::default() };
            listener.serve_handler(Handler::new(hub.clone()), &options, shutdown).await;
        }
        hub.close().await;
        Ok(())
    }
}
