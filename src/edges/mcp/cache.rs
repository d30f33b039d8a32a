//! The compiled libraries that callers have brought lately.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};

use foldhash::quality::RandomState;
use lru::LruCache;

use super::loaded::{Chooser, Loaded};
use super::progress::Pulse;
use super::{Config, lock};
use crate::{Library, Source};

const MAX_LIBRARIES: usize = 256;
/// The latest library stays even if it is heavier than this.
const MAX_WEIGHT: usize = 128 << 20;
/// A generous guess at the bytes that a compiled library holds for each byte of its text.
const WEIGHT_PER_BYTE: usize = 16;

pub(super) struct Cache {
    config: Config,
    hasher: RandomState,
    shelf: Mutex<Shelf>,
}

struct Shelf {
    entries: LruCache<u64, Cached>,
    weight: usize,
}

struct Cached {
    loaded: Arc<Loaded>,
    /// The name or path by which it was found, unless it came as text.
    found_by: Option<String>,
    weight: usize,
}

impl Cache {
    pub fn new(config: Config) -> Self {
        Self {
            config,
            hasher: RandomState::default(),
            shelf: Mutex::new(Shelf { entries: LruCache::unbounded(), weight: 0 }),
        }
    }

    /// The library that `source` and the files it imports make now. No lock is held while it reads or compiles.
    pub fn load(&self, source: Source<'_>, origin: Chooser, found_by: Option<&str>, pulse: &Pulse) -> Arc<Loaded> {
        let key = self.hasher.hash_one((origin, source.name(), source.text()));
        let known = lock(&self.shelf).entries.get(&key).map(|entry| entry.loaded.clone());
        if let Some(known) = known.filter(|known| known.is_current(&source, origin)) {
            return known;
        }
        let loaded = pulse.with_flag(|cancel| Loaded::new(source.into_owned(), origin, &self.config, cancel));
        if let Ok(library) = &loaded.library {
            let entry = Cached { loaded: loaded.clone(), found_by: found_by.map(Into::into), weight: weigh(library) };
            lock(&self.shelf).insert(key, entry);
        }
        loaded
    }

    /// Each library that had this id when it was compiled, with the name or path by which it was found.
    pub fn with_id(&self, id: &str) -> Vec<(Arc<Loaded>, Option<String>)> {
        let shelf = lock(&self.shelf);
        let matching = shelf.entries.iter().map(|(_, entry)| entry).filter(|entry| entry.loaded.id() == Some(id));
        matching.map(|entry| (entry.loaded.clone(), entry.found_by.clone())).collect()
    }
}

impl Shelf {
    fn insert(&mut self, key: u64, entry: Cached) {
        self.weight += entry.weight;
        self.weight -= self.entries.put(key, entry).map_or(0, |replaced| replaced.weight);
        while self.entries.len() > MAX_LIBRARIES || self.weight > MAX_WEIGHT && self.entries.len() > 1 {
            self.weight -= self.entries.pop_lru().map_or(0, |(_, oldest)| oldest.weight);
        }
    }
}

fn weigh(library: &Library) -> usize {
    let text: usize = library.sources().iter().map(|source| source.text().len()).sum();
    text * WEIGHT_PER_BYTE + library.pattern_bytes()
}

#[cfg(test)]
mod tests {
    use super::weigh;
    use crate::{Error, Library};

    #[test]
    fn a_pattern_weighs_wherever_it_stands() -> Result<(), Error> {
        for text in ["type T\n pattern \"a{#}\"\nend", "function f\n write (regex_match \"a\" \"a{#}\")\nend"] {
            let weight = |count| Library::new(text.replace('#', count)).map(|library| weigh(&library));
            assert!(weight("900")? > weight("100")?, "{text}");
        }
        Ok(())
    }
}
