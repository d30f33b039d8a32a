//! Serves a wrapped server as one tool that takes a script.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, SubscriptionFilter, Tool,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio::sync::{Mutex, watch};
use tokio_util::sync::CancellationToken;

use super::reply::json_bytes;
use super::{Connection, Plan, Reply, Toolset};
use crate::edges::mcp::tool::{self, Effect, Inputs};
use crate::edges::mcp::{ListChanges, Shutdown, stdio};
use crate::{Cancel, Code, Diagnostic, Error};

/// Clients put a prefix before a tool's name and then cap its length.
const NAME_CHARACTERS: usize = 40;
/// The pause after a new listing, so that a server that announces changes without end is not asked without end.
const REFRESH_PAUSE: Duration = Duration::from_millis(100);

const SCRIPT_DESCRIPTION: &str = "The statements.";

impl Connection {
    /// Serves these tools on standard input and output, as one tool that takes a script of calls.
    ///
    /// `max_result` bounds the bytes that one script may print. `warn` hears of a changed list that cannot be read.
    pub async fn serve(
        self: Arc<Self>,
        max_result: usize,
        shutdown: Shutdown,
        warn: impl Fn(&Error) + Send + Sync + 'static,
    ) -> Result<(), Error> {
        self.toolset().library()?;
        let options = stdio::Options { max_message: self.link.server().limits.script_bytes, ..Default::default() };
        let wrapped = Arc::new(Wrapped {
            unread: Mutex::new(self.link.changes.clone()),
            connection: self,
            changes: options.changes.clone(),
            max_result,
            warn: Box::new(warn),
        });
        let follow = async {
            tokio::join!(wrapped.connection.link.subscribe(), wrapped.follow());
            std::future::pending().await
        };
        let served = tokio::select! {
            served = stdio::serve(wrapped.clone(), options, shutdown) => served,
            never = follow => never,
        };
        served.map_err(|error| Error::new(Code::Io, format!("cannot serve: {error}")))
    }
}

struct Wrapped {
    connection: Arc<Connection>,
    /// Marked while the server has announced a change that has not been listed.
    unread: Mutex<watch::Receiver<()>>,
    changes: ListChanges,
    max_result: usize,
    warn: Box<dyn Fn(&Error) + Send + Sync>,
}

impl Wrapped {
    async fn follow(&self) {
        let mut changes = self.connection.link.changes.clone();
        while changes.changed().await.is_ok() {
            self.current().await;
            tokio::time::sleep(REFRESH_PAUSE).await;
        }
    }

    /// The tools, listed again first if the server has announced a change.
    async fn current(&self) -> Arc<Toolset> {
        let mut unread = self.unread.lock().await;
        if unread.borrow_and_update().has_changed() {
            match self.connection.refresh().await {
                Ok(true) => self.changes.announce(),
                Ok(false) => {}
                Err(error) => (self.warn)(&error),
            }
        }
        self.connection.toolset()
    }

    async fn run(&self, toolset: Arc<Toolset>, script: String, cancel: &CancellationToken) -> CallToolResult {
        let (mut printed, mut bytes) = (Vec::new(), 0);
        let print = |reply: Reply| {
            bytes += reply.text().len() + json_bytes(&reply.attachments());
            if bytes > self.max_result {
                let message = format!("the printed results are larger than the limit of {} bytes", self.max_result);
                let help = "keep a large result with `NAME = ...` and pass it on; --max-result sets this limit";
                return Err(Diagnostic::error(Code::Limit, message).with_help(help).into());
            }
            if !reply.text().is_empty() {
                printed.push(ContentBlock::text(reply.text()));
            }
            printed.extend_from_slice(reply.attachments());
            Ok(())
        };
        let outcome = match plan(toolset, script, cancel).await {
            Ok(plan) => self.connection.execute(&plan, cancel, print).await,
            Err(error) => Err(error),
        };
        match outcome {
            Ok(()) if printed.is_empty() => tool::text("done, with nothing to print"),
            Ok(()) => CallToolResult::success(printed),
            Err(error) => {
                let mut failure = tool::failure(error.to_string());
                failure.content.extend(printed);
                failure
            }
        }
    }
}

async fn plan(toolset: Arc<Toolset>, script: String, cancel: &CancellationToken) -> Result<Plan, Error> {
    let engine = Cancel::default();
    let flag = engine.clone();
    let planning = tokio::task::spawn_blocking(move || Plan::new(&toolset, script.into(), flag));
    let Some(planned) = cancel.run_until_cancelled(planning).await else {
        engine.cancel();
        return Err(Error::new(Code::Cancelled, "cancelled before the first call"));
    };
    planned.map_err(|error| Error::new(Code::Run, format!("the script could not be checked: {error}")))?
}

fn definition(toolset: &Toolset, description: String) -> Tool {
    let name: String = tool::portable_name(&toolset.listing.name).chars().take(NAME_CHARACTERS).collect();
    tool::define(name, description, Inputs::default().text("script", SCRIPT_DESCRIPTION), Effect::Unknown)
}

impl ServerHandler for Wrapped {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build();
        tool::server_info(capabilities, "Put several calls in one script. All are checked before the first is made.")
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let toolset = self.current().await;
        let library = toolset.library().map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(vec![definition(&toolset, library.brief())]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let toolset = self.current().await;
        let served = definition(&toolset, String::new());
        if request.name != served.name {
            return Err(tool::unknown(&request.name, [served.name.as_ref()]));
        }
        let arguments = request.arguments.unwrap_or_default();
        if let Err(message) = tool::check_text_inputs(&served, &arguments) {
            return Ok(tool::failure(message).into());
        }
        let script = arguments.get("script").and_then(Value::as_str).unwrap_or_default();
        Ok(self.run(toolset, script.to_owned(), &context.ct).await.into())
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        self.changes.filter()
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        self.changes.listen(subscription).await
    }
}
