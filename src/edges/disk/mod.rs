//! Puts output on disk: every path is checked before any file is written, and each file is replaced in one step.

#[cfg(feature = "mcp")]
mod diff;
mod replace;
mod target;

use std::collections::HashSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use replace::FileWriter;
#[cfg(feature = "mcp")]
pub(crate) use replace::remove;
use target::PathResolver;
pub(crate) use target::ResolvedPath;

use crate::wording::{clip, count};
use crate::{Code, Diagnostic, Error, FileMarks, Output, OutputPath};

/// Files that are to be written together.
#[derive(Default)]
pub struct Plan<'a> {
    entries: Vec<PlannedFile<'a>>,
    inputs: Vec<PathBuf>,
}

struct PlannedFile<'a> {
    /// The path as messages show it.
    path: PathBuf,
    /// The folder that it may not leave, and its path from there.
    confined: Option<(PathBuf, Relative<'a>)>,
    text: &'a str,
    marks: FileMarks,
}

/// A path below a folder, chosen by a library or a caller: an [`OutputPath`] or plain text.
#[derive(Clone, Copy)]
pub struct Relative<'a> {
    path: &'a str,
    origin: Option<&'a OutputPath>,
}

/// Where the operator wants the output of a run.
#[derive(Clone, Copy, Debug)]
pub struct Destination<'a> {
    /// The file for the main output, in place of the library's `output_file`.
    pub out: Option<&'a Path>,
    /// The folder for the library's `file` blocks.
    pub out_dir: Option<&'a Path>,
    /// The folder in which `output_file` starts, and which it may not leave.
    pub folder: &'a Path,
}

/// A file that now holds its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Written {
    /// Its path, as the plan was given it.
    pub path: PathBuf,
    /// Its size.
    pub bytes: usize,
    /// False if it held that text already, and was left alone.
    pub changed: bool,
}

/// A file that does not hold its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stale<'a> {
    /// Its path, as the plan was given it.
    pub path: PathBuf,
    /// What it holds; `None` if it is missing.
    pub old: Option<String>,
    /// What it should hold.
    pub new: &'a str,
}

impl<'a> Plan<'a> {
    /// Refuses to replace `path`, which the run has read.
    pub fn protect(&mut self, path: impl AsRef<Path>) {
        self.inputs.push(path.as_ref().to_owned());
    }

    /// Adds a file that the operator named. It may be anywhere, and may be a device such as `/dev/null`.
    pub fn add(&mut self, path: impl AsRef<Path>, text: &'a str) {
        self.entries.push(PlannedFile {
            path: path.as_ref().to_owned(),
            confined: None,
            text,
            marks: FileMarks::default(),
        });
    }

    /// Adds a regular file that must lie below `root` once links are resolved.
    pub fn add_under(&mut self, root: impl AsRef<Path>, path: impl Into<Relative<'a>>, text: &'a str) {
        self.add_marked(root, path, text, FileMarks::default());
    }

    /// Like [`add_under`](Self::add_under), for a file that may be a starter or executable.
    pub fn add_marked(
        &mut self,
        root: impl AsRef<Path>,
        path: impl Into<Relative<'a>>,
        text: &'a str,
        marks: FileMarks,
    ) {
        let (root, relative) = (root.as_ref(), path.into());
        let confined = Some((root.to_owned(), relative));
        self.entries.push(PlannedFile { path: root.join(relative.path), confined, text, marks });
    }

