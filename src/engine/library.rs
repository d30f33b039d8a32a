//! A checked library, and the options with which one is loaded.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::engine::ground::diagnostic::{Code, Diagnostic, Error, Fallible, Problems};
use crate::engine::ground::host::{Host, NoGrants};
use crate::engine::ground::limits::{Budget, Cancel, Limits};
use crate::engine::ground::source::{FileId, Source, Sources, Span};
use crate::engine::job::Job;
use crate::engine::reading::check;
use crate::engine::reading::program::Program;
use crate::engine::reading::syntax::{self, Unit, ast};

/// How many hex digits of its hash name a library.
const ID_DIGITS: usize = 24;

/// A library that has passed every check. It is cheap to clone, and any number of threads may run it at once.
///
/// ```
/// let library = capy::Library::new("function hello\n  arg capture name ident\n  write `Hello, ${name}!`\nend")?;
/// assert_eq!(library.run("hello Ada")?, "Hello, Ada!");
/// # Ok::<(), capy::Error>(())
/// ```
#[derive(Clone)]
pub struct Library(Arc<Compiled>);

struct Compiled {
    program: Program,
    sources: Sources<'static>,
    /// Its files in the order in which they apply.
    order: Vec<FileId>,
    warnings: Vec<Diagnostic>,
    options: Builder,
    id: OnceLock<String>,
}

/// How a [`Library`] is loaded, and what its runs may do. By default it is granted nothing and has a server's limits.
#[derive(Clone)]
pub struct Builder {
    classic: bool,
    limits: Limits,
    allowed_risks: Vec<String>,
    host: Arc<dyn Host>,
    cancel: Option<Cancel>,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            classic: false,
            limits: Limits::default(),
            allowed_risks: Vec::new(),
            host: Arc::new(NoGrants),
            cancel: None,
        }
    }
}

impl Builder {
    /// Reads the library, and its scripts, as the Go engine does.
    pub fn classic(self, classic: bool) -> Self {
        Self { classic, ..self }
    }

    /// Sets the limits of loading and of each run.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Lets every run take a risk that the library names, or `"all"`.
    pub fn allow_risk(mut self, name: impl Into<String>) -> Self {
        self.allowed_risks.push(name.into());
        self
    }

    /// Sets what answers imports, includes and host calls.
    pub fn host(self, host: Arc<dyn Host>) -> Self {
        Self { host, ..self }
    }

    /// Lets another thread stop the loading.
    pub fn cancel(self, cancel: Cancel) -> Self {
        Self { cancel: Some(cancel), ..self }
    }

    /// Parses and checks a library, and reports all that is wrong with it.
    pub fn load<'s>(mut self, source: impl Into<Source<'s>>) -> Result<Library, Error> {
        let (mut sources, mut problems) = (Sources::default(), Problems::new(self.limits.errors));
        let (main, cancel) = (source.into().or_named("library").into_owned(), self.cancel.take());
        let budget = Budget::new(self.limits, cancel.as_ref(), None).for_loading();
        let files = check::read_with_imports(main, (&*self.host, &budget, self.classic), &mut sources, &mut problems);
        let loaded = files.and_then(|files| {
            let (order, files): (Vec<_>, _) = files.into_iter().unzip();
            let program = compile(files, self.classic, &budget, &mut problems);
            Some((problems.accept(program)?, order))
        });
        let warnings = problems.finish(&sources)?;
        let (program, order) = loaded.ok_or_else(|| Error::new(Code::Import, "the library could not be read"))?;
        Ok(Library(Arc::new(Compiled { program, sources, order, warnings, options: self, id: OnceLock::new() })))
    }
}

fn compile(files: Vec<ast::File>, classic: bool, budget: &Budget<'_>, problems: &mut Problems) -> Fallible<Program> {
    let program = check::compile(files, classic, budget, problems)?;
    if !problems.has_errors() {
        budget.keep(program.repeated_bytes())?;
    }
    if program.settings.sealed.is_some() && !problems.has_errors() {
        crate::engine::describing::analysis::check_sealed(&program, problems);
    }
    Ok(program)
}

