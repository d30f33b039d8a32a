//! Writes output into a project without losing what is there.
//!
//! The `ledger` in `.capy/generated` has an `entry` for each script: how it is run, and the hash of each file that it
//! wrote. A `delivery` finds its ledger and its entry, the `survey` compares output, disk and ledger and then writes,
//! and the `report` says what became of each file. `litter` is what a killed run has left.

mod delivery;
mod entry;
mod ledger;
mod litter;
mod report;
mod survey;

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

#[cfg(feature = "cli")]
pub(crate) use delivery::Routed;
pub(crate) use delivery::{Delivery, ScriptSource};
#[cfg(feature = "cli")]
pub(crate) use entry::{Hashes, LedgerEntry};
pub(crate) use entry::{LibraryName, OutputPart, Recipe};
#[cfg(feature = "cli")]
pub(crate) use ledger::{Ledger, Lock};
pub(crate) use report::{Change, ChangeReport, Fate};
pub(crate) use survey::WriteMode;
#[cfg(feature = "cli")]
pub(crate) use survey::{Proposal, Survey};

use crate::Source;
use crate::edges::disk::resolved;
use crate::edges::pinned::LIBRARIES_FOLDER;

/// Capy's own folder in a project.
pub(crate) const OWN_FOLDER: &str = ".capy";
/// One file for each script that has written here.
pub(crate) const LEDGER_FOLDER: &str = ".capy/generated";
/// The scripts, and the libraries, that callers have sent as text.
pub(crate) const SCRIPTS_FOLDER: &str = ".capy/scripts";
/// The last text of each saved script that a caller has replaced.
const REPLACED_FOLDER: &str = ".capy/scripts/replaced";

/// If `path` leads into the saved scripts or the added libraries of a project, the rest of it.
pub(crate) fn below_shared_folder(path: &Path) -> Option<PathBuf> {
    let own: PathBuf = path.iter().skip_while(|part| *part != OWN_FOLDER).collect();
    [SCRIPTS_FOLDER, LIBRARIES_FOLDER].iter().find_map(|folder| own.strip_prefix(folder).ok()).map(Path::to_owned)
}

/// A saved script or library had no folder when it was sent, so its relative paths go on starting at `base`.
pub(crate) fn as_it_was_sent(source: Source<'static>, base: &Path) -> Source<'static> {
    let is_saved = source.path().and_then(Path::parent).is_some_and(|folder| folder.ends_with(SCRIPTS_FOLDER));
    if is_saved { source.in_folder(base) } else { source }
}

/// The resolved `path` as it is best shown: from the resolved `folder` if it lies there, else in full.
pub(crate) fn shown_from<'p>(folder: &Path, path: &'p Path) -> &'p Path {
    path.strip_prefix(folder).unwrap_or(path)
}

/// The way from the resolved `root` to `path`, spelled the same on every platform.
pub(crate) fn spelled_from(root: &Path, path: &Path) -> String {
    let way = pathdiff::diff_paths(path, root).unwrap_or_else(|| path.to_owned());
    if way.as_os_str().is_empty() { ".".into() } else { way.to_string_lossy().replace(MAIN_SEPARATOR, "/") }
}

/// Like [`resolved`], but a last part that is a link stays: the paths in a text start in the folder of the link.
fn resolved_folder(path: &Path) -> PathBuf {
    path.parent().zip(path.file_name()).map_or_else(|| resolved(path), |(folder, name)| resolved(folder).join(name))
}
