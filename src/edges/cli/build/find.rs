//! Finds the project that `capy build` is meant for, and the ledgers in it.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::edges::disk::{repository_of, resolved};
use crate::edges::project::{LEDGER_FOLDER, OWN_FOLDER};
use crate::{Code, Error};

/// A folder that holds one of these is another project: a repository, a build tool's cache or a Python environment.
const FOREIGN_MARKS: [&str; 3] = [".git", "CACHEDIR.TAG", "pyvenv.cfg"];
const FOREIGN_FOLDERS: [&str; 3] = [".git", OWN_FOLDER, "node_modules"];

pub(super) struct Project {
    /// The resolved folder to which its records are confined.
    pub top: PathBuf,
    /// The resolved folders that have a ledger.
    pub roots: Vec<PathBuf>,
}

pub(super) fn project(folder: Option<&Path>) -> Result<Project, Error> {
    if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
        return Err(Error::new(Code::Io, format!("`{}` is not a folder", folder.display())));
    }
    let (here, named) = (resolved(Path::new(".")), folder.map(resolved));
    let start = named.as_deref().unwrap_or(&here);
    let top = repository_of(start).unwrap_or(if start.starts_with(&here) { &here } else { start });
    let roots = roots_below(named.as_deref().unwrap_or(top));
    let is_lost = roots.is_empty() && named.is_none() && repository_of(&here).is_none();
    Ok(match here.ancestors().find(|folder| is_lost && has_ledger(folder)) {
        Some(above) => Project { top: above.to_owned(), roots: roots_below(above) },
        None => Project { top: top.to_owned(), roots },
    })
}

/// Folders that git ignores are searched too, since output often goes to one.
fn roots_below(top: &Path) -> Vec<PathBuf> {
    let is_own = |entry: &DirEntry| {
        let is_foreign = || {
            FOREIGN_FOLDERS.iter().any(|name| entry.file_name() == *name)
                || FOREIGN_MARKS.iter().any(|mark| entry.path().join(mark).exists())
        };
        entry.file_type().is_dir() && (entry.depth() == 0 || !is_foreign())
    };
    let folders = WalkDir::new(top).into_iter().filter_entry(is_own).flatten().map(DirEntry::into_path);
    let mut roots: Vec<_> = folders.filter(|folder| has_ledger(folder)).collect();
    roots.sort();
    roots
}

fn has_ledger(folder: &Path) -> bool {
    folder.join(LEDGER_FOLDER).read_dir().is_ok_and(|mut entries| entries.next().is_some())
}
