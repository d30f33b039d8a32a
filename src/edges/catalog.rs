//! Finds libraries by name, in the project, in the folders of `CAPY_LIBS` and among the bundled ones, and finds their
//! examples.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::disk::{repository_of, resolved};
use super::pinned;
use crate::engine::plumbing::bundled;
use crate::wording::{listed, nearest, quoted};
use crate::{Code, Diagnostic, Error, HostFile, Limits, Source};

pub use crate::engine::plumbing::bundled::MAIN_FILE;

/// The folder, beside a library, that holds its examples.
pub const EXAMPLES_FOLDER: &str = "examples";

/// The library, the name and the text of each bundled example.
static BUNDLED_EXAMPLES: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/bundled_examples.rs"));

/// A library that has been found but not read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its name, which is also the extension of its scripts.
    pub name: String,
    /// Its main file; `None` if it is bundled.
    pub path: Option<PathBuf>,
}

/// A script that shows how a library is used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// The name of its file, without the extension.
    pub name: String,
    /// Its text.
    pub script: String,
}

/// The library called `name`, as [`find_from`] the current folder.
pub fn find(name: &str) -> Option<Entry> {
    find_from(Path::new("."), name)
}

/// The library called `name`: one that was added to the project that holds `folder`, else `NAME.capy` or
/// `NAME/lib.capy` in a folder of `CAPY_LIBS`, else a bundled one.
pub fn find_from(folder: &Path, name: &str) -> Option<Entry> {
    if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', ':']) {
        return None;
    }
    let installed = || search_path().iter().flat_map(|folder| files_for(folder, name)).find(|path| path.is_file());
    let path = pinned::folder_for(folder).and_then(|folder| pinned::main_file(&folder, name)).or_else(installed);
    (path.is_some() || is_bundled(name)).then(|| Entry { name: name.to_owned(), path })
}

/// Where `folder` would hold the library `name`.
fn files_for(folder: &Path, name: &str) -> [PathBuf; 2] {
    [folder.join(format!("{name}.capy")), folder.join(name).join(MAIN_FILE)]
}

/// Whether a library of this name comes with Capy.
pub fn is_bundled(name: &str) -> bool {
    bundled::names().any(|known| known == name)
}

/// Every library that [`find`] knows: those on disk, then the bundled ones, each in order of name.
pub fn list() -> Vec<Entry> {
    list_from(Path::new("."))
}

/// The same for [`find_from`].
pub fn list_from(folder: &Path) -> Vec<Entry> {
    let names =
        pinned::folder_for(folder).into_iter().chain(search_path()).flat_map(|folder| entries(&folder)).filter_map(
            |path| {
                let name = path.file_name()?.to_str()?;
                Some(name.strip_suffix(".capy").unwrap_or(name).to_owned())
            },
        );
    let names: BTreeSet<String> = names.chain(bundled::names().map(str::to_owned)).collect();
    let mut found: Vec<Entry> = names.iter().filter_map(|name| find_from(folder, name)).collect();
    found.sort_by_key(|entry| entry.path.is_none());
    found
}

/// The library that an operator means by `word`: a file, a folder with a `lib.capy`, or a name. It is not confined.
pub fn locate(word: &Path) -> Result<Entry, Error> {
    locate_from(Path::new("."), word)
}

/// The same, with names as [`find_from`] has them. A path still starts at the current folder.
pub fn locate_from(folder: &Path, word: &Path) -> Result<Entry, Error> {
    let path = match fs::metadata(word) {
        Ok(metadata) if metadata.is_dir() => Some(word.join(MAIN_FILE)).filter(|path| path.is_file()),
        Ok(_) => Some(word.to_owned()),
        // Reading it says why it cannot be read.
        Err(_) if word.extension() == Some(OsStr::new("capy")) => Some(word.to_owned()),
        Err(_) => None,
    };
    let word = word.to_string_lossy();
    path.map(Entry::at).or_else(|| find_from(folder, &word)).ok_or_else(|| unknown(&word).into())
}

/// The error for a word that names no library.
pub fn unknown(name: &str) -> Diagnostic {
    let known = list();
    let names = || known.iter().map(|entry| entry.name.as_str());
    let help = match nearest(name, names()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => {
            let choices = std::iter::once("the path of a .capy file".to_owned()).chain(names().map(quoted));
            format!("a library is {}", listed(choices, "or"))
        }
    };
    Diagnostic::error(Code::Io, format!("there is no library {}", quoted(name))).with_help(help)
}

/// The library of a script: the one that its extension names, nearby or by [`find`], else a `lib.capy` nearby, else
/// the one that its extension names in a folder further up in the project.
///
/// Nearby is the script's folder and, for a script in `examples`, the folder above. The project is the git repository
/// or, if there is none, the current folder.
pub fn for_script(script: &Path) -> Option<Entry> {
    near_script(script).or_else(|| above_script(script))
}

/// Whether a script may include from the folder of the library that [`for_script`] has found for it. Not if that is
/// further up, where it could open a whole repository to a script that is run in a corner of it.
#[cfg(feature = "cli")]
pub(crate) fn shares_folder_with(script: &Path) -> bool {
    near_script(script).is_some()
}

fn above_script(script: &Path) -> Option<Entry> {
    let (name, start, here) = (script.extension()?.to_str()?, resolved(script.parent()?), resolved(Path::new(".")));
    let top = repository_of(&start).unwrap_or(&here);
    let mut files = start.ancestors().take_while(|folder| folder.starts_with(top)).flat_map(|it| files_for(it, name));
    // No link in a clone may make the file, or the folder from which it imports, one outside.
    let is_inside = |file: &Path| file.ancestors().take(2).all(|path| resolved(path).starts_with(top));
    let file = files.find(|file| file.is_file() && is_inside(file))?;
    Some(Entry::at(file.strip_prefix(&here).unwrap_or(&file)))
}

