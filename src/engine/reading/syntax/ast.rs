//! A library as it is written, before any name is resolved.

use compact_str::CompactString;

use crate::engine::ground::diagnostic::Problem;
use crate::engine::ground::output::FileMarks;
use crate::engine::ground::source::{Source, Span};
use crate::engine::ground::value::Operator;

#[derive(Clone, Debug, Default)]
pub(crate) struct Word {
    pub text: CompactString,
    pub span: Span,
    pub quoted: bool,
}

impl Word {
    /// Whether this is `keyword`, typed without quotes.
    pub fn is(&self, keyword: &str) -> bool {
        !self.quoted && self.text == keyword
    }
}

/// What one file declares.
#[derive(Debug, Default)]
pub(crate) struct File {
    /// Whether it is a `define` block of a script.
    pub is_define: bool,
    /// Whether reading stopped before its end, so that names which it declares may be missing.
    pub is_cut_short: bool,
    /// What is allowed but looks like a mistake.
    pub doubts: Vec<Problem>,
    pub imports: Vec<Word>,
    pub settings: Settings,
    pub context: Vec<(Word, Expr)>,
    pub types: Vec<Type>,
    pub functions: Vec<Function>,
    pub macros: Vec<Macro>,
    pub file_templates: Vec<FileTemplate>,
    pub files: Vec<FileBlock>,
    pub schemas: Vec<Schema>,
    pub risks: Vec<Risk>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub name: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    /// A script that shows how the library is used.
    pub example: Option<Word>,
    pub extension: Option<Word>,
    pub output_file: Option<Word>,
    /// A kind of output, or `none`.
    pub escape: Option<Word>,
    pub allow_define: Option<Span>,
    pub allow_set: Option<Span>,
    pub allow_document: Option<Span>,
    pub denies_set: bool,
    pub stream: Option<Span>,
    pub sealed: Option<Span>,
    /// The open holes that `sealed except` names.
    pub waivers: Vec<Word>,
    pub comment_markers: Vec<Word>,
    pub include_directives: Vec<Word>,
}

#[derive(Debug, Default)]
pub(crate) struct Type {
    pub name: Word,
    pub description: String,
    pub base: Option<Word>,
    /// Whether it is the built-in type `literal`.
    pub is_literal: bool,
    pub pattern: Option<Word>,
    pub options: Vec<Word>,
    pub group_open: Option<Word>,
    pub group_close: Option<Word>,
    pub min: Option<Word>,
    pub max: Option<Word>,
    pub declares: Option<Declares>,
    pub refers: Option<Refers>,
    pub variables: Option<Refers>,
}

#[derive(Debug)]
pub(crate) struct Declares {
    pub kind: Word,
    pub is_local: bool,
    pub within: Vec<Word>,
}

#[derive(Debug)]
pub(crate) struct Refers {
    pub kind: Word,
    /// Names that need no declaration.
    pub built_in: Vec<Word>,
}

