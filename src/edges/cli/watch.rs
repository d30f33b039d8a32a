//! `capy run --watch`: runs again whenever a file that the last run asked for is saved.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use super::Shared;
use crate::edges::mcp::lock;
use crate::edges::mcp::watch::Watcher;
use crate::{Code, Error, Host, Refusal, Reply, Request, SystemHost};

/// The files that a run has asked for, found or not, each with its time of change just before it was read.
#[derive(Clone, Default)]
pub(super) struct WatchedFiles(Arc<Mutex<BTreeMap<PathBuf, Option<SystemTime>>>>);

impl WatchedFiles {
    pub fn note(&self, path: PathBuf) {
        lock(&self.0).entry(path).or_insert_with_key(modified);
    }

    /// A host that notes each file before `host` reads it.
    pub fn recording(&self, host: SystemHost) -> Arc<dyn Host> {
        Arc::new(WatchingHost { inputs: self.clone(), host })
    }

    fn take(&self) -> BTreeMap<PathBuf, Option<SystemTime>> {
        std::mem::take(&mut *lock(&self.0))
    }
}

struct WatchingHost {
    inputs: WatchedFiles,
    host: SystemHost,
}

impl Host for WatchingHost {
    fn answer(&self, request: &Request) -> Result<Reply, Refusal> {
        if let Request::Source { folder, path, .. } | Request::File { folder, path, .. } = request {
            self.inputs.note(folder.clone().unwrap_or_default().join(path));
        }
        self.host.answer(request)
    }
}

/// Repeats `run` until it returns false. Its errors are reported, and end nothing.
pub(super) fn repeat(shared: &Shared, run: impl Fn(&WatchedFiles) -> Result<bool, Error>) -> Result<(), Error> {
    let failed = |error| Error::new(Code::Io, format!("cannot watch for changes: {error}"));
    let mut watcher = Watcher::new().map_err(failed)?;
    let inputs = WatchedFiles::default();
    loop {
        match run(&inputs) {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(error) => shared.report(&error),
        }
        let files = inputs.take();
        watcher.watch(files.keys()).map_err(failed)?;
        // A file that was saved before its watch began sends no event.
        if files.iter().all(|(path, time)| modified(path) == *time) {
            shared.status("watching for changes; Ctrl-C stops");
            watcher.wait();
        }
    }
}

fn modified(path: &impl AsRef<std::path::Path>) -> Option<SystemTime> {
    std::fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}
