//! Finds the ledger and the entry of a run that a person or a caller has asked for.

use std::path::{Path, PathBuf};

use super::entry::{LedgerEntry, LibraryName, OutputPart, Recipe, without_secrets};
use super::ledger::{Ledger, Lock, slug};
use super::report::ChangeReport;
use super::survey::{Proposal, Survey, WriteMode, wanted};
use super::{LEDGER_FOLDER, SCRIPTS_FOLDER, resolved_folder, spelled_from};
use crate::edges::disk::{repository_of, resolved};
use crate::edges::pinned;
use crate::{Error, Library, Output, OutputPath, Source, catalog};

/// One part of the output of a run, on its way to the disk.
pub(crate) struct Delivery<'a> {
    pub library: &'a Library,
    pub script: ScriptSource<'a>,
    pub arguments: &'a [String],
    pub output: &'a Output,
    pub part: OutputPart,
    /// The file or the folder to which it goes.
    pub place: &'a Path,
    /// Where the ledger is kept, unless one above the place knows the output. With none, it then goes unrecorded.
    pub root: Option<&'a Path>,
    /// For a caller of a server, the folder in which its relative paths start. A caller never gets above `root`.
    pub caller_folder: Option<&'a Path>,
}

#[derive(Clone, Copy)]
pub(crate) enum ScriptSource<'a> {
    /// One that is a pipe is not saved, since a pipe is how secrets are kept out of files.
    File(&'a Path),
    /// A caller's script or, with a function, its inputs.
    Sent { text: &'a str, function: Option<&'a str> },
}

/// A delivery whose ledger is known.
pub(crate) struct Routed<'a> {
    delivery: Delivery<'a>,
    root: PathBuf,
}

impl<'a> Delivery<'a> {
    /// `None` if it has no root and no ledger knows its output.
    pub fn route(self) -> Result<Option<Routed<'a>>, Error> {
        let (place, own_root) = (resolved(self.place), self.root.map(resolved));
        let top = if self.caller_folder.is_some() { own_root.as_deref() } else { repository_of(&place) };
        let above = place.ancestors().take_while(|folder| top.is_none_or(|top| folder.starts_with(top)));
        let ledgers: Vec<_> = above.filter(|folder| folder.join(LEDGER_FOLDER).read_dir().is_ok()).collect();
        // With only its own ledger in reach there is nothing to choose, and no need to read it twice.
        for root in ledgers.iter().filter(|_| ledgers != Vec::from_iter(own_root.as_deref())) {
            if self.is_known(&Ledger::open(root, Lock::IfPresent)?) {
                return Ok(Some(Routed { root: root.to_path_buf(), delivery: self }));
            }
        }
        Ok(own_root.map(|root| Routed { root, delivery: self }))
    }

    fn is_known(&self, ledger: &Ledger) -> bool {
        let own = self.recipe(&ledger.root);
        let mut entries = ledger.entries().values().map(|entry| &entry.recipe);
        self.paths(&own).any(|path| ledger.owners(&path).next().is_some())
            || own.script.is_some() && entries.any(|other| (&other.script, &other.place) == (&own.script, &own.place))
    }

    fn paths(&self, recipe: &Recipe) -> impl Iterator<Item = String> {
        wanted(self.output, self.part).map(|file| recipe.path_of(file.own_path))
    }

    /// What was sent has no path in it yet.
    fn recipe(&self, root: &Path) -> Recipe {
        let spelled = |path: &Path| {
            // A descriptor such as `/dev/stdin` can stand for a file, but only in this process.
            let path = resolved_folder(path);
            let is_lasting =
                path.is_file() && !["/dev/fd", "/dev/stdin", "/proc"].iter().any(|name| path.starts_with(name));
            is_lasting.then(|| spelled_from(root, &path))
        };
        let (script, function) = match self.script {
            ScriptSource::File(path) => (spelled(path), None),
            ScriptSource::Sent { function, .. } => (None, function.map(Into::into)),
        };
        let main_file = self.library.sources().first().filter(|source| source.path().is_some_and(Path::is_file));
        let main_file = main_file.map(|source| Path::new(source.name()));
        // A path is the surer way to a library in the project, and the only one that a name cannot come to hide.
        let project = repository_of(root).map_or_else(|| resolved(Path::new(".")), Path::to_owned);
        let is_near = |path: &Path| resolved(path).starts_with(&project) && pinned::split(path).is_none();
        let name = catalog_name(self.library).filter(|_| !main_file.is_some_and(is_near));
        let library = match name {
            Some(name) => Some(LibraryName::Catalog(name)),
            None => main_file.and_then(spelled).map(LibraryName::Path),
        };
        let (arguments, place) = (without_secrets(self.arguments), spelled_from(root, &resolved(self.place)));
        Recipe { script, library, function, arguments, part: self.part, place }
    }

    fn draft(&self, ledger: &Ledger) -> Proposal<'a> {
        let (mut recipe, mut sent) = (self.recipe(&ledger.root), Vec::new());
        if let ScriptSource::Sent { text, .. } = self.script {
            let script =
                self.earlier_version(ledger, &recipe, text).unwrap_or_else(|| self.new_script(ledger, &recipe));
            sent.push((script.clone(), text));
            if let (None, Some(source)) = (&recipe.library, self.library.sources().first()) {
                recipe.library = Some(LibraryName::Path(library_beside(&script)));
                sent.push((library_beside(&script), source.text()));
            }
            recipe.script = Some(script);
        }
        let name = ledger.name_for(&recipe);
        let last = ledger.entries().get(&name).cloned().unwrap_or_default();
        let caller_folder = self.caller_folder.map(|folder| spelled_from(&ledger.root, &resolved(folder)));
        let (is_classic, caller_folder) = (self.library.is_classic(), caller_folder.or(last.caller_folder));
        let entry = LedgerEntry { recipe, is_classic, caller_folder, saved: last.saved, ..LedgerEntry::default() };
        let (library, output, adopts) = (self.library, self.output, self.caller_folder.is_none());
        Proposal { name, entry, library, output, sent, succeeds_siblings: true, adopts }
    }

    /// The saved script of which `text` is a new version: it has the same library and place, and writes the same files.
    fn earlier_version(&self, ledger: &Ledger, own: &Recipe, text: &str) -> Option<String> {
        let paths: Vec<_> = self.paths(own).collect();
        let likeness = |entry: &LedgerEntry| {
            let script = entry.recipe.script.clone().filter(|script| is_saved_name(script))?;
            let library = own.library.clone().or_else(|| Some(LibraryName::Path(library_beside(&script))));
            let hashes = entry.saved.get(&script)?;
            // Scripts that have nothing to do with each other may share a starter or an empty file.
            let files = paths.iter().filter_map(|path| entry.files.get(path));
            let likeness = (hashes.has(text), files.filter(|file| !file.0.is_empty() && !file.has("")).count());
            let is_alike = entry.recipe == Recipe { script: Some(script.clone()), library, ..own.clone() };
            (is_alike && likeness > (false, 0)).then_some((likeness, script))
        };
        ledger.entries().values().filter_map(likeness).max().map(|(_, script)| script)
    }

    /// A free path for a script, named after what it writes and with its library's name as the extension.
    fn new_script(&self, ledger: &Ledger, recipe: &Recipe) -> String {
        let mut paths = self.paths(recipe);
        let subject = paths.next().filter(|_| paths.next().is_none()).unwrap_or_else(|| recipe.place.clone());
        let stem = slug(&Path::new(&subject).file_stem().unwrap_or_default().to_string_lossy());
        let stem = if OutputPath::fault(&stem).is_none() { stem.as_str() } else { "main" };
        let name = recipe.library.as_ref().map(|library| match library {
            LibraryName::Catalog(name) => slug(name),
            LibraryName::Path(path) => {
                slug(&catalog::Entry::at(self.library.sources().first().map_or(path.as_str(), Source::name)).name)
            }
        });
        let extension = match (&recipe.function, name) {
            (Some(_), _) => "json".into(),
            (None, name) => name.filter(|name| !matches!(name.as_str(), "" | "capy")).unwrap_or("script".into()),
        };
        let is_free = |path: &String| {
            ledger.root.join(path).symlink_metadata().is_err()
                && ledger.entries().values().all(|entry| entry.recipe.script.as_ref() != Some(path))
        };
        let numbers = std::iter::once(String::new()).chain((2_u64..).map(|number| format!("-{number}")));
        numbers.map(|number| format!("{SCRIPTS_FOLDER}/{stem}{number}.{extension}")).find(is_free).unwrap_or_default()
    }
}

