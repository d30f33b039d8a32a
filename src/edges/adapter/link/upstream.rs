//! A server over all its lives: it is started again when it has ended, but no request is ever sent twice.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CallToolResult, ClientRequest, ErrorCode, ServerCapabilities,
    ServerPeerInfo, ServerResult, SubscriptionFilter, Tool,
};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::audience::{Audience, Caller};
use super::fault::{Failure, Fault};
use super::session::UpstreamSession;
use crate::edges::adapter::reply::json_bytes;
use crate::edges::adapter::secrets::Secrets;
use crate::edges::adapter::server::Server;
use crate::engine::plumbing::Limit;
use crate::wording::quoted;
use crate::{Code, Diagnostic};

/// Past this many pages, the server is taken to be making up cursors.
const MAX_PAGES: usize = 10_000;

pub struct Upstream {
    pub server: Server,
    pub secrets: Secrets,
    /// The operator's name for it, or else its own.
    pub name: String,
    /// What it said of itself when it first started.
    pub info: Option<Arc<ServerPeerInfo>>,
    audience: Audience,
    life: Mutex<Life>,
    closed: CancellationToken,
}

struct Life {
    session: Arc<UpstreamSession>,
    /// The resources whose changes the server is to report, also after a new start.
    watched: BTreeSet<String>,
}

