//! The one door through which files and the environment reach the engine.

pub(crate) mod bundled;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::engine::ground::diagnostic::{Code, Diagnostic, Fallible, Problem, clip, quoted};
use crate::engine::ground::source::Source;

/// Answers the engine's requests for what lies outside a library and its script.
///
/// [`SystemHost`](crate::SystemHost) is the real one. Write another to serve files from memory, or to record what a run reads.
pub trait Host: Send + Sync {
    /// Grants or refuses one request.
    fn answer(&self, request: &Request) -> Result<Reply, Refusal>;
}

/// Something that a library or a script asks for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Request {
    /// An import, an include, or a library or script that a caller names. Answered with [`Reply::File`].
    Source {
        /// The folder of the text that asks, if it has one.
        folder: Option<PathBuf>,
        /// The path as it is written.
        path: String,
        /// The size beyond which the file must be refused.
        max_bytes: usize,
    },
    /// An import that is no file of the workspace: an installed or bundled library by its name, or a file of one.
    /// Answered with [`Reply::File`]. If it is refused, the bundled libraries are still there.
    Library {
        /// The folder of the text that asks, if it has one.
        folder: Option<PathBuf>,
        /// The name or the path as it is written.
        path: String,
        /// The size beyond which the file must be refused.
        max_bytes: usize,
    },
    /// The `read_file` helper. Answered with [`Reply::File`].
    File {
        /// The script's folder, if it has one.
        folder: Option<PathBuf>,
        /// The path as it is written.
        path: String,
        /// The size beyond which the file must be refused.
        max_bytes: usize,
    },
    /// The `env` helper. Answered with [`Reply::Text`].
    Env {
        /// The variable's name.
        name: String,
    },
    /// One of the helpers that describe the machine. Answered with [`Reply::Text`].
    System {
        /// Which one.
        fact: Fact,
    },
}

/// A fact about the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    /// `linux`, `darwin`, `windows` and so on.
    Os,
    /// `amd64`, `arm64` and so on.
    Arch,
    /// The current folder.
    Cwd,
    /// The home folder.
    HomeDir,
}

/// A granted request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// A file.
    File(HostFile),
    /// A variable's value or a fact.
    Text(String),
}

/// A file that a host has read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostFile {
    /// The path that diagnostics show. Its folder is where the file's own relative paths start.
    pub name: String,
    /// The path with links resolved, which tells whether two requests gave one file.
    pub path: PathBuf,
    /// Its content.
    pub text: String,
}

/// A request that is not granted, or that failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// What was refused and why. It quotes nothing from a file.
    pub message: String,
    /// What would grant it.
    pub help: Option<String>,
}

impl Refusal {
    /// The answer to a request for which there is no grant, with the option that gives one.
    pub fn ungranted(request: &Request) -> Self {
        let (message, help) = match request {
            Request::Source { path, .. } => (format!("`{}` is outside the workspace", clip(path, 300)), None),
            Request::Library { path, .. } => (format!("there is no library {}", quoted(path)), None),
            Request::File { path, .. } => (
                format!("reading `{}` is not granted", clip(path, 300)),
                Some("grant it with --allow-read=DIR, for a folder that holds the file".into()),
            ),
            Request::Env { name } => (
                format!("reading the variable {} is not granted", quoted(name)),
                Some(format!("grant it with --allow-env={}", clip(name, 60))),
            ),
            Request::System { .. } => {
                ("facts about the machine are not granted".into(), Some("grant them with --allow-sys".into()))
            }
        };
        Self { message, help }
    }

    /// The refusal as an error of the given kind.
    pub fn into_diagnostic(self, code: Code) -> Diagnostic {
        Diagnostic { help: self.help, ..Diagnostic::error(code, self.message) }
    }
}

impl From<Diagnostic> for Refusal {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { message: diagnostic.message, help: diagnostic.help }
    }
}

/// The host of a library that was given none.
pub(crate) struct NoGrants;

impl Host for NoGrants {
    fn answer(&self, request: &Request) -> Result<Reply, Refusal> {
        let mut refusal = Refusal::ungranted(request);
        let help = "`Library::from_file` or a host with a workspace lets a text name other files";
        refusal.help.get_or_insert_with(|| help.into());
        Err(refusal)
    }
}

impl Source<'static> {
    /// A file that a [`Host`] handed over.
    pub fn from_file(file: HostFile) -> Self {
        let folder = Path::new(&file.name).parent().map(Path::to_owned);
        let source = Self::new(file.name, file.text);
        let source = if bundled::is_bundled(&file.path) { source } else { source.with_path(file.path) };
        folder.into_iter().fold(source, Self::in_folder)
    }

    /// Reads a file that a text, a caller or a record has named, if `host` grants it.
    pub(crate) fn through(
        host: &dyn Host,
        folder: Option<&Path>,
        path: &str,
        max_bytes: usize,
    ) -> Result<Self, Refusal> {
        match host.answer(&Request::Source { folder: folder.map(Into::into), path: path.to_owned(), max_bytes })? {
            Reply::File(file) => Ok(Self::from_file(file)),
            Reply::Text(_) => Err(Refusal { message: format!("the host gave no file for `{path}`"), help: None }),
        }
    }
}

/// Reads what the library `from` imports: a file of the workspace, or else of an installed or bundled library.
pub(crate) fn read_source(
    host: &dyn Host,
    from: &Source<'_>,
    path: &str,
    max_bytes: usize,
) -> Fallible<Source<'static>> {
    // No file on a disk may stand in for a part of a bundled library.
    let unread = match from.folder().is_some_and(bundled::is_bundled) {
        true => Problem::new(Code::Import, format!("no bundled file is `{}`", clip(path, 300))),
        false => match read_in_workspace(host, from, path, max_bytes) {
            Ok(source) => return Ok(source),
            Err(problem) => problem,
        },
    };
    let request = Request::Library { folder: from.folder().map(Into::into), path: path.to_owned(), max_bytes };
    let refusal = match host.answer(&request) {
        Ok(Reply::File(file)) => return Ok(Source::from_file(file)),
        Ok(Reply::Text(_)) => Refusal::ungranted(&request),
        Err(refusal) => refusal,
    };
    match bundled::find(from.folder(), path) {
        Some(file) => Ok(Source::from_file(file)),
        None if bundled::is_name(path) => Err(refusal.into_diagnostic(Code::Import).into()),
        None => Err(unread),
    }
}

/// Reads the file of the workspace that `from` names.
pub(crate) fn read_in_workspace(
    host: &dyn Host,
    from: &Source<'_>,
    path: &str,
    max_bytes: usize,
) -> Fallible<Source<'static>> {
    Source::through(host, from.folder(), path, max_bytes)
        .map_err(|refusal| refusal.into_diagnostic(Code::Import).into())
}
