//! Reads the files and streams that an operator or a program names. No grant is needed for these.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::SystemHost;
use crate::edges::pinned;
use crate::engine::plumbing::Limit;
use crate::{Code, Diagnostic, Error, Library, Limits, Source};

impl Source<'static> {
    /// Reads a file that the operator named. The path is not confined to a workspace.
    pub fn read(path: &Path, max_bytes: usize) -> Result<Self, Error> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| unreadable(&name, &error))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        let source = Self::from_bytes(&name, read_bounded(&name, file, size, max_bytes)?)?;
        let source = path.parent().into_iter().fold(source, Self::in_folder);
        let Ok(path) = path.canonicalize() else { return Ok(source) };
        pinned::verify(&path, source.text())?;
        Ok(source.with_path(path))
    }

    /// Reads a stream, such as standard input, to its end.
    pub fn from_reader(name: &str, reader: impl Read, max_bytes: usize) -> Result<Self, Error> {
        Self::from_bytes(name, read_bounded(name, reader, 0, max_bytes)?)
    }
}

impl Library {
    /// Loads a library whose imports, and whose scripts' includes, may lead anywhere below its own folder.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let source = Source::read(path.as_ref(), Limits::default().library_bytes)?;
        let host = SystemHost::default().workspace(source.folder().unwrap_or(Path::new(".")));
        Self::builder().host(Arc::new(host)).load(source)
    }
}

pub(super) fn read_bounded(name: &str, reader: impl Read, size: u64, max_bytes: usize) -> Result<Vec<u8>, Diagnostic> {
    let too_large = || {
        let [library, script, memory] = [Limit::Library, Limit::Script, Limit::Memory];
        Diagnostic::error(Code::Limit, format!("`{name}` is larger than the limit of {max_bytes} bytes")).with_help(
            format!("the limits are {library} for a library, {script} for a script and {memory} for `read_file`"),
        )
    };
    let size = usize::try_from(size).ok().filter(|&size| size <= max_bytes).ok_or_else(too_large)?;
    let mut bytes = Vec::with_capacity(size + 1);
    let bound = (max_bytes as u64).saturating_add(1);
    reader.take(bound).read_to_end(&mut bytes).map_err(|error| unreadable(name, &error))?;
    if bytes.len() > max_bytes { Err(too_large()) } else { Ok(bytes) }
}

pub(crate) fn unreadable(name: &str, error: &std::io::Error) -> Diagnostic {
    Diagnostic::error(Code::Io, format!("cannot read `{name}`: {error}"))
}
