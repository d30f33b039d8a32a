//! What became of each file of a run, or would, and the words for that.

use std::path::{Path, PathBuf};

use crate::edges::disk::Stale;
use crate::engine::plumbing::hold_same_data;
use crate::wording::{clip, count};
use crate::{Code, Diagnostic, Error, Source};

/// How much of a refusal is spelled out.
const NAMED_FILES: usize = 200;
const COMPARED_FILES: usize = 10;
const DIFF_LINES: usize = 40;
const LINE_CHARACTERS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Created,
    Changed,
    Unchanged,
    /// It holds the right text, but is the user's and stays so.
    Spared,
    /// It is a starter, and is there already.
    Skipped,
    /// The script no longer writes it.
    Removed,
    /// The script no longer writes it, but it has been edited. It now belongs to the user.
    Kept,
    /// It stops the run, for a reason that follows its name in a sentence.
    Refused(String),
}

pub(crate) struct Change<'a> {
    /// From the ledger's root.
    pub path: String,
    pub fate: Fate,
    /// What it holds, if that is to be replaced and is text of a size that can be compared.
    pub old: Option<String>,
    /// Whether that is what Capy wrote for this script.
    pub is_unedited: bool,
    pub new: &'a str,
}

pub(crate) struct ChangeReport<'a> {
    /// Where the paths start, as messages show it.
    pub root: PathBuf,
    pub changes: Vec<Change<'a>>,
    /// The paths of the script and the library that Capy saved for a caller.
    pub saved: Vec<String>,
    /// Where the script that this one replaced has been put.
    pub replaced_script: Option<String>,
    /// Whether the library is not the one that wrote the files last.
    pub has_new_library: bool,
    /// Whether a caller of a server wrote them last.
    pub was_from_caller: bool,
}

impl Fate {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Changed => "changed",
            Self::Unchanged | Self::Spared => "unchanged",
            Self::Skipped => "skipped",
            Self::Removed => "removed",
            Self::Kept => "kept",
            Self::Refused(_) => "refused",
        }
    }

    /// Whether the disk agreed with the script from the start.
    pub fn is_settled(&self) -> bool {
        matches!(self, Self::Unchanged | Self::Spared | Self::Skipped)
    }
}

impl Change<'_> {
    /// One line, such as `removed a.txt: the script no longer writes it`.
    pub fn describe(&self, root: &Path) -> String {
        let remark = match &self.fate {
            Fate::Skipped => ": it is written only once".into(),
            Fate::Spared => ": Capy did not write it, and will not replace it".into(),
            Fate::Removed => ": the script no longer writes it".into(),
            Fate::Kept => ": the script no longer writes it, but it has been edited".into(),
            Fate::Refused(reason) => format!(": it {reason}"),
            Fate::Created | Fate::Changed | Fate::Unchanged => String::new(),
        };
        format!("{} {}{remark}", self.fate.word(), root.join(&self.path).display())
    }

    /// Whether it is YAML or JSON of which a run would change only the layout, the order or the comments.
    pub fn keeps_data(&self) -> bool {
        self.old.as_ref().is_some_and(|old| hold_same_data(&self.path, [Source::from(old).text(), self.new]))
    }

    /// The difference that a run makes, if it can be shown.
    pub fn stale(&self, root: &Path) -> Option<Stale<'_>> {
        // Line ends that a checkout has turned would mark every line.
        let plain = |old: &String| if self.new.contains('\r') { old.clone() } else { Source::from(old).text().into() };
        let old = self.old.as_ref().map(plain);
        let is_shown = self.fate == Fate::Created || old.as_ref().is_some_and(|old| old != self.new);
        is_shown.then(|| Stale { path: root.join(&self.path), old, new: self.new })
    }
}

impl ChangeReport<'_> {
    pub fn is_refused(&self) -> bool {
        self.changes.iter().any(|change| matches!(change.fate, Fate::Refused(_)))
    }

    /// Fails if any file stands in the way. `advice` says what to do about that.
    pub fn accept(&self, advice: &str) -> Result<(), Error> {
        let refused = self.changes.iter().filter_map(|change| match &change.fate {
            Fate::Refused(reason) => Some((change, reason)),
            _ => None,
        });
        let mut errors = refused.clone().take(NAMED_FILES).enumerate().map(|(index, (change, reason))| {
            let remark = if change.keeps_data() { ", though it holds the same data" } else { "" };
            let message = format!("`{}` {reason}{remark}", self.root.join(&change.path).display());
            let help = change.stale(&self.root).filter(|_| index < COMPARED_FILES).map(|stale| excerpt(&stale));
            Error::from(Diagnostic { help, ..Diagnostic::error(Code::Conflict, message) })
        });
        let Some(mut error) = errors.next() else { return Ok(()) };
        errors.for_each(|other| error.extend(other));
        let cause = if self.has_new_library { "; the library has changed since the last run" } else { "" };
        let message = format!("nothing was written, to spare {}{cause}", count(refused.count(), "file"));
        error.extend(Diagnostic::error(Code::Conflict, message).with_help(advice).into());
        Err(error)
    }
}

fn excerpt(stale: &Stale<'_>) -> String {
    let diff = stale.diff();
    let mut lines = diff.lines().skip(2);
    let shown: Vec<_> = lines.by_ref().take(DIFF_LINES).map(|line| clip(line, LINE_CHARACTERS)).collect();
    let rest = match lines.count() {
        0 => String::new(),
        more => format!("\nand {}", count(more, "more line")),
    };
    format!("the run would change it like this:\n{}{rest}", shown.join("\n"))
}