#[derive(Debug, Default)]
pub(crate) struct Function {
    pub name: Word,
    pub description: String,
    pub is_exported: bool,
    pub args: Vec<Arg>,
    pub priority: i64,
    pub is_bare: bool,
    /// Whether a directive has added it.
    pub is_given: bool,
    pub editor: Option<Editor>,
    pub optional_block: Option<Span>,
    /// Each `when_` line: whether an indented line must follow.
    pub lookaheads: Vec<(Span, bool)>,
    pub blocks: Vec<(Span, Block)>,
    pub within: Vec<Word>,
    pub once: Option<Span>,
    pub required: Option<Span>,
    pub fragment: Option<Span>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub(crate) enum Arg {
    Literal(Word),
    Capture(Box<Capture>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Positional,
    Option,
    Flag,
}

#[derive(Debug, Default)]
pub(crate) struct Capture {
    pub name: Word,
    pub role: Role,
    /// The alternatives of a choice; empty for the default type.
    pub types: Vec<Word>,
    /// The fewest rounds: 0 for `*` and 1 for `+`.
    pub repeat: Option<usize>,
    pub sep: Option<Word>,
    pub join: Option<Word>,
    pub default: Option<Word>,
    /// How a script spells an option or a flag, if not as its name.
    pub key: Option<Word>,
    pub is_positional: bool,
    pub is_required: bool,
    pub description: String,
}

#[derive(Debug)]
pub(crate) enum Block {
    Closer(Word),
    Verbatim(Word),
    Dedent,
    Sections { names: Vec<Word>, closer: Word },
    Open(Word, Option<Close>),
    Close(Close),
    Sequence(Vec<Word>),
}

#[derive(Debug)]
pub(crate) struct Close {
    pub delimiter: Word,
    pub continuations: Vec<Word>,
}

#[derive(Debug)]
pub(crate) struct Macro {
    pub name: Word,
    pub parameters: Vec<Word>,
    pub body: Vec<Statement>,
}

#[derive(Debug, Default)]
pub(crate) struct Schema {
    pub path: Word,
    /// The file, once imports have been read.
    pub source: Option<Source<'static>>,
    pub by: Vec<Word>,
    /// Top-level keys, each with a pattern for its value.
    pub when: Vec<(Word, Word)>,
    /// A pattern for the paths of files.
    pub files: Option<Word>,
}

#[derive(Debug)]
pub(crate) struct Risk {
    pub name: Word,
    pub description: String,
    pub patterns: Vec<Word>,
    pub body: Vec<Statement>,
}

/// The forms of a script's `set` and `unset`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Editor {
    /// `set PATH VALUE`
    Set,
    /// `set PATH KEY=VALUE...`
    SetBelow,
    /// `set KEY=VALUE...`
    SetFields,
    Unset,
}

#[derive(Debug)]
pub(crate) struct FileTemplate {
    pub span: Span,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub(crate) struct FileBlock {
    /// The path as typed, which is what tells two blocks apart.
    pub name: Word,
    pub path: Expr,
    pub marks: FileMarks,
    pub each: Option<Loop>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub span: Span,
    pub kind: StatementKind,
}

#[derive(Debug)]
pub(crate) enum StatementKind {
    Write(Expr),
    /// The message, and what it points at.
    Error(Expr, Option<Expr>),
    Return(Expr),
    Collect(Word, Expr),
    Emit(Expr),
    Risk(Word),
    Change {
        verb: Verb,
        target: Expr,
        value: Option<Expr>,
    },
    Let(Word, Expr),
    If(Vec<Arm>),
    For(Loop, Vec<Statement>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Set,
    Append,
    Prepend,
    Merge,
    Delete,
}

impl Verb {
    pub const ALL: [Self; 5] = [Self::Set, Self::Append, Self::Prepend, Self::Merge, Self::Delete];

    pub fn name(self) -> &'static str {
        ["set", "append", "prepend", "merge", "delete"][self as usize]
    }
}

#[derive(Debug)]
pub(crate) struct Arm {
    /// `None` for `else`.
    pub condition: Option<Expr>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub(crate) struct Loop {
    pub key: Option<Word>,
    pub item: Word,
    pub collection: Expr,
    pub filter: Option<Expr>,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    /// What is left of something that has been reported, so that it causes no second error.
    Invalid,
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(CompactString),
    Template(Vec<Part>),
    List(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    Name(CompactString),
    /// `(NAME)`, which is a call if a helper of that name takes no arguments.
    Enclosed(CompactString),
    Path(Word, Vec<Expr>),
    /// The step `::NAME`, which keeps the calls of these functions.
    Calls(Vec<Word>),
    Call(Word, Vec<Expr>),
    /// `a ? b : c ? d : e`: each condition with its value, and the value if none holds.
    Choice(Vec<(Expr, Expr)>, Option<Box<Expr>>),
    /// `a ?? b ?? c`.
    Fallback(Vec<Expr>),
    /// `[for x in xs: item]`.
    Listing(Box<Loop>, Box<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// Operators of one rank, from the left. Flat, so that a long chain is not a deep tree.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
}

#[derive(Debug)]
pub(crate) enum Part {
    Text(CompactString),
    Hole { span: Span, expr: Expr, is_continued: bool },
}

impl Statement {
    /// Visits this statement and every one inside it.
    pub fn walk<'s>(&'s self, visit: &mut dyn FnMut(&'s Self)) {
        visit(self);
        match &self.kind {
            StatementKind::If(arms) => arms.iter().flat_map(|arm| &arm.body).for_each(|inner| inner.walk(visit)),
            StatementKind::For(_, body) => body.iter().for_each(|inner| inner.walk(visit)),
            _ => {}
        }
    }
}
