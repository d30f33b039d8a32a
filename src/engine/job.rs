//! One run of a library: the way from a script's text through the matcher and the expander.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::engine::ground::diagnostic::{Diagnostic, Error, Fallible, Problems};
use crate::engine::ground::helpers::{Arguments, Outside};
use crate::engine::ground::host::Host;
use crate::engine::ground::limits::{Budget, Cancel, Limits};
use crate::engine::ground::output::Output;
use crate::engine::ground::source::{FileId, Source, Sources};
use crate::engine::library::Library;
use crate::engine::reading::program::Program;
use crate::engine::running::expand::Expansion;
use crate::engine::running::matcher::tree::NodeId;
use crate::engine::running::matcher::{Checks, Matcher, Script, TypedValues};
use crate::engine::running::script::preprocess::{Includer, take_defines};

/// The settings of a run. [`Library::job`] makes one.
///
/// ```
/// let library = capy::Library::new("file \"${arg 0}.txt\"\n  write \"hi\"\nend")?;
/// let output = library.job().args(vec!["notes".into()]).run("")?;
/// assert_eq!(output.files[0].path.as_str(), "notes.txt");
/// # Ok::<(), capy::Error>(())
/// ```
pub struct Job<'l> {
    pub(crate) library: &'l Library,
    host: Arc<dyn Host>,
    limits: Limits,
    pub(crate) arguments: Arguments,
    allowed_risks: Vec<String>,
    cancel: Option<Cancel>,
    progress: Option<Box<dyn Fn(u64) + 'l>>,
    wants_coverage: bool,
    ends_process: bool,
}

/// What is to be read: a script, or the inputs of one statement.
pub(crate) enum Subject<'s> {
    Script(Source<'s>),
    Call(&'s str, &'s serde_json::Map<String, serde_json::Value>),
}

/// What preparing a subject makes, and a [`Prepared`] borrows.
struct Ready {
    file: FileId,
    inputs: Option<TypedValues>,
    /// The library as the script's `define` blocks change it.
    redefined: Option<Program>,
}

/// A subject with its includes expanded, ready for the matcher.
#[derive(Clone, Copy)]
pub(crate) struct Prepared<'a> {
    pub script: Script<'a>,
    inputs: Option<&'a TypedValues>,
    folder: Option<&'a Path>,
}

impl<'l> Job<'l> {
    pub(crate) fn new(library: &'l Library, host: Arc<dyn Host>) -> Self {
        Self {
            library,
            host,
            limits: *library.limits(),
            arguments: Arguments::default(),
            allowed_risks: library.allowed_risks().to_vec(),
            cancel: None,
            progress: None,
            wants_coverage: false,
            ends_process: false,
        }
    }

    /// Sets what `arg` and `args` give.
    pub fn args(self, arguments: Vec<String>) -> Self {
        Self { arguments: Arguments::new(arguments), ..self }
    }

    /// Lets this run take a risk that the library names, or `"all"`, besides those that the library was loaded with.
    pub fn allow_risk(mut self, name: impl Into<String>) -> Self {
        self.allowed_risks.push(name.into());
        self
    }

    /// Replaces the library's host for this run.
    pub fn host(self, host: Arc<dyn Host>) -> Self {
        Self { host, ..self }
    }

    /// Replaces the library's limits for this run.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Lets another thread stop the run.
    pub fn cancel(self, cancel: Cancel) -> Self {
        Self { cancel: Some(cancel), ..self }
    }

    /// Calls `report` every few thousand steps with the number so far.
    pub fn progress(self, report: impl Fn(u64) + 'l) -> Self {
        Self { progress: Some(Box::new(report)), ..self }
    }

    /// Fills in [`Output::functions_used`].
    pub fn coverage(self, wants_coverage: bool) -> Self {
        Self { wants_coverage, ..self }
    }

    /// Says that the process ends after this run, which frees a large context faster than dropping it would.
    #[cfg(feature = "cli")]
    pub(crate) fn ends_process(self, ends_process: bool) -> Self {
        Self { ends_process, ..self }
    }

