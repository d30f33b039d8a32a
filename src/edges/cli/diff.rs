//! Shows how a file differs from what it should hold.

use std::time::Duration;

use anstyle::Style;
use similar::TextDiff;

use super::terminal::{BAD, GOOD, HEADING, PLACE, paint};
use crate::edges::disk::Stale;

/// After this long the diff is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

/// A unified diff from the file on disk to its new text, for [`show`](super::terminal::show).
pub(super) fn render(stale: &Stale<'_>) -> String {
    let (path, old) = (stale.path.display(), stale.old.as_deref().unwrap_or_default());
    let remark = if stale.old.is_none() { " (missing)" } else { "" };
    let mut text = paint(HEADING, format_args!("--- {path}{remark}\n+++ {path}")) + "\n";
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, stale.new);
    for line in diff.unified_diff().to_string().split_terminator('\n') {
        let style = match line.as_bytes().first() {
            Some(b'-') => BAD,
            Some(b'+') => GOOD,
            Some(b'@') => PLACE,
            _ => Style::new(),
        };
        text += &(paint(style, line) + "\n");
    }
    text
}
