//! Shows how a file differs from what it should hold.

use anstyle::Style;

use super::terminal::{BAD, GOOD, HEADING, PLACE, paint};
use crate::edges::disk::Stale;
use crate::edges::project::{Change, ChangeReport, Fate};

/// A unified diff from the file on disk to its new text, for [`show`](super::terminal::show).
pub(super) fn render(stale: &Stale<'_>) -> String {
    let paint_line = |(index, line): (usize, &str)| {
        let style = match line.as_bytes().first() {
            _ if index < 2 => HEADING,
            Some(b'-') => BAD,
            Some(b'+') => GOOD,
            Some(b'@') => PLACE,
            _ => Style::new(),
        };
        paint(style, line) + "\n"
    };
    stale.diff().split_terminator('\n').enumerate().map(paint_line).collect()
}

/// What a run would do to each file that is not up to date.
pub(super) fn render_report(report: &ChangeReport<'_>) -> String {
    let render_change = |change: &Change<'_>| {
        let diff = change.stale(&report.root).map(|stale| render(&stale));
        let remark = match &change.fate {
            Fate::Removed | Fate::Kept => "is no longer written by its script",
            Fate::Refused(reason) => reason,
            _ if diff.is_none() => "should be executable",
            _ => return diff.unwrap_or_default(),
        };
        let heading = paint(HEADING, format_args!("`{}` {remark}", report.root.join(&change.path).display()));
        format!("{heading}\n{}", diff.unwrap_or_default())
    };
    report.changes.iter().filter(|change| !change.fate.is_settled()).map(render_change).collect()
}
