//! What the operator decides when starting a server.

use std::env;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::edges::project::SCRIPTS_FOLDER;
use crate::wording::listed;
use crate::{Builder, Code, Diagnostic, Error, Library, Limits, SystemHost};

/// The settings of a [`Server`](super::Server). The default serves the three general tools and touches no file.
#[derive(Clone)]
pub struct Config {
    /// Paths or names of the only libraries to serve. With none, callers bring their own.
    pub libraries: Vec<PathBuf>,
    /// Whether libraries are read in the classic dialect.
    pub classic: bool,
    /// The risks that scripts may take, by name, or `"all"`.
    pub allowed_risks: Vec<String>,
    /// The budget of each call.
    pub limits: Limits,
    /// The host calls that libraries may make.
    pub grants: SystemHost,
    /// The folders in which callers, libraries and scripts may name files. Relative paths start at the first.
    pub workspace: Vec<PathBuf>,
    /// The folder under which the `out` input may write.
    pub allow_write: Option<PathBuf>,
    /// The folder in which each call is recorded.
    pub record: Option<PathBuf>,
    /// The most bytes of text in one result.
    pub max_result: usize,
    /// How many calls run at once.
    pub max_calls: NonZeroUsize,
    /// Receives what the operator should see: warnings, open holes and the errors of a broken save.
    pub report: Reporter,
}

/// A receiver of diagnostics, called from any thread.
pub type Reporter = Arc<dyn Fn(&[Diagnostic]) + Send + Sync>;

impl Default for Config {
    fn default() -> Self {
        // More than the cores, so that a few long calls do not keep a short one waiting.
        let calls = NonZeroUsize::MIN.saturating_add(7);
        Self {
            libraries: Vec::new(),
            classic: false,
            allowed_risks: Vec::new(),
            limits: Limits::default(),
            grants: SystemHost::default(),
            workspace: Vec::new(),
            allow_write: None,
            record: None,
            max_result: 4 << 20,
            max_calls: std::thread::available_parallelism().map_or(calls, |cores| cores.max(calls)),
            report: Arc::new(|_| {}),
        }
    }
}

impl Config {
    /// Makes the current folder the workspace if none is named, unless it is the root or the home folder: desktop
    /// clients start their servers there, and nobody means to share it.
    pub fn or_current_folder(mut self) -> Self {
        let home = env::home_dir().and_then(|home| home.canonicalize().ok());
        let is_fit = |here: PathBuf| here.parent().is_some() && Some(here) != home;
        if self.workspace.is_empty() && Path::new(".").canonicalize().is_ok_and(is_fit) {
            self.workspace.push(".".into());
        }
        self
    }

    /// The longest protocol message, in bytes. A low limit on scripts does not lower it, so that the tool can say why.
    pub fn max_message(&self) -> usize {
        Limits::default().script_bytes.max(self.limits.script_bytes).max(self.limits.library_bytes)
    }

    pub(super) fn check_folders(&self) -> Result<(), Error> {
        let workspace = self.workspace.iter().map(|folder| ("--workspace", folder));
        let writable = self.allow_write.iter().filter(|folder| folder.exists()).map(|folder| ("--allow-write", folder));
        match workspace.chain(writable).find(|(_, folder)| !folder.is_dir()) {
            Some((option, path)) => Err(Error::new(Code::Io, format!("{option}: `{}` is not a folder", shown(path)))),
            None => Ok(()),
        }
    }

    /// The options with which every library is loaded.
    pub(super) fn library_builder(&self) -> Builder {
        let builder = self.allowed_risks.iter().fold(Library::builder(), Builder::allow_risk);
        builder.classic(self.classic).limits(self.limits)
    }

    /// What a caller can reach: the grants, the workspace without its private files, and the scripts saved for it.
    pub(super) fn host(&self) -> SystemHost {
        let saved = self.allow_write.iter().map(|folder| folder.join(SCRIPTS_FOLDER));
        saved.fold(self.operator_host(), SystemHost::workspace).hide_private_files()
    }

    /// What a library that the operator chose can import.
    pub(super) fn operator_host(&self) -> SystemHost {
        let host = self.workspace.iter().fold(self.grants.clone(), SystemHost::workspace);
        host.workspace_help(self.workspace_help())
    }

    /// Where a caller's relative paths start.
    pub(super) fn caller_folder(&self) -> &Path {
        self.workspace.first().map_or(Path::new("."), PathBuf::as_path)
    }

    pub(super) fn workspace_help(&self) -> String {
        let folders = listed(self.workspace.iter().map(|folder| format!("`{}`", shown(folder))), "and");
        let folders = if folders.is_empty() { "empty" } else { &folders };
        format!("the workspace is {folders}; whoever starts the server can add a folder with --workspace DIR")
    }
}

/// A path in full, since a caller does not know in which folder the server was started.
pub(super) fn shown(path: &Path) -> String {
    std::path::absolute(path).as_deref().unwrap_or(path).display().to_string()
}
