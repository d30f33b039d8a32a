//! Answers each request of the protocol.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use axum::http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CompleteRequest, CompleteRequestParams, CompleteResult, DiscoverResult,
    GetPromptRequest, GetPromptRequestParams, GetPromptResponse, InitializeRequestParams, InitializeResult,
    ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequest, ReadResourceRequestParams, ReadResourceResponse, Reference, ServerConfig, ServerNotification,
    SubscribeRequestParams, SubscriptionFilter, UnsubscribeRequestParams,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;
use tokio::sync::broadcast::{self, error::RecvError};
use tokio_util::sync::CancellationToken;

use super::errand::{Errands, ask_legacy, is_modern, stray_question};
use super::hub::Hub;
use super::relay::{self, as_error};
use super::script::{ScriptCall, SessionNames};
use crate::edges::adapter::connection::Connection;
use crate::edges::adapter::link::{Caller, Failure, Upstream};
use crate::mcp::tool;

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

#[derive(Clone)]
pub(super) struct Handler {
    hub: Arc<Hub>,
    shelf: Arc<SessionNames>,
    calls: Arc<Errands<CallToolResponse>>,
    prompts: Arc<Errands<GetPromptResponse>>,
    reads: Arc<Errands<ReadResourceResponse>>,
    /// The resources that a legacy client has subscribed to.
    subscribed: Arc<Mutex<HashSet<String>>>,
}

impl Handler {
    pub fn new(hub: Arc<Hub>) -> Self {
        let (calls, prompts, reads) = (Errands::new().into(), Errands::new().into(), Errands::new().into());
        Self { hub, shelf: SessionNames::new().into(), calls, prompts, reads, subscribed: Arc::default() }
    }

