//! What a person should know of a library before using it, or a new version of it.

use crate::edges::cli::diff;
use crate::edges::cli::terminal::{HEADING, paint};
use crate::edges::disk::Stale;
use crate::{Library, OpenHole};

/// Each subject with its text. No text has a line number, which would change with every edit.
fn subjects(library: &Library) -> [(&'static str, String); 3] {
    let hole = |hole: &OpenHole| {
        let function = hole.function.as_ref().map(|name| format!(" of `{name}`")).unwrap_or_default();
        format!("`{}`{function} reaches {}\n", hole.capture, hole.place)
    };
    let mut holes: Vec<_> = library.open_holes().iter().map(hole).collect();
    holes.sort();
    let risks = library.risks().into_iter().map(|risk| format!("{}: {}\n", risk.name, risk.description)).collect();
    [("brief", library.brief().trim_end().to_owned() + "\n"), ("open holes", holes.concat()), ("risks", risks)]
}

/// All but the brief, which `capy docs` gives.
pub(super) fn of(library: &Library) -> String {
    let show = |(subject, text): (&str, String)| {
        let lines: String = text.lines().map(|line| format!("  {}\n", paint(anstyle::Style::new(), line))).collect();
        if lines.is_empty() {
            format!("no {subject}\n")
        } else {
            format!("{}\n{lines}", paint(HEADING, format_args!("{subject}:")))
        }
    };
    subjects(library).into_iter().skip(1).map(show).collect()
}

pub(super) fn between(old: &Library, new: &Library) -> String {
    let compare = |((subject, old), (_, new)): ((&str, String), (&str, String))| {
        if old == new {
            return format!("no change in the {subject}\n");
        }
        diff::render(&Stale { path: subject.into(), old: Some(old), new: &new })
    };
    subjects(old).into_iter().zip(subjects(new)).map(compare).collect()
}
