//! Compares what an example gave with the `.expected` or `.error` beside it, or writes that anew.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::edges::cli::diff;
use crate::edges::cli::terminal::paint;
use crate::edges::disk::{self, Plan, Stale};
use crate::edges::project::{Hashes, LedgerEntry, Recipe};
use crate::{Code, Diagnostic, Error, Library, Limits, Output, Source, Style};

/// Where, in a folder of expected files, the main output of a library that also has `file` blocks goes.
const MAIN_OUTPUT: &str = "_main";

/// Files that git and file managers put in a folder. They are not expected of an example.
const HOUSEKEEPING: [&str; 3] = [".gitattributes", ".gitkeep", ".DS_Store"];

/// Where, in the folder of examples, `--update` notes what it wrote. `capy build` does not look there.
const NOTES_FOLDER: &str = ".capy/expected";

/// The result of one example, with the text that explains it.
pub(super) enum ExampleResult {
    Passed,
    Updated(String),
    Failed(String),
}

impl ExampleResult {
    pub fn failed_with(error: &Error) -> Self {
        Self::Failed(error.render(Style::Colour))
    }
}

pub(super) struct Expectation<'a> {
    /// The folder of examples.
    folder: &'a Path,
    expected: PathBuf,
    error: PathBuf,
    update: bool,
}

impl<'a> Expectation<'a> {
    pub fn beside(script: &'a Path, update: bool) -> Self {
        let (expected, error) = (script.with_extension("expected"), script.with_extension("error"));
        Self { folder: script.parent().unwrap_or(script), expected, error, update }
    }

    /// Updating never turns success into failure or the reverse, so that it cannot bless a slip in an example.
    pub fn judge(&self, library: &Library, result: &Result<Output, Error>) -> Result<ExampleResult, Error> {
        match result {
            Ok(_) if self.error.exists() => Err(Diagnostic::error(Code::Check, "the example should fail, but it ran")
                .with_help(format!("if that is right, delete `{}` and use --update", self.error.display()))
                .into()),
            Ok(output) => {
                self.judge_output(output, library.writes_files() && (self.expected.is_dir() || !output.is_one_text()))
            }
            Err(error) if self.update && self.expected.exists() => {
                let help = format!("if it is meant to fail, delete `{}` and use --update", self.expected.display());
                Err(error.clone().or_help(&help))
            }
            Err(error) if self.expected.exists() || !self.update && !self.error.exists() => Err(error.clone()),
            Err(error) => self.judge_error(error),
        }
    }

    fn judge_output(&self, output: &Output, writes_files: bool) -> Result<ExampleResult, Error> {
        let name = file_name(&self.expected);
        let main = if writes_files { format!("{name}/{MAIN_OUTPUT}") } else { name.clone() };
        let files = output.files.iter().map(|file| (format!("{name}/{}", file.path), &file.text));
        let files: Vec<(String, &String)> = files.chain(output.main.iter().map(|text| (main.clone(), text))).collect();
        let mut plan = Plan::default();
        files.iter().for_each(|(path, text)| plan.add_under(self.folder, path, text));

        let mut stale = plan.stale()?;
        stale.retain(|file| !file.is_only_checked_out());
        let surplus = self.surplus(&files);
        let is_same = stale.is_empty() && surplus.is_empty();
        if !self.update && !is_same {
            let remark = |path| format!("`{}` is expected, but is not written\n", self.folder.join(path).display());
            return Ok(ExampleResult::Failed(
                stale.iter().map(diff::render).chain(surplus.iter().map(remark)).collect(),
            ));
        }
        if is_same {
            return Ok(ExampleResult::Passed);
        }
        plan.write()?;
        Ok(ExampleResult::Updated(if writes_files { self.remove_own(&surplus, &files)? } else { String::new() }))
    }