    async fn connection(&self, context: &Context) -> Result<Arc<Connection>, ErrorData> {
        let opened = self.hub.connection(context.client_capabilities().unwrap_or_default(), !is_modern(context));
        unless_cancelled(&context.ct, opened).await?.map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    /// The one client of a pipe needs no id. Over HTTP only a legacy client has one.
    fn session(&self, context: &Context) -> Option<String> {
        let header = || context.extensions.get::<Parts>()?.headers.get("mcp-session-id")?.to_str().ok();
        if self.hub.questions.is_some() { Some(String::new()) } else { header().map(str::to_owned) }
    }

    async fn watch(&self, connection: &Connection, uri: &str) -> Result<(), ErrorData> {
        let mut outcome = Err(ErrorData::resource_not_found("no wrapped server has this resource", None));
        for upstream in relay::owners_of_resource(connection, uri).await {
            outcome = outcome.or(upstream.watch(uri).await.map_err(as_error));
        }
        outcome
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let upstreams = self.hub.opened().map_or(&[][..], |connection| &connection.upstreams);
        let mut capabilities = json!({"tools": {"listChanged": true}});
        for own in upstreams.iter().map(Upstream::capabilities) {
            if let Some(resources) = own.resources {
                let subscribe = resources.subscribe == Some(true) || capabilities["resources"]["subscribe"] == true;
                capabilities["resources"] = json!({"listChanged": true, "subscribe": subscribe});
            }
            own.prompts.iter().for_each(|_| capabilities["prompts"] = json!({"listChanged": true}));
            own.completions.iter().for_each(|_| capabilities["completions"] = json!({}));
        }
        let instructions = upstreams.iter().filter_map(|upstream| {
            let own = upstream.secrets.hide(upstream.info.as_ref()?.instructions.as_ref()?);
            Some(if upstreams.len() > 1 { format!("{}: {own}", upstream.name) } else { own })
        });
        let instructions = instructions.collect::<Vec<_>>().join("\n\n");
        let mut info = tool::server_info(serde_json::from_value(capabilities).unwrap_or_default(), instructions);
        info.instructions.take_if(|instructions| instructions.is_empty());
        info
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Result<InitializeResult, ErrorData> {
        context.peer.set_peer_info(request.clone());
        self.connection(&context).await?;
        self.negotiate_initialize(&request)
    }

    async fn discover(&self, context: Context) -> Result<DiscoverResult, ErrorData> {
        self.connection(&context).await?;
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), self.get_info()))
    }

    /// From now on a legacy client on a pipe can be asked and told things at any time.
    async fn on_initialized(&self, NotificationContext { peer, .. }: NotificationContext<RoleServer>) {
        let (hub, mut notices) = (&self.hub, self.hub.notices.subscribe());
        let asking = async {
            while let Some(question) = stray_question(hub).await {
                tokio::spawn(ask_legacy(peer.clone(), question, hub.shutdown.drain.clone()));
            }
        };
        let telling = async {
            while let Some(notice) = next(&mut notices).await {
                let subscribed = |uri| self.subscribed.lock().unwrap_or_else(PoisonError::into_inner).contains(uri);
                if !matches!(&notice, ServerNotification::ResourceUpdatedNotification(it) if !subscribed(&it.params.uri))
                {
                    let _ = peer.send_notification(notice).await;
                }
            }
        };
        if hub.questions.is_some() {
            hub.shutdown.drain.run_until_cancelled(async { tokio::join!(asking, telling) }).await;
        }
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        for upstream in self.hub.opened().filter(|_| self.hub.questions.is_some()).iter().flat_map(|it| &it.upstreams) {
            upstream.tell_roots_changed().await;
        }
    }

    async fn list_tools(&self, _: Page, context: Context) -> Result<ListToolsResult, ErrorData> {
        let connection = self.connection(&context).await?;
        Ok(ListToolsResult::with_all_items(self.hub.menu(&connection).await.tools.clone()))
    }

    async fn call_tool(
        &self,
        mut call: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let connection = self.connection(&context).await?;
        let menu = self.hub.menu(&connection).await;
        let resumed = (call.request_state.take(), call.input_responses.take());
        if let Some(script_tool) = menu.script_tool.as_ref().filter(|tool| tool.name == call.name) {
            let arguments = call.arguments.unwrap_or_default();
            if let Err(message) = tool::check_text_inputs(script_tool, &arguments) {
                return Ok(tool::failure(message).into());
            }
            let script = ScriptCall {
                hub: self.hub.clone(),
                connection,
                toolset: menu.toolset.clone(),
                shelf: self.shelf.clone(),
                session: self.session(&context),
                script: arguments.get("script").and_then(|script| script.as_str()).unwrap_or_default().to_owned(),
            };
            let work = |caller, cancel| async { Ok(script.run(caller, cancel).await.into()) };
            return self.calls.run(&self.hub, &context, resumed, work).await;
        }
        let unknown = || tool::unknown(&call.name, menu.tools.iter().map(|tool| &*tool.name));
        let passed = menu.passed.get(&*call.name).ok_or_else(unknown)?.clone();
        (call.name, call.meta) = (passed.tool.name.clone(), None);
        let work = |caller: Caller, cancel: CancellationToken| async move {
            let upstream = &connection.upstreams[passed.server.0];
            let caller = Caller { patience: upstream.server.timeout, ..caller };
            match unless_cancelled(&cancel, upstream.call(call, &caller)).await? {
                Ok(result) => Ok(result.into()),
                Err(Failure { refusal: Some(refusal), .. }) => Err(*refusal),
                Err(failure) => Ok(tool::failure(as_error(failure).message).into()),
            }
        };
        self.calls.run(&self.hub, &context, resumed, work).await
    }

    async fn list_prompts(&self, _: Page, context: Context) -> Result<ListPromptsResult, ErrorData> {
        relay::list(&*self.connection(&context).await?, "prompts/list", "prompts").await
    }

    async fn list_resources(&self, _: Page, context: Context) -> Result<ListResourcesResult, ErrorData> {
        relay::list(&*self.connection(&context).await?, "resources/list", "resources").await
    }

    async fn list_resource_templates(
        &self,
        _: Page,
        context: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        relay::list(&*self.connection(&context).await?, "resources/templates/list", "resourceTemplates").await
    }

    async fn get_prompt(
        &self,
        mut get: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let (connection, resumed) =
            (self.connection(&context).await?, (get.request_state.take(), get.input_responses.take()));
        let work = |caller, cancel| async move {
            let owner = relay::owner_of_prompt(&connection, &mut get.name);
            let answer =
                unless_cancelled(&cancel, relay::ask(owner, GetPromptRequest::new(get).into(), &caller)).await?;
            answer.map(GetPromptResponse::Complete)
        };
        self.prompts.run(&self.hub, &context, resumed, work).await
    }

    async fn read_resource(
        &self,
        mut read: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let (connection, resumed) =
            (self.connection(&context).await?, (read.request_state.take(), read.input_responses.take()));
        let work = |caller, cancel| async move {
            let owners = relay::owners_of_resource(&connection, &read.uri).await;
            let answer =
                unless_cancelled(&cancel, relay::ask(owners, ReadResourceRequest::new(read).into(), &caller)).await?;
            answer.map(ReadResourceResponse::Complete)
        };
        self.reads.run(&self.hub, &context, resumed, work).await
    }

    async fn complete(&self, mut wanted: CompleteRequestParams, context: Context) -> Result<CompleteResult, ErrorData> {
        let connection = self.connection(&context).await?;
        let owners = match &mut wanted.r#ref {
            Reference::Prompt(prompt) => relay::owner_of_prompt(&connection, &mut prompt.name),
            _ => relay::owners(&connection, "resources"),
        };
        unless_cancelled(&context.ct, relay::ask(owners, CompleteRequest::new(wanted).into(), &Caller::default()))
            .await?
    }

    async fn subscribe(&self, request: SubscribeRequestParams, context: Context) -> Result<(), ErrorData> {
        self.watch(&*self.connection(&context).await?, &request.uri).await?;
        self.subscribed.lock().unwrap_or_else(PoisonError::into_inner).insert(request.uri);
        Ok(())
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Result<(), ErrorData> {
        self.subscribed.lock().unwrap_or_else(PoisonError::into_inner).remove(&request.uri);
        Ok(())
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let (context, mut notices) = (subscription.request_context(), self.hub.notices.subscribe());
        let connection = self.connection(context).await?;
        let forward = async {
            for uri in subscription.accepted().resource_subscriptions.iter().flatten() {
                let _ = self.watch(&connection, uri).await;
            }
            while let Some(notice) = next(&mut notices).await {
                // The sink refuses what the client did not ask for.
                let _ = subscription.sink().send(notice).await;
            }
        };
        self.hub.shutdown.drain.run_until_cancelled(context.ct.run_until_cancelled(forward)).await;
        Ok(())
    }
}

async fn unless_cancelled<T>(cancel: &CancellationToken, work: impl Future<Output = T>) -> Result<T, ErrorData> {
    cancel.run_until_cancelled(work).await.ok_or_else(|| ErrorData::internal_error("cancelled", None))
}

/// A client that is too slow misses notices, and goes on with later ones.
async fn next(notices: &mut broadcast::Receiver<ServerNotification>) -> Option<ServerNotification> {
    loop {
        match notices.recv().await {
            Err(RecvError::Lagged(_)) => {}
            notice => return notice.ok(),
        }
    }
}