impl Upstream {
    pub async fn open(server: &Server, audience: Audience) -> Result<Self, Failure> {
        let secrets = server.secrets();
        let session = Arc::new(Box::pin(UpstreamSession::open(server, &secrets, &audience)).await?);
        let info = session.service.peer_info();
        let reported = info.as_ref().and_then(|info| Some(info.server_info.as_ref()?.name.as_str()));
        let name = Some(secrets.prose(server.name.as_deref().or(reported).unwrap_or_default()));
        let name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| "server".to_owned());
        let life = Mutex::new(Life { session: session.clone(), watched: BTreeSet::new() });
        let upstream = Self { server: server.clone(), secrets, name, info, audience, life, closed: Default::default() };
        upstream.follow_lists(&session);
        Ok(upstream)
    }

    pub fn capabilities(&self) -> ServerCapabilities {
        self.info.as_ref().map(|info| info.capabilities.clone()).unwrap_or_default()
    }

    /// A caller for the requests that we make ourselves.
    pub fn own_caller(&self) -> Caller {
        let capabilities = self.audience.capabilities.clone();
        Caller { capabilities, patience: Some(self.server.patience()), ..Caller::default() }
    }

    async fn session(&self) -> Result<Arc<UpstreamSession>, Failure> {
        // Boxed, or every request's future would be as large as a handshake's.
        let revive = async {
            let mut life = self.life.lock().await;
            if life.session.has_ended() {
                life.session.close().await;
                life.session =
                    Arc::new(Box::pin(UpstreamSession::open(&self.server, &self.secrets, &self.audience)).await?);
                self.follow_lists(&life.session);
                for uri in &life.watched {
                    // The resource may be gone, which is no reason to fail the request at hand.
                    let _ = self.follow_resource(&life.session, uri).await;
                }
                self.audience.tool_changes.send_replace(());
            }
            Ok(life.session.clone())
        };
        let closed = || Err(Diagnostic::error(Code::Io, "the server has ended, as the connection is closed").into());
        self.closed.run_until_cancelled(Box::pin(revive)).await.unwrap_or_else(closed)
    }

    async fn explain(&self, fault: Fault, attempt: &str, session: &UpstreamSession) -> Failure {
        // A new session can reach the server again, or log in again.
        if matches!(fault, Fault::Gone(_) | Fault::Challenged(_)) {
            session.service.cancellation_token().cancel();
        }
        fault.explain(attempt, session.process.as_ref(), &self.secrets).await
    }

    pub async fn request(&self, request: ClientRequest, caller: &Caller) -> Result<ServerResult, Failure> {
        let (session, attempt) = (self.session().await?, format!("`{}` failed", request.method()));
        match session.request(request, caller).await {
            Ok(result) => Ok(result),
            Err(fault) => Err(self.explain(fault, &attempt, &session).await),
        }
    }

    /// One attempt, with no check of the arguments. The result may have `isError`.
    pub async fn call(&self, params: CallToolRequestParams, caller: &Caller) -> Result<CallToolResult, Failure> {
        let (session, tool) = (self.session().await?, quoted(&params.name));
        let fault = match session.request(CallToolRequest::new(params).into(), caller).await {
            Ok(ServerResult::CallToolResult(result)) => return Ok(result),
            // Some servers leave `content` out when there is none.
            Ok(ServerResult::EmptyResult(_) | ServerResult::TaskAckResult(_)) => return Ok(CallToolResult::default()),
            Ok(other) => Fault::Broken(format!("the answer is not a tool's result: {}", json!(other))),
            Err(fault) => fault,
        };
        let outcome = if matches!(fault, Fault::Refused(_)) { "failed" } else { "failed, but may have taken effect" };
        Err(self.explain(fault, &format!("{tool} {outcome}"), &session).await)
    }

    /// Every tool that the server lists, denied ones too.
    pub async fn tools(&self) -> Result<Vec<Tool>, Failure> {
        let read = |(index, mut tool): (usize, Value)| {
            // The protocol demands a schema, but clients do without.
            if tool.is_object() && !tool["inputSchema"].is_object() {
                tool["inputSchema"] = json!({"type": "object", "additionalProperties": true});
            }
            serde_json::from_value(tool).map_err(|error| {
                let message = format!("cannot list the tools: tools[{index}]: {error}");
                Diagnostic::error(Code::Io, self.secrets.prose(&message)).into()
            })
        };
        self.list("tools/list", "tools").await?.into_iter().enumerate().map(read).collect()
    }

    /// The items under `key` of every page that `method` gives.
    pub async fn list(&self, method: &str, key: &str) -> Result<Vec<Value>, Failure> {
        let session = self.session().await?;
        match self.pages(&session, method, key).await {
            Ok(items) => Ok(items),
            Err(fault) => Err(self.explain(fault, &format!("cannot list the {key}"), &session).await),
        }
    }

    /// `""` is a real cursor, and one that comes round again ends the list.
    async fn pages(&self, session: &UpstreamSession, method: &str, key: &str) -> Result<Vec<Value>, Fault> {
        let (mut items, mut cursors) = (Vec::new(), HashSet::new());
        let (mut params, mut bytes, limit) = (json!({}), 0, self.server.limits.library_bytes);
        while cursors.len() < MAX_PAGES {
            let mut page = match session.request(typed(method, params)?, &self.own_caller()).await {
                Err(Fault::Refused(error)) if error.code == ErrorCode::METHOD_NOT_FOUND => return Ok(items),
                page => json!(page?),
            };
            bytes += json_bytes(&page);
            if bytes > limit {
                return Err(Fault::TooLarge { subject: "the list", limit, option: Limit::Library });
            }
            let found = page.get_mut(key).and_then(Value::as_array_mut);
            items.append(found.ok_or_else(|| Fault::Broken(format!("the answer has no list `{key}`")))?);
            match page["nextCursor"].as_str().filter(|&cursor| cursors.insert(cursor.to_owned())) {
                Some(cursor) => params = json!({"cursor": cursor}),
                None => return Ok(items),
            }
        }
        Err(Fault::Broken(format!("the list has not ended after {MAX_PAGES} pages")))
    }

    /// Has the server report changes of a resource from now on.
    pub async fn watch(&self, uri: &str) -> Result<(), Failure> {
        let session = self.session().await?;
        if !self.life.lock().await.watched.contains(uri) {
            if let Err(fault) = self.follow_resource(&session, uri).await {
                return Err(self.explain(fault, "cannot subscribe", &session).await);
            }
            self.life.lock().await.watched.insert(uri.to_owned());
        }
        Ok(())
    }

    async fn follow_resource(&self, session: &UpstreamSession, uri: &str) -> Result<(), Fault> {
        if session.is_modern() {
            session.listen(SubscriptionFilter::builder().resource_subscription(uri).build());
            return Ok(());
        }
        session.request(typed("resources/subscribe", json!({"uri": uri}))?, &self.own_caller()).await.map(drop)
    }

    fn follow_lists(&self, session: &UpstreamSession) {
        let lists = SubscriptionFilter::builder().tools_list_changed().prompts_list_changed().resources_list_changed();
        let lists = lists.build().supported_by(&self.capabilities());
        if self.audience.notices.is_some() && session.is_modern() && lists != SubscriptionFilter::default() {
            session.listen(lists);
        }
    }

    pub async fn tell_roots_changed(&self) {
        let session = self.life.lock().await.session.clone();
        if !session.is_modern() {
            let _ = session.service.notify_roots_list_changed().await;
        }
    }

    pub async fn close(&self) {
        self.closed.cancel();
        let session = self.life.lock().await.session.clone();
        session.close().await;
    }
}

fn typed(method: &str, params: Value) -> Result<ClientRequest, Fault> {
    serde_json::from_value(json!({"method": method, "params": params}))
        .map_err(|error| Fault::Broken(error.to_string()))
}
