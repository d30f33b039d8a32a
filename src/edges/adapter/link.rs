//! The conversation with a running server, in either protocol era.

use std::collections::HashSet;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ClientCapabilities, ClientConfig, ErrorCode, Implementation,
    PaginatedRequestParams, ProtocolVersion, SubscriptionFilter, Tool,
};
use rmcp::service::{NotificationContext, RunningService};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ClientCacheConfig, ClientHandler, ClientLifecycleMode, ClientServiceExt, RoleClient, ServiceError};
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::timeout;

use super::fault::{Child, Fault, unstartable};
use super::process::Process;
use super::reply::json_bytes;
use super::secrets::Secrets;
use super::{Reply, Server, Toolset};
use crate::engine::ground::diagnostic::quoted;
use crate::{Diagnostic, Error};

/// Past this many pages, the server is taken to be making up cursors.
const MAX_PAGES: usize = 10_000;

/// A server that has shaken hands.
pub(super) struct Link {
    service: RunningService<RoleClient, Listener>,
    child: Child,
    /// Marked when the server says that its tools have changed.
    pub changes: watch::Receiver<()>,
}

impl Link {
    pub async fn open(server: &Server) -> Result<Self, Diagnostic> {
        let secrets = Secrets::new(&server.env);
        let mut probing = !server.legacy;
        loop {
            let (process, output, input) =
                Process::spawn(server, &secrets).map_err(|error| unstartable(server, &secrets, &error))?;
            let child = Child { process, server: server.clone(), secrets: secrets.clone() };
            let transport =
                AsyncRwTransport::new(output, input).with_max_line_length(server.limits.script_bytes.max(1));
            let (listener, changes) = watch::channel(());
            let handshake = Listener(listener).serve_with_lifecycle(transport, lifecycle(probing));
            let fault = match timeout(server.timeout, handshake).await {
                Ok(Ok(service)) => {
                    service.set_response_cache_config(ClientCacheConfig::disabled()).await;
                    return Ok(Self { service, child, changes });
                }
                Ok(Err(error)) => Fault::of_handshake(error),
                Err(_) => Fault::Silent,
            };
            child.process.stop().await;
            // Some old servers exit on `server/discover`, so they get one more start without it.
            if !(std::mem::take(&mut probing) && matches!(fault, Fault::Gone)) {
                return Err(child.explain("cannot connect", fault).await);
            }
        }
    }

    pub fn server(&self) -> &Server {
        &self.child.server
    }

    pub fn secrets(&self) -> &Secrets {
        &self.child.secrets
    }

    pub async fn toolset(&self) -> Result<Toolset, Error> {
        let tools = match timeout(self.server().timeout, self.list()).await.unwrap_or(Err(Fault::Silent)) {
            Ok(tools) => tools,
            Err(fault) => return Err(self.child.explain("cannot list the tools", fault).await.into()),
        };
        let info = self.service.peer_info();
        let reported = info.as_ref().and_then(|info| info.server_info.as_ref());
        let Server { name, description, limits, .. } = self.server();
        let name = name.as_deref().or(reported.map(|reported| reported.name.as_str()));
        let description = description.as_deref().or(reported.and_then(|reported| reported.description.as_deref()));
        Toolset::new(name.unwrap_or_default(), description.unwrap_or_default(), tools, &self.child.secrets, *limits)
    }

    /// Every page. `""` is a real cursor, and one that comes round again ends the list.
    async fn list(&self) -> Result<Vec<Tool>, Fault> {
        let (mut tools, mut cursors) = (Vec::new(), HashSet::new());
        let (mut cursor, mut bytes) = (None, 0);
        let limit = self.server().limits.library_bytes;
        loop {
            let params = PaginatedRequestParams::default().with_cursor(cursor);
            let page = match self.service.list_tools(Some(params)).await {
                Err(ServiceError::McpError(error)) if error.code == ErrorCode::METHOD_NOT_FOUND => Default::default(),
                page => page?,
            };
            bytes += json_bytes(&page);
            if bytes > limit {
                return Err(Fault::TooLarge { subject: "the list", limit, option: "--max-library" });
            }
            tools.extend(page.tools);
            cursor = page.next_cursor.filter(|cursor| cursors.insert(cursor.clone()));
            match cursor {
                Some(_) if cursors.len() < MAX_PAGES => {}
                Some(_) => return Err(Fault::Broken(format!("the list has not ended after {MAX_PAGES} pages"))),
                None => return Ok(tools),
            }
        }
    }

    /// One attempt, with no check of the arguments.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Reply, Diagnostic> {
        let mut params = CallToolRequestParams::new(tool.to_owned());
        params.arguments = if let Value::Object(arguments) = arguments { Some(arguments) } else { None };
        let fault = match timeout(self.server().timeout, self.service.call_tool_once(params)).await {
            Ok(Ok(CallToolResponse::Complete(result))) if result.is_error != Some(true) => return Ok(result.into()),
            Ok(Ok(CallToolResponse::Complete(result))) => Fault::Refused(Reply::from(result).text().to_owned()),
            Ok(Ok(_)) => {
                Fault::Refused("the tool asks for more input or for a task, which a script cannot give".into())
            }
            Ok(Err(ServiceError::McpError(error))) => Fault::Refused(error.message.into_owned()),
            Ok(Err(error)) => error.into(),
            Err(_) => Fault::Silent,
        };
        let outcome = if matches!(fault, Fault::Refused(_)) { "failed" } else { "failed, but may have taken effect" };
        Err(self.child.explain(&format!("{} {outcome}", quoted(tool)), fault).await)
    }

    /// Keeps `changes` up to date for a modern server, which tells only a subscriber. A legacy one tells unasked.
    pub async fn subscribe(&self) {
        let Some(info) = self.service.peer_info() else { return };
        let may_change = info.capabilities.tools.as_ref().is_some_and(|tools| tools.list_changed == Some(true));
        if may_change
            && info.protocol_version >= ProtocolVersion::NO_INITIALIZE
            && let Ok(mut notices) =
                self.service.listen(SubscriptionFilter::builder().tools_list_changed().build()).await
        {
            // The first mark covers a change between the listing and the subscription.
            self.service.service().0.send_replace(());
            while let Ok(Some(_)) = notices.next().await {
                self.service.service().0.send_replace(());
            }
        }
    }

    pub async fn close(&self) {
        self.service.cancellation_token().cancel();
        self.child.process.stop().await;
    }
}

fn lifecycle(probing: bool) -> ClientLifecycleMode {
    if probing {
        ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::LATEST], legacy_version: None }
    } else {
        ClientLifecycleMode::Initialize
    }
}

/// Our side of the protocol. It offers the server nothing: no roots, no sampling, no questions to the user.
struct Listener(watch::Sender<()>);

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(ClientCapabilities::default(), Implementation::new("capy", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.0.send_replace(());
    }
}
