//! The `out` input: writes output below the folder of `--allow-write`, and says what became of each file.

use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use super::Config;
use super::call::{OUT, Out, Task};
use super::config::shown;
use super::delivery::{FILES_KEY, Success, within_limit};
use super::loaded::{Chooser, Loaded};
use crate::edges::disk::resolved;
use crate::edges::host::private::{Privacy, is_hidden};
use crate::edges::project::{
    Change, ChangeReport, Delivery, Fate, LibraryName, OutputPart, Recipe, ScriptSource, WriteMode, shown_from,
};
use crate::wording::{clip, count};
use crate::{Code, Diagnostic, Error, Output, OutputPath, Style};

const ADVICE: &str = "change the script that a file belongs to, or choose another `out`. Only the user can have such a \
    file replaced, by moving it away or with `capy run --force`";

/// The place that a caller asks for, and what must be spared there.
pub(super) struct AskedPlace<'a> {
    pub root: &'a Path,
    pub out: Out<'a>,
    pub library: &'a Loaded,
    pub task: &'a Task<'a>,
    /// The files of every served library, whether or not they exist just now.
    pub served: &'a [PathBuf],
    pub config: &'a Config,
}

impl AskedPlace<'_> {
    /// Checks every path, then writes, or gives the diff of a dry run.
    pub fn write(&self, output: &Output) -> Result<Success, Error> {
        let (library, out) = (self.library.library()?, self.relative_out()?);
        let place = self.root.join(&out);
        let is_folder = self.out.path.ends_with('/') || out.as_os_str().is_empty() || place.is_dir();
        let fills_folder = library.writes_files() && (is_folder || !output.is_one_text());
        let part = match (fills_folder, output.main.is_some() && output.main_path.is_some()) {
            (true, true) => OutputPart::All,
            (true, false) => OutputPart::Files,
            (false, _) if !is_folder => OutputPart::Main,
            (false, true) => OutputPart::OutputFile,
            (false, false) => return Err(self.refuse("is a folder, and the library makes one file with no name")),
        };
        // A main output beside files has no path of its own, and must not be lost.
        let unplaced =
            within_limit(output.main.iter().filter(|_| part == OutputPart::Files).cloned().collect(), self.config)?;
        self.check_paths(&out, output, part)?;
        let recast = if part == OutputPart::Main { library.recast(output, self.out.path)? } else { None };
        let recast = recast.map(|text| {
            let mut output = output.clone();
            output.main = Some(text);
            output
        });
        let output = recast.as_ref().unwrap_or(output);

        let inputs;
        let script = match self.task {
            Task::Script(script) if script.path().is_some() => ScriptSource::File(Path::new(script.name())),
            Task::Script(script) => ScriptSource::Sent { text: script.text(), function: None },
            Task::Function { name, arguments } => {
                inputs = format!("{:#}\n", Value::from(arguments.clone()));
                ScriptSource::Sent { text: &inputs, function: Some(name) }
            }
            Task::Check | Task::Help(_) => return Err(self.refuse("gets nothing from a check")),
        };
        let (root, caller_folder) = (Some(self.root), Some(self.config.caller_folder()));
        let delivery = Delivery { library, script, arguments: &[], output, part, place: &place, root, caller_folder };
        let Some(routed) = delivery.route()? else { return Err(self.refuse("has no place")) };
        let mode = if self.out.is_dry_run { WriteMode::Preview } else { WriteMode::Write };
        let mut answer = routed.deliver(mode, |mut report, recipe| {
            report.root = shown_from(&resolved(self.root), routed.root()).to_owned();
            self.withhold_private_texts(&mut report, routed.root());
            report.accept(ADVICE)?;
            self.answer(&report, recipe, routed.root())
        })?;
        answer.blocks.extend(unplaced);
        let is_callers = part == OutputPart::Main && self.library.origin == Chooser::Caller;
        let warning = library.warning_for_file(self.out.path).filter(|_| is_callers);
        answer.blocks.extend(warning.map(|warning| warning.render(Style::Plain)));
        Ok(answer)
    }

    /// A diff quotes the file, so it is given only of one that the caller could read, or that is plain output.
    fn withhold_private_texts(&self, report: &mut ChangeReport<'_>, root: &Path) {
        let (host, privacy, own_root) = (self.config.host(), Privacy::default(), resolved(self.root));
        for change in report.changes.iter_mut().filter(|change| change.old.is_some()) {
            let path = root.join(&change.path);
            let is_output = change.is_unedited && (report.was_from_caller || !privacy.is_ignored(&own_root, &path));
            if !is_output && !host.shows(&path) {
                change.old = None;
            }
        }
    }

    fn answer(&self, report: &ChangeReport<'_>, recipe: &Recipe, root: &Path) -> Result<Success, Error> {
        let changes = &report.changes[report.saved.len()..];
        let line = |change: &Change<'_>| match change.fate {
            Fate::Created | Fate::Changed => {
                format!("{} ({})\n", change.describe(&report.root), count(change.new.len(), "byte"))
            }
            _ => change.describe(&report.root) + "\n",
        };
        let mut text: String = changes.iter().map(line).collect();
        let mut answer = Success::default();
        if text.is_empty() || text.len() > self.config.max_result / 4 && changes.len() > 1 {
            text = tally(changes);
        } else {
            let datum = |change: &Change<'_>| json!({"path": portable(&report.root.join(&change.path)), "state": change.fate.word()});
            answer.data.insert(FILES_KEY.into(), changes.iter().map(datum).collect());
        }
        if report.has_new_library && changes.iter().any(|change| !change.fate.is_settled()) {
            text += "the library has changed since the last run\n";
        }
        if self.out.is_dry_run {
            let diffs: String = changes.iter().filter_map(|change| Some(change.stale(&report.root)?.diff())).collect();
            let diffs = clip(&diffs, self.config.max_result / 4);
            answer.blocks.push(format!(
                "dry run: nothing was written, and these are the files as a run would leave them\n{text}{diffs}"
            ));
            return Ok(answer);
        }
        let for_caller = |path: &str| {
            let (folder, path) = (resolved(self.config.caller_folder()), resolved(&root.join(path)));
            portable(if self.config.workspace.is_empty() { &path } else { shown_from(&folder, &path) })
        };
        if let Some(script) = report.saved.first().map(|path| for_caller(path)) {
            text += &match (&recipe.library, self.config.libraries.is_empty()) {
                (Some(library), true) => {
                    let library = match library {
                        LibraryName::Catalog(name) => name.clone(),
                        LibraryName::Path(path) => for_caller(path),
                    };
                    format!(
                        "saved the script as {script}; edit it and call capy_run_file with library_path {library} and the same out\n"
                    )
                }
                _ => format!("saved the script as {script}\n"),
            };
            answer.data.insert("capy/script".into(), script.into());
        }
        let has_removed = changes.iter().any(|change| change.fate == Fate::Removed);
        if let Some(path) = report.replaced_script.as_ref().filter(|_| has_removed) {
            text += &format!("the script that it replaces is now {}\n", for_caller(path));
        }
        answer.blocks.push(text);
        Ok(answer)
    }

    fn check_paths(&self, out: &Path, output: &Output, part: OutputPart) -> Result<(), Error> {
        let reserved: Vec<_> = self.served.iter().chain(&self.config.record).map(|path| resolved(path)).collect();
        let main = (part != OutputPart::Files).then(|| output.main_path.as_ref().filter(|_| part.has_output_file()));
        let root = resolved(self.root);
        // With no file to write, `out` must still be a place that the caller may name.
        let paths = main.into_iter().chain(output.files.iter().map(|file| Some(&file.path)));
        for own_path in paths.chain(output.files.is_empty().then_some(None).filter(|_| part == OutputPart::Files)) {
            let path = own_path.map_or_else(|| out.to_owned(), |own_path| out.join(own_path.as_str()));
            self.check_hidden(out, own_path, output.main_path.as_ref())?;
            self.check_links(&path)?;
            if reserved.iter().any(|reserved| root.join(&path).starts_with(reserved)) {
                return Err(self.refuse("would replace a served library or a record"));
            }
        }
        Ok(())
    }

    fn relative_out(&self) -> Result<PathBuf, Error> {
        if self.out.path.contains(|character: char| character == '\\' || character.is_control()) {
            return Err(self.refuse("holds a backslash or a control character"));
        }
        let parts = Path::new(self.out.path).components().filter(|part| *part != Component::CurDir);
        let normal = |part| match part {
            Component::Normal(_) => Ok(part),
            Component::ParentDir => Err(self.refuse("has a `..` part")),
            _ => Err(self.refuse("is absolute")),
        };
        parts.map(normal).collect()
    }

    /// Hidden files are where other programs look for commands to run, so only a trusted library may choose one.
    fn check_hidden(&self, out: &Path, own_path: Option<&OutputPath>, main: Option<&OutputPath>) -> Result<(), Error> {
        let is_spelled = |path: &&OutputPath| self.library.origin == Chooser::Trusted && path.spells_hidden_parts();
        let repeats_main = own_path.is_none() && main.filter(is_spelled).is_some_and(|main| out == main.as_str());
        if is_hidden(out) && !repeats_main {
            return Err(self.refuse("has a part that starts with a dot"));
        }
        let Some(path) = own_path.filter(|path| is_hidden(Path::new(path.as_str())) && !is_spelled(path)) else {
            return Ok(());
        };
        let message = format!("`{}` has a part that starts with a dot", clip(path.as_str(), 300));
        let help = "under --allow-write only a library that is bundled or named on the command line may write such a \
            path, and it must spell that part out itself";
        Err(path.locate(Diagnostic::error(Code::Path, message).with_help(help)).into())
    }

    /// Even a link that stays inside could lead to a hidden file.
    fn check_links(&self, path: &Path) -> Result<(), Error> {
        match path.ancestors().find(|part| !part.as_os_str().is_empty() && self.root.join(part).is_symlink()) {
            Some(link) => Err(self.refuse(&format!("leads through the symbolic link `{}`", link.display()))),
            None => Ok(()),
        }
    }

    fn refuse(&self, fault: &str) -> Error {
        let message = format!("input `{OUT}`: `{}` {fault}", clip(self.out.path, 300));
        let help =
            format!("give a plain relative path; it starts at `{}`, the folder of --allow-write", shown(self.root));
        Diagnostic::error(Code::Path, message).with_help(help).into()
    }
}

/// `2 files created, 1 file removed`, for a list too long to give.
fn tally(changes: &[Change<'_>]) -> String {
    let mut numbers = std::collections::BTreeMap::<_, usize>::new();
    changes.iter().for_each(|change| *numbers.entry(change.fate.word()).or_default() += 1);
    let parts: Vec<_> = numbers.into_iter().map(|(word, number)| format!("{} {word}", count(number, "file"))).collect();
    if parts.is_empty() { "the script writes no file\n".into() } else { parts.join(", ") + "\n" }
}

fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
