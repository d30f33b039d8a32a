//! The entries in the `.capy` of one folder, and the lock that lets one writer at a time change them and their files.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::entry::{LedgerEntry, Recipe, hash};
use super::litter::is_temporary;
use super::{LEDGER_FOLDER, OWN_FOLDER, resolved_folder, shown_from};
use crate::edges::disk::{self, Plan, resolved};
use crate::edges::host::unreadable;
use crate::{Code, Diagnostic, Error, Limits, Source};

const LOCK_FILE: &str = ".capy/lock";
const IGNORE_FILE: &str = ".capy/.gitignore";
const IGNORED: &str = "/lock\n/scripts/replaced/\n";
const EXTENSION: &str = "files";

/// When opening a ledger waits for other writers, and keeps them waiting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lock {
    Always,
    /// Only if a writer has been here, so that nothing is created.
    IfPresent,
}

pub(crate) struct Ledger {
    /// The resolved folder that holds `.capy`.
    pub root: PathBuf,
    /// The same folder, as messages show it.
    pub shown_root: PathBuf,
    /// By the name of the entry's file.
    entries: BTreeMap<String, LedgerEntry>,
    /// For each path, the entries that list it.
    owners: HashMap<String, BTreeSet<String>>,
    /// The paths of entries that a killed run had not yet put in place.
    litter: Vec<String>,
    lock: Option<File>,
}

impl Ledger {
    /// `root` is resolved. A folder with no ledger has an empty one.
    pub fn open(root: &Path, lock: Lock) -> Result<Self, Error> {
        let shown_root = shown_from(&resolved(Path::new(".")), root).to_owned();
        let (entries, owners, litter) = Default::default();
        let mut ledger = Self { root: root.to_owned(), shown_root, entries, owners, litter, lock: None };
        ledger.lock = take_lock(root, lock).map_err(|error| {
            Error::new(Code::Io, format!("cannot lock `{}`: {error}", ledger.shown(LOCK_FILE).display()))
        })?;
        let (folder, shown_folder) = (root.join(LEDGER_FOLDER), ledger.shown(LEDGER_FOLDER));
        let failed = |error| unreadable(&shown_folder.to_string_lossy(), &error);
        for file in folder.is_dir().then(|| fs::read_dir(&folder)).transpose().map_err(failed)?.into_iter().flatten() {
            let file = file.map_err(failed)?;
            let path = shown_folder.join(file.file_name());
            if path.extension().is_some_and(|found| found == EXTENSION) && file.file_type().map_err(failed)?.is_file() {
                ledger.insert(file.file_name().to_string_lossy().into_owned(), read_entry(&path)?);
            } else if let Some(name) = file.file_name().to_str().filter(|name| is_temporary(name)) {
                ledger.litter.push(format!("{LEDGER_FOLDER}/{name}"));
            }
        }
        if lock == Lock::Always && root.join(IGNORE_FILE).symlink_metadata().is_err() {
            ledger.write(IGNORE_FILE, IGNORED)?;
        }
        Ok(ledger)
    }

    pub(super) fn is_locked(&self) -> bool {
        self.lock.is_some()
    }

    /// Whether a first writer may have come since it was opened without a lock.
    pub(super) fn is_overtaken(&self) -> bool {
        !self.is_locked() && File::open(self.root.join(LOCK_FILE)).is_ok()
    }

    pub fn entries(&self) -> &BTreeMap<String, LedgerEntry> {
        &self.entries
    }

    /// The entries that list the file at `path`.
    pub(super) fn owners(&self, path: &str) -> impl Iterator<Item = (&String, &LedgerEntry)> {
        self.owners.get(path).into_iter().flatten().filter_map(|name| self.entries.get_key_value(name))
    }

