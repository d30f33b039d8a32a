//! The handler that every transport serves.

use std::path::PathBuf;
use std::sync::Arc;

use rmcp::handler::server::common::reject_cursor;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, JsonObject, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    Resource, ResourceContents, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::call::{Call, Product, Task};
use super::delivery::{self, Destination};
use super::general::{self, General};
use super::progress::{Pulse, with_progress};
use super::record::{self, Record};
use super::reload::LiveMenu;
use super::tape::Recorder;
use super::workers::cancelled;
use super::{Config, ListChanges, Workers, locked, stdio, tool};
use crate::diagnostic::quoted;
use crate::{Code, Error, Host, Job, Library, catalog};

const REFERENCE_URI: &str = "capy://reference/";
const MARKDOWN: &str = "text/markdown";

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
pub struct Server(Arc<State>);

struct State {
    config: Config,
    mode: Mode,
    /// What scripts can reach. The folder of a served library is not part of it.
    host: Arc<dyn Host>,
    workers: Arc<Workers>,
    changes: ListChanges,
}

enum Mode {
    General(General),
    Locked(LiveMenu),
}

impl Server {
    /// Compiles the libraries that `config` names, if any, and starts to follow their files.
    pub fn new(config: Config) -> Result<Self, Error> {
        config.check_folders()?;
        let changes = ListChanges::default();
        let mode = if config.libraries.is_empty() {
            Mode::General(General::new(&config))
        } else {
            Mode::Locked(LiveMenu::start(&config, changes.clone())?)
        };
        config.record.as_deref().map(record::prepare_folder).transpose()?;
        let workers = Workers::new(config.max_calls).map_err(|error| Error::new(Code::Io, error.to_string()))?;
        Ok(Self(Arc::new(State { host: Arc::new(config.host()), config, mode, workers: Arc::new(workers), changes })))
    }

    /// Its settings.
    pub fn config(&self) -> &Config {
        &self.0.config
    }

    /// The threads on which its calls run.
    pub fn workers(&self) -> &Workers {
        &self.0.workers
    }

    /// The signal that a library has been reloaded.
    pub fn changes(&self) -> &ListChanges {
        &self.0.changes
    }

    /// The settings with which [`stdio::serve`] suits it.
    pub fn stdio_options(&self) -> stdio::Options {
        stdio::Options {
            max_message: self.0.config.max_message(),
            max_open_calls: self.0.workers.capacity(),
            changes: self.0.changes.clone(),
            workers: Some(self.0.workers.clone()),
        }
    }

    /// The served libraries or, if none was named, the installed and bundled ones. It may read folders.
    pub fn library_names(&self) -> Vec<String> {
        match &self.0.mode {
            Mode::General(_) => catalog::list().into_iter().map(|entry| entry.name).collect(),
            Mode::Locked(menu) => menu.get().libraries.iter().map(|served| served.name.clone()).collect(),
        }
    }

    /// A served library by its name or, if none was named, whatever a `library` input may be. It may compile.
    pub fn library(&self, input: &str) -> Result<Library, Error> {
        let unknown = || Error::new(Code::Input, format!("no library called {} is served", quoted(input)));
        match &self.0.mode {
            Mode::General(general) => general.library(input, &Pulse::default())?.library.clone(),
            Mode::Locked(menu) => menu.get().library(input).ok_or_else(unknown)?.library.clone(),
        }
    }

    /// A job with the workspace and the grants that a caller's script has.
    pub fn job<'a>(&self, library: &'a Library) -> Job<'a> {
        library.job().host(self.0.host.clone())
    }

    /// Answers a query that may read or compile, without waiting behind the calls.
    async fn query<T: Send + 'static>(&self, query: impl FnOnce(Self) -> T + Send + 'static) -> Result<T, ErrorData> {
        let server = self.clone();
        let answer = tokio::task::spawn_blocking(move || query(server)).await;
        answer.map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}