fn near_script(script: &Path) -> Option<Entry> {
    let folder = script.parent()?;
    let mut nearby = vec![folder.to_owned()];
    if folder_name(folder) == EXAMPLES_FOLDER {
        nearby.push(if folder.ends_with(EXAMPLES_FOLDER) { folder.parent()?.to_owned() } else { folder.join("..") });
    }
    let libraries_in = |file: &str| -> Vec<Entry> {
        nearby.iter().map(|folder| folder.join(file)).filter(|path| path.is_file()).map(Entry::at).collect()
    };
    let unnamed = libraries_in(MAIN_FILE);
    let named = script.extension().and_then(OsStr::to_str).and_then(|extension| {
        let files = libraries_in(&format!("{extension}.capy")).into_iter().chain(unnamed.iter().cloned());
        let mut candidates = files.chain(libraries_in(&format!("{extension}/{MAIN_FILE}")));
        candidates
            .find(|entry| entry.name == extension)
            .or_else(|| find_from(folder, extension))
            .or_else(|| find(extension))
    });
    named.or_else(|| unnamed.into_iter().next())
}

impl Entry {
    /// The library in a file. It is named after the file or, for `lib.capy`, after the folder; an added one keeps
    /// the name that it was given.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let name = match (pinned::split(&path), bundled::name_of(&path)) {
            (Some((_, added, _)), _) => added.to_owned(),
            (_, None) => path.parent().map(folder_name).unwrap_or_default(),
            (_, name) => lossy(name),
        };
        Self { name, path: Some(path) }
    }

    /// Reads the library's main file.
    pub fn source(&self, limits: &Limits) -> Result<Source<'static>, Error> {
        match &self.path {
            Some(path) => Source::read(path, limits.library_bytes),
            None => Source::bundled(&self.name),
        }
    }

    /// The text of the main file or, for a bundled library, of all its own files as one that loads anywhere.
    pub fn text(&self, limits: &Limits) -> Result<String, Error> {
        let Some(main) = bundled::find(None, &self.name).filter(|_| self.path.is_none()) else {
            return Ok(self.source(limits)?.text().to_owned());
        };
        let mut whole = String::new();
        inline(&main, &self.name, &mut BTreeSet::new(), &mut whole);
        Ok(whole)
    }

    /// The scripts that show how to use it. Those that must fail, and those that cannot be read, are left out.
    pub fn examples(&self) -> Vec<Example> {
        self.examples_where(|_| true)
    }

    /// The examples whose extension is the library's name. The folder may hold other files that are not for showing.
    pub fn named_examples(&self) -> Vec<Example> {
        self.examples_where(|path| path.extension() == Some(OsStr::new(&self.name)))
    }

    fn examples_where(&self, is_wanted: impl Fn(&Path) -> bool) -> Vec<Example> {
        if self.path.is_none() {
            let examples = BUNDLED_EXAMPLES.iter().filter(|(library, ..)| *library == self.name);
            return examples.map(|&(_, name, script)| Example { name: name.into(), script: script.into() }).collect();
        }
        let read = |path: PathBuf| {
            let script = Source::read(&path, Limits::default().script_bytes).ok()?;
            Some(Example { name: lossy(path.file_stem()), script: script.text().to_owned() })
        };
        let files = self.example_files().into_iter();
        files.filter(|path| is_wanted(path) && !path.with_extension("error").exists()).filter_map(read).collect()
    }

    /// The scripts in the `examples` folder beside the library, but for those named after another library there.
    pub fn example_files(&self) -> Vec<PathBuf> {
        let Some(library) = &self.path else { return Vec::new() };
        let is_example = |path: &PathBuf| {
            let (name, extension) = (lossy(path.file_name()), lossy(path.extension()));
            let is_other = name.starts_with('.') || name.starts_with("README") || name.ends_with('~');
            let is_foreign = extension != self.name && library.with_file_name(format!("{extension}.capy")).is_file();
            path.is_file() && !is_other && !is_foreign && !matches!(extension.as_str(), "expected" | "error")
        };
        entries(&library.with_file_name(EXAMPLES_FOLDER)).into_iter().filter(is_example).collect()
    }
}

/// Copies a bundled file into `whole`, with the files of its own folder in place of the lines that import them.
fn inline(file: &HostFile, library: &str, seen: &mut BTreeSet<String>, whole: &mut String) {
    for line in file.text.lines() {
        let path = line.strip_prefix("import \"").and_then(|rest| rest.split('"').next());
        let imported = path.and_then(|path| bundled::find(Path::new(&file.name).parent(), path));
        match imported.filter(|part| Path::new(&part.name).starts_with(bundled::folder_of(library))) {
            Some(part) if seen.insert(part.name.clone()) => {
                whole.push_str(&format!("\n# ---- {} ----\n\n", path.unwrap_or_default()));
                inline(&part, library, seen, whole);
                whole.push('\n');
            }
            Some(_) => {}
            None => whole.extend([line, "\n"]),
        }
    }
}

/// The folders of `CAPY_LIBS`.
pub fn search_path() -> Vec<PathBuf> {
    let folders = env::var_os("CAPY_LIBS").unwrap_or_default();
    env::split_paths(&folders).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

/// What a folder holds, in order of name; nothing if it cannot be read.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The last part of a folder's path, also where the path is empty or ends in a dot.
fn folder_name(folder: &Path) -> String {
    match folder.file_name() {
        None => lossy(Path::new(".").join(folder).canonicalize().unwrap_or_default().file_name()),
        name => lossy(name),
    }
}

fn lossy(part: Option<&OsStr>) -> String {
    part.unwrap_or_default().to_string_lossy().into_owned()
}
