//! Picks a library out of a repository, with just the files that it needs.

use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::sync::{Arc, Mutex};

use super::git::Snapshot;
use crate::edges::catalog::{EXAMPLES_FOLDER, MAIN_FILE};
use crate::edges::cli::Shared;
use crate::edges::mcp::lock;
use crate::wording::{listed, quoted};
use crate::{
    Code, Diagnostic, Error, Host, HostFile, Library, Limits, OutputPath, Refusal, Reply, Request, Source, SystemHost,
};

/// How much of its examples and licences comes with a library.
const EXTRA_FILES: usize = 100;
const EXTRA_BYTES: usize = 1 << 20;

/// A library that loads.
pub(super) struct Fetched {
    pub library: Library,
    /// Its main file, among `files`.
    pub main: String,
    /// The text of each file, by its path in the copy.
    pub files: BTreeMap<String, String>,
}

/// Answers a library's imports from the repository, and keeps what it gave.
struct RepositoryHost {
    snapshot: Snapshot,
    /// The folder in which diagnostics show the repository.
    shown_root: String,
    read: Mutex<BTreeMap<String, String>>,
    installed: SystemHost,
}

/// The main file of the library at `wanted`, or of the only one in the repository.
pub(super) fn main_file(snapshot: &Snapshot, wanted: Option<&str>) -> Result<String, Diagnostic> {
    let wanted = wanted.map(|path| path.trim_start_matches("./").trim_end_matches('/'));
    let is_main = |path: &&str| Path::new(path).ends_with(MAIN_FILE);
    let is_library = |path: &&str| path.ends_with(".capy") && !path.split('/').any(|part| part.starts_with('.'));
    let all: Vec<_> = snapshot.paths().filter(is_library).collect();
    let mains: Vec<_> = all.iter().copied().filter(is_main).collect();
    let found = match (wanted, &mains[..], &all[..]) {
        (None | Some("" | "."), ..) if mains.contains(&MAIN_FILE) => Some(MAIN_FILE),
        (Some(wanted), ..) => snapshot.paths().find(|path| *path == wanted || *path == format!("{wanted}/{MAIN_FILE}")),
        (None, [only], _) | (None, _, [only]) => Some(*only),
        _ => None,
    };
    found.map(Into::into).ok_or_else(|| {
        let message = match wanted {
            Some(wanted) => format!("the repository has no library at {}", quoted(wanted)),
            None if all.is_empty() => "the repository has no .capy file".into(),
            None => "the repository has several libraries".into(),
        };
        let choices =
            listed(mains.iter().chain(all.iter().filter(|path| !is_main(path))).map(|path| quoted(path)), "or");
        let help = (!all.is_empty()).then(|| format!("choose {choices} with --path"));
        Diagnostic { help, ..Diagnostic::error(Code::Io, message) }
    })
}

impl Fetched {
    pub fn load(snapshot: Snapshot, main: &str, shared: &Shared) -> Result<Self, Error> {
        let shown_root = snapshot.commit.chars().take(12).collect();
        let reader = Arc::new(RepositoryHost {
            snapshot,
            shown_root,
            read: Mutex::default(),
            installed: shared.grants().workspace("."),
        });
        let source = Source::from_file(reader.file(main, shared.limits(Limits::COMMAND_LINE).library_bytes)?);
        let library = shared.load(source, reader.clone())?;
        let mut files = std::mem::take(&mut *lock(&reader.read));

        let own_folder = Path::new(main).parent().unwrap_or(Path::new(""));
        let holds_all = |folder: &&Path| files.keys().all(|path| Path::new(path).starts_with(folder));
        let top = own_folder.ancestors().find(holds_all).unwrap_or(own_folder);
        let inside = |path: &str| Path::new(path).strip_prefix(top).ok().and_then(Path::to_str).map(str::to_owned);
        let extras = reader.snapshot.paths().filter(|path| is_extra(Path::new(path), own_folder));
        for path in extras.filter(|path| OutputPath::fault(path).is_none()).take(EXTRA_FILES) {
            files.extend(reader.snapshot.read(path, EXTRA_BYTES).map(|text| (path.to_owned(), text)));
        }
        // A licence from above the copied folder goes to its top, unless a nearer one is there.
        let (within, above): (Vec<_>, Vec<_>) = files.into_iter().partition(|(path, _)| inside(path).is_some());
        let place = |path: &str| inside(path).unwrap_or_else(|| path.rsplit('/').next().unwrap_or(path).to_owned());
        let files = above.into_iter().chain(within).map(|(path, text)| (place(&path), text)).collect();
        Ok(Self { library, main: place(main), files })
    }
}

/// Whether a file is an example of the library in `folder`, or a licence that covers it.
fn is_extra(path: &Path, folder: &Path) -> bool {
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return false };
    let name = name.to_string_lossy().to_ascii_uppercase();
    let is_licence = ["LICENSE", "LICENCE", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start));
    is_licence && folder.starts_with(parent)
        || parent == folder.join(EXAMPLES_FOLDER) && !name.starts_with('.') && !name.ends_with(".EXPECTED")
}

impl RepositoryHost {
    fn file(&self, path: &str, max_bytes: usize) -> Result<HostFile, Diagnostic> {
        if let Some(fault) = OutputPath::fault(path) {
            return Err(Diagnostic::error(Code::Path, format!("{} cannot be copied: it {fault}", quoted(path))));
        }
        let (name, text) = (format!("{}/{path}", self.shown_root), self.snapshot.read(path, max_bytes)?);
        lock(&self.read).insert(path.to_owned(), text.clone());
        Ok(HostFile { path: name.clone().into(), name, text })
    }

    /// The path in the repository, unless it leads out.
    fn inside(&self, path: &Path) -> Option<String> {
        let mut parts = Vec::new();
        for part in path.strip_prefix(&self.shown_root).ok()?.components() {
            match part {
                Component::ParentDir => drop(parts.pop()?),
                Component::Normal(name) => parts.push(name.to_str()?),
                _ => {}
            }
        }
        Some(parts.join("/"))
    }
}

impl Host for RepositoryHost {
    fn answer(&self, request: &Request) -> Result<Reply, Refusal> {
        let (folder, path, max_bytes) = match request {
            Request::Source { folder: Some(folder), path, max_bytes } => (folder, path, max_bytes),
            Request::Library { .. } => return self.installed.answer(request),
            _ => return Err(Refusal::ungranted(request)),
        };
        let outside = || Refusal { message: format!("{} is outside the repository", quoted(path)), help: None };
        Ok(Reply::File(self.file(&self.inside(&folder.join(path)).ok_or_else(outside)?, *max_bytes)?))
    }
}