    /// Adds the files of a run and protects its includes. Gives back the main output if it goes to no file.
    pub fn add_output(&mut self, output: &'a Output, destination: Destination<'_>) -> Result<Option<&'a str>, Error> {
        output.included.iter().for_each(|path| self.protect(path));
        for file in &output.files {
            let root = destination.out_dir.ok_or_else(|| {
                Diagnostic::error(Code::Path, "this library writes several files, so it needs --out-dir")
                    .with_help("name their folder with `--out-dir DIR`")
            })?;
            self.add_marked(root, &file.path, &file.text, file.marks);
        }
        match (output.main.as_deref(), destination.out, &output.main_path) {
            (Some(text), Some(out), _) => self.add(out, text),
            (Some(text), None, Some(path)) => self.add_under(destination.folder, path, text),
            (main, ..) => return Ok(main),
        }
        Ok(None)
    }

    /// Whether it holds no file.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Writes the files that differ from their text, in order. If one fails, the error lists those written before it.
    pub fn write(&self) -> Result<Vec<Written>, Error> {
        self.write_where(&self.check()?, |index, target| !self.entries[index].is_done(target))
    }

    /// Writes the files for whose index `is_due` holds. `targets` is what [`check`](Self::check) gave.
    pub(crate) fn write_where(
        &self,
        targets: &[ResolvedPath],
        is_due: impl Fn(usize, &ResolvedPath) -> bool,
    ) -> Result<Vec<Written>, Error> {
        let mut writer = FileWriter::default();
        let mut written = Vec::with_capacity(self.entries.len());
        for (index, (entry, target)) in self.entries.iter().zip(targets).enumerate() {
            let changed = is_due(index, target);
            if changed && let Err(error) = writer.replace(target, entry.text, entry.marks.is_executable) {
                return Err(entry.refuse(Code::Io, error).with_help(account(&written)).into());
            }
            written.push(Written { path: entry.path.clone(), bytes: entry.text.len(), changed });
        }
        Ok(written)
    }

    /// The files that [`write`](Self::write) would change.
    pub fn stale(&self) -> Result<Vec<Stale<'a>>, Error> {
        let differing = self.entries.iter().zip(self.check()?).filter(|(entry, target)| !entry.is_done(target));
        let describe = |(entry, target): (&PlannedFile<'a>, ResolvedPath)| {
            let old = target.read().map_err(|error| super::host::unreadable(&entry.name(), &error))?;
            let old = old.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
            Ok(Stale { path: entry.path.clone(), old, new: entry.text })
        };
        differing.map(describe).collect()
    }

    /// Where each file leads, in the order in which they were added.
    pub(crate) fn check(&self) -> Result<Vec<ResolvedPath>, Diagnostic> {
        let mut resolver = PathResolver::default();
        let targets = self.entries.iter().map(|entry| {
            let target = match &entry.confined {
                Some((root, relative)) => resolver.under(root, Path::new(relative.path)),
                None => resolver.anywhere(&entry.path),
            };
            target.map_err(|error| match error.kind() {
                std::io::ErrorKind::NotADirectory => entry
                    .refuse(Code::Path, "a file stands where it needs a folder")
                    .with_help("move or delete that file, then run again"),
                _ => entry.refuse(Code::Path, error),
            })
        });
        let targets: Vec<ResolvedPath> = targets.collect::<Result<_, _>>()?;

        let inputs = self.inputs.iter().filter(|_| !targets.is_empty());
        let inputs: HashSet<PathBuf> = inputs.filter_map(|path| path.canonicalize().ok()).collect();
        let mut taken = HashSet::with_capacity(targets.len());
        for (entry, target) in self.entries.iter().zip(&targets) {
            if inputs.contains(&target.path) {
                return Err(entry.refuse(Code::Path, "it is an input of this run"));
            }
            if !taken.insert(target.path.as_path()) {
                return Err(entry.refuse(Code::Path, "another output goes to the same file"));
            }
        }
        for (entry, target) in self.entries.iter().zip(&targets) {
            if target.path.ancestors().skip(1).any(|folder| taken.contains(folder)) {
                return Err(entry.refuse(Code::Path, "another output is a file where this one needs a folder"));
            }
        }
        Ok(targets)
    }
}

impl PlannedFile<'_> {
    fn is_done(&self, target: &ResolvedPath) -> bool {
        self.marks.is_starter && target.existing.is_some() || target.holds(self.text) && target.has_mode(self.marks)
    }

    fn name(&self) -> String {
        clip(&self.path.to_string_lossy(), 300).into_owned()
    }

    fn refuse(&self, code: Code, reason: impl Display) -> Diagnostic {
        let diagnostic = Diagnostic::error(code, format!("cannot write `{}`: {reason}", self.name()));
        match self.confined.as_ref().and_then(|(_, relative)| relative.origin) {
            Some(origin) if code == Code::Path => origin.locate(diagnostic),
            _ => diagnostic,
        }
    }
}

/// `path` in full and with its links resolved, as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    target::resolve(&path).or_else(|_| std::path::absolute(&path)).unwrap_or(path)
}

/// The top folder of the git working tree that holds the resolved `path`.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

impl Stale<'_> {
    /// Whether it differs only by the CRLF or the byte-order mark that a checkout can give a file.
    pub fn is_only_checked_out(&self) -> bool {
        self.old.as_ref().is_some_and(|old| crate::Source::from(old).text() == self.new)
    }

    /// A unified diff from what the file holds to what it should.
    #[cfg(feature = "mcp")]
    pub fn diff(&self) -> String {
        let (path, old) = (self.path.display(), self.old.as_deref().unwrap_or_default());
        let remark = if self.old.is_none() { " (missing)" } else { "" };
        format!("--- {path}{remark}\n+++ {path}\n{}", diff::hunks(old, self.new))
    }
}

/// Says what a failed write has left behind.
fn account(written: &[Written]) -> String {
    let changed = written.iter().filter(|file| file.changed);
    let names: Vec<String> = changed.map(|file| format!("`{}`", file.path.display())).collect();
    match names.len() {
        0 => "no file was written".to_owned(),
        number => format!("wrote {} before it, and changed no other: {}", count(number, "file"), names.join(", ")),
    }
}

impl<'a> From<&'a OutputPath> for Relative<'a> {
    fn from(path: &'a OutputPath) -> Self {
        Self { path: path.as_str(), origin: Some(path) }
    }
}

impl<'a> From<&'a str> for Relative<'a> {
    fn from(path: &'a str) -> Self {
        Self { path, origin: None }
    }
}

impl<'a> From<&'a String> for Relative<'a> {
    fn from(path: &'a String) -> Self {
        path.as_str().into()
    }
}
