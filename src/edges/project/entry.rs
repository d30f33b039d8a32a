//! What the ledger holds for one script, and its text.
//!
//! Each line is a word and JSON strings. The markers of a merge conflict are passed over, and a file may have several
//! hashes, so whatever git makes of two versions of an entry can be read.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use serde_json::Value;

use crate::OutputPath;
use crate::engine::plumbing::has_secret;

const FORMAT: u32 = 1;
const HEADING: &str = "# What Capy has written, so that it can tell its own files from yours. Commit this file.";
const HASH_DIGITS: usize = 32;
/// What stands for an argument that looks like a secret.
const WITHHELD: &str = "[not recorded]";

/// How a script is run. Runs with one recipe share an entry. Paths start at the ledger's root.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Recipe {
    /// `None` if it came through a pipe, as a library too can.
    pub script: Option<String>,
    pub library: Option<LibraryName>,
    /// The function that a typed tool called. The script is then its inputs, as JSON.
    pub function: Option<String>,
    pub arguments: Vec<String>,
    pub part: OutputPart,
    /// The file or the folder to which that part of the output goes.
    pub place: String,
}

/// How a library is found again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum LibraryName {
    Catalog(String),
    Path(String),
}

/// A part of the output of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OutputPart {
    /// The main output, which goes to a file that was named for it.
    Main,
    /// The main output, which goes to the library's `output_file` in a folder.
    OutputFile,
    /// The files of the `file` blocks.
    #[default]
    Files,
    /// Both of the last two.
    All,
}

const PARTS: [(OutputPart, &str); 4] = [
    (OutputPart::Main, "out"),
    (OutputPart::OutputFile, "output-file-in"),
    (OutputPart::Files, "out-dir"),
    (OutputPart::All, "all-in"),
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct LedgerEntry {
    pub recipe: Recipe,
    pub library_id: String,
    pub is_classic: bool,
    /// If a caller of a server made it, the folder in which that caller's relative paths started.
    pub caller_folder: Option<String>,
    /// The script and the library, if Capy saved them.
    pub saved: BTreeMap<String, Hashes>,
    /// A starter has no hash.
    pub files: BTreeMap<String, Hashes>,
}

/// The texts that count as Capy's own for a file: one, or more during a write and after a merge.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Hashes(pub BTreeSet<String>);

impl Hashes {
    pub fn of(text: &str) -> Self {
        Self(BTreeSet::from([hash(text)]))
    }

    /// Whether a file with this text is unedited. A checkout may have given it CRLF or a byte-order mark.
    pub fn cover(&self, text: &str) -> bool {
        self.has(text) || self.has(crate::Source::from(text).text())
    }

    pub fn has(&self, text: &str) -> bool {
        self.0.contains(&hash(text))
    }
}

pub(super) fn hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..HASH_DIGITS].to_owned()
}

impl OutputPart {
    pub fn has_output_file(self) -> bool {
        matches!(self, Self::OutputFile | Self::All)
    }
}

/// A record is committed, so it holds no argument such as `--password=x`, or the one after `--token`.
pub(super) fn without_secrets(arguments: &[String]) -> Vec<String> {
    let before = std::iter::once("").chain(arguments.iter().map(String::as_str));
    let recorded = |(before, argument): (&str, &String)| {
        let follows_option = before.starts_with("--") && !before.contains(['=', ' ']) && !has_secret(before);
        let is_secret = has_secret(argument) || follows_option && has_secret(&format!("{before} {argument}"));
        if is_secret { WITHHELD.to_owned() } else { argument.clone() }
    };
    before.zip(arguments).map(recorded).collect()
}

impl Recipe {
    /// Whether one of its arguments has been left out as a secret.
    pub fn lacks_secret(&self) -> bool {
        self.arguments.iter().any(|argument| argument == WITHHELD)
    }

    /// The path from the root of the file that the library calls `own_path`.
    pub fn path_of(&self, own_path: Option<&OutputPath>) -> String {
        match own_path {
            Some(path) if self.place == "." => path.to_string(),
            Some(path) => format!("{}/{path}", self.place),
            None => self.place.clone(),
        }
    }
}

