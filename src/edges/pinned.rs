//! The libraries that `capy lib add` has copied into a project, each with a pin: where it is from, and its hashes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::edges::disk::{repository_of, resolved};
use crate::{Code, Diagnostic, OutputPath, Source, catalog};

/// Holds the folder `NAME` and the pin `NAME.json` of each library.
pub(crate) const LIBRARIES_FOLDER: &str = ".capy/libraries";
pub(crate) const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pin {
    pub format: u32,
    pub url: String,
    /// The branch, tag or commit that an update follows. `None` is the repository's default branch.
    pub revision: Option<String>,
    pub commit: String,
    /// The library's main file in the repository.
    pub path: String,
    /// The same file in the copy.
    pub main: String,
    /// The hash of each file of the copy.
    pub files: BTreeMap<String, String>,
}

impl Pin {
    /// `None` if the libraries in `folder` have no pin of that name.
    pub fn read(folder: &Path, name: &str) -> Result<Option<Self>, Diagnostic> {
        let path = folder.join(pin_file(name));
        if !folder.ends_with(LIBRARIES_FOLDER) || !path.is_file() {
            return Ok(None);
        }
        let fault = |reason: String| {
            Diagnostic::error(Code::Io, format!("cannot read the pin `{}`: {reason}", path.display()))
                .with_help("restore it, or delete it with its folder and add the library again")
        };
        let text = Source::from(std::fs::read_to_string(&path).map_err(|error| fault(error.to_string()))?);
        // The words of a parser could quote a file to which a link leads.
        let invalid = || fault("it is not valid".into());
        let json: serde_json::Value = serde_json::from_str(text.text()).map_err(|_| invalid())?;
        if let Some(format) = json["format"].as_u64().filter(|format| *format != u64::from(FORMAT)) {
            return Err(fault(format!("it has format {format}, and this version of Capy reads format {FORMAT}")));
        }
        let pin: Self = serde_json::from_value(json).map_err(|_| invalid())?;
        let is_sound =
            pin.files.contains_key(&pin.main) && pin.files.keys().all(|path| OutputPath::fault(path).is_none());
        if is_sound { Ok(Some(pin)) } else { Err(invalid()) }
    }
}

pub(crate) fn pin_file(name: &str) -> String {
    format!("{name}.json")
}

/// The same for a checkout with CRLF.
pub(crate) fn hash(text: &str) -> String {
    blake3::hash(Source::from(text).text().as_bytes()).to_string()
}

/// The added libraries of the project that holds `start`, as seen from the current folder.
pub(crate) fn folder_for(start: &Path) -> Option<PathBuf> {
    let start = resolved(start);
    let top = repository_of(&start);
    let above = start.ancestors().take_while(|folder| top.is_none_or(|top| folder.starts_with(top)));
    let folder = above
        .map(|folder| folder.join(LIBRARIES_FOLDER))
        .find(|folder| folder.is_dir() && resolved(folder) == *folder)?;
    Some(folder.strip_prefix(resolved(Path::new("."))).map_or_else(|_| folder.clone(), Path::to_owned))
}

/// The main file of the library `name` among those in `folder`. No clone can pose as a bundled library.
pub(crate) fn main_file(folder: &Path, name: &str) -> Option<PathBuf> {
    // If the pin is broken, reading the file says so.
    let main = Pin::read(folder, name).map_or_else(|_| Some(catalog::MAIN_FILE.into()), |pin| Some(pin?.main))?;
    // Nor can a link in it make a name stand for a file elsewhere.
    Some(folder.join(name).join(main))
        .filter(|path| !catalog::is_bundled(name) && resolved(path).starts_with(resolved(folder)))
}

/// If the file at `path` is part of an added library: the folder of libraries, the library's name, and the rest.
pub(crate) fn split(path: &Path) -> Option<(&Path, &str, &Path)> {
    let folder = path.ancestors().find(|folder| folder.ends_with(LIBRARIES_FOLDER))?;
    let mut parts = path.strip_prefix(folder).ok()?.iter();
    Some((folder, parts.next()?.to_str()?, parts.as_path())).filter(|(.., rest)| !rest.as_os_str().is_empty())
}

/// Refuses a file of an added library that is not as it was pinned. `path` is resolved.
pub(crate) fn verify(path: &Path, text: &str) -> Result<(), Diagnostic> {
    let Some((folder, name, rest)) = split(path) else { return Ok(()) };
    let Some(pin) = Pin::read(folder, name)? else { return Ok(()) };
    let file = rest.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if pin.files.get(&file) == Some(&hash(text)) {
        return Ok(());
    }
    let help = format!(
        "to change it, write a library of your own that has `import \"{name}\"`; `capy lib update {name} --force` \
         fetches it again"
    );
    Err(Diagnostic::error(Code::Import, format!("`{file}` of the library `{name}` is not as it was pinned"))
        .with_help(help))
}
