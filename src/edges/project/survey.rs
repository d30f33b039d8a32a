//! Compares the output of a run with the disk and the ledger, and then makes all three agree.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::entry::{Hashes, LedgerEntry, LibraryName, OutputPart};
use super::ledger::Ledger;
use super::report::{Change, ChangeReport, Fate};
use super::{OWN_FOLDER, REPLACED_FOLDER, litter};
use crate::edges::disk::{Plan, ResolvedPath, resolved};
use crate::edges::host::unreadable;
use crate::{Code, Error, FileMarks, Library, Output, OutputPath, Source};

/// A file that Capy never wrote is read only if it is this small, or could be equal to its new text.
const COMPARED_BYTES: u64 = 4 << 20;

const NOT_OWN: &str = "is not a file that Capy wrote";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WriteMode {
    /// Nothing is written.
    Preview,
    /// Nothing is written if any file stands in the way.
    Write,
    /// The files in the way are replaced.
    Force,
}

/// A run, and the entry that it is to have.
pub(crate) struct Proposal<'a> {
    pub name: String,
    /// Its files are yet to be filled in.
    pub entry: LedgerEntry,
    pub library: &'a Library,
    pub output: &'a Output,
    /// The paths and texts of a script and a library that were sent as text.
    pub sent: Vec<(String, &'a str)>,
    /// Whether it may replace what its script wrote with another library or other arguments.
    pub succeeds_siblings: bool,
    /// Whether a file of the user's becomes the script's if it holds the right text. A caller must not get one so.
    pub adopts: bool,
}

/// A file that a run writes.
pub(super) struct WantedFile<'a> {
    /// `None` for a main output that goes to a file named for it.
    pub own_path: Option<&'a OutputPath>,
    text: &'a str,
    marks: FileMarks,
}

pub(crate) struct Survey<'a> {
    /// Its first changes are those of the plan, in order. The files that are no longer written follow.
    pub report: ChangeReport<'a>,
    draft: &'a Proposal<'a>,
    /// The entry, once all is written.
    entry: LedgerEntry,
    plan: Plan<'a>,
    targets: Vec<ResolvedPath>,
}

pub(super) fn wanted(output: &Output, part: OutputPart) -> impl Iterator<Item = WantedFile<'_>> {
    let main = output.main.as_deref().and_then(|text| {
        let own_path = output.main_path.as_ref().filter(|_| part.has_output_file());
        (own_path.is_some() || part == OutputPart::Main).then(|| WantedFile {
            own_path,
            text,
            marks: FileMarks::default(),
        })
    });
    let files = output.files.iter().filter(move |_| matches!(part, OutputPart::Files | OutputPart::All));
    main.into_iter().chain(files.map(|file| WantedFile {
        own_path: Some(&file.path),
        text: &file.text,
        marks: file.marks,
    }))
}