impl LedgerEntry {
    /// The error is why not. It quotes nothing, since a link may have put any file in the ledger.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (mut entry, mut has_format) = (Self::default(), false);
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            if line.is_empty() || line.starts_with(['#', '<', '|', '=', '>']) {
                continue;
            }
            let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
            if let ("format", Ok(format)) = (word, rest.parse::<u32>()) {
                if format != FORMAT {
                    return Err(format!("it has format {format}, and this version of Capy reads format {FORMAT}"));
                }
                has_format = true;
                continue;
            }
            let values = serde_json::Deserializer::from_str(rest).into_iter().collect::<Result<Vec<String>, _>>();
            let read = values.ok().filter(|_| has_format).and_then(|values| entry.read_line(word, &values));
            read.ok_or_else(|| format!("line {number} is not valid"))?;
        }
        if entry.recipe.place.is_empty() { Err("it does not say where the output goes".into()) } else { Ok(entry) }
    }

    fn read_line(&mut self, word: &str, values: &[String]) -> Option<()> {
        let is_allowed = |path: &str| OutputPath::fault(path).is_none();
        match (word, values) {
            ("script", [path]) => self.recipe.script = Some(path.clone()),
            ("library", [name]) => self.recipe.library = Some(LibraryName::Catalog(name.clone())),
            ("library-file", [path]) => self.recipe.library = Some(LibraryName::Path(path.clone())),
            ("function", [name]) => self.recipe.function = Some(name.clone()),
            ("arguments", _) => self.recipe.arguments = values.to_vec(),
            ("library-id", [id]) => self.library_id = id.clone(),
            ("classic", []) => self.is_classic = true,
            ("called-from", [folder]) => self.caller_folder = Some(folder.clone()),
            ("saved", [path, hashes @ ..]) => self.saved.entry(path.clone()).or_default().0.extend(hashes.to_vec()),
            ("file" | "starter", [path, hashes @ ..]) if is_allowed(path) => {
                self.files.entry(path.clone()).or_default().0.extend(hashes.to_vec());
            }
            (_, [place]) if place == "." || is_allowed(place) => {
                self.recipe.part = PARTS.iter().find(|(_, known)| *known == word)?.0;
                self.recipe.place = place.clone();
            }
            _ => return None,
        }
        Some(())
    }
}

fn line<'v>(out: &mut fmt::Formatter<'_>, word: &str, values: impl IntoIterator<Item = &'v String>) -> fmt::Result {
    out.write_str(word)?;
    values.into_iter().try_for_each(|value| write!(out, " {}", Value::from(value.as_str())))?;
    writeln!(out)
}

impl Display for Recipe {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.script.iter().try_for_each(|path| line(out, "script", [path]))?;
        self.library.iter().try_for_each(|library| match library {
            LibraryName::Catalog(name) => line(out, "library", [name]),
            LibraryName::Path(path) => line(out, "library-file", [path]),
        })?;
        self.function.iter().try_for_each(|name| line(out, "function", [name]))?;
        if !self.arguments.is_empty() {
            line(out, "arguments", &self.arguments)?;
        }
        PARTS.iter().filter(|(part, _)| *part == self.part).try_for_each(|(_, word)| line(out, word, [&self.place]))
    }
}

impl Display for LedgerEntry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{HEADING}\nformat {FORMAT}\n{}", self.recipe)?;
        if self.is_classic {
            line(out, "classic", [])?;
        }
        self.caller_folder.iter().try_for_each(|folder| line(out, "called-from", [folder]))?;
        line(out, "library-id", [&self.library_id])?;
        let saved = self.saved.iter().map(|file| ("saved", file));
        let files = self.files.iter().map(|file| (if file.1.0.is_empty() { "starter" } else { "file" }, file));
        saved.chain(files).try_for_each(|(word, (path, hashes))| {
            // Git merges changes to two lines only if another stands between them.
            writeln!(out)?;
            line(out, word, [path].into_iter().chain(&hashes.0))
        })
    }
}
