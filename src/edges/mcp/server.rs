//! The handler that every transport serves.

use std::sync::Arc;

use rmcp::handler::server::common::reject_cursor;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse, ListPromptsResult,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ReadResourceResult, ResourceContents, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::dispatch::{Dispatcher, ServerKind};
use super::general::{self, General};
use super::progress::{Pulse, with_progress};
use super::reload::LiveMenu;
use super::{Config, ListChanges, Workers, locked, prompts, record, resources, stdio, tool};
use crate::wording::quoted;
use crate::{Code, Error, Job, Library, catalog};

/// Capy as an MCP server. Clones share their libraries, their cache and their threads.
///
/// ```no_run
/// use capy::mcp::{Config, Server, Shutdown, stdio};
///
/// let server = Server::new(Config { libraries: vec!["ops.capy".into()], ..Config::default() })?;
/// stdio::block_on(stdio::serve(server.clone(), server.stdio_options(), Shutdown::default()))??;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Server {
    dispatcher: Arc<Dispatcher>,
    workers: Arc<Workers>,
    changes: ListChanges,
}

impl Server {
    /// Compiles the libraries that `config` names, if any, and starts to follow their files.
    pub fn new(config: Config) -> Result<Self, Error> {
        config.check_folders()?;
        let changes = ListChanges::default();
        let mode = if config.libraries.is_empty() {
            ServerKind::General(Box::new(General::new(&config)))
        } else {
            ServerKind::Locked(LiveMenu::start(&config, changes.clone())?)
        };
        config.record.as_deref().map(record::prepare_folder).transpose()?;
        let workers = Workers::new(config.max_calls).map_err(|error| Error::new(Code::Io, error.to_string()))?;
        let dispatcher = Arc::new(Dispatcher { host: Arc::new(config.host()), config, mode });
        Ok(Self { dispatcher, workers: Arc::new(workers), changes })
    }

    /// Its settings.
    pub fn config(&self) -> &Config {
        &self.dispatcher.config
    }

    /// The threads on which its calls run.
    pub(crate) fn workers(&self) -> &Workers {
        &self.workers
    }

    /// The signal that a library has been reloaded.
    pub fn changes(&self) -> &ListChanges {
        &self.changes
    }

    /// The settings with which [`stdio::serve`] suits it.
    pub fn stdio_options(&self) -> stdio::Options {
        stdio::Options {
            max_message: self.dispatcher.config.max_message(),
            max_open_calls: self.workers.capacity(),
            changes: self.changes.clone(),
            minds_fractions: true,
            workers: Some(self.workers.clone()),
        }
    }

    /// The served libraries or, if none was named, the installed and bundled ones. It may read folders.
    pub fn library_names(&self) -> Vec<String> {
        match &self.dispatcher.mode {
            ServerKind::General(_) => catalog::list().into_iter().map(|entry| entry.name).collect(),
            ServerKind::Locked(menu) => menu.get().libraries.iter().map(|served| served.name.clone()).collect(),
        }
    }

    /// A served library by its name or, if none was named, whatever a `library` input may be. It may compile.
    pub fn library(&self, input: &str) -> Result<Library, Error> {
        let unknown = || Error::new(Code::Input, format!("no library called {} is served", quoted(input)));
        match &self.dispatcher.mode {
            ServerKind::General(general) => general.library(input, &Pulse::default())?.library.clone(),
            ServerKind::Locked(menu) => menu.get().library(input).ok_or_else(unknown)?.library.clone(),
        }
    }

    /// Why the latest save of a served library is not the version that is served, if it is not.
    pub(super) fn refused_save(&self, name: &str) -> Option<Error> {
        let ServerKind::Locked(menu) = &self.dispatcher.mode else { return None };
        menu.refused_save(name)
    }

    /// A job with the workspace and the grants that a caller's script has.
    pub fn job<'a>(&self, library: &'a Library) -> Job<'a> {
        library.job().host(self.dispatcher.host.clone())
    }

    /// Answers a query that may read or compile, without waiting behind the calls.
    async fn query<T: Send + 'static>(&self, query: impl FnOnce(Self) -> T + Send + 'static) -> Result<T, ErrorData> {
        let server = self.clone();
        let answer = tokio::task::spawn_blocking(move || query(server)).await;
        answer.map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_prompts().enable_resources().enable_tools();
        match self.dispatcher.mode {
            ServerKind::General(_) => tool::server_info(capabilities.build(), general::INSTRUCTIONS),
            ServerKind::Locked(_) => {
                let capabilities = capabilities.enable_resources_list_changed().enable_tool_list_changed();
                tool::server_info(capabilities.build(), locked::INSTRUCTIONS)
            }
        }
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        reject_cursor(page.as_ref())?;
        Ok(ListToolsResult::with_all_items(match &self.dispatcher.mode {
            ServerKind::General(general) => general.tools.clone(),
            ServerKind::Locked(menu) => menu.get().tools.clone(),
        }))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (dispatcher, arguments) = (self.dispatcher.clone(), request.arguments.unwrap_or_default());
        let call = |pulse| self.workers.run(&context.ct, move || dispatcher.call(&request.name, &arguments, &pulse));
        with_progress(&context, call).await.unwrap_or_else(|error| Ok(tool::failure(error.to_string()))).map(Into::into)
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        reject_cursor(page.as_ref())?;
        let names = self.query(|server| server.library_names()).await?;
        Ok(ListResourcesResult::with_all_items(resources::list(&names)))
    }

    async fn read_resource(
        &self,
        ReadResourceRequestParams { uri, .. }: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let read = move |server: Self| {
            let missing = || ErrorData::resource_not_found(format!("there is no resource {}", quoted(&uri)), None);
            let (name, view) = resources::find(server.library_names(), &uri).ok_or_else(missing)?;
            let text = server.library(&name).and_then(|library| view.of(&library));
            let text = text.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
            Ok(ReadResourceResult::new(vec![ResourceContents::text(text, uri).with_mime_type(view.mime_type())]).into())
        };
        self.query(read).await?
    }

    async fn list_prompts(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        reject_cursor(page.as_ref())?;
        Ok(ListPromptsResult::with_all_items(prompts::list(&self.dispatcher.mode)))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        prompts::get(&self.dispatcher.mode, &request.name).map(Into::into)
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        self.changes.filter()
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        self.changes.listen(subscription).await
    }
}
