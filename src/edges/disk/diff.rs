//! The hunks of a unified diff.

use std::time::{Duration, Instant};

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::udiff::UnifiedHunkHeader;

/// After this long the diff is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(2);
const CONTEXT_LINES: usize = 3;

/// `similar::TextDiff` would compile in each of its algorithms, which takes a tenth of a release build.
pub(super) fn hunks(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut found = Compact::new(Replace::new(Capture::new()), &old, &new);
    let Ok(()) =
        myers::diff_deadline(&mut found, &old, 0..old.len(), &new, 0..new.len(), Some(Instant::now() + PATIENCE));
    let mut text = String::new();
    for hunk in similar::group_diff_ops(found.into_inner().into_inner().into_ops(), CONTEXT_LINES) {
        text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for change in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            let remark = if change.value().ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            text += &format!("{}{}{remark}", change.tag(), change.value());
        }
    }
    text
}
