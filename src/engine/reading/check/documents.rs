//! Checks schemas and risks, and adds the statements that `allow set` and `allow document` give.

use super::{Checker, first_of, scope};
use crate::engine::ground::data::Format;
use crate::engine::ground::diagnostic::{Code, Problem};
use crate::engine::ground::source::Span;
use crate::engine::reading::program::Regex;
use crate::engine::reading::program::documents::{Documents, PathPattern, Risk, SchemaUse, Watch};
use crate::engine::reading::program::schema::Schema;
use crate::engine::reading::syntax::ast::{self, Arg, Editor, ExprKind, StatementKind, Word};

const RISK_VARIABLES: [&str; 4] = ["value", "key", "path", "document"];

/// The value of `--allow-risk` that is no risk's name.
pub(crate) const ALL_RISKS: &str = "all";

fn is_emit(kind: &StatementKind) -> bool {
    matches!(kind, StatementKind::Emit(_))
}

impl<'c> Checker<'c> {
    pub(super) fn documents(&mut self, extension: &str) -> Documents {
        let library = self.library;
        let mut file_blocks =
            library.file_templates.last().map(|it| &it.body).into_iter().chain(library.files.iter().map(|it| &it.body));
        let is_held = file_blocks.any(|body| first_of(body, is_emit).is_some());
        let emit = library.functions.iter().find_map(|function| first_of(&function.body, is_emit));
        let format = Format::of_extension(extension);
        self.owner = ("", "");
        if let Some(emit) = emit.filter(|_| !is_held && format.is_none()) {
            let problem = Problem::new(Code::Declaration, "this library emits documents, but names no format for them");
            self.report(problem.at(emit).help("add `extension yaml`, `extension json` or `extension toml`"));
        }
        let is_used = is_held || emit.is_some();
        let about_documents = (library.settings.allow_set.into_iter())
            .chain(library.schemas.iter().map(|schema| schema.path.span))
            .chain(library.risks.iter().filter_map(|risk| Some(risk.patterns.first()?.span)));
        for span in about_documents.filter(|_| !is_used) {
            let problem = Problem::new(Code::Declaration, "this is about documents, and the library makes none");
            self.report(problem.at(span).help("`emit` makes a document; text from `write` is not one"));
        }
        let schemas = library.schemas.iter().filter_map(|schema| self.schema(schema)).collect();
        let mut documents = Documents { is_used, is_held, format, schemas, ..Documents::default() };
        library.risks.iter().for_each(|risk| self.risk(risk, &mut documents));
        documents
    }

    fn schema(&mut self, written: &ast::Schema) -> Option<SchemaUse> {
        let mut regex = |word: &Word| {
            self.problems.accept(Regex::new(&word.text, self.budget).map_err(|problem| problem.or_at(word.span)))
        };
        let when = written.when.iter().filter_map(|(key, pattern)| Some((key.text.clone(), regex(pattern)?))).collect();
        let (files, by) = (written.files.as_ref().and_then(regex), written.by.iter().map(|key| key.text.to_string()));
        Some(SchemaUse {
            schema: Schema::new(written.source.clone()?, by.collect()),
            span: written.path.span,
            when,
            files,
        })
    }

    fn risk(&mut self, written: &'c ast::Risk, documents: &mut Documents) {
        let name = &written.name;
        self.begin(("risk", &name.text), scope::IN_MACRO);
        if name.text == ALL_RISKS || (written.patterns.is_empty() && !written.body.is_empty()) {
            let fault =
                if name.text == ALL_RISKS { "`all` stands for every risk" } else { "its statements need a pattern" };
            self.error(Code::Declaration, name.span, fault);
        }
        let risk = self.risk_ids[name.text.as_str()];
        if risk == documents.risks.len() {
            documents.risks.push(Risk { name: name.text.clone(), description: String::new() });
        }
        if documents.risks[risk].description.is_empty() {
            documents.risks[risk].description.clone_from(&written.description);
        }
        for variable in RISK_VARIABLES {
            let binding = self.scope.new_variable();
            self.scope.bind(variable, binding, name.span);
        }
        for pattern in written.patterns.iter().map(|pattern| PathPattern::new(&pattern.text)) {
            let filed = match pattern.last_key() {
                Some(key) => documents.patterns.entry(key.clone()).or_default(),
                None => &mut documents.open_patterns,
            };
            filed.push((pattern, documents.watches.len()));
        }
        documents.watches.push(Watch { risk, body: self.body(&written.body, &[]) });
    }

