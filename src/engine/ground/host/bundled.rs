//! The files of the libraries that come with Capy, and the paths that reach them.

use std::ffi::OsStr;
use std::path::Path;

use crate::engine::ground::diagnostic::{Code, Diagnostic, Error, listed, quoted};
use crate::engine::ground::host::HostFile;
use crate::engine::ground::source::Source;

/// What starts the name of a bundled file, as in `bundled:postgres/lib.capy`.
const PREFIX: &str = "bundled:";

/// The file of a library that is named after its folder.
pub const MAIN_FILE: &str = "lib.capy";

/// Each path below `libraries/`, with its text.
static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/bundled_files.rs"));

/// The names of the libraries. A folder without a main file only holds what others import.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    FILES
        .iter()
        .filter_map(|(path, _)| path.split_once('/').filter(|(_, file)| *file == MAIN_FILE))
        .map(|(name, _)| name)
}

pub(crate) fn folder_of(library: &str) -> String {
    format!("{PREFIX}{library}")
}

pub(crate) fn is_bundled(path: &Path) -> bool {
    inside(path).is_some()
}

impl Source<'_> {
    /// For a file that comes with Capy, its path among the bundled libraries, such as `postgres/lib.capy`.
    pub fn bundled_path(&self) -> Option<String> {
        let main = || Some(format!("{}/{MAIN_FILE}", inside(self.folder()?)?));
        inside(self.name().as_ref()).map(str::to_owned).or_else(main)
    }
}

fn inside(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix(PREFIX)
}

/// Whether `path` is a library's name, such as `postgres`.
pub(crate) fn is_name(path: &str) -> bool {
    !path.is_empty() && !path.contains(['.', '/', '\\', ':'])
}

/// Whether `path` is a file in the folder of a named library, such as `shared/names.capy`.
pub(crate) fn starts_with_name(path: &str) -> bool {
    path.split_once('/').is_some_and(|(name, _)| is_name(name))
}

/// The file that `path` means in a text whose folder is `folder`: beside that text if it is bundled, or else by name.
pub(crate) fn find(folder: Option<&Path>, path: &str) -> Option<HostFile> {
    let beside = folder.and_then(inside).and_then(|folder| at(&format!("{folder}/{path}")));
    beside.or_else(|| match path {
        name if is_name(name) => at(&format!("{name}/{MAIN_FILE}")),
        _ => at(path).filter(|_| starts_with_name(path)),
    })
}

fn at(path: &str) -> Option<HostFile> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => parts.truncate(parts.len().checked_sub(1)?),
            _ => parts.push(part),
        }
    }
    let path = parts.join("/");
    let (_, text) = FILES.iter().find(|(known, _)| *known == path)?;
    let name = format!("{PREFIX}{path}");
    Some(HostFile { path: name.clone().into(), name, text: (*text).to_owned() })
}

impl Source<'static> {
    /// The main file of a library that comes with Capy.
    ///
    /// ```
    /// let postgres = capy::Library::new(capy::Source::bundled("postgres")?)?;
    /// # Ok::<(), capy::Error>(())
    /// ```
    pub fn bundled(name: &str) -> Result<Self, Error> {
        let unknown = || {
            let error = Diagnostic::error(Code::Io, format!("there is no bundled library {}", quoted(name)));
            error.with_help(format!("they are {}", listed(names().map(quoted), "and")))
        };
        let main = names().find(|&known| known == name).and_then(|name| find(None, name)).ok_or_else(unknown)?;
        Ok(Self::new(format!("{name}.capy"), main.text).in_folder(folder_of(name)))
    }
}

/// What the library in a file is called: as the file is or, for `lib.capy`, as its folder is.
pub(crate) fn name_of(file: &Path) -> Option<&OsStr> {
    if file.ends_with(MAIN_FILE) { file.parent()?.file_name() } else { file.file_stem() }
}