impl<'a> Survey<'a> {
    /// Reads, and changes nothing.
    pub fn new(ledger: &Ledger, draft: &'a Proposal<'a>, mode: WriteMode) -> Result<Self, Error> {
        let (recipe, last) = (&draft.entry.recipe, ledger.entries().get(&draft.name));
        let (plan, files) = lay_out(ledger, draft)?;
        let targets = plan.check()?;
        let report = ChangeReport {
            root: ledger.shown_root.clone(),
            changes: Vec::with_capacity(files.len()),
            saved: draft.sent.iter().map(|(path, _)| path.clone()).collect(),
            replaced_script: None,
            has_new_library: last.is_some_and(|last| last.library_id != draft.library.id()),
            was_from_caller: last.is_some_and(|last| last.caller_folder.is_some()),
        };
        let entry =
            LedgerEntry { library_id: draft.library.id().into(), files: BTreeMap::new(), ..draft.entry.clone() };
        let mut survey = Self { report, draft, entry, plan, targets: Vec::new() };

        // By where they lead, since a link or a disk that ignores letter case gives one file two names.
        let spelled: HashMap<&str, &ResolvedPath> = files.iter().map(|(path, _)| path.as_str()).zip(&targets).collect();
        let leads_to = |path: &String| {
            spelled.get(path.as_str()).map_or_else(|| resolved(&ledger.root.join(path)), |target| target.path.clone())
        };
        let listed = last.into_iter().flat_map(|last| {
            last.files.iter().chain(last.saved.iter().filter(|(path, _)| spelled.contains_key(path.as_str())))
        });
        let (again, gone): (Vec<_>, Vec<_>) = listed.partition(|(path, _)| spelled.contains_key(path.as_str()));
        let mut left: BTreeMap<PathBuf, _> =
            gone.into_iter().chain(again).map(|file| (leads_to(file.0), file)).collect();

        for ((path, file), target) in files.iter().zip(&targets) {
            let is_sent = survey.report.saved.contains(path);
            if !is_sent && enters_own_folder(&ledger.root, &target.path) {
                return Err(refusal(ledger, path, "a symbolic link leads into `.capy`, which belongs to Capy"));
            }
            let own = left.remove(&target.path).map(|(_, hashes)| hashes).filter(|hashes| !hashes.0.is_empty());
            let mut change = survey.judge(ledger, path, file, target, own)?;
            if mode == WriteMode::Force && matches!(change.fate, Fate::Refused(_)) {
                change.fate = Fate::Changed;
            }
            let is_spared = change.fate == Fate::Spared;
            survey.report.changes.push(change);
            if is_spared {
                continue;
            }
            let list = if is_sent { &mut survey.entry.saved } else { &mut survey.entry.files };
            list.insert(path.clone(), if file.marks.is_starter { Hashes::default() } else { Hashes::of(file.text) });
        }
        for (target, (path, hashes)) in left {
            if recipe.script.is_none() || recipe.lacks_secret() {
                // Runs with other pipes or secrets cannot be told apart, so another one may still want the file.
                survey.entry.files.extend(target.exists().then(|| (path.clone(), hashes.clone())));
            } else if !hashes.0.is_empty() && ledger.owners(path).all(|(name, _)| *name == draft.name) {
                survey.report.changes.extend(judge_left(ledger, draft, path, &target, hashes));
            }
        }
        Ok(Self { targets, ..survey })
    }

    fn judge(
        &self,
        ledger: &Ledger,
        path: &str,
        file: &WantedFile<'a>,
        target: &ResolvedPath,
        own: Option<&Hashes>,
    ) -> Result<Change<'a>, Error> {
        let change = |fate| Change { path: path.to_owned(), fate, old: None, is_unedited: false, new: file.text };
        let Some(existing) = &target.existing else { return Ok(change(Fate::Created)) };
        if file.marks.is_starter {
            return Ok(change(Fate::Skipped));
        }
        let others = || {
            let others = ledger.owners(path).filter(|(name, _)| **name != self.draft.name).map(|(_, other)| other);
            others.filter(|other| !other.files[path].0.is_empty())
        };
        let is_read = own.is_some()
            || others().next().is_some()
            || existing.len() <= COMPARED_BYTES.max(2 * file.text.len() as u64 + 3);
        let bytes = is_read.then(|| target.read()).transpose();
        let bytes = bytes.map_err(|error| unreadable(&ledger.shown(path).to_string_lossy(), &error))?;
        let old = bytes.flatten().and_then(|bytes| String::from_utf8(bytes).ok());

