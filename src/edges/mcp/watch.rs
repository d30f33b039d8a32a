//! Waits for files to be saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::lock;

/// A save is over once the files have been left alone for this long.
const QUIET: Duration = Duration::from_millis(60);
/// A file that never rests is reported this often.
const PATIENCE: Duration = Duration::from_millis(500);

/// Watches a set of files through their folders, so that it follows a save by rename and sees a missing file appear.
pub(crate) struct Watcher {
    backend: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
    files: Arc<Mutex<Vec<PathBuf>>>,
    changes: mpsc::Receiver<()>,
}

impl Watcher {
    pub fn new() -> notify::Result<Self> {
        let files = Arc::new(Mutex::new(Vec::<PathBuf>::new()));
        let watched = files.clone();
        let (changed, changes) = mpsc::sync_channel(1);
        let backend = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let files = lock(&watched);
            // After an error any file may have changed.
            if event.map_or(true, |event| concerns(&event, &files)) {
                let _ = changed.try_send(());
            }
        })?;
        Ok(Self { backend, folders: BTreeSet::new(), files, changes })
    }

    /// Replaces the set of files. Call it again after each change, as a link or a folder may have been replaced too.
    pub fn watch(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> notify::Result<()> {
        let mut files = Vec::new();
        let mut folders = BTreeSet::new();
        for path in paths {
            let path = std::path::absolute(path)?;
            // A link changes when it is pointed elsewhere and when its target is saved.
            for spelling in [path.canonicalize().ok(), Some(path)].into_iter().flatten() {
                if let Some((folder, rest)) = nearest_folder(&spelling) {
                    files.push(folder.join(rest));
                    folders.insert(folder);
                }
            }
        }
        *lock(&self.files) = files;
        for unwanted in self.folders.difference(&folders) {
            // The watch of a deleted folder is gone already.
            let _ = self.backend.unwatch(unwanted);
        }
        self.folders = folders;
        self.folders
            .iter()
            .map(|folder| self.backend.watch(folder, RecursiveMode::NonRecursive))
            .fold(Ok(()), Result::and)
    }

    /// Blocks until one of the files may have changed and the save is over.
    pub fn wait(&self) {
        let _ = self.changes.recv();
        let first = Instant::now();
        while self.changes.recv_timeout(QUIET).is_ok() && first.elapsed() < PATIENCE {}
    }
}

fn concerns(event: &Event, files: &[PathBuf]) -> bool {
    let touches = |path: &PathBuf| files.iter().any(|file| file.starts_with(path));
    event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(touches)
}

/// The deepest folder above `file` that exists, resolved, and the path from there.
fn nearest_folder(file: &Path) -> Option<(PathBuf, &Path)> {
    file.ancestors().skip(1).find_map(|folder| Some((folder.canonicalize().ok()?, file.strip_prefix(folder).ok()?)))
}
