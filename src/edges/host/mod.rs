//! The real disk and environment, behind grants.

#[cfg(feature = "mcp")]
pub(crate) mod private;
mod read;

use std::env;
use std::path::{Component, Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::Dir;

use read::read_bounded;
pub(crate) use read::unreadable;

use super::pinned;
use crate::engine::plumbing::bundled;
use crate::engine::plumbing::decode;
use crate::wording::clip;
use crate::{Fact, Host, HostFile, Refusal, Reply, Request};

/// The host of a real machine. It grants nothing until it is told to.
///
/// ```
/// let host = capy::SystemHost::default().workspace("templates").allow_env("REGION");
/// let builder = capy::Library::builder().host(std::sync::Arc::new(host));
/// ```
#[derive(Clone, Debug, Default)]
pub struct SystemHost {
    workspace: Vec<PathBuf>,
    workspace_help: Option<String>,
    libraries: Vec<PathBuf>,
    finds_added: bool,
    readable: Vec<PathBuf>,
    variables: Vec<String>,
    system: bool,
    #[cfg(feature = "mcp")]
    privacy: Option<std::sync::Arc<private::Privacy>>,
}

impl SystemHost {
    /// Lets imports and includes lead into `folder`. The paths of a text that has no folder start in the first.
    pub fn workspace(mut self, folder: impl Into<PathBuf>) -> Self {
        self.workspace.push(folder.into());
        self
    }

    /// Sets the help for a path that leads out of the workspace.
    pub fn workspace_help(mut self, help: impl Into<String>) -> Self {
        self.workspace_help = Some(help.into());
        self
    }

    /// Lets a library import those in `folder` by name, as it can the bundled ones. The first folder that has one wins.
    pub fn libraries(mut self, folder: impl Into<PathBuf>) -> Self {
        self.libraries.push(folder.into());
        self
    }

    /// Lets a library import by name those that `capy lib add` has put in its project, or in that of the workspace.
    pub fn added_libraries(mut self) -> Self {
        self.finds_added = true;
        self
    }

    /// Lets `read_file` read below `folder`.
    pub fn allow_read(mut self, folder: impl Into<PathBuf>) -> Self {
        self.readable.push(folder.into());
        self
    }

    /// Lets `env` read one variable.
    pub fn allow_env(mut self, name: impl Into<String>) -> Self {
        self.variables.push(name.into());
        self
    }

    /// Grants `os`, `arch`, `cwd` and `home_dir`.
    pub fn allow_sys(mut self) -> Self {
        self.system = true;
        self
    }

    /// A file of an installed library: one beside `folder`, if that is installed too, or else one by name.
    fn installed(&self, folder: Option<&Path>, path: &str) -> Option<GrantedPath> {
        if folder.is_some_and(bundled::is_bundled) {
            return None;
        }
        let starts = folder.into_iter().chain(self.workspace.first().map(PathBuf::as_path));
        let added: Vec<_> = starts.filter(|_| self.finds_added).filter_map(pinned::folder_for).collect();
        let roots = [&added[..], &self.libraries].concat();
        let is_installed = |folder: &&Path| find_below(&roots, folder).is_some_and(|_| folder.is_dir());
        let by_name = |root: &PathBuf| match path.split_once('/') {
            None if !bundled::is_name(path) => Vec::new(),
            None if added.contains(root) => Vec::from_iter(pinned::main_file(root, path)),
            None => vec![root.join(format!("{path}.capy")), root.join(path).join(bundled::MAIN_FILE)],
            Some((name, _)) if added.contains(root) && pinned::main_file(root, name).is_none() => Vec::new(),
            Some(_) => Vec::from_iter(bundled::starts_with_name(path).then(|| root.join(path))),
        };
        let beside = folder.filter(is_installed).map(|folder| folder.join(path));
        let mut files = beside.into_iter().chain(roots.iter().flat_map(by_name));
        files.find_map(|file| find_below(&roots, &file).filter(|_| file.is_file()))
    }

    fn locate(&self, folder: Option<&PathBuf>, path: &str) -> PathBuf {
        let joined = folder.or(self.workspace.first()).map_or_else(|| path.into(), |folder| folder.join(path));
        joined.components().filter(|part| *part != Component::CurDir).collect()
    }
}

impl Host for SystemHost {
    fn answer(&self, request: &Request) -> Result<Reply, Refusal> {
        let ungranted = || Refusal::ungranted(request);
        match request {
            Request::Source { folder, path, max_bytes } => {
                let outside = || Refusal { help: self.workspace_help.clone(), ..ungranted() };
                let found = find_below(&self.workspace, &self.locate(folder.as_ref(), path)).ok_or_else(outside)?;
                #[cfg(feature = "mcp")]
                self.check_privacy(&found)?;
                found.read(*max_bytes)
            }
            Request::Library { folder, path, max_bytes } => {
                let Some(found) = self.installed(folder.as_deref(), path) else {
                    let unknown = || crate::catalog::unknown(path).into();
                    return bundled::find(folder.as_deref(), path).map(Reply::File).ok_or_else(unknown);
                };
                #[cfg(feature = "mcp")]
                self.check_privacy(&found)?;
                found.read(*max_bytes)
            }
            Request::File { folder, path, max_bytes } => {
                find_below(&self.readable, &self.locate(folder.as_ref(), path)).ok_or_else(ungranted)?.read(*max_bytes)
            }
            Request::Env { name } if !self.variables.contains(name) => Err(ungranted()),
            Request::Env { name } => match env::var(name) {
                Err(env::VarError::NotUnicode(_)) => {
                    Err(Refusal { message: format!("the variable `{name}` is not UTF-8"), help: None })
                }
                value => Ok(Reply::Text(value.unwrap_or_default())),
            },
            Request::System { .. } if !self.system => Err(ungranted()),
            Request::System { fact } => Ok(Reply::Text(describe(*fact))),
        }
    }
}

/// A path that lies in a granted folder, whether or not a file is there.
struct GrantedPath {
    /// As diagnostics show it.
    name: String,
    root: PathBuf,
    inside: PathBuf,
}

fn find_below(roots: &[PathBuf], path: &Path) -> Option<GrantedPath> {
    let here = Path::new(".");
    let (existing, resolved) =
        path.ancestors().find_map(|ancestor| Some((ancestor, here.join(ancestor).canonicalize().ok()?)))?;
    let mut resolved_roots = roots.iter().filter_map(|root| here.join(root).canonicalize().ok());
    let root = resolved_roots.find(|root| resolved.starts_with(root))?;
    let missing = path.strip_prefix(existing).ok()?;
    // A broken link gets the same answer as a sound one, so that it tells nothing of what is outside.
    if missing.iter().next().is_some_and(|part| resolved.join(part).is_symlink()) {
        return None;
    }
    let inside = resolved.strip_prefix(&root).ok()?.iter().chain(missing).collect::<PathBuf>();
    Some(GrantedPath { name: path.display().to_string(), root, inside })
}

impl GrantedPath {
    /// Opens through a handle on the root, so that a link swapped in meanwhile still cannot lead out of it.
    fn read(self, max_bytes: usize) -> Result<Reply, Refusal> {
        let (name, root, inside) = (self.name, &self.root, &self.inside);
        let failed = |error| unreadable(&clip(&name, 300), &error);
        let folder = Dir::open_ambient_dir(root, ambient_authority()).map_err(failed)?;
        let metadata = folder.metadata(Path::new(".").join(inside)).map_err(failed)?;
        if !metadata.is_file() {
            return Err(Refusal { message: format!("`{name}` is not a regular file"), help: None });
        }
        let bytes = read_bounded(&name, folder.open(inside).map_err(failed)?, metadata.len(), max_bytes)?;
        let text = decode(&name, bytes)?;
        let path = root.join(inside);
        pinned::verify(&path, &text)?;
        Ok(Reply::File(HostFile { name, path, text }))
    }
}

fn describe(fact: Fact) -> String {
    let shown = |path: Option<PathBuf>| path.unwrap_or_default().display().to_string();
    match (fact, env::consts::OS, env::consts::ARCH) {
        (Fact::Os, "macos", _) => "darwin".into(),
        (Fact::Os, os, _) => os.into(),
        (Fact::Arch, _, "x86_64") => "amd64".into(),
        (Fact::Arch, _, "aarch64") => "arm64".into(),
        (Fact::Arch, _, "x86") => "386".into(),
        (Fact::Arch, _, arch) => arch.into(),
        (Fact::Cwd, ..) => shown(env::current_dir().ok()),
        (Fact::HomeDir, ..) => shown(env::home_dir()),
    }
}