    /// Runs a script. Nothing is written: the result holds every file.
    pub fn run<'s>(&self, script: impl Into<Source<'s>>) -> Result<Output, Error> {
        self.evaluate(Subject::Script(script.into()))
    }

    /// Gives what a script with one statement of `function` would. Each input is bound to the capture of its name,
    /// and checked by its type; `body` and each section are scripts.
    pub fn call(&self, function: &str, inputs: &serde_json::Map<String, serde_json::Value>) -> Result<Output, Error> {
        self.evaluate(Subject::Call(function, inputs))
    }

    /// Matches and checks a script without evaluating it, and gives its warnings.
    pub fn check<'s>(&self, script: impl Into<Source<'s>>) -> Result<Vec<Diagnostic>, Error> {
        let checked = self.prepared(Subject::Script(script.into()), |prepared, problems| {
            prepared.read(problems, |_, _| Ok(())).map(drop)
        });
        checked.map(|((), warnings)| warnings)
    }

    fn evaluate(&self, subject: Subject<'_>) -> Result<Output, Error> {
        let (output, warnings) = self.prepared(subject, |prepared, problems| self.expand(prepared, problems))?;
        Ok(Output { warnings, ..output })
    }

    /// Each statement is evaluated as soon as it is matched, so that only one is ever held as a tree. That is not
    /// observable: an error of matching still wins over any run error, and the host is asked only for a sound script.
    fn expand(&self, prepared: Prepared<'_>, problems: &mut Problems) -> Fallible<Output> {
        let Script { program, sources, .. } = prepared.script;
        if program.reads_host {
            prepared.read(problems, |_, _| Ok(()))?;
            if problems.has_errors() {
                return Ok(Output::default());
            }
        }
        let mut expansion = Expansion::new(prepared.script, self.outside(prepared), &self.allowed_risks)?;
        let (mut run_error, mut is_used) =
            (None, vec![false; if self.wants_coverage { program.functions.len() } else { 0 }]);
        prepared.read(problems, |matcher, node| {
            if self.wants_coverage {
                matcher.tree.descendants(node).for_each(|call| is_used[call.function()] = true);
            }
            if run_error.is_none() && !matcher.problems.has_errors() {
                match expansion.statement(&matcher.tree, node) {
                    Err(problem) if problem.is_fatal() => return Err(problem),
                    result => run_error = result.err(),
                }
            }
            Ok(())
        })?;
        if problems.has_errors() {
            return Ok(Output::default());
        }
        let mut output = run_error.map_or_else(|| expansion.finish(!self.ends_process), Err)?;
        output.included = sources.own().iter().skip(1).filter_map(|source| source.path().map(PathBuf::from)).collect();
        output.functions_used = program
            .functions
            .iter()
            .zip(is_used)
            .filter(|(_, is_used)| *is_used)
            .map(|(function, _)| function.name.to_string())
            .collect();
        Ok(output)
    }

    pub(crate) fn budget(&self) -> Budget<'_> {
        Budget::new(self.limits, self.cancel.as_ref(), self.progress.as_deref())
    }

    /// A job with the same grants and limits, which describes this many errors.
    pub(crate) fn sibling(&self, errors: usize) -> Self {
        let (arguments, cancel, limits) =
            (self.arguments.clone(), self.cancel.clone(), Limits { errors, ..self.limits });
        Self { arguments, cancel, limits, ..Self::new(self.library, self.host.clone()) }
    }

    pub(crate) fn outside<'a>(&'a self, prepared: Prepared<'a>) -> Outside<'a> {
        Outside { host: &*self.host, arguments: &self.arguments, folder: prepared.folder }
    }

    /// Prepares `subject` for `work`, and gives its result with the warnings, or all the errors.
    pub(crate) fn prepared<T>(
        &self,
        subject: Subject<'_>,
        work: impl for<'a> FnOnce(Prepared<'a>, &mut Problems) -> Fallible<T>,
    ) -> Result<(T, Vec<Diagnostic>), Error> {
        let budget = self.budget();
        let (mut sources, mut problems) =
            (Sources::after(self.library.source_map()), Problems::new(self.limits.errors));
        let result = self.prepare(subject, &budget, &mut sources, &mut problems).and_then(|ready| {
            let Some(Ready { file, inputs, redefined }) = ready else { return Ok(None) };
            let program = redefined.as_ref().unwrap_or(self.library.program());
            let script = Script { program, sources: &sources, file, text: sources.get(file).text(), budget: &budget };
            work(
                Prepared { script, inputs: inputs.as_ref(), folder: sources.own().first().and_then(Source::folder) },
                &mut problems,
            )
            .map(Some)
        });
        let result = problems.accept(result).flatten();
        let warnings = problems.finish(&sources)?;
        result
            .map(|result| (result, warnings))
            .ok_or_else(|| Error::new(crate::Code::Syntax, "the script could not be read"))
    }

    /// `None` if errors leave nothing sound to match.
    fn prepare<'a>(
        &self,
        subject: Subject<'a>,
        budget: &Budget<'_>,
        sources: &mut Sources<'a>,
        problems: &mut Problems,
    ) -> Fallible<Option<Ready>> {
        let program = self.library.program();
        let expand_includes = |script: FileId, sources: &mut Sources<'a>, problems: &mut Problems| {
            self.limits.check_script(sources.get(script).text().len())?;
            sources.check_line_ends(script)?;
            let (directives, comments) = (&program.include_directives, &program.comments);
            Includer { directives, comments, host: &*self.host, budget, sources, problems }.expand(script)
        };
        let script = match subject {
            Subject::Script(source) => expand_includes(sources.add(source.or_named("script")), sources, problems)?,
            Subject::Call(function, inputs) => {
                let (inputs, file) =
                    TypedValues::lay_out(program, function, inputs, (sources, problems), expand_includes)?;
                self.limits.check_script(sources.get(file).text().len())?;
                return Ok((!problems.has_errors()).then_some(Ready { file, inputs: Some(inputs), redefined: None }));
            }
        };
        let (script, blocks) =
            if program.allows_define() { take_defines(script, sources, problems) } else { (script, Vec::new()) };
        let errors_before = problems.error_count();
        let redefined =
            (!blocks.is_empty()).then(|| self.library.with_defines(&blocks, sources, budget, problems)).transpose()?;
        Ok((problems.error_count() == errors_before).then_some(Ready { file: script, inputs: None, redefined }))
    }
}

impl<'a> Prepared<'a> {
    /// Matches and checks the whole subject, and hands each top-level statement to `each`.
    #[inline]
    pub fn read(
        self,
        problems: &mut Problems,
        mut each: impl FnMut(&Matcher<'a>, NodeId) -> Fallible<()>,
    ) -> Fallible<Checks<'a>> {
        let mut matcher = Matcher::new(self.script, std::mem::replace(problems, Problems::new(0)));
        let mut checks = Checks::new(self.script);
        let mut read = || {
            let mut next = match self.inputs {
                Some(inputs) => Some(matcher.bind_inputs(inputs)?),
                None => matcher.next_statement()?,
            };
            while let Some(node) = next {
                checks.top_level(&mut matcher, node)?;
                each(&matcher, node)?;
                next = if self.inputs.is_none() { matcher.next_statement()? } else { None };
            }
            checks.finish(&mut matcher)
        };
        let result = read();
        *problems = matcher.problems;
        result.map(|()| checks)
    }
}
