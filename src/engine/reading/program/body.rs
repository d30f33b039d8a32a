//! Lowered statements and expressions, in which every name is an index.

// `repr(u8)` gives the enums that a run matches on a plain tag, which is cheaper to read than a niche.

use compact_str::CompactString;
use smallvec::SmallVec;

use super::Regex;
use crate::engine::ground::helpers::Helper;
use crate::engine::ground::source::Span;
use crate::engine::ground::value::Operator;
pub(crate) use crate::engine::reading::syntax::ast::Verb;

#[derive(Default)]
pub(crate) struct Body {
    /// How many variables a call needs. A function's first ones are its sections.
    pub slots: usize,
    /// Most functions have one statement, which then shares their cache line.
    pub statements: SmallVec<[Statement; 1]>,
    pub uses_children: bool,
    /// The variable that holds `emitted`, if it is read.
    pub emitted: Option<u32>,
}

#[derive(Clone)]
pub(crate) struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone)]
#[repr(u8)]
pub(crate) enum StatementKind {
    Write(Vec<Part>),
    /// The message, and what it points at.
    Error(Expr, Option<Box<Expr>>),
    Return(Expr),
    Collect(CompactString, Expr),
    Emit(Expr),
    /// An index into the library's risks.
    Risk(usize),
    /// `steps` lead from the context to the target. The value of a `delete` is nil.
    Change {
        verb: Verb,
        steps: Vec<Expr>,
        value: Expr,
    },
    Let(usize, Expr),
    If(Vec<Arm>),
    For(Loop, Vec<Statement>),
}

#[derive(Clone)]
pub(crate) struct Arm {
    pub span: Span,
    /// `true` for an `else`.
    pub condition: Expr,
    pub body: Vec<Statement>,
}

#[derive(Clone)]
pub(crate) struct Loop {
    pub key: Option<usize>,
    pub item: usize,
    pub collection: Expr,
    pub filter: Option<Expr>,
}

impl Loop {
    fn exprs(&self) -> impl Iterator<Item = &Expr> {
        std::iter::once(&self.collection).chain(&self.filter)
    }
}

#[derive(Clone)]
pub(crate) enum Part {
    Text(CompactString),
    Hole(Box<Hole>),
}

#[derive(Clone)]
pub(crate) struct Hole {
    pub span: Span,
    pub expr: Expr,
    /// Of `${> expr}`.
    pub continuation: Option<Continuation>,
}

#[derive(Clone)]
pub(crate) struct Continuation {
    /// What starts each line of the value after the first.
    pub indent: CompactString,
    /// Whether the hole has its line to itself. It then writes that line's indent and break, and nothing if empty.
    pub is_alone: bool,
}

#[derive(Clone, Default)]
#[repr(u8)]
pub(crate) enum Expr {
    #[default]
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Box<str>),
    Template(Vec<Part>),
    List(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    CaptureText(usize),
    CaptureValue(usize),
    Variable(usize),
    /// A variable that nothing reads later. It lets go of its value, which can then be changed without a copy.
    LastUse(usize),
    Given(Given),
    /// The span is kept for the warning about a context key that nothing writes.
    Path(Span, Box<Expr>, Vec<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Call(&'static Helper, Vec<Expr>),
    /// A macro that writes.
    Macro(usize, Vec<Expr>),
    /// A macro that has `return`.
    Returned(usize, Vec<Expr>),
    /// The value of the first arm whose condition holds, or nil. A final `:` has the condition `true`.
    Choice(Vec<(Expr, Expr)>),
    /// The first that is neither nil nor `""`, or else the last.
    Fallback(Vec<Expr>),
    Listing(Box<Loop>, Box<Expr>),
    /// What `collect` statements have put under this name.
    Collected(Box<str>),
    /// A map of the current call's captures, which also remembers where the call stands.
    This(Box<Expr>),
    /// `regex_match` with a literal pattern.
    Matches(Box<Expr>, std::sync::Arc<Regex>),
}

/// The names that every body has without declaring them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Given {
    Context,
    Body,
    Children,
    Parent,
    Depth,
    TopLevel,
    Line,
    Col,
}

impl Given {
    /// A macro has the first of these, a file block the first three, and a function all.
    pub const NAMED: [(&'static str, Self); 8] = [
        ("context", Self::Context),
        ("body", Self::Body),
        ("children", Self::Children),
        ("parent", Self::Parent),
        ("depth", Self::Depth),
        ("top_level", Self::TopLevel),
        ("line", Self::Line),
        ("col", Self::Col),
    ];
}

impl Part {
    fn walk(&self, visit: &mut dyn FnMut(&Expr)) {
        if let Self::Hole(hole) = self {
            hole.expr.walk(visit);
        }
    }
}

impl Expr {
    /// The string that it is, or else the empty one.
    pub fn as_text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    /// Visits this expression and every one inside it.
    pub fn walk(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        let mut each = |inner: &Self| inner.walk(visit);
        match self {
            Self::Template(parts) => parts.iter().for_each(|part| part.walk(visit)),
            Self::List(items)
            | Self::Call(_, items)
            | Self::Macro(_, items)
            | Self::Returned(_, items)
            | Self::Fallback(items) => items.iter().for_each(each),
            Self::Listing(visits, item) => visits.exprs().chain([&**item]).for_each(each),
            Self::Map(entries) | Self::Choice(entries) => {
                entries.iter().flat_map(|(key, item)| [key, item]).for_each(each)
            }
            Self::Path(_, head, steps) => std::iter::once(&**head).chain(steps).for_each(each),
            Self::Chain(first, rest) => {
                std::iter::once(&**first).chain(rest.iter().map(|(_, operand)| operand)).for_each(each)
            }
            Self::Not(inner) | Self::Negate(inner) | Self::Matches(inner, _) | Self::This(inner) => each(inner),
            _ => {}
        }
    }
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

    /// Visits every expression in this statement and in those inside it.
    pub fn walk_exprs(&self, visit: &mut dyn FnMut(&Expr)) {
        self.walk(&mut |statement| {
            let mut each = |expr: &Expr| expr.walk(visit);
            match &statement.kind {
                StatementKind::Write(parts) => parts.iter().for_each(|part| part.walk(visit)),
                StatementKind::Risk(_) => {}
                StatementKind::Emit(value)
                | StatementKind::Return(value)
                | StatementKind::Collect(_, value)
                | StatementKind::Let(_, value) => each(value),
                StatementKind::Error(message, place) => std::iter::once(message).chain(place.as_deref()).for_each(each),
                StatementKind::Change { steps, value, .. } => steps.iter().chain([value]).for_each(each),
                StatementKind::If(arms) => arms.iter().map(|arm| &arm.condition).for_each(each),
                StatementKind::For(visits, _) => visits.exprs().for_each(each),
            }
        });
    }
}

impl Body {
    pub fn walk_exprs(&self, visit: &mut dyn FnMut(&Expr)) {
        self.statements.iter().for_each(|statement| statement.walk_exprs(visit));
    }
}
