//! Works out which file a path leads to, and whether it may be written, without changing anything.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf, is_separator};

use crate::FileMarks;

/// The bounds of common file systems. Checking them first keeps a long name from failing after other files are written.
const LONGEST_NAME: usize = 255;
const LONGEST_PATH: usize = 4095;

/// Names for the open files of this process. One may lead to a log that holds other text, so it is never replaced.
const DESCRIPTORS: &[&str] = &["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];

pub(crate) struct ResolvedPath {
    /// The folder that the write is confined to. Like the path of a file it is free of links, and need not exist.
    pub root: PathBuf,
    pub path: PathBuf,
    /// The regular file that is there now.
    pub existing: Option<Metadata>,
    /// Whether it is a device or a descriptor that the operator named, and so is added to in place.
    pub is_stream: bool,
}

impl ResolvedPath {
    pub fn read(&self) -> io::Result<Option<Vec<u8>>> {
        self.existing.as_ref().map(|_| fs::read(&self.path)).transpose()
    }

    /// Whether the file that is there has the permissions that `marks` ask for.
    pub fn has_mode(&self, marks: FileMarks) -> bool {
        !marks.is_executable || self.existing.as_ref().is_some_and(is_executable)
    }

    pub fn holds(&self, text: &str) -> bool {
        self.existing.as_ref().is_some_and(|metadata| metadata.len() == text.len() as u64)
            && self.read().is_ok_and(|bytes| bytes.as_deref() == Some(text.as_bytes()))
    }
}

/// Resolves paths, and remembers folders, since thousands of files share a few.
#[derive(Default)]
pub(super) struct PathResolver {
    folders: HashMap<PathBuf, PathBuf>,
}

impl PathResolver {
    pub fn anywhere(&mut self, path: &Path) -> io::Result<ResolvedPath> {
        let is_stream = DESCRIPTORS.iter().any(|name| path.starts_with(name)) || is_character_device(path);
        let path = if is_stream { path.to_owned() } else { self.file(path)? };
        let existing = if is_stream { None } else { inspect(&path)? };
        Ok(ResolvedPath { root: path.parent().unwrap_or(&path).to_owned(), path, existing, is_stream })
    }

    pub fn under(&mut self, root: &Path, relative: &Path) -> io::Result<ResolvedPath> {
        if !relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(io::Error::other("the path is absolute or has a `..` part"));
        }
        let (path, root) = (self.file(&root.join(relative))?, self.folder(root)?);
        if !path.starts_with(&root) || path == root {
            return Err(io::Error::other("a symbolic link leads out of the output folder"));
        }
        if path.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
            return Err(io::Error::other("it leads into `.git`, which belongs to git"));
        }
        Ok(ResolvedPath { existing: inspect(&path)?, root, path, is_stream: false })
    }

    fn file(&mut self, path: &Path) -> io::Result<PathBuf> {
        if path.as_os_str().len() > LONGEST_PATH || path.iter().any(|part| part.len() > LONGEST_NAME) {
            return Err(io::Error::other("the path is too long"));
        }
        let spelling = path.to_string_lossy();
        let last = spelling.rsplit(is_separator).next().unwrap_or_default();
        let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), matches!(last, "" | ".")) else {
            return Err(io::Error::other("the path names a folder, not a file"));
        };
        let path = self.folder(folder)?.join(name);
        match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(path),
            _ => resolve(&path),
        }
    }

    fn folder(&mut self, folder: &Path) -> io::Result<PathBuf> {
        if let Some(resolved) = self.folders.get(folder) {
            return Ok(resolved.clone());
        }
        let resolved = resolve(&Path::new(".").join(folder))?;
        self.folders.insert(folder.to_owned(), resolved.clone());
        Ok(resolved)
    }
}

/// Like `canonicalize`, for a path whose last parts, or the targets of whose links, may not exist yet.
/// A cycle of links fails with another error than `NotFound`, so the recursion ends.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(error), Some(folder), Some(name)) if error.kind() == ErrorKind::NotFound => {
            let folder = resolve(folder)?;
            let path = folder.join(name);
            path.read_link().map_or(Ok(path), |target| resolve(&folder.join(target)))
        }
        (resolved, ..) => resolved,
    }
}

/// What is at `path`. It must be nothing or a regular file.
fn inspect(path: &Path) -> io::Result<Option<Metadata>> {
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => Ok(Some(metadata)),
        Ok(metadata) if metadata.is_dir() => Err(io::Error::other("it is a folder")),
        Ok(_) => Err(io::Error::other("it is not a regular file")),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

#[cfg(unix)]
fn is_character_device(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| std::os::unix::fs::FileTypeExt::is_char_device(&metadata.file_type()))
}

#[cfg(not(unix))]
fn is_character_device(_: &Path) -> bool {
    false
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    true
}