    /// The name of the entry that has this recipe, or is to have it.
    pub(super) fn name_for(&self, recipe: &Recipe) -> String {
        let known = self.entries.iter().find(|(_, entry)| entry.recipe == *recipe).map(|(name, _)| name.clone());
        known.unwrap_or_else(|| {
            let script = recipe.script.as_deref().and_then(|path| path.rsplit('/').next()).unwrap_or("piped");
            format!("{}-{}.{EXTENSION}", slug(script), &hash(&recipe.to_string())[..12])
        })
    }

    /// A path from the root as messages show it.
    pub fn shown(&self, path: &str) -> PathBuf {
        if path == "." { self.shown_root.clone() } else { self.shown_root.join(path) }
    }

    /// The same for a script or a library, which may lie above the root.
    pub fn shown_input(&self, path: &str) -> PathBuf {
        shown_from(&resolved(Path::new(".")), &resolved_folder(&self.root.join(path))).to_owned()
    }

    /// Stores an entry, unless it is there already.
    pub(super) fn put(&mut self, name: &str, entry: LedgerEntry) -> Result<(), Error> {
        if self.entries.get(name) != Some(&entry) {
            self.write(&format!("{LEDGER_FOLDER}/{name}"), &entry.to_string())?;
            self.insert(name.to_owned(), entry);
        }
        Ok(())
    }

    /// Removes what killed runs have left: `beside_output`, and in the ledger. What cannot be removed does no harm.
    pub(super) fn sweep(&mut self, beside_output: Vec<String>) {
        for path in std::mem::take(&mut self.litter).into_iter().chain(beside_output) {
            let _ = self.remove_file(&path);
        }
    }

    pub(super) fn delete(&mut self, name: &str) -> Result<(), Error> {
        self.take(name);
        self.remove_file(&format!("{LEDGER_FOLDER}/{name}"))
    }

    pub(super) fn write(&self, path: &str, text: &str) -> Result<(), Error> {
        let mut plan = Plan::default();
        plan.add_under(&self.shown_root, path, text);
        plan.write().map(drop)
    }

    pub(super) fn remove_file(&self, path: &str) -> Result<(), Error> {
        disk::remove(&self.root, Path::new(path))
            .map_err(|error| Error::new(Code::Io, format!("cannot remove `{}`: {error}", self.shown(path).display())))
    }

    fn insert(&mut self, name: String, entry: LedgerEntry) {
        self.take(&name);
        for path in entry.files.keys() {
            self.owners.entry(path.clone()).or_default().insert(name.clone());
        }
        self.entries.insert(name, entry);
    }

    fn take(&mut self, name: &str) {
        for path in self.entries.remove(name).into_iter().flat_map(|entry| entry.files.into_keys()) {
            self.owners.entry(path).or_default().remove(name);
        }
    }
}

fn read_entry(path: &Path) -> Result<LedgerEntry, Error> {
    let source = Source::read(path, Limits::COMMAND_LINE.script_bytes)?;
    LedgerEntry::parse(source.text()).map_err(|reason| {
        let error = Diagnostic::error(Code::Io, format!("cannot read the record `{}`: {reason}", path.display()));
        error.with_help("restore it, or delete it and run its script again with `capy run`").into()
    })
}

/// The system lets go of the lock when the file is closed, and so also after a kill.
fn take_lock(root: &Path, lock: Lock) -> io::Result<Option<File>> {
    let (folder, path) = (root.join(OWN_FOLDER), root.join(LOCK_FILE));
    if folder.is_symlink() || path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::other("it must be a regular file, in a folder that is no symbolic link"));
    }
    let file = match (File::open(&path), lock) {
        (Err(error), Lock::Always) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder)?;
            File::options().append(true).create(true).open(path)?
        }
        (Err(_), Lock::IfPresent) => return Ok(None),
        (file, _) => file?,
    };
    file.lock()?;
    Ok(Some(file))
}

/// `text` as a short part of a file's name that every disk can hold.
pub(super) fn slug(text: &str) -> String {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    slug.truncate(60);
    slug
}
