//! The files that the server sees: the editor's buffers, and the disk behind them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use lsp_types::{Location, Uri};
use tempfile::TempDir;

use super::EditorSettings;
use super::text::LineText;
use super::uri::{path_of, uri_of};
use crate::edges::catalog::{self, EXAMPLES_FOLDER, Entry};
use crate::{Error, Host, HostFile, Library, Position, Refusal, Reply, Request, Source, SystemHost};

/// A text that the editor has open.
pub(super) struct OpenText {
    pub uri: Uri,
    pub version: i32,
    /// What the editor calls its language.
    pub language: String,
    pub text: LineText,
    typed: String,
}

impl OpenText {
    pub fn new(uri: Uri, version: i32, language: String, typed: String) -> Self {
        let source = match path_of(uri.as_str()) {
            Some(path) => source_at(&path, typed.clone()),
            None => Source::new(uri.as_str(), typed.clone()),
        };
        Self { text: LineText::new(source, &typed), uri, version, language, typed }
    }

    /// The path as the editor has it, which tells what stands beside it.
    pub fn path(&self) -> Option<PathBuf> {
        path_of(self.uri.as_str())
    }

    /// A `.capy` file among the examples of a library is a script.
    pub fn is_library(&self) -> bool {
        let Some(path) = self.path() else { return self.language == "capy" };
        let is_example = path.parent().is_some_and(|folder| {
            folder.ends_with(EXAMPLES_FOLDER) && folder.with_file_name(catalog::MAIN_FILE).is_file()
        });
        path.extension() == Some("capy".as_ref()) && !is_example
    }

    /// Whether `file`, a name in a position, is this text.
    pub fn is(&self, file: &str) -> bool {
        let source = &self.text.source;
        file == source.name() || (Path::new(file).is_absolute() && source.path() == Some(&resolved(file.as_ref())))
    }
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn source_at(path: &Path, text: String) -> Source<'static> {
    Source::from_file(HostFile { name: path.display().to_string(), path: resolved(path), text })
}

pub(super) struct Files {
    pub settings: EditorSettings,
    /// By URI.
    pub buffers: BTreeMap<String, Arc<OpenText>>,
    /// The latest version that loaded of each library, by the name of its main source.
    libraries: BTreeMap<String, Library>,
    /// Holds copies of bundled libraries, since an editor can only go to a file.
    copies: OnceLock<Option<TempDir>>,
}

/// What reading a library gave.
#[derive(Default)]
pub(super) struct ReadLibrary {
    /// If there is an error, an earlier version.
    pub library: Option<Library>,
    pub error: Option<Error>,
}

impl Files {
    pub fn new(settings: EditorSettings) -> Self {
        Self { settings, buffers: BTreeMap::new(), libraries: BTreeMap::new(), copies: OnceLock::new() }
    }

