//! What the operator says about a server: how to reach it, what to call it, and which of its tools exist.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use wildmatch::WildMatch;

use super::secrets::Secrets;
use crate::Limits;

/// An MCP server that has not been started or reached yet.
///
/// It has no `Debug` form, because its arguments, variables and headers often hold secrets.
#[derive(Clone)]
pub struct Server {
    pub(super) address: Address,
    pub(super) args: Vec<OsString>,
    pub(super) env: Vec<(String, OsString)>,
    pub(super) folder: Option<PathBuf>,
    pub(super) headers: Vec<(String, String)>,
    /// The variables that were put into the other settings.
    pub(super) filled_in: Vec<(String, String)>,
    pub(super) name: Option<String>,
    pub(super) description: Option<String>,
    pub(super) timeout: Option<Duration>,
    pub(super) legacy: bool,
    pub(super) limits: Limits,
    /// If there are any, no other tool exists.
    pub(super) only_tools: Option<Vec<String>>,
    denied_tools: Vec<String>,
    pub(super) log: Option<Log>,
}

#[derive(Clone)]
pub(super) enum Address {
    Program(OsString),
    Url(String),
}

pub(super) type Log = Arc<dyn Fn(&str) + Send + Sync>;

impl Server {
    /// How long the server may stay silent, unless [`Server::timeout`] says otherwise.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

    /// The server that the program `command` runs. No shell is involved.
    pub fn new(command: impl Into<OsString>) -> Self {
        Self::at(Address::Program(command.into()))
    }

    /// The server that answers Streamable HTTP at `url`.
    pub fn remote(url: impl Into<String>) -> Self {
        Self::at(Address::Url(url.into()))
    }

    fn at(address: Address) -> Self {
        Self {
            address,
            args: Vec::new(),
            env: Vec::new(),
            folder: None,
            headers: Vec::new(),
            filled_in: Vec::new(),
            name: None,
            description: None,
            timeout: None,
            legacy: false,
            limits: Limits::default(),
            only_tools: None,
            denied_tools: Vec::new(),
            log: None,
        }
    }

    /// Adds arguments for the program.
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Gives the program a variable. A value that looks like a secret is kept out of the manifest and of errors.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Starts the program in `folder` rather than in the current one.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Sends a remote server this header with each request.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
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

    /// Sets how long the server may stay silent: when it starts, lists its tools or works on a call.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Goes straight to `initialize`, which saves ten seconds with a server that ignores `server/discover`.
    pub fn legacy(mut self, legacy: bool) -> Self {
        self.legacy = legacy;
        self
    }

    /// Bounds the list of tools, scripts, kept results and (by `script_bytes`) one message from the server.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Removes the tools that `glob` matches, as `TOOL` or as `SERVER.TOOL`.
    pub fn deny_tool(mut self, glob: impl Into<String>) -> Self {
        self.denied_tools.push(glob.into());
        self
    }

    /// Hands `log` what the program writes to stderr, without secrets, and the address of a login page. It may block.
    ///
    /// Without it nobody could open that page, so a remote server that needs a new login is an error.
    pub fn log(mut self, log: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.log = Some(Arc::new(log));
        self
    }

    pub(super) fn patience(&self) -> Duration {
        self.timeout.unwrap_or(Self::DEFAULT_TIMEOUT)
    }

    /// Whether `tool` exists for us, if the server is called `name`.
    pub(super) fn admits(&self, name: &str, tool: &str) -> bool {
        let any = |globs: &Vec<String>| globs.iter().any(|glob| names_tool(glob, name, tool));
        self.only_tools.as_ref().is_none_or(any) && !any(&self.denied_tools)
    }

    pub(super) fn secrets(&self) -> Secrets {
        let variables = self.env.iter().map(|(name, value)| (name.clone(), value.to_string_lossy().into_owned()));
        let url = if let Address::Url(url) = &self.address { Some(("URL".to_owned(), url.clone())) } else { None };
        Secrets::among(variables.chain(self.filled_in.iter().chain(&self.headers).cloned()).chain(url))
    }
}

/// Whether `glob` matches a tool by its own name or as `SERVER.TOOL`.
pub(super) fn names_tool(glob: &str, server: &str, tool: &str) -> bool {
    let glob_with_server = glob.split_once('.').filter(|(first, _)| WildMatch::new(first).matches(server));
    // A glob with no dot is not tried on `SERVER.TOOL`, where `get*` would take in every tool of a server `getter`.
    WildMatch::new(glob).matches(tool)
        || glob_with_server.is_some_and(|(_, rest)| WildMatch::new(rest).matches(tool))
        || glob.strip_prefix(server).and_then(|rest| rest.strip_prefix('.')).is_some_and(|rest| rest == tool)
}