    /// The expected files that the run did not write, from the folder of examples.
    fn surplus(&self, written: &[(String, &String)]) -> Vec<PathBuf> {
        let written: HashSet<&Path> = written.iter().map(|(path, _)| Path::new(path)).collect();
        let entries = WalkDir::new(&self.expected).follow_root_links(false).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        let files = files.filter(|file| HOUSEKEEPING.iter().all(|name| file.file_name() != *name));
        let paths = files.filter_map(|file| Some(file.path().strip_prefix(self.folder).ok()?.to_owned()));
        paths.filter(|path| !written.contains(path.as_path())).collect()
    }

    /// Removes those of `surplus` that are as the last update wrote them, and says what became of each. Then it notes
    /// what this update has written.
    fn remove_own(&self, surplus: &[PathBuf], written: &[(String, &String)]) -> Result<String, Error> {
        let note = format!("{NOTES_FOLDER}/{}", file_name(&self.expected));
        let last = Source::read(&self.folder.join(&note), Limits::default().script_bytes).ok();
        let last = last.and_then(|source| LedgerEntry::parse(source.text()).ok()).unwrap_or_default();
        let mut report = String::new();
        for path in surplus {
            let (shown, hashes) = (self.folder.join(path), last.files.get(&path.to_string_lossy().replace('\\', "/")));
            let line = if hashes.is_some_and(|hashes| fs::read_to_string(&shown).is_ok_and(|text| hashes.cover(&text)))
            {
                let failed = |error| Error::new(Code::Io, format!("cannot remove `{}`: {error}", shown.display()));
                disk::remove(self.folder, path).map_err(failed)?;
                format!("removed `{}`", shown.display())
            } else {
                format!(
                    "kept `{}`: it is not as an update wrote it; the example fails until it is gone",
                    shown.display()
                )
            };
            report += &(paint(anstyle::Style::new(), line) + "\n");
        }
        let files = written.iter().map(|(path, text)| (path.clone(), Hashes::of(text))).collect();
        let recipe = Recipe { place: file_name(&self.expected), ..Recipe::default() };
        let (mut plan, text) = (Plan::default(), LedgerEntry { recipe, files, ..LedgerEntry::default() }.to_string());
        plan.add_under(self.folder, &note, &text);
        plan.write().map(|_| report)
    }

    fn judge_error(&self, error: &Error) -> Result<ExampleResult, Error> {
        let diagnostics: Vec<Diagnostic> =
            error.diagnostics().iter().map(|diagnostic| self.portable(diagnostic)).collect();
        let render = |style| diagnostics.iter().map(|diagnostic| diagnostic.render(style)).collect::<String>();
        let (summary, report) = (render(Style::Short), render(Style::Plain));
        let old = self.error.exists().then(|| Source::read(&self.error, Limits::default().script_bytes)).transpose()?;
        let old = old.map(|source| source.text().to_owned());

        let lines: Vec<&str> =
            old.iter().flat_map(|old| old.lines()).map(str::trim).filter(|line| !line.is_empty()).collect();
        if !lines.is_empty() && lines.iter().all(|line| summary.contains(line) || report.contains(line)) {
            return Ok(ExampleResult::Passed);
        }
        if !self.update {
            return Ok(ExampleResult::Failed(diff::render(&Stale { path: self.error.clone(), old, new: &summary })));
        }
        let (mut plan, name) = (Plan::default(), file_name(&self.error));
        plan.add_under(self.folder, &name, &summary);
        plan.write()?;
        Ok(ExampleResult::Updated(summary))
    }

    /// Names files from the library's folder, so that the text is the same wherever the test is started.
    fn portable(&self, diagnostic: &Diagnostic) -> Diagnostic {
        let tidy = |path: &Path| path.components().filter(|part| *part != Component::CurDir).collect::<PathBuf>();
        let library_folder = tidy(self.folder.parent().unwrap_or(self.folder));
        let mut diagnostic = diagnostic.clone();
        for file in diagnostic.labels.iter_mut().map(|label| &mut label.position.file) {
            if let Ok(inside) = tidy(Path::new(file)).strip_prefix(&library_folder) {
                *file = inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            }
        }
        diagnostic
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