    /// A host whose workspace also holds the folders of `paths`.
    pub fn overlay<'p>(&self, paths: impl IntoIterator<Item = &'p PathBuf>) -> Arc<Overlay> {
        let folders = paths.into_iter().filter_map(|path| path.parent());
        let disk = folders.fold(self.settings.host.clone(), |host, folder| host.workspace(folder));
        Arc::new(Overlay { disk, buffers: self.buffers.values().cloned().collect(), read: Mutex::default() })
    }

    pub fn load_entry(&mut self, entry: &Entry, overlay: &Arc<Overlay>) -> ReadLibrary {
        let source = match &entry.path {
            Some(path) => overlay.source(path, self.settings.limits.library_bytes),
            None => entry.source(&self.settings.limits),
        };
        match source {
            Ok(source) => self.load(source, overlay),
            Err(error) => ReadLibrary { library: None, error: Some(error) },
        }
    }

    /// Compiles a library, unless all its files are as they were.
    pub fn load(&mut self, main: Source<'static>, overlay: &Arc<Overlay>) -> ReadLibrary {
        let (name, EditorSettings { classic, limits, .. }) = (main.name().to_owned(), &self.settings);
        let is_unchanged = |old: &Source<'_>| {
            old.bundled_path().is_some()
                || overlay.source(old.name().as_ref(), limits.library_bytes).is_ok_and(|new| new.text() == old.text())
        };
        let is_current = self
            .libraries
            .get(&name)
            .and_then(|known| known.sources().split_first())
            .is_some_and(|(old, imports)| old.text() == main.text() && imports.iter().all(is_unchanged));
        let mut error = None;
        if !is_current {
            match Library::builder().classic(*classic).limits(*limits).host(overlay.clone()).load(main) {
                Ok(library) => drop(self.libraries.insert(name.clone(), library)),
                Err(failure) => error = Some(failure),
            }
        }
        ReadLibrary { library: self.libraries.get(&name).cloned(), error }
    }

    /// Where the editor finds a position of the engine's.
    pub fn locate(&self, position: &Position) -> Option<Location> {
        let buffer = self.open(&position.file)?;
        Some(Location::new(buffer.uri.clone(), buffer.text.range(buffer.text.bytes(position))))
    }

    /// The file that a position names, as the editor has it or would open it.
    pub fn open(&self, file: &str) -> Option<Arc<OpenText>> {
        if let Some(buffer) = self.buffers.values().find(|buffer| buffer.is(file)) {
            return Some(buffer.clone());
        }
        let named = Path::new(file);
        let path = if named.is_absolute() { resolved(named) } else { self.copy_of_bundled(file)? };
        // Editors drop a byte-order mark when they open a file, as this does.
        let source = Source::read(&path, self.settings.limits.script_bytes).ok()?;
        Some(Arc::new(OpenText::new(uri_of(&path)?, 0, String::new(), source.text().to_owned())))
    }

    /// Its whole library is copied, so that the editor can check the file and go on from it.
    fn copy_of_bundled(&self, file: &str) -> Option<PathBuf> {
        let mut libraries = self.libraries.values().map(Library::sources);
        let (sources, wanted) =
            libraries.find_map(|all| Some((all, all.iter().find(|it| it.name() == file)?.bundled_path()?)))?;
        let folder = self.copies.get_or_init(|| TempDir::with_prefix("capy-bundled-").ok()).as_ref()?.path();
        let copies = sources.iter().filter_map(|source| Some((folder.join(source.bundled_path()?), source.text())));
        for (path, text) in copies.filter(|(path, _)| !path.exists()) {
            std::fs::create_dir_all(path.parent()?).ok()?;
            std::fs::write(&path, text).ok()?;
            let mut permissions = path.metadata().ok()?.permissions();
            permissions.set_readonly(true);
            std::fs::set_permissions(&path, permissions).ok()?;
        }
        Some(folder.join(wanted))
    }
}

/// Lets the disk say what may be read, and then gives the editor's text of it. It notes each file that it gives.
pub(super) struct Overlay {
    disk: SystemHost,
    buffers: Vec<Arc<OpenText>>,
    read: Mutex<Vec<PathBuf>>,
}

impl Overlay {
    /// The files given so far, with links resolved.
    pub fn files_read(&self) -> Vec<PathBuf> {
        self.read.lock().map(|read| read.clone()).unwrap_or_default()
    }

    /// Reads a library that the catalog has found, or that one has imported before.
    fn source(&self, path: &Path, max_bytes: usize) -> Result<Source<'static>, Error> {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        self.buffered(&resolved(&path))
            .map_or_else(|| Source::read(&path, max_bytes), |text| Ok(source_at(&path, text)))
    }

    fn buffered(&self, path: &Path) -> Option<String> {
        self.read.lock().ok()?.push(path.to_owned());
        self.buffers.iter().find(|buffer| buffer.text.source.path() == Some(path)).map(|buffer| buffer.typed.clone())
    }
}

impl Host for Overlay {
    fn answer(&self, request: &Request) -> Result<Reply, Refusal> {
        Ok(match self.disk.answer(request)? {
            Reply::File(file) => Reply::File(HostFile { text: self.buffered(&file.path).unwrap_or(file.text), ..file }),
            reply => reply,
        })
    }
}
