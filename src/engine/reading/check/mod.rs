//! Turns library files into a [`Program`], or says all that is wrong with them.
//!
//! This stage follows imports, resolves every name, compiles patterns, lowers bodies and applies `--classic`. It
//! never sees a script.

mod blocks;
mod calls;
mod classic;
mod cycles;
mod documents;
mod escaping;
mod exprs;
pub(crate) mod fragments;
mod functions;
mod imports;
mod liveness;
mod merge;
mod paths;
mod scope;
mod statements;
mod types;

use foldhash::{HashMap, HashSet};

pub(crate) use documents::ALL_RISKS;
pub(crate) use imports::read_with_imports;
pub(crate) use merge::report_duplicate;

use crate::engine::ground::diagnostic::{Code, Fallible, Problem, Problems};
use crate::engine::ground::lexical::lexer::Comments;
use crate::engine::ground::limits::Budget;
use crate::engine::ground::source::Span;
use crate::engine::reading::program::body::{Body, Given};
use crate::engine::reading::program::{Dispatch, FileBlock, FunctionId, Macro, Program, TypeId, extension_of};
use crate::engine::reading::syntax::ast;
use scope::Scope;

/// Checks `files`, of which a later one replaces what an earlier declares. The program is sound only if no error is reported.
pub(crate) fn compile(
    files: Vec<ast::File>,
    classic: bool,
    budget: &Budget<'_>,
    problems: &mut Problems,
) -> Fallible<Program> {
    let mut library = merge::merge(files, classic, problems);
    types::supply_literal(&mut library);
    documents::add_statements(&mut library);
    let mut checker = Checker::new(&library, classic, budget, problems);
    let (types, name_kinds) = checker.types()?;
    let (functions, required) = checker.functions(&types)?;
    let macros = checker.macros();
    let file_template = library.file_templates.last().map(|template| {
        checker.begin(("file_template", ""), scope::IN_FILE_BLOCK);
        checker.body(&template.body, &[])
    });
    let files: Vec<_> = library.files.iter().map(|block| checker.file_block(block)).collect();
    let context = library.context.iter().map(|(key, value)| (key.clone(), checker.value(value, &[]))).collect();
    budget.step()?;

    let settings = library.settings.clone();
    let extension = match (&settings.extension, &settings.output_file) {
        (Some(extension), _) => extension.text.as_str(),
        (None, path) => path.as_ref().map_or("", |path| extension_of(&path.text)),
    };
    let documents = checker.documents(extension);
    let texts = |words: &[ast::Word]| words.iter().map(|word| word.text.to_string()).collect();
    let mut program = Program {
        dispatch: Dispatch::new(&functions),
        comments: Comments::new(texts(&settings.comment_markers)),
        include_directives: texts(&settings.include_directives),
        reads_host: checker.reads_host,
        doubts: std::mem::take(&mut checker.doubts),
        pattern_bytes: checker.pattern_bytes,
        is_classic: classic,
        settings,
        functions,
        types,
        macros,
        context,
        file_template,
        files,
        documents,
        name_kinds,
        required,
        escaping: Default::default(),
    };
    checker.owner = ("", "");
    program.escaping = checker.escaping(&program);
    Ok(program)
}

fn index<'c>(names: impl Iterator<Item = &'c ast::Word>) -> HashMap<&'c str, usize> {
    names.enumerate().map(|(index, name)| (name.text.as_str(), index)).collect()
}

fn is_return(kind: &ast::StatementKind) -> bool {
    matches!(kind, ast::StatementKind::Return(_))
}

fn first_of(body: &[ast::Statement], is_wanted: impl Fn(&ast::StatementKind) -> bool) -> Option<Span> {
    let mut first = None;
    for statement in body {
        statement.walk(&mut |inner| first = first.or(is_wanted(&inner.kind).then_some(inner.span)));
    }
    first
}

fn collected_names(library: &ast::File) -> HashSet<&str> {
    let bodies = (library.functions.iter().map(|function| &function.body))
        .chain(library.macros.iter().map(|declared| &declared.body))
        .chain(library.file_templates.iter().map(|template| &template.body))
        .chain(library.files.iter().map(|block| &block.body));
    let mut names = HashSet::default();
    for statement in bodies.flatten() {
        statement.walk(&mut |inner| {
            if let ast::StatementKind::Collect(name, _) = &inner.kind {
                names.insert(name.text.as_str());
            }
        });
    }
    names
}