        // Line ends that Capy itself wrote are the library's to change.
        let is_turned = |old: &str| Source::from(old).text() == file.text && !own.is_some_and(|own| own.has(old));
        let covers = |hashes: &Hashes| old.as_deref().is_some_and(|old| hashes.cover(old));
        if old.as_deref().is_some_and(|old| old == file.text || is_turned(old)) {
            let is_claimed = self.draft.adopts
                || own.is_some()
                || self.report.saved.iter().any(|saved| saved == path)
                || others().any(|other| other.recipe.script.is_some() && covers(&other.files[path]));
            return Ok(change(match (is_claimed, target.has_mode(file.marks)) {
                (true, true) => Fate::Unchanged,
                (true, false) => Fate::Changed,
                (false, true) => Fate::Spared,
                (false, false) => Fate::Refused(NOT_OWN.into()),
            }));
        }
        let (siblings, mut strangers): (Vec<_>, Vec<_>) = others().partition(|other| self.is_sibling(other));
        strangers.retain(|other| !self.is_ahead_of(ledger, other, path));
        let is_unedited = own.is_some_and(covers) || siblings.iter().any(|sibling| covers(&sibling.files[path]));
        let fate = match strangers.first() {
            Some(other) => Fate::Refused(format!("belongs to {}", script_of(ledger, other))),
            None if is_unedited => Fate::Changed,
            None if own.is_none() && siblings.is_empty() => Fate::Refused(NOT_OWN.into()),
            None => Fate::Refused("has been edited since Capy wrote it".into()),
        };
        Ok(Change { old, is_unedited, ..change(fate) })
    }

    fn is_sibling(&self, other: &LedgerEntry) -> bool {
        self.draft.succeeds_siblings && other.recipe.script.is_some() && other.recipe.script == self.entry.recipe.script
    }

    /// Whether both scripts wrote the file at `path` with one library, and this is the first to run since that changed.
    fn is_ahead_of(&self, ledger: &Ledger, other: &LedgerEntry, path: &str) -> bool {
        let last = ledger.entries().get(&self.draft.name).filter(|_| self.report.has_new_library);
        last.is_some_and(|last| last.library_id == other.library_id && last.files.contains_key(path))
    }

    /// Whether [`apply`](Self::apply) would change nothing.
    pub(super) fn is_idle(&self, ledger: &Ledger) -> bool {
        let is_empty = self.entry.files.is_empty() && self.entry.saved.is_empty();
        let is_listed = ledger.entries().get(&self.draft.name).map_or(is_empty, |last| *last == self.entry);
        is_listed && self.report.changes.iter().all(|change| change.fate.is_settled()) && self.ceded(ledger).is_empty()
    }

    /// Writes, unless a file stands in the way. The ledger must be locked since before the survey.
    pub fn apply(mut self, ledger: &mut Ledger) -> Result<ChangeReport<'a>, Error> {
        if self.report.is_refused() || self.is_idle(ledger) {
            return Ok(self.report);
        }
        let (name, ceded) = (&self.draft.name, self.ceded(ledger));
        // While files are being written, each may hold its old text or its new one, and a kill can leave it so.
        let (mut meanwhile, last) = (self.entry.clone(), ledger.entries().get(name).cloned());
        if let Some(last) = &last {
            for (list, old) in [(&mut meanwhile.files, &last.files), (&mut meanwhile.saved, &last.saved)] {
                old.iter().for_each(|(path, old)| list.entry(path.clone()).or_default().0.extend(old.0.clone()));
            }
        }
        ledger.put(name, meanwhile)?;

        let changes = &self.report.changes;
        let litter = last.map(|last| litter::find(ledger, &last, changes)).unwrap_or_default();
        for change in changes.iter().take(self.draft.sent.len()) {
            let (Some(old), Some(file)) = (&change.old, change.path.rsplit('/').next()) else { continue };
            let path = format!("{REPLACED_FOLDER}/{file}");
            ledger.write(&path, old)?;
            self.report.replaced_script.get_or_insert(path);
        }
        self.plan.write_where(&self.targets, |index, _| !changes[index].fate.is_settled())?;
        ledger.sweep(litter);
        for change in changes.iter().filter(|change| change.fate == Fate::Removed) {
            ledger.remove_file(&change.path)?;
        }
        for (other, entry) in ceded {
            if entry.files.is_empty() { ledger.delete(&other) } else { ledger.put(&other, entry) }?;
        }
        ledger.put(name, self.entry)?;
        Ok(self.report)
    }

    /// The other entries that lose files to this one, as they are without those.
    fn ceded(&self, ledger: &Ledger) -> BTreeMap<String, LedgerEntry> {
        let mut ceded = BTreeMap::<String, LedgerEntry>::new();
        for change in &self.report.changes {
            let Some(hashes) = self.entry.files.get(&change.path) else { continue };
            for (name, other) in ledger.owners(&change.path).filter(|(name, _)| **name != self.draft.name) {
                let is_replaced = !change.fate.is_settled() && other.files[&change.path] != *hashes;
                if is_replaced && !self.is_ahead_of(ledger, other, &change.path) || self.supersedes(ledger, other) {
                    ceded.entry(name.clone()).or_insert_with(|| other.clone()).files.remove(&change.path);
                }
            }
        }
        ceded
    }

    /// Whether `other` is this run under an older name: its script or its library has moved.
    fn supersedes(&self, ledger: &Ledger, other: &LedgerEntry) -> bool {
        let is_gone = |path: &String| !ledger.root.join(path).exists();
        let (own, recipe) = (&self.entry, &other.recipe);
        recipe.script.as_ref().is_none_or(is_gone) && own.recipe.script.is_some()
            || matches!(&recipe.library, Some(LibraryName::Path(path)) if is_gone(path))
            || self.is_sibling(other)
                && (&other.library_id, &recipe.arguments) == (&own.library_id, &own.recipe.arguments)
    }
}

