//! `capy lib add`, `update` and `remove`: the only commands that fetch a library, or change a project's copy of one.

mod fetched;
mod git;
mod review;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anstyle::Style;
use clap::Subcommand;

use super::Shared;
use super::terminal::{self, paint};
use crate::edges::catalog::{self, Entry, MAIN_FILE};
use crate::edges::disk::{self, Plan, repository_of, resolved};
use crate::edges::pinned::{self, LIBRARIES_FOLDER, Pin, pin_file};
use crate::edges::project::{shown_from, spelled_from};
use crate::wording::{listed, quoted};
use crate::{Code, Diagnostic, Error, OutputPath};
use fetched::Fetched;
use git::Snapshot;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Copy a library from a git repository into the project, and pin its commit
    Add {
        /// The repository and, after an @, a branch, tag or commit
        #[arg(value_name = "GIT_URL[@REV]")]
        source: String,
        /// The library's file or folder, if the repository has several
        #[arg(long)]
        path: Option<String>,
        /// What to call it [default: the name of its file, its folder or the repository]
        #[arg(long)]
        name: Option<String>,
    },
    /// Fetch added libraries again, and show what changes in the brief, the open holes and the risks
    Update {
        /// Libraries, each perhaps with another revision to follow [default: all that were added]
        #[arg(value_name = "NAME[@REV]")]
        libraries: Vec<String>,
        /// Show the changes and write nothing
        #[arg(long)]
        dry_run: bool,
        /// Replace files of the copy that have been edited
        #[arg(long)]
        force: bool,
    },
    /// Remove an added library from the project
    Remove {
        /// The library's name
        name: String,
        /// Also remove files of the copy that have been edited
        #[arg(long)]
        force: bool,
    },
}

/// The added libraries of the project that holds the current folder.
struct AddedLibraries {
    /// The resolved folder that holds `.capy`.
    root: PathBuf,
    /// The same folder, as messages show it.
    shown_root: PathBuf,
}

pub(super) fn run(command: &Command, shared: &Shared) -> Result<(), Error> {
    let shelf = AddedLibraries::find();
    match command {
        Command::Add { source, path, name } => shelf.add(source, path.as_deref(), name.as_deref(), shared),
        Command::Update { libraries, dry_run, force } => {
            let words = if libraries.is_empty() { &shelf.names() } else { libraries };
            if words.is_empty() {
                return say("the project has no added library");
            }
            words.iter().try_for_each(|word| shelf.update(word, *dry_run, *force, shared))
        }
        Command::Remove { name, force } => shelf.remove(name, *force),
    }
}

impl AddedLibraries {
    fn find() -> Self {
        let here = resolved(Path::new("."));
        let known = pinned::folder_for(&here).and_then(|folder| Some(resolved(folder.parent()?.parent()?)));
        let root = known.unwrap_or_else(|| repository_of(&here).unwrap_or(&here).to_owned());
        Self { shown_root: shown_from(&here, &root).to_owned(), root }
    }

    fn folder(&self) -> PathBuf {
        self.shown_root.join(LIBRARIES_FOLDER)
    }

