//! Finds the script for files that exist. The library drafts one, and `set` lines make it exact.

mod anchors;
mod changes;
mod comments;
mod draft;
mod lines;
mod order;
mod pairing;

use std::collections::BTreeMap;
use std::path::Path;

use super::trial::Trial;
use crate::engine::ground::data::walk::find;
use crate::engine::ground::data::{self, Comment, Format};
use crate::engine::ground::diagnostic::{Code, Diagnostic, Error, Fallible, Problem, Problems, Severity, quoted};
use crate::engine::ground::limits::Budget;
use crate::engine::ground::source::{Source, Sources};
use crate::engine::ground::value::{List, Map, Text, Value};
use crate::engine::job::{Job, Prepared, Subject};
use crate::engine::reading::check::ALL_RISKS;
use crate::engine::reading::program::extension_of;
use crate::engine::running::expand::Expansion;
use draft::Draft;
use lines::{Completion, Manner};

/// The macro with which a library drafts a script.
pub(crate) const DRAFT_MACRO: &str = "draft";

/// How many warnings, and errors of a draft, are kept.
const MOST_DIAGNOSTICS: usize = 1000;

const WRONG_LIBRARY: &str = "check that this is the library for that kind of file";

/// What [`Job::import`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// A script that gives the same data as the files.
    pub script: String,
    /// The comments that it lacks, the risks that it takes, and values that some tools would read otherwise.
    pub warnings: Vec<Diagnostic>,
    /// What the library's `draft` macro wrote.
    pub draft: String,
    /// Why statements of the draft were left out.
    pub refusals: Vec<Diagnostic>,
}

/// What the files hold.
#[derive(Default)]
struct Wanted<'a> {
    documents: Vec<Value<'a>>,
    comments: Vec<Comment<'a>>,
    /// The second argument of the `draft` macro.
    files: Vec<Value<'a>>,
}

impl crate::Library {
    /// Whether it makes documents, which [`Job::import`] needs.
    pub fn can_import(&self) -> bool {
        self.program().documents.is_used
    }
}