type WantedFiles<'a> = Vec<(String, WantedFile<'a>)>;

/// The plan of a run, and each of its files with its path from the root. What was sent comes first.
fn lay_out<'a>(ledger: &Ledger, draft: &'a Proposal<'a>) -> Result<(Plan<'a>, WantedFiles<'a>), Error> {
    let (recipe, mut plan, mut files) = (&draft.entry.recipe, Plan::default(), Vec::new());
    if let Some(fault) = OutputPath::fault(&recipe.place).filter(|_| recipe.place != ".") {
        return Err(refusal(ledger, &recipe.place, &format!("the path {fault}")));
    }
    if !resolved(&ledger.root.join(&recipe.place)).starts_with(&ledger.root) {
        return Err(refusal(ledger, &recipe.place, "a symbolic link leads out of the output folder"));
    }
    inputs(ledger, draft).for_each(|path| plan.protect(path));
    for (path, text) in &draft.sent {
        plan.add_under(&ledger.shown_root, path, text);
        files.push((path.clone(), WantedFile { own_path: None, text, marks: FileMarks::default() }));
    }
    for file in wanted(draft.output, recipe.part) {
        match file.own_path {
            Some(path) => plan.add_marked(ledger.shown(&recipe.place), path, file.text, file.marks),
            None => plan.add_under(&ledger.shown_root, &recipe.place, file.text),
        }
        files.push((recipe.path_of(file.own_path), file));
    }
    Ok((plan, files))
}

/// The files that the run has read.
fn inputs(ledger: &Ledger, draft: &Proposal<'_>) -> impl Iterator<Item = PathBuf> {
    let script = draft.entry.recipe.script.iter().filter(|_| draft.sent.is_empty());
    let library = draft.library.sources().iter().filter_map(Source::path).map(Path::to_owned);
    script.map(|path| resolved(&ledger.root.join(path))).chain(library).chain(draft.output.included.iter().cloned())
}

/// What becomes of a file that the script no longer writes, and that leads to `target`. `None` if it is gone already.
fn judge_left<'a>(
    ledger: &Ledger,
    draft: &Proposal<'_>,
    path: &str,
    target: &Path,
    hashes: &Hashes,
) -> Option<Change<'a>> {
    let is_regular = ledger.root.join(path).symlink_metadata().ok()?.is_file();
    let inside = target.strip_prefix(&ledger.root).ok().and_then(Path::to_str);
    let is_in_reach = inside.is_some_and(|inside| OutputPath::fault(&inside.replace('\\', "/")).is_none());
    let is_removable = is_regular && is_in_reach && inputs(ledger, draft).all(|input| input != target);
    let old = is_removable.then(|| std::fs::read_to_string(target).ok()).flatten().filter(|old| hashes.cover(old));
    let fate = if old.is_some() { Fate::Removed } else { Fate::Kept };
    Some(Change { path: path.to_owned(), fate, is_unedited: old.is_some(), old, new: "" })
}

fn enters_own_folder(root: &Path, target: &Path) -> bool {
    target.strip_prefix(root).is_ok_and(|inside| inside.iter().any(|part| part.eq_ignore_ascii_case(OWN_FOLDER)))
}

fn script_of(ledger: &Ledger, entry: &LedgerEntry) -> String {
    entry.recipe.script.as_ref().map_or_else(
        || "a script that came on standard input".into(),
        |script| format!("the script `{}`", ledger.shown_input(script).display()),
    )
}

fn refusal(ledger: &Ledger, path: &str, reason: &str) -> Error {
    Error::new(Code::Path, format!("cannot write `{}`: {reason}", ledger.shown(path).display()))
}