    fn names(&self) -> Vec<String> {
        let files = fs::read_dir(self.folder()).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.into())).collect();
        names.sort();
        names
    }

    fn pin(&self, name: &str) -> Result<Pin, Diagnostic> {
        let known = self.names();
        let pin = known.iter().find(|known| *known == name).map(|name| Pin::read(&self.folder(), name)).transpose()?;
        pin.flatten().ok_or_else(|| {
            let names = listed(known.iter().map(|name| quoted(name)), "and");
            let help =
                if known.is_empty() { "`capy lib add GIT_URL` adds one".into() } else { format!("it has {names}") };
            Diagnostic::error(Code::Io, format!("the project has no added library {}", quoted(name))).with_help(help)
        })
    }

    fn add(&self, source: &str, path: Option<&str>, name: Option<&str>, shared: &Shared) -> Result<(), Error> {
        let (url, revision) = git::split_revision(source);
        let snapshot = Snapshot::fetch(url, revision, Path::new("."))?;
        let (commit, path) = (snapshot.commit.clone(), fetched::main_file(&snapshot, path)?);
        let is_nearby = Path::new(url).is_relative() && Path::new(url).exists();
        let url =
            if is_nearby { spelled_from(&self.root, &resolved(Path::new(url))) } else { git::without_secrets(url) };
        let name = name.map_or_else(|| default_name(&url, &path), Into::into);
        self.check_free(&name)?;

        let fetched = Fetched::load(snapshot, &path, shared)?;
        let (revision, main, files) = (revision.map(Into::into), fetched.main.clone(), hashes(&fetched));
        let pin = Pin { format: pinned::FORMAT, url, revision, commit, path, main, files };
        self.check_unedited(&name, &BTreeMap::new(), &pin.files)?;
        self.store(&name, &fetched, &pin)?;
        say(&format!("added `{name}` at {} in {}; commit that folder", short(&pin), self.folder().display()))?;
        terminal::show(&review::of(&fetched.library))
    }

    fn check_free(&self, name: &str) -> Result<(), Diagnostic> {
        let is_plain = name.chars().all(|character| character.is_alphanumeric() || "-_".contains(character));
        let fault = if !is_plain || name == "capy" || OutputPath::fault(name).is_some() {
            "cannot name a library: use letters, digits, `-` and `_`"
        } else if catalog::is_bundled(name) {
            "is a bundled library"
        } else if self.names().iter().any(|known| known.eq_ignore_ascii_case(name)) {
            "has been added already, and `capy lib update` fetches it again"
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(Code::Path, format!("{} {fault}", quoted(name)))
            .with_help("--name gives it another name"))
    }

    fn update(&self, word: &str, is_dry_run: bool, force: bool, shared: &Shared) -> Result<(), Error> {
        let (name, revision) = word.split_once('@').map_or((word, None), |(name, revision)| (name, Some(revision)));
        let old = self.pin(name)?;
        let revision = revision.map(str::to_owned).or(old.revision.clone());
        let snapshot = Snapshot::fetch(&old.url, revision.as_deref(), &self.root)?;
        let commit = snapshot.commit.clone();
        let fetched = Fetched::load(snapshot, &old.path, shared)?;
        let pin = Pin { revision, commit, main: fetched.main.clone(), files: hashes(&fetched), ..old.clone() };
        if !force && !is_dry_run {
            self.check_unedited(name, &old.files, &pin.files)?;
        }
        let before = shared.library(&Entry::at(self.folder().join(name).join(&old.main)));
        if !is_dry_run {
            for path in old.files.keys().filter(|path| !pin.files.contains_key(*path)) {
                self.remove_file(&format!("{name}/{path}"))?;
            }
            self.store(name, &fetched, &pin)?;
        }
        if pin.files == old.files && before.is_ok() {
            return say(&format!("`{name}` is up to date at {}", short(&pin)));
        }
        let verb = if is_dry_run { "would update" } else { "updated" };
        say(&format!("{verb} `{name}` from {} to {}", short(&old), short(&pin)))?;
        terminal::show(
            &before.map_or_else(|_| review::of(&fetched.library), |old| review::between(&old, &fetched.library)),
        )?;
        if is_dry_run { Ok(()) } else { say("`capy build --check` shows what that changes in the generated files") }
    }

    fn remove(&self, name: &str, force: bool) -> Result<(), Error> {
        let pin = self.pin(name)?;
        if !force {
            self.check_unedited(name, &pin.files, &BTreeMap::new())?;
        }
        pin.files.keys().try_for_each(|path| self.remove_file(&format!("{name}/{path}")))?;
        self.remove_file(&pin_file(name))?;
        let folder = self.folder().join(name);
        let rest =
            if folder.exists() { format!("; other files are left in {}", folder.display()) } else { String::new() };
        say(&format!("removed `{name}`{rest}"))
    }

    /// A file may be as either list has it, so that an update that was killed can be run again.
    fn check_unedited(
        &self,
        name: &str,
        old: &BTreeMap<String, String>,
        new: &BTreeMap<String, String>,
    ) -> Result<(), Diagnostic> {
        let folder = self.folder().join(name);
        let is_edited = |path: &&String| {
            let (file, known) = (folder.join(path), [old.get(*path), new.get(*path)]);
            file.is_file() && !fs::read_to_string(file).is_ok_and(|text| known.contains(&Some(&pinned::hash(&text))))
        };
        let paths = old.keys().chain(new.keys().filter(|path| !old.contains_key(*path)));
        let edited = listed(paths.filter(is_edited).map(|path| format!("`{}`", folder.join(path).display())), "and");
        if edited.is_empty() {
            return Ok(());
        }
        let help = if old.is_empty() {
            "move that away first"
        } else {
            "move your edits to a library that imports this one; --force drops them"
        };
        Err(Diagnostic::error(Code::Conflict, format!("nothing was changed, to spare the edits in {edited}"))
            .with_help(help))
    }

    /// The pin goes last, so that it never vouches for files that are not there.
    fn store(&self, name: &str, fetched: &Fetched, pin: &Pin) -> Result<(), Error> {
        let pin_text = format!("{:#}\n", serde_json::json!(pin));
        let files = fetched.files.iter().map(|(path, text)| (format!("{name}/{path}"), text));
        let files = files.chain([(pin_file(name), &pin_text)]);
        let files: Vec<_> = files.map(|(path, text)| Ok((self.place(&path)?, text))).collect::<Result<_, Error>>()?;
        let mut plan = Plan::default();
        files.iter().for_each(|(path, text)| plan.add_under(&self.shown_root, path, text));
        plan.write().map(drop)
    }

    fn remove_file(&self, path: &str) -> Result<(), Error> {
        match disk::remove(&self.root, Path::new(&self.place(path)?)) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(Error::new(Code::Io, format!("cannot remove `{}`: {error}", self.folder().join(path).display())))
            }
            _ => Ok(()),
        }
    }

    /// The path from the root of a file on the shelf. A link that came with a clone must not lead a change elsewhere.
    fn place(&self, path: &str) -> Result<String, Error> {
        let place = format!("{LIBRARIES_FOLDER}/{path}");
        match Path::new(&place).ancestors().find(|part| self.root.join(part).is_symlink()) {
            Some(link) => {
                Err(Error::new(Code::Path, format!("`{}` is a symbolic link", self.shown_root.join(link).display())))
            }
            None => Ok(place),
        }
    }
}

fn default_name(url: &str, path: &str) -> String {
    if path != MAIN_FILE {
        return Entry::at(path).name;
    }
    let repository = url.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
    repository.rsplit(['/', '\\', ':']).next().unwrap_or_default().trim_end_matches(".capy").to_owned()
}

fn hashes(fetched: &Fetched) -> BTreeMap<String, String> {
    fetched.files.iter().map(|(path, text)| (path.clone(), pinned::hash(text))).collect()
}

fn short(pin: &Pin) -> String {
    pin.commit.chars().take(12).collect()
}

fn say(line: &str) -> Result<(), Error> {
    terminal::show(&(paint(Style::new(), line) + "\n"))
}
