//! Finds the temporary file that a killed run has left beside its output. Such a file is named by a random UUID.

use std::collections::BTreeMap;
use std::fs;

use super::entry::{Hashes, LedgerEntry};
use super::ledger::Ledger;
use super::report::{Change, Fate};

/// A larger one is read only if it could be the start of the text that is due.
const READ_BYTES: usize = 64 << 20;

pub(super) fn is_temporary(name: &str) -> bool {
    name.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && name.bytes().all(|it| it == b'-' || it.is_ascii_hexdigit())
}

/// The paths of what the `last` run was writing when it was killed. The ledger must be locked.
///
/// People name files in that way too, so it must also hold text that was meant for an unfinished file beside it.
pub(super) fn find(ledger: &Ledger, last: &LedgerEntry, changes: &[Change<'_>]) -> Vec<String> {
    let mut unfinished = BTreeMap::<&str, (&str, Hashes)>::new();
    for change in changes.iter().filter(|change| !change.fate.is_settled()) {
        let hashes = last.files.get(&change.path).or_else(|| last.saved.get(&change.path));
        if let Some(hashes) = hashes.filter(|hashes| hashes.0.len() > 1 || change.fate == Fate::Created) {
            let folder = &change.path[..change.path.rfind('/').map_or(0, |slash| slash + 1)];
            unfinished.entry(folder).or_insert((change.new, Hashes::default())).1.0.extend(hashes.0.iter().cloned());
        }
    }
    let mut found = Vec::new();
    for (folder, (first_due, hashes)) in unfinished {
        let is_meant = |bytes: Vec<u8>| {
            let is_whole = || str::from_utf8(&bytes).is_ok_and(|text| hashes.has(text));
            !bytes.is_empty() && (first_due.as_bytes().starts_with(&bytes) || is_whole())
        };
        let as_litter = |file: fs::DirEntry| {
            let path = format!("{folder}{}", file.file_name().to_str().filter(|name| is_temporary(name))?);
            file.metadata().ok().filter(|it| it.is_file() && it.len() <= READ_BYTES.max(first_due.len()) as u64)?;
            let is_output = || ledger.owners(&path).next().is_some();
            (!is_output() && fs::read(file.path()).is_ok_and(is_meant)).then_some(path)
        };
        found.extend(fs::read_dir(ledger.root.join(folder)).into_iter().flatten().flatten().filter_map(as_litter));
    }
    found
}
