//! Keeps the menu of the locked mode in step with the libraries' files.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::thread;

use super::loaded::{Chooser, Loaded};
use super::locked::{Menu, Served};
use super::tool::portable_name;
use super::watch::Watcher;
use super::{Config, ListChanges, lock};
use crate::{Cancel, Code, Diagnostic, Error, Library, Severity, Source, catalog};

/// The menu of the moment.
pub(super) struct LiveMenu {
    menu: Arc<Mutex<Arc<Menu>>>,
    refusals: Refusals,
}

/// For each served library, why its latest save was not taken up.
type Refusals = Arc<Mutex<Vec<Option<Error>>>>;

impl LiveMenu {
    /// Loads the libraries of `config`, and follows their files from then on.
    pub fn start(config: &Config, changes: ListChanges) -> Result<Self, Error> {
        let (mut libraries, mut followed, mut errors) = (Vec::new(), Vec::new(), Vec::new());
        for argument in &config.libraries {
            match catalog::locate_from(config.caller_folder(), argument)
                .and_then(|entry| Ok((entry.source(&config.limits)?, entry.name)))
            {
                Ok((source, name)) => {
                    let loaded = Loaded::new(source, Chooser::Trusted, config, Cancel::default());
                    errors.extend(loaded.library().err());
                    followed.extend(Followed::new(libraries.len(), &loaded));
                    libraries.push(Served { name: portable_name(&name), loaded });
                }
                Err(error) => errors.push(error),
            }
        }
        if let Some(all) = errors.into_iter().reduce(joined) {
            return Err(all);
        }
        let menu = Menu::new(libraries, files(&followed), config)?;
        for served in &menu.libraries {
            report_review(served.loaded.library()?, config);
        }
        let refusals = Arc::new(Mutex::new(vec![None; menu.libraries.len()]));
        let live = Self { menu: Arc::new(Mutex::new(Arc::new(menu))), refusals: refusals.clone() };
        if !followed.is_empty() {
            let reloader =
                Reloader { menu: Arc::downgrade(&live.menu), refusals, followed, config: config.clone(), changes };
            let started = thread::Builder::new().name("capy-reload".into()).spawn(move || reloader.run());
            started.map_err(|error| Error::new(Code::Io, format!("cannot start a thread: {error}")))?;
        }
        Ok(live)
    }

    pub fn get(&self) -> Arc<Menu> {
        lock(&self.menu).clone()
    }

    pub fn refused_save(&self, name: &str) -> Option<Error> {
        let index = self.get().libraries.iter().position(|served| served.name == name)?;
        lock(&self.refusals)[index].clone()
    }
}

/// A served library that is a file.
struct Followed {
    index: usize,
    path: PathBuf,
    /// Of the latest save, which need not be the version that is served.
    imports: Vec<PathBuf>,
}

impl Followed {
    fn new(index: usize, loaded: &Loaded) -> Option<Self> {
        loaded.source.path().filter(|path| path.is_file())?;
        let (path, imports) = (loaded.source.name().into(), loaded.imported_paths().collect());
        Some(Self { index, path, imports })
    }

    fn load(&mut self, config: &Config) -> Result<Arc<Loaded>, Error> {
        if !self.path.is_file() {
            return Err(Error::new(Code::Io, format!("`{}` is no longer a file", self.path.display())));
        }
        let loaded = Loaded::new(
            Source::read(&self.path, config.limits.library_bytes)?,
            Chooser::Trusted,
            config,
            Cancel::default(),
        );
        if loaded.library.is_ok() {
            self.imports.clear();
        }
        self.imports.extend(loaded.imported_paths());
        self.imports.sort();
        self.imports.dedup();
        loaded.library()?;
        Ok(loaded)
    }
}

fn files(followed: &[Followed]) -> Vec<PathBuf> {
    followed.iter().flat_map(|library| library.imports.iter().chain([&library.path])).cloned().collect()
}

struct Reloader {
    menu: Weak<Mutex<Arc<Menu>>>,
    refusals: Refusals,
    followed: Vec<Followed>,
    config: Config,
    changes: ListChanges,
}

impl Reloader {
    fn run(mut self) {
        let report = self.config.report.clone();
        let unwatched = |error| report(&[warning(format!("saved libraries may not be reloaded: {error}"))]);
        let Ok(mut watcher) = Watcher::new().map_err(unwatched) else { return };
        while let Some(menu) = self.menu.upgrade() {
            // Reading comes after watching, so that no save falls between the two.
            let watched = files(&self.followed);
            watcher.watch(&watched).unwrap_or_else(unwatched);
            self.reload(&menu);
            drop(menu);
            if files(&self.followed) == watched {
                watcher.wait();
            }
        }
    }

    fn reload(&mut self, live: &Mutex<Arc<Menu>>) {
        for position in 0..self.followed.len() {
            let error = self.reload_one(position, live).err();
            let followed = &self.followed[position];
            let reported = std::mem::replace(&mut lock(&self.refusals)[followed.index], error.clone());
            if let Some(error) = error.as_ref().filter(|_| error != reported) {
                let kept =
                    warning(format!("`{}` is not reloaded; its last good version stays", followed.path.display()));
                (self.config.report)(&[error.diagnostics(), &[kept]].concat());
            }
        }
    }

    fn reload_one(&mut self, position: usize, live: &Mutex<Arc<Menu>>) -> Result<(), Error> {
        let (index, old) = (self.followed[position].index, lock(live).clone());
        let saved = self.followed[position].load(&self.config);
        let files = files(&self.followed);
        if files != old.files {
            // A broken save may name an import that is not there yet, and a caller must not be able to supply it.
            let menu = Menu::new(old.libraries.clone(), files.clone(), &self.config)?;
            *lock(live) = Arc::new(menu);
        }
        let saved = saved?;
        if saved.id() != old.libraries[index].loaded.id() {
            // An empty library is valid, but an empty file is what a slow or failed save leaves.
            if saved.source.text().is_empty() {
                return Err(Error::new(Code::Io, format!("`{}` is empty", saved.source.name())));
            }
            let mut libraries = old.libraries.clone();
            libraries[index].loaded = saved.clone();
            let menu = Menu::new(libraries, files, &self.config)?;
            *lock(live) = Arc::new(menu);
            self.changes.announce();
            report_review(saved.library()?, &self.config);
        }
        Ok(())
    }
}

/// Shows a library's warnings and the open holes that a caller can reach. Only the first few: a client need not read
/// standard error at all.
fn report_review(library: &Library, config: &Config) {
    let mut findings = library.warnings();
    findings.extend(library.open_holes().iter().filter(|hole| !hole.is_barred).map(|hole| hole.to_diagnostic()));
    let more = findings.len().saturating_sub(config.limits.errors);
    findings.truncate(config.limits.errors);
    if more > 0 {
        findings.push(warning(format!("and {more} more; `capy check` lists them all")));
    }
    (config.report)(&findings);
}

fn warning(message: String) -> Diagnostic {
    Diagnostic { severity: Severity::Warning, ..Diagnostic::error(Code::Io, message) }
}

fn joined(mut first: Error, second: Error) -> Error {
    first.extend(second);
    first
}
