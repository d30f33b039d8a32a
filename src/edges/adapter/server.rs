//! What the operator says about a server: how to start it and what to call it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::Connection;
use crate::{Error, Limits};

/// A stdio MCP server that has not been started yet.
///
/// It has no `Debug` form, because its arguments and variables often hold secrets.
#[derive(Clone)]
pub struct Server {
    pub(super) command: OsString,
    pub(super) args: Vec<OsString>,
    pub(super) env: Vec<(String, OsString)>,
    pub(super) folder: Option<PathBuf>,
    pub(super) name: Option<String>,
    pub(super) description: Option<String>,
    pub(super) timeout: Duration,
    pub(super) legacy: bool,
    pub(super) limits: Limits,
}

impl Server {
    /// How long the server may take over one answer, unless [`Server::timeout`] says otherwise.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

    /// The server that the program `command` runs. No shell is involved.
    pub fn new(command: impl Into<OsString>) -> Self {
        Self {
            command: command.into(),
            args: Vec::new(),
            env: Vec::new(),
            folder: None,
            name: None,
            description: None,
            timeout: Self::DEFAULT_TIMEOUT,
            legacy: false,
            limits: Limits::default(),
        }
    }

    /// Adds arguments for the program.
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Gives the server a variable. Its value is kept out of the manifest and of errors.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Starts the server in `folder` rather than in the current one.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Names the library and the namespace. The default is the name that the server reports.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Describes the library and the namespace. The default is the description that the server reports.
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.description = Some(description.into());
        self
    }

    /// Sets how long the server may take to start, to list its tools, and to answer each call.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Goes straight to `initialize`, which saves ten seconds with a server that ignores `server/discover`.
    pub fn legacy(mut self, legacy: bool) -> Self {
        self.legacy = legacy;
        self
    }

    /// Bounds the generated library, scripts, kept results and (by `script_bytes`) one message from the server.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Starts the server and reads its tools. A server with no tools is an error.
    pub async fn connect(&self) -> Result<Connection, Error> {
        Connection::open(self).await
    }
}
