//! Running servers and the tools that they last listed.

use std::sync::Arc;

use futures_util::future::join_all;
use rmcp::model::{CallToolRequestParams, JsonObject};
use serde_json::Value;
use tokio::sync::watch;

use super::link::{Audience, Caller, Failure, Upstream};
use super::reply::Reply;
use super::server::Server;
use super::tools::signature::Signature;
use super::tools::{Offer, Toolset};
use crate::wording::{clip, quoted};
use crate::{Code, Diagnostic, Error};

/// How much of a tool's own error message is quoted.
const MESSAGE_CHARACTERS: usize = 4000;

/// One or more running servers and their tools. Dropping it ends them; [`Connection::close`] also waits for that.
pub struct Connection {
    pub(super) upstreams: Vec<Upstream>,
    toolset: watch::Sender<Arc<Toolset>>,
}

impl Server {
    /// Starts or reaches the server and reads its tools. A server with no tools is an error.
    pub async fn connect(&self) -> Result<Connection, Error> {
        Connection::open(std::slice::from_ref(self)).await
    }
}

impl Connection {
    /// Starts or reaches all of `servers`. If there are several, a script calls a tool as `SERVER.TOOL`.
    pub async fn open(servers: &[Server]) -> Result<Self, Error> {
        Self::open_for(servers, &Audience::default()).await
    }

    pub(super) async fn open_for(servers: &[Server], audience: &Audience) -> Result<Self, Error> {
        let opened = join_all(servers.iter().map(|server| Upstream::open(server, audience.clone()))).await;
        let (mut upstreams, mut failure) = (Vec::new(), None);
        for (server, opened) in servers.iter().zip(opened) {
            match opened {
                Ok(upstream) => upstreams.push(upstream),
                Err(own) => drop(failure.get_or_insert(blame(own, server, servers.len()))),
            }
        }
        let toolset = if let Some(failure) = failure { Err(failure) } else { list(&upstreams).await };
        match toolset {
            Ok(toolset) => Ok(Self { upstreams, toolset: watch::Sender::new(Arc::new(toolset)) }),
            Err(error) => {
                join_all(upstreams.iter().map(Upstream::close)).await;
                Err(error)
            }
        }
    }

    /// The tools as they were last listed.
    pub fn toolset(&self) -> Arc<Toolset> {
        self.toolset.borrow().clone()
    }

    /// Lists the tools again and tells whether they have changed. After an error the old ones stay.
    pub async fn refresh(&self) -> Result<bool, Error> {
        let toolset = list(&self.upstreams).await?;
        let changed = !toolset.tools().eq(self.toolset().tools());
        if changed {
            self.toolset.send_replace(Arc::new(toolset));
        }
        Ok(changed)
    }

    /// Checks `arguments` against the tool's schema and calls it once. A result with `isError` is an error.
    ///
    /// Dropping the future cancels the call.
    pub async fn call(&self, tool: &str, arguments: JsonObject) -> Result<Reply, Error> {
        Ok(self.call_for(self.toolset().named(tool)?, arguments.into(), &Caller::default()).await?)
    }

    pub(super) async fn call_for(
        &self,
        tool: &Signature,
        arguments: Value,
        caller: &Caller,
    ) -> Result<Reply, Diagnostic> {
        tool.check(&arguments, &[])?;
        let foreign = || Diagnostic::error(Code::Input, "the plan is for another connection");
        let upstream = self.upstreams.get(tool.server.0).ok_or_else(foreign)?;
        let mut params = CallToolRequestParams::new(tool.tool.name.clone());
        params.arguments = if let Value::Object(arguments) = arguments { Some(arguments) } else { None };
        let caller = Caller { patience: Some(upstream.server.patience()), ..caller.clone() };
        let result = upstream.call(params, &caller).await.map_err(|failure| *failure.diagnostic)?;
        if result.is_error != Some(true) {
            return Ok(result.into());
        }
        let reason = upstream.secrets.prose(&Reply::from(result).whole_text());
        let reason = if reason.is_empty() { "the server gave no reason" } else { &reason };
        Err(Diagnostic::error(
            Code::Run,
            format!("{} failed: {}", quoted(&tool.keyword), clip(reason, MESSAGE_CHARACTERS)),
        ))
    }

    /// Ends the servers and their descendants: first by closing their input, then by SIGTERM, then by SIGKILL.
    pub async fn close(&self) {
        join_all(self.upstreams.iter().map(Upstream::close)).await;
    }
}

async fn list(upstreams: &[Upstream]) -> Result<Toolset, Error> {
    let mut offers = Vec::new();
    for (upstream, listed) in upstreams.iter().zip(join_all(upstreams.iter().map(Upstream::tools)).await) {
        let Upstream { server, name, secrets, info, .. } = upstream;
        let listed = listed.map_err(|failure| blame(failure, server, upstreams.len()))?;
        let (tools, denied) = listed.into_iter().partition(|tool| server.admits(name, &tool.name));
        let reported = || info.as_ref()?.server_info.as_ref()?.description.clone();
        let description = server.description.clone().or_else(reported).unwrap_or_default();
        offers.push(Offer { name: name.clone(), description, tools, denied, secrets: secrets.clone() });
    }
    Toolset::new(offers, upstreams.first().map(|upstream| upstream.server.limits).unwrap_or_default())
}

/// Says which server has failed, if it is one of several.
fn blame(failure: Failure, server: &Server, servers: usize) -> Error {
    let mut diagnostic = *failure.diagnostic;
    if let Some(name) = server.name.as_ref().filter(|_| servers > 1) {
        diagnostic.message = format!("server {}: {}", quoted(name), diagnostic.message);
    }
    diagnostic.into()
}