    pub(super) fn risk_named(&mut self, name: &Word) -> usize {
        self.risk_ids.get(name.text.as_str()).copied().unwrap_or_else(|| {
            let problem = Problem::new(Code::UnknownName, format!("no `risk` block declares `{}`", name.text));
            self.report(problem.at(name.span).suggest(&name.text, self.risk_ids.keys().copied()));
            0
        })
    }
}

/// Blocks with one name are one risk.
pub(super) fn risk_ids(library: &ast::File) -> foldhash::HashMap<&str, usize> {
    let mut ids = foldhash::HashMap::default();
    for risk in &library.risks {
        let next = ids.len();
        ids.entry(risk.name.text.as_str()).or_insert(next);
    }
    ids
}

/// They are functions like any other, so that matching, errors and the brief need know nothing of them.
pub(super) fn add_statements(library: &mut ast::File) {
    if let Some(span) = library.settings.allow_set {
        let it = Declarer(span);
        let (path, value, pairs) =
            (|| it.capture("path", "key_path"), || it.capture("value", "any"), || it.repeated("fields", "key=value"));
        // Candidates are tried in the order of their names, and `set a b=1` must not be read as the text `b=1`.
        library.functions.extend([
            it.function(
                "set value",
                Some(Editor::Set),
                "Replaces any field of what its block makes. In a path, [0] or a name picks an item, [+] adds one, and [a.b] is one key.",
                [it.literal("set"), path(), value()],
            ),
            it.function("set below", Some(Editor::SetBelow), "", [it.literal("set"), path(), pairs()]),
            it.function("set fields", Some(Editor::SetFields), "", [it.literal("set"), pairs()]),
            ast::Function { fragment: Some(span), ..it.function("key=value", None, "", [path(), it.literal("="), value()]) },
            it.function("unset paths", Some(Editor::Unset), "", [it.literal("unset"), it.repeated("paths", "key_path")]),
        ]);
    }
    if let Some(span) = library.settings.allow_document {
        let it = Declarer(span);
        let (value, args) = (
            ast::Expr { span, kind: ExprKind::Name("map".into()) },
            [it.literal("document"), it.capture("map", "any")],
        );
        library.functions.push(ast::Function {
            within: vec![it.word("top")],
            body: vec![ast::Statement { span, kind: StatementKind::Emit(value) }],
            ..it.function("whole document", None, "A document of any other kind.", args)
        });
    }
}

/// Makes declarations that stand at the directive which asked for them.
#[derive(Clone, Copy)]
struct Declarer(Span);

impl Declarer {
    fn word(self, text: &str) -> Word {
        Word { text: text.into(), span: self.0, quoted: false }
    }

    fn literal(self, text: &str) -> Arg {
        Arg::Literal(self.word(text))
    }

    fn capture(self, name: &str, type_name: &str) -> Arg {
        Arg::Capture(Box::new(ast::Capture {
            name: self.word(name),
            types: vec![self.word(type_name)],
            ..Default::default()
        }))
    }

    fn repeated(self, name: &str, type_name: &str) -> Arg {
        let mut arg = self.capture(name, type_name);
        if let Arg::Capture(capture) = &mut arg {
            (capture.repeat, capture.sep) = (Some(1), Some(self.word(" ")));
        }
        arg
    }

    fn function(
        self,
        name: &str,
        editor: Option<Editor>,
        description: &str,
        args: impl Into<Vec<Arg>>,
    ) -> ast::Function {
        ast::Function {
            name: self.word(name),
            editor,
            description: description.into(),
            args: args.into(),
            is_given: true,
            ..Default::default()
        }
    }
}
