//! A library together with all that went into it, which is what a cache, a reload and a record each need.

use std::path::PathBuf;
use std::sync::Arc;

use super::Config;
use super::tape::{Read, Recorder};
use crate::{Cancel, Error, Host, Library, Source, SystemHost};

/// Who chose a library, which decides how far it is trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Chooser {
    /// A caller sent its text or named its path.
    Caller,
    /// It is in `CAPY_LIBS`, so it may import from its own folder.
    Installed,
    /// It is bundled or named on the command line, so it may also write the hidden paths that it spells out.
    Trusted,
}

/// One attempt to compile a library.
pub(super) struct Loaded {
    pub origin: Chooser,
    pub source: Source<'static>,
    pub imports: Vec<Read>,
    pub library: Result<Library, Error>,
    host: Arc<dyn Host>,
}

impl Loaded {
    pub fn new(source: Source<'static>, origin: Chooser, config: &Config, cancel: Cancel) -> Arc<Self> {
        let own_folder = source.folder().filter(|_| origin != Chooser::Caller);
        let host = if origin == Chooser::Trusted { config.operator_host() } else { config.host() };
        let host = Arc::new(own_folder.into_iter().fold(host, SystemHost::workspace));
        let recorder = Recorder::new(host.clone(), config.limits.memory_bytes.max(config.limits.library_bytes));
        let builder = config.library_builder().host(recorder.clone());
        let library = builder.cancel(cancel).load(source.clone());
        Arc::new(Self { origin, source, imports: recorder.finish(), library, host })
    }

    pub fn library(&self) -> Result<&Library, Error> {
        self.library.as_ref().map_err(Error::clone)
    }

    pub fn id(&self) -> Option<&str> {
        self.library.as_ref().ok().map(Library::id)
    }

    /// Whether compiling `source` now would give the same library. Contents are compared, as times can lie.
    pub fn is_current(&self, source: &Source<'_>, origin: Chooser) -> bool {
        let own = &self.source;
        (self.origin, own.name(), own.path(), own.text()) == (origin, source.name(), source.path(), source.text())
            && self.imports.iter().all(|import| import.holds(&*self.host))
    }

    /// The files that it imports, or tried to.
    pub fn imported_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.imports.iter().filter_map(Read::path)
    }
}
