//! Runs the script of an entry again.
//!
//! An entry may have come with a clone or from a caller of a server, so it is trusted no further than such a caller.
//! It names files of the project, and every grant comes from the command line.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::edges::cli::Shared;
use crate::edges::cli::watch::WatchedFiles;
use crate::edges::disk::resolved;
use crate::edges::host::private::{Privacy, is_hidden};
use crate::edges::pinned;
use crate::edges::project::{Ledger, LedgerEntry, LibraryName, OutputPart, as_it_was_sent, below_shared_folder};
use crate::{Code, Diagnostic, Error, Host, Library, Limits, Output, Source, SystemHost, catalog};

pub(super) struct Runner<'a> {
    shared: &'a Shared,
    top: &'a Path,
    host: SystemHost,
    privacy: Privacy,
    inputs: Option<&'a WatchedFiles>,
    /// By name or path, dialect, and the folder that decides what its name or its imports mean.
    libraries: HashMap<(PathBuf, bool, PathBuf), Result<Library, Error>>,
}

impl<'a> Runner<'a> {
    pub fn new(shared: &'a Shared, top: &'a Path, workspace: &[PathBuf], inputs: Option<&'a WatchedFiles>) -> Self {
        let help = "a record may name only files of its project; `capy build --workspace DIR` adds a folder";
        let host = shared.grants().workspace(top).workspace_help(help).hide_private_files();
        let host = workspace.iter().fold(host, SystemHost::workspace);
        Self { shared, top, host, privacy: Privacy::default(), inputs, libraries: HashMap::new() }
    }

    /// `None` if the script or the library was never in a file, or an argument was not recorded.
    pub fn run(&mut self, ledger: &Ledger, entry: &LedgerEntry) -> Result<Option<(Library, Output)>, Error> {
        let (Some(script), Some(name)) = (&entry.recipe.script, &entry.recipe.library) else { return Ok(None) };
        if entry.recipe.lacks_secret() {
            return Ok(None);
        }
        let caller_folder = ledger.shown_input(entry.caller_folder.as_deref().unwrap_or("."));
        let library = self.library(ledger, name, entry.is_classic, &caller_folder);
        let (script, host) = self.read(&ledger.shown_input(script), self.limits().script_bytes, &caller_folder)?;
        let library = library?;

        let own_folder = library.sources().first().and_then(Source::folder).filter(|folder| self.is_open(folder));
        let host = own_folder.into_iter().fold(host, SystemHost::workspace);
        let job = library.job().host(self.watched(host)).args(entry.recipe.arguments.clone());
        let mut output = match &entry.recipe.function {
            Some(function) => job.call(function, &inputs_in(&script)?)?,
            None => job.run(script)?,
        };
        self.shared.warn(&output.warnings);
        if entry.recipe.part == OutputPart::Main {
            output.main = library.recast(&output, &entry.recipe.place)?.or(output.main);
        }
        if entry.caller_folder.is_some() {
            check_hidden_paths(&output, entry)?;
        }
        Ok(Some((library.clone(), output)))
    }

    fn library(&mut self, ledger: &Ledger, name: &LibraryName, classic: bool, base: &Path) -> Result<Library, Error> {
        let key = match name {
            LibraryName::Catalog(name) => (name.into(), classic, pinned::folder_for(&ledger.root).unwrap_or_default()),
            LibraryName::Path(path) => (ledger.root.join(path), classic, base.to_owned()),
        };
        if let Some(library) = self.libraries.get(&key) {
            return library.clone();
        }
        let found = match name {
            LibraryName::Catalog(name) => self.installed(&ledger.root, name),
            LibraryName::Path(path) => self.read(&ledger.shown_input(path), self.limits().library_bytes, base),
        };
        let mut shared = self.shared.clone();
        shared.classic = classic;
        let library = found.and_then(|(source, host)| shared.load(source, self.watched(host)));
        library.iter().for_each(|library| shared.warn(library.load_warnings()));
        self.libraries.insert(key, library.clone());
        library
    }

    fn installed(&self, root: &Path, name: &str) -> Result<(Source<'static>, SystemHost), Error> {
        let entry = catalog::find_from(root, name).ok_or_else(|| catalog::unknown(name))?;
        self.inputs.zip(entry.path.clone()).into_iter().for_each(|(inputs, path)| inputs.note(path));
        let source = entry.source(&self.limits())?;
        let host = source.folder().into_iter().fold(self.host.clone(), SystemHost::workspace);
        Ok((source, host))
    }

    /// A file that an entry names, and the host for the files that it names in turn.
    fn read(&self, path: &Path, max_bytes: usize, base: &Path) -> Result<(Source<'static>, SystemHost), Error> {
        let folder = path.parent().filter(|folder| self.is_open(folder));
        let host = folder.into_iter().fold(self.host.clone(), SystemHost::workspace);
        let source =
            Source::through(&*self.watched(host.clone()), Some(Path::new("")), &path.to_string_lossy(), max_bytes)
                .map_err(|refusal| refusal.into_diagnostic(Code::Io))?;
        Ok((as_it_was_sent(source, base), host))
    }

    /// Whether a script may be kept in `folder`. A hidden one will do, such as `.github`, if git would commit it.
    fn is_open(&self, folder: &Path) -> bool {
        let folder = resolved(folder);
        folder.strip_prefix(self.top).is_ok_and(|inside| {
            let is_private = inside.iter().any(|part| part.eq_ignore_ascii_case(".git") || part == ".capy");
            below_shared_folder(inside).is_some() || !is_private && !self.privacy.is_ignored(self.top, &folder)
        })
    }

    fn watched(&self, host: SystemHost) -> Arc<dyn Host> {
        match self.inputs {
            Some(inputs) => inputs.recording(host),
            None => Arc::new(host),
        }
    }

    fn limits(&self) -> Limits {
        self.shared.limits(Limits::COMMAND_LINE)
    }
}

/// The saved inputs of a typed tool.
fn inputs_in(script: &Source<'_>) -> Result<serde_json::Map<String, serde_json::Value>, Error> {
    serde_json::from_str(script.text()).map_err(|error| {
        Error::new(Code::Input, format!("`{}` is not a JSON object (line {})", script.name(), error.line()))
    })
}

/// A caller may not choose a hidden path, and must not get one by changing a file that its library reads.
fn check_hidden_paths(output: &Output, entry: &LedgerEntry) -> Result<(), Error> {
    let is_named = matches!(entry.recipe.library, Some(LibraryName::Catalog(_)));
    let paths = output.main_path.iter().filter(|_| entry.recipe.part.has_output_file());
    for own_path in paths.chain(output.files.iter().map(|file| &file.path)) {
        let path = PathBuf::from(entry.recipe.path_of(Some(own_path)));
        let Some(hidden) = path.ancestors().find(|part| part.file_name().is_some_and(|name| is_hidden(name.as_ref())))
        else {
            continue;
        };
        let is_known = entry.files.keys().any(|known| Path::new(known).starts_with(hidden));
        if !(is_known || is_named && own_path.spells_hidden_parts()) {
            let message = format!("`{own_path}` is a new hidden path, and this script came from a caller of a server");
            let error =
                Diagnostic::error(Code::Path, message).with_help("to allow it, run the script once with `capy run`");
            return Err(own_path.locate(error).into());
        }
    }
    Ok(())
}