impl Library {
    /// Loads a library from its text, with the default options.
    pub fn new<'s>(source: impl Into<Source<'s>>) -> Result<Self, Error> {
        Self::builder().load(source)
    }

    /// Starts to load a library with other options, grants or limits.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Runs a script and gives the main output. For a library that writes several files, use [`generate`](Self::generate).
    pub fn run<'s>(&self, script: impl Into<Source<'s>>) -> Result<String, Error> {
        let output = self.job().run(script)?;
        if !output.is_one_text() {
            let diagnostic =
                Diagnostic::error(Code::Usage, "this library writes several files, and `run` gives one text");
            return Err(diagnostic.with_help("`generate` gives them all").into());
        }
        Ok(output.main.unwrap_or_default())
    }

    /// Runs a script and gives all its files and warnings. Nothing is written.
    pub fn generate<'s>(&self, script: impl Into<Source<'s>>) -> Result<crate::Output, Error> {
        self.job().run(script)
    }

    /// Starts a run that has arguments, can be cancelled, gives several files or only checks.
    pub fn job(&self) -> Job<'_> {
        Job::new(self, self.0.options.host.clone())
    }

    /// A hash of its files and its dialect. Libraries with one id give the same output.
    pub fn id(&self) -> &str {
        self.0.id.get_or_init(|| {
            let mut hasher = blake3::Hasher::new();
            hasher.update(&[u8::from(self.is_classic())]);
            let schemas = self.program().documents.schemas.iter().map(|used| used.schema.source.text());
            for text in self.0.order.iter().map(|&file| self.0.sources.get(file).text()).chain(schemas) {
                hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
            }
            hasher.finalize().to_hex()[..ID_DIGITS].to_owned()
        })
    }

    /// Its main file, then those that it imports.
    pub fn sources(&self) -> &[Source<'static>] {
        self.0.sources.own()
    }

    /// The warnings that loading gave.
    pub fn load_warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Whether it has `file` blocks.
    pub fn writes_files(&self) -> bool {
        !self.program().files.is_empty()
    }

    /// Whether it was loaded in the classic dialect.
    pub fn is_classic(&self) -> bool {
        self.0.options.classic
    }

    /// The limits of its runs.
    pub fn limits(&self) -> &Limits {
        &self.0.options.limits
    }

    /// What [`Builder::allow_risk`] was given.
    pub fn allowed_risks(&self) -> &[String] {
        &self.0.options.allowed_risks
    }

    /// What its compiled patterns hold.
    #[cfg(feature = "mcp")]
    pub(crate) fn pattern_bytes(&self) -> usize {
        self.program().pattern_bytes
    }

    pub(in crate::engine) fn program(&self) -> &Program {
        &self.0.program
    }

    pub(in crate::engine) fn source_map(&self) -> &Sources<'static> {
        &self.0.sources
    }

    /// The library with a script's `define` blocks laid over it. Few scripts have any, so its syntax tree is not kept.
    pub(crate) fn with_defines(
        &self,
        blocks: &[Span],
        sources: &Sources<'_>,
        budget: &Budget<'_>,
        problems: &mut Problems,
    ) -> Fallible<Program> {
        let (classic, budget) = (self.is_classic(), &budget.for_loading());
        let parse = |span: Span, unit, problems: &mut _| {
            syntax::parse(span.file, sources.get(span.file).text(), span.bytes(), unit, classic, budget, problems)
        };
        let whole = |&file: &FileId| Span::new(file, 0..sources.get(file).text().len());
        let own: Vec<_> = self.0.order.iter().map(whole).collect();
        budget.limits().check_library(own.iter().chain(blocks).map(|span| span.bytes().len()).sum())?;

        let own = own.into_iter().map(|span| parse(span, Unit::Library, &mut Problems::new(1)));
        let mut files = own.collect::<Fallible<Vec<_>>>()?;
        let mut written = foldhash::HashMap::default();
        for &block in blocks {
            let file = parse(block, Unit::Define, problems)?;
            for ast::Function { name, .. } in &file.functions {
                let place = sources.trace(name.span);
                if let Some(earlier) =
                    written.insert((place.file, name.text.clone()), place).filter(|earlier| *earlier < place)
                {
                    check::report_duplicate("`define` block", &name.text, earlier, place, classic, problems);
                }
            }
            files.push(file);
        }
        // The library's own warnings were given when it was loaded.
        let mut found = Problems::new(budget.limits().errors);
        let program = compile(files, classic, budget, &mut found);
        problems.take_errors(found);
        let mut program = program?;
        program.documents.schemas = self.program().documents.schemas.clone();
        Ok(program)
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Library").field("id", &self.id()).finish_non_exhaustive()
    }
}