impl Job<'_> {
    /// Finds a script that gives the data of YAML or JSON files. It is exact, but for the order of documents, and of
    /// keys where that has no known meaning.
    ///
    /// ```
    /// let library = capy::Library::new("extension yaml\nallow document")?;
    /// let import = library.job().import(["name: web\nports: [80]\n"])?;
    /// assert_eq!(import.script, "document {name:web ports:[80]}\n");
    /// # Ok::<(), capy::Error>(())
    /// ```
    pub fn import<'s>(&self, files: impl IntoIterator<Item = impl Into<Source<'s>>>) -> Result<Import, Error> {
        if !self.library.can_import() {
            let diagnostic =
                Diagnostic::error(Code::Declaration, "this library makes no documents, so it cannot import");
            return Err(diagnostic.with_help("a library that writes its YAML or JSON with `emit` can").into());
        }
        let mut sources = Sources::default();
        files.into_iter().for_each(|file| _ = sources.add(file.into().or_named("file")));
        let (budget, mut problems) = (self.budget(), Problems::new(MOST_DIAGNOSTICS));
        let wanted = Wanted::read(&sources, &budget, &mut problems);
        let Some(mut wanted) = problems.accept(wanted) else {
            return Err(problems.finish(&sources).err().unwrap_or_else(|| Error::new(Code::Io, "a file is not read")));
        };

        comments::drop_known(self, &mut wanted.comments, &sources);
        let job = self.sibling(MOST_DIAGNOSTICS);
        let (text, _) = job.prepared(Subject::Script("".into()), |prepared, _| job.draft(prepared, &wanted))?;
        let mut draft = Draft::new(&job, text.clone());
        let exact = job.shortest(&mut draft, &wanted).map_err(|error| error.or_help(WRONG_LIBRARY))?;
        let script = comments::carry(&job, exact, &wanted, &sources, &mut problems)?;
        let mut warnings = problems.finish(&sources)?;
        warnings.extend(self.confirm(&script, &wanted, &budget)?);
        Ok(Import { script, warnings, draft: text, refusals: draft.refusals })
    }

    fn draft<'a>(&'a self, prepared: Prepared<'a>, wanted: &Wanted<'a>) -> Fallible<String> {
        let (macros, budget) = (&prepared.script.program.macros, prepared.script.budget);
        let Some(called) = macros.iter().find(|called| called.name == DRAFT_MACRO) else { return Ok(String::new()) };
        let list = |items: &[Value<'a>]| List::collect(items.iter().cloned().map(Ok), budget);
        let arguments = [list(&wanted.documents)?, list(&wanted.files)?];
        let expansion = Expansion::new(prepared.script, self.outside(prepared), &[])?;
        expansion.write_draft(called, &arguments).map_err(|problem| problem.within("in macro `draft`"))
    }

    /// A statement that `set` lines undo in full is tried without.
    fn shortest(&self, draft: &mut Draft<'_>, wanted: &Wanted<'_>) -> Result<String, Error> {
        let script = self.exact(draft, wanted)?;
        if script == draft.text {
            return Ok(script);
        }
        let (before, after) =
            (self.try_out(draft.source(), contributors)?, self.try_out(named(&script), contributors)?);
        let mut leaner = Draft::new(self, draft.text.clone());
        if !leaner.remove(before.into_iter().filter(|(rank, _)| !after.contains_key(rank)).map(|(_, start)| start)) {
            return Ok(script);
        }
        match self.exact(&mut leaner, wanted) {
            Ok(shorter) if shorter.len() < script.len() => Ok(shorter),
            Err(error) if error.is_cancelled() => Err(error),
            _ => Ok(script),
        }
    }

    /// Each manner is surer than the one before, and gives a longer script.
    fn exact(&self, draft: &mut Draft<'_>, wanted: &Wanted<'_>) -> Result<String, Error> {
        let mut failure = None;
        for manner in [Manner::Terse, Manner::Quoted, Manner::Outermost] {
            match self.complete(draft, wanted, manner) {
                Err(error) if !draft::is_fatal(&error) => failure = failure.or(Some(error)),
                result => return result,
            }
        }
        draft.text.clear();
        self.complete(draft, wanted, Manner::Quoted).map_err(|last| failure.unwrap_or(last))
    }

    fn complete(&self, draft: &mut Draft<'_>, wanted: &Wanted<'_>, manner: Manner) -> Result<String, Error> {
        let mut first_reason = None;
        let mut script = loop {
            match draft.mend(|trial| lines::complete(trial, &wanted.documents, manner))? {
                Completion::Exact => return Ok(draft.text.clone()),
                Completion::Longer(script) => break script,
                Completion::Blocked(statements, reason) => {
                    let reason = first_reason.get_or_insert(reason);
                    if !draft.remove(statements.into_iter()) {
                        return Err(out_of_reach(reason));
                    }
                }
            }
        };
        // A parent may work on what its block gives it, so that an inner `set` does not arrive as it was.
        for _ in 0..2 {
            match self.try_out(named(&script), |trial| lines::complete(trial, &wanted.documents, Manner::Outermost))? {
                Completion::Exact => return Ok(script),
                Completion::Longer(longer) if manner != Manner::Terse => script = longer,
                Completion::Longer(_) => break,
                Completion::Blocked(_, reason) => return Err(out_of_reach(&reason)),
            }
        }
        Err(out_of_reach("the library changes what `set` gives it"))
    }

    /// Runs the script as a user will, and reads its output back. A risk is a warning, since nothing is written here.
    fn confirm<'a>(&self, script: &str, wanted: &Wanted<'a>, budget: &'a Budget<'a>) -> Result<Vec<Diagnostic>, Error> {
        let (output, mut risks) = match self.run(named(script)) {
            Err(error) if error.has(Code::Risk) => {
                (self.sibling(1).allow_risk(ALL_RISKS).run(named(script))?, error.diagnostics().to_vec())
            }
            result => (result?, Vec::new()),
        };
        risks.iter_mut().for_each(|risk| risk.severity = Severity::Warning);
        let main = output.main.iter().map(|text| (self.library.program().documents.format, text));
        let files =
            output.files.iter().map(|file| (Format::of_extension(extension_of(file.path.as_str())), &file.text));
        let texts: Vec<_> = main.chain(files).collect();
        if texts.iter().all(|(format, _)| *format == Some(Format::Yaml)) {
            let is_exact = || {
                let mut documents = Vec::new();
                for (_, text) in &texts {
                    documents.extend(data::read(&Text::output(text), budget)?.documents);
                }
                documents.retain(|document| !matches!(document, Value::Nil));
                pairing::are_same(&documents, &wanted.documents, budget)
            };
            if !is_exact().map_err(|problem| Error::new(problem.code(), problem.message()))? {
                return Err(out_of_reach("the library writes text beside its documents"));
            }
        }
        Ok(risks)
    }
}

