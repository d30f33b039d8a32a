//! What all requests share: the connection, and the tools that are served for it.

use std::sync::{Arc, Weak};
use std::time::Duration;

use rmcp::model::{ClientCapabilities, ServerNotification, ToolListChangedNotification};
use tokio::sync::{Mutex, OnceCell, broadcast, mpsc, watch};

use super::menu::WrappedMenu;
use crate::edges::adapter::connection::Connection;
use crate::edges::adapter::link::{Audience, Question};
use crate::edges::adapter::server::Server;
use crate::edges::adapter::tools::{Grants, Toolset};
use crate::mcp::{ListChanges, Shutdown};
use crate::{Error, Limits};

/// The pause after a new listing, so that a server that announces changes without end is not asked without end.
const REFRESH_PAUSE: Duration = Duration::from_millis(100);
const APPS_EXTENSION: &str = "io.modelcontextprotocol/ui";

/// The settings of a [`Gateway`](super::Gateway).
#[derive(Clone)]
pub struct GatewayOptions {
    /// The name of the script tool. The default is the server's name, or `script` if there are several.
    pub name: Option<String>,
    /// The tools that a script may call. `None` serves no script tool, and passes every tool through.
    pub grants: Option<Grants>,
    /// How many bytes one script may print.
    pub max_result: usize,
    /// How many calls one script may make.
    pub max_calls: usize,
    /// Sees the tools once they are first listed.
    pub inspect: Arc<dyn Fn(&Toolset) + Send + Sync>,
    /// Hears of a changed list of tools that cannot be read.
    pub warn: Arc<dyn Fn(&Error) + Send + Sync>,
}

impl Default for GatewayOptions {
    fn default() -> Self {
        Self {
            name: None,
            grants: Some(Grants::default()),
            max_result: 4 << 20,
            max_calls: 1000,
            inspect: Arc::new(|_| {}),
            warn: Arc::new(|_| {}),
        }
    }
}

pub(super) struct Hub {
    servers: Vec<Server>,
    pub options: GatewayOptions,
    pub limits: Limits,
    pub shutdown: Shutdown,
    /// The questions that belong to no call. With many clients nobody could tell whose they are, so there are none.
    pub questions: Option<Mutex<mpsc::UnboundedReceiver<Question>>>,
    pub notices: broadcast::Sender<ServerNotification>,
    /// The same news for the legacy clients of the HTTP listener.
    pub list_changes: ListChanges,
    audience: Audience,
    connection: OnceCell<Result<Arc<Connection>, Error>>,
    /// The receiver is marked while a server has announced a change that has not been listed.
    menu: Mutex<(watch::Receiver<()>, Option<Arc<WrappedMenu>>)>,
    this: Weak<Self>,
}

impl Hub {
    pub fn new(servers: Vec<Server>, options: GatewayOptions, has_one_client: bool, shutdown: Shutdown) -> Arc<Self> {
        let (asking, asked) = has_one_client.then(mpsc::unbounded_channel).unzip();
        let notices = broadcast::Sender::new(256);
        let audience = Audience { questions: asking, notices: Some(notices.clone()), ..Audience::default() };
        Arc::new_cyclic(|this| Self {
            limits: servers.first().map(|server| server.limits).unwrap_or_default(),
            menu: Mutex::new((audience.tool_changes.subscribe(), None)),
            questions: asked.map(Mutex::new),
            list_changes: ListChanges::default(),
            connection: OnceCell::new(),
            this: this.clone(),
            servers,
            options,
            shutdown,
            notices,
            audience,
        })
    }

    /// The connection, which the first caller opens for such a client. If it cannot, serving ends.
    pub async fn connection(&self, client: ClientCapabilities, is_legacy: bool) -> Result<Arc<Connection>, Error> {
        let open = async || {
            let audience = Audience { capabilities: passed_on(client), is_legacy, ..self.audience.clone() };
            let opened = Box::pin(Connection::open_for(&self.servers, &audience)).await;
            let connection = opened.inspect_err(|_| self.shutdown.drain.cancel())?;
            (self.options.inspect)(&connection.toolset());
            tokio::spawn(follow(self.this.clone(), audience.tool_changes.subscribe()));
            Ok(Arc::new(connection))
        };
        self.connection.get_or_init(open).await.clone()
    }

    pub fn opened(&self) -> Option<&Arc<Connection>> {
        self.connection.get()?.as_ref().ok()
    }

    /// The tools that are served, listed again first if a server has announced a change.
    pub async fn menu(&self, connection: &Connection) -> Arc<WrappedMenu> {
        let (unread, menu) = &mut *self.menu.lock().await;
        if unread.borrow_and_update().has_changed() {
            match connection.refresh().await {
                Ok(true) if menu.take().is_some() => {
                    let _ = self.notices.send(ToolListChangedNotification::default().into());
                    self.list_changes.announce();
                }
                Ok(_) => {}
                Err(error) => (self.options.warn)(&error),
            }
        }
        let GatewayOptions { name, grants, .. } = &self.options;
        let name = name.as_deref().or((self.servers.len() > 1).then_some("script"));
        menu.get_or_insert_with(|| Arc::new(WrappedMenu::new(connection.toolset(), name, grants.as_ref()))).clone()
    }

    pub async fn close(&self) {
        if let Some(connection) = self.opened() {
            connection.close().await;
        }
    }
}

async fn follow(hub: Weak<Hub>, mut changes: watch::Receiver<()>) {
    while changes.changed().await.is_ok()
        && let Some(hub) = hub.upgrade().filter(|hub| !hub.shutdown.drain.is_cancelled())
    {
        if let Some(connection) = hub.opened() {
            hub.menu(connection).await;
        }
        tokio::time::sleep(REFRESH_PAUSE).await;
    }
}

/// Those of a client's capabilities that work through us.
pub(super) fn passed_on(mut client: ClientCapabilities) -> ClientCapabilities {
    client.experimental = None;
    client.extensions.iter_mut().for_each(|extensions| extensions.retain(|name, _| name == APPS_EXTENSION));
    client
}