struct Checker<'c> {
    library: &'c ast::File,
    function_ids: HashMap<&'c str, FunctionId>,
    type_ids: HashMap<&'c str, TypeId>,
    macro_ids: HashMap<&'c str, usize>,
    /// Whether each macro gives a value with `return`, and not text with `write`.
    returning: Vec<bool>,
    collected_names: HashSet<&'c str>,
    risk_ids: HashMap<&'c str, usize>,
    waivers: escaping::Waivers<'c>,
    classic: bool,
    budget: &'c Budget<'c>,
    problems: &'c mut Problems,
    /// The keyword and the name of the declaration being checked, which every error inside it names.
    owner: (&'static str, &'c str),
    scope: Scope<'c>,
    reads_host: bool,
    has_columns: bool,
    doubts: Vec<Problem>,
    pattern_bytes: usize,
}

impl<'c> Checker<'c> {
    fn new(library: &'c ast::File, classic: bool, budget: &'c Budget<'c>, problems: &'c mut Problems) -> Self {
        Self {
            library,
            function_ids: index(library.functions.iter().map(|function| &function.name)),
            type_ids: index(library.types.iter().map(|declared| &declared.name)),
            macro_ids: index(library.macros.iter().map(|declared| &declared.name)),
            returning: library.macros.iter().map(|declared| first_of(&declared.body, is_return).is_some()).collect(),
            risk_ids: documents::risk_ids(library),
            collected_names: collected_names(library),
            waivers: escaping::waivers(&library.settings),
            classic,
            budget,
            problems,
            owner: ("", ""),
            scope: Scope::default(),
            reads_host: false,
            has_columns: false,
            doubts: library.doubts.clone(),
            pattern_bytes: 0,
        }
    }

    fn begin(&mut self, owner: (&'static str, &'c str), given: &'static [(&'static str, Given)]) {
        self.owner = owner;
        self.scope.reset(given);
    }

    fn error(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.report(Problem::new(code, message).at(span));
    }

    fn report(&mut self, problem: Problem) {
        self.problems.push(owned(self.owner, problem));
    }

    /// Resolves a word that must name a function.
    fn function_named(&mut self, word: &ast::Word, role: &str) -> Option<FunctionId> {
        let found = self.function_ids.get(word.text.as_str()).copied();
        if found.is_none() {
            self.problems.report(word.span, || {
                let problem = Problem::new(Code::UnknownName, format!("{role} `{}` names no function", word.text));
                let declare =
                    (word.text == "end").then_some("declare it, as `function end` with `end` on the next line");
                owned(self.owner, problem.suggest(&word.text, self.function_ids.keys().copied()).maybe_help(declare))
            });
        }
        found
    }

    fn macros(&mut self) -> Vec<Macro> {
        let macros: Vec<_> = (self.library.macros.iter())
            .map(|declared| {
                self.begin(("macro", &declared.name.text), scope::IN_MACRO);
                let write = first_of(&declared.body, |kind| matches!(kind, ast::StatementKind::Write(_)));
                if let (Some(write), Some(returned)) = (write, first_of(&declared.body, is_return)) {
                    let problem =
                        Problem::new(Code::Declaration, "a macro either writes or returns, and this one does both");
                    self.report(problem.at(write).label(returned, "it returns here"));
                }
                for parameter in &declared.parameters {
                    let variable = self.scope.new_variable();
                    self.declare_once(parameter, variable);
                }
                Macro {
                    name: declared.name.text.clone(),
                    span: declared.name.span,
                    body: self.body(&declared.body, &[]),
                }
            })
            .collect();
        self.check_macro_calls(&macros);
        macros
    }

    fn file_block(&mut self, block: &'c ast::FileBlock) -> FileBlock {
        self.begin(("file", &block.name.text), scope::IN_FILE_BLOCK);
        let each = block.each.as_ref().map(|each| self.visits(each, &[]));
        let path = self.value(&block.path, &[]);
        let body: Body = self.body(&block.body, &[]);
        FileBlock { name: block.name.clone(), path, marks: block.marks, each, body }
    }
}

fn owned(owner: (&str, &str), problem: Problem) -> Problem {
    match owner {
        ("", _) => problem,
        (keyword, "") => problem.within(format_args!("in `{keyword}`")),
        (keyword, name) => problem.within(format_args!("in {keyword} `{name}`")),
    }
}