fn named(script: &str) -> Source<'_> {
    Source::new("imported script", script)
}

fn out_of_reach(reason: &str) -> Error {
    Error::new(Code::Run, format!("no script of this library gives the same data: {reason}"))
}

/// Where the statements start that have something in the documents, by their rank among those that are no `set` line.
fn contributors(trial: &Trial<'_>) -> Fallible<BTreeMap<usize, usize>> {
    let mut starts = foldhash::HashSet::default();
    for (document, _) in &trial.documents {
        find(document, trial.script.budget, |value| {
            if let Value::Map(map) = value {
                let origins = map.in_order().filter_map(|(_, field)| field.origin.get());
                starts.extend(origins.flat_map(|origin| trial.outward(origin)).map(|placed| placed.start));
            }
            false
        })?;
    }
    let own = trial.statements.values().filter(|placed| !placed.is_given).map(|placed| placed.start);
    Ok(own.enumerate().filter(|(_, start)| starts.contains(start)).collect())
}

impl<'a> Wanted<'a> {
    fn read(sources: &'a Sources<'a>, budget: &'a Budget<'a>, problems: &mut Problems) -> Fallible<Self> {
        let mut wanted = Self::default();
        budget.limits().check_script(sources.own().iter().map(|source| source.text().len()).sum())?;
        for (file, source) in (0..).zip(sources.own()) {
            sources.check_line_ends(file)?;
            let stream = data::read_file(source.text(), file, budget)?;
            for problem in stream.repeated_keys {
                problems.push(problem.warning().help("the later value is taken"));
            }
            for span in stream.old_bools {
                let message =
                    format!("{} is read as text, though some tools take it for a bool", quoted(sources.text(span)));
                let problem = Problem::new(Code::Lint, message).at(span).warning();
                problems.push(problem.help("if a bool is meant, write `true` or `false`"));
            }
            let (first, mut places) = (wanted.documents.len(), Vec::new());
            for document in stream.documents {
                places.push(wanted.documents.len());
                wanted.documents.extend(Some(document).filter(|document| !matches!(document, Value::Nil)));
            }
            if wanted.documents.len() == first {
                return Err(Problem::new(Code::Syntax, format!("{} holds no data", quoted(source.name()))));
            }
            wanted.comments.extend(stream.comments.into_iter().map(|comment| Comment {
                subject: comment.subject.map(|(document, steps)| (places[document], steps)),
                ..comment
            }));
            let name = Path::new(source.name()).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
            let documents = List::collect(wanted.documents[first..].iter().cloned().map(Ok), budget)?;
            let fields =
                [("path", Value::output(source.name())), ("name", Value::output(name)), ("documents", documents)];
            wanted.files.push(Map::of(fields, budget)?);
        }
        Ok(wanted)
    }
}