impl State {
    fn call(&self, name: &str, arguments: &JsonObject, pulse: &Pulse) -> Result<CallToolResult, ErrorData> {
        let unknown = |tools: &[rmcp::model::Tool]| tool::unknown(name, tools.iter().map(|tool| &*tool.name));
        let call = match &self.mode {
            Mode::General(general) => {
                let tool = general.tools.iter().find(|tool| tool.name == name);
                general.prepare(tool.ok_or_else(|| unknown(&general.tools))?, arguments, pulse)
            }
            Mode::Locked(menu) => {
                let menu = menu.get();
                menu.prepare(menu.tool(name).ok_or_else(|| unknown(&menu.tools))?, arguments)
            }
        };
        let Some(folder) = &self.config.record else {
            return Ok(result(call.and_then(|call| self.perform(call, self.host.clone(), pulse, |_| {}))));
        };

        let mut record = Record::begin(name, arguments, &call, &self.config);
        let recorder = Recorder::new(self.host.clone(), self.config.limits.memory_bytes);
        let mut has_product = false;
        let mut note =
            |product: &Result<Product, Error>| (record.outcome, has_product) = (product.into(), product.is_ok());
        let blocks = match call {
            Ok(call) => self.perform(call, recorder.clone(), pulse, note),
            Err(refusal) => {
                note(&Err(refusal.clone()));
                Err(refusal)
            }
        };
        record.reads = recorder.finish();
        record.delivery = match &blocks {
            Ok(blocks) => record.out.as_ref().map(|_| blocks.concat()),
            Err(error) => has_product.then(|| error.to_string()),
        };
        let mut result = result(blocks);
        if let Err(error) = record.save(folder) {
            result.content.insert(0, ContentBlock::text(format!("{error}\nThe call has run. Its result follows.\n")));
            result.is_error = Some(true);
        }
        Ok(result)
    }

    /// Runs a call and delivers its product, which `observe` sees first.
    fn perform(
        &self,
        Call { library: loaded, task, out }: Call<'_>,
        host: Arc<dyn Host>,
        pulse: &Pulse,
        observe: impl FnOnce(&Result<Product, Error>),
    ) -> Result<Vec<String>, Error> {
        let script_path = match &task {
            Task::Script(script) => script.path().map(PathBuf::from),
            _ => None,
        };
        let product =
            loaded.library().and_then(|library| task.perform(library, pulse.attach(library.job().host(host))));
        observe(&product);
        match (product?, out.zip(self.config.allow_write.as_deref())) {
            _ if pulse.stop.is_cancelled() => Err(cancelled()),
            (Product::Output(output), Some((out, root))) => {
                let menu = match &self.mode {
                    Mode::General(_) => None,
                    Mode::Locked(menu) => Some(menu.get()),
                };
                let (script, served) = (script_path.as_deref(), menu.as_ref().map_or(&[][..], |menu| &menu.files));
                Destination { root, out, library: &loaded, script, served }.write(&output, &self.config)
            }
            (product, _) => delivery::inline(product, &self.config),
        }
    }
}

fn result(blocks: Result<Vec<String>, Error>) -> CallToolResult {
    match blocks {
        Ok(blocks) => CallToolResult::success(blocks.into_iter().map(ContentBlock::text).collect()),
        Err(error) => tool::failure(error.to_string()),
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_resources().enable_tools();
        match self.0.mode {
            Mode::General(_) => tool::server_info(capabilities.build(), general::INSTRUCTIONS),
            Mode::Locked(_) => {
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
        Ok(ListToolsResult::with_all_items(match &self.0.mode {
            Mode::General(general) => general.tools.clone(),
            Mode::Locked(menu) => menu.get().tools.clone(),
        }))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (state, arguments) = (self.0.clone(), request.arguments.unwrap_or_default());
        let call = |pulse| self.0.workers.run(&context.ct, move || state.call(&request.name, &arguments, &pulse));
        with_progress(&context, call).await.unwrap_or_else(|error| Ok(result(Err(error)))).map(Into::into)
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        reject_cursor(page.as_ref())?;
        let resource = |name: &String| {
            Resource::new(reference_uri(name), name)
                .with_description(format!("The full reference of the library {name}"))
                .with_mime_type(MARKDOWN)
        };
        let names = self.query(|server| server.library_names()).await?;
        Ok(ListResourcesResult::with_all_items(names.iter().map(resource).collect()))
    }

    async fn read_resource(
        &self,
        ReadResourceRequestParams { uri, .. }: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let read = move |server: Self| {
            let name = server.library_names().into_iter().find(|name| reference_uri(name) == uri);
            let missing = || ErrorData::resource_not_found(format!("there is no resource {}", quoted(&uri)), None);
            let library = server.library(&name.ok_or_else(missing)?);
            let markdown = library.map_err(|error| ErrorData::internal_error(error.to_string(), None))?.markdown();
            Ok(ReadResourceResult::new(vec![ResourceContents::text(markdown, uri).with_mime_type(MARKDOWN)]).into())
        };
        self.query(read).await?
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        self.0.changes.filter()
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        self.0.changes.listen(subscription).await
    }
}

fn reference_uri(name: &str) -> String {
    REFERENCE_URI.to_owned() + &tool::portable_name(name)
}