impl Routed<'_> {
    /// The resolved folder whose ledger it is.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Surveys the disk and, as `mode` says, writes. `conclude` is given the report, which may be a refusal.
    pub fn deliver<T>(
        &self,
        mode: WriteMode,
        conclude: impl FnOnce(ChangeReport<'_>, &Recipe) -> Result<T, Error>,
    ) -> Result<T, Error> {
        // The lock is a file, and a run that writes nothing must not leave even that.
        let mut lock = Lock::IfPresent;
        loop {
            let mut ledger = Ledger::open(&self.root, lock)?;
            let draft = self.delivery.draft(&ledger);
            let survey = Survey::new(&ledger, &draft, mode)?;
            let writes = mode != WriteMode::Preview && !survey.report.is_refused() && !survey.is_idle(&ledger);
            if writes && !ledger.is_locked() {
                lock = Lock::Always;
            } else if !ledger.is_overtaken() {
                let report = if writes { survey.apply(&mut ledger)? } else { survey.report };
                drop(ledger);
                return conclude(report, &draft.entry.recipe);
            }
        }
    }
}

/// The name by which the catalog finds this very library.
fn catalog_name(library: &Library) -> Option<String> {
    let own = library.sources().first()?;
    let found = catalog::find_from(own.folder()?, &catalog::Entry::at(own.name()).name)?;
    let is_same = match &found.path {
        Some(path) => own.path() == Some(&resolved(path)),
        None => found
            .source(library.limits())
            .is_ok_and(|bundled| (bundled.name(), bundled.path()) == (own.name(), own.path())),
    };
    is_same.then_some(found.name)
}

fn library_beside(script: &str) -> String {
    format!("{script}.capy")
}

/// The ledger may come from anywhere, and must not choose another place for a caller's text.
fn is_saved_name(script: &str) -> bool {
    Path::new(script).parent() == Some(Path::new(SCRIPTS_FOLDER))
}
