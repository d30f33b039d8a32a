//! What can be known of a library without a script: likely mistakes, and where a script can write code.
//!
//! Nothing here keeps an output safe, which a run does by itself. Each body is read a few times, and on its own.

mod holes;
mod lint;
mod probe;

pub use holes::OpenHole;

use crate::Library;
use crate::engine::ground::diagnostic::{Code, Problem, Severity};
use crate::engine::ground::diagnostic::{Diagnostic, Problems, clip, quoted};
use crate::engine::reading::program::body::Body;
use crate::engine::reading::program::{Function, Program};

/// How much of a name is repeated in each finding.
const NAME_CHARACTERS: usize = 100;

impl Library {
    /// What loading warned of, and what is allowed but is probably a mistake.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let lints = lint::all(self.program()).into_iter().map(|lint| lint.resolve(self.source_map()));
        self.load_warnings().iter().cloned().chain(lints).chain(self.fault_of_example()).collect()
    }

    /// A model copies the example, so a wrong one does more harm than none.
    fn fault_of_example(&self) -> Option<Diagnostic> {
        let example = self.program().settings.example.as_ref()?;
        let error = self.job().check(example.text.as_str()).err()?;
        let message = format!("the example is refused: {}", error.diagnostics().first()?.message);
        let problem = Problem::new(Code::Lint, message).at(example.span);
        Some(Diagnostic { severity: Severity::Warning, ..problem.resolve(self.source_map()) })
    }

    /// Every place where a script can write code, as opposed to text. In a `sealed` library those are the waived ones.
    ///
    /// ```
    /// let library = capy::Library::new("extension sql\nfunction find\n arg capture test expr\n write `where ${test}`\nend")?;
    /// assert_eq!(library.open_holes()[0].name, "find.test");
    /// # Ok::<(), capy::Error>(())
    /// ```
    pub fn open_holes(&self) -> Vec<OpenHole> {
        holes::list(self.program(), self.source_map(), self.allowed_risks())
    }

    /// A sentence for each output in which script text is written as it is.
    pub fn unescaped(&self) -> Vec<String> {
        let program = self.program();
        let escaping = &program.escaping;
        let effect = if escaping.is_sealed { "; since the library is sealed, awkward text is refused" } else { "" };
        let outputs = program.outputs(escaping).into_iter().filter_map(|output| {
            let reason = match (output.kind, &program.settings.extension) {
                _ if program.is_classic && !escaping.is_off => return None,
                _ if program.is_classic => "`--classic` escapes only with `escape html`".to_owned(),
                _ if escaping.is_off => "the library has `escape none`".to_owned(),
                (None, _) => "a script chooses its name, and so may choose a kind that Capy does not know".to_owned(),
                (Some(kind), _) if kind.is_escaped => return None,
                _ if output.block.is_some() => "Capy does not know its kind".to_owned(),
                (_, Some(extension)) => format!("Capy does not know the kind {}", quoted(&extension.text)),
                (_, None) => "the library names no `extension`".to_owned(),
            };
            let mut has_holes = output.block.is_none();
            output.block.iter().for_each(|block| block.body.walk_exprs(&mut |_| has_holes = true));
            let name =
                output.block.map_or("the output".to_owned(), |block| format!("file {}", quoted(&block.name.text)));
            has_holes.then(|| format!("nothing is escaped in {name}: {reason}{effect}"))
        });
        outputs.collect()
    }
}

/// Reports each open hole that is not waived, and each waiver that names none.
pub(crate) fn check_sealed(program: &Program, problems: &mut Problems) {
    holes::check_sealed(program, problems);
}

/// A declaration that has a body.
#[derive(Clone, Copy)]
struct Owner<'p> {
    keyword: &'static str,
    name: &'p str,
    body: &'p Body,
    function: Option<&'p Function>,
}

impl<'p> Owner<'p> {
    fn all(program: &'p Program) -> impl Iterator<Item = Self> {
        let of = |keyword, name, body| Self { keyword, name, body, function: None };
        let functions =
            program.functions.iter().map(move |it| Self { function: Some(it), ..of("function", &*it.name, &it.body) });
        functions
            .chain(program.macros.iter().map(move |it| of("macro", &it.name, &it.body)))
            .chain(program.file_template.iter().map(move |body| of("file_template", "", body)))
            .chain(program.files.iter().map(move |it| of("file", &it.name.text, &it.body)))
    }

    /// What stands before the dot in the name of an open hole.
    fn prefix(&self) -> &'p str {
        if self.keyword.starts_with("file") { self.keyword } else { self.name }
    }
}

impl std::fmt::Display for Owner<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.name {
            "" => write!(formatter, "`{}`", self.keyword),
            name => write!(formatter, "{} `{}`", self.keyword, clip(name, NAME_CHARACTERS)),
        }
    }
}
