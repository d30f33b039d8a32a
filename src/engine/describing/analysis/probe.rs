//! Writes out what one function writes, with a stand-in for some of its captures, and sees where those land.

use super::Owner;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::escaping::{Judge, OutputKind, UNKNOWN};
use crate::engine::ground::helpers::{Helper, Quirk};
use crate::engine::ground::limits::{Budget, Limits, Tracking};
use crate::engine::ground::source::Span;
use crate::engine::ground::value::{self, Buffer, Mark, Offset};
use crate::engine::reading::program::Program;
use crate::engine::reading::program::body::{Expr, Given, Part, StatementKind};

/// Where script text enters a function: the index of a capture, or `None` for its verbatim body.
pub(super) type Inlet = Option<usize>;

/// A hole through which an inlet reaches the output as code.
#[derive(Clone, Copy)]
pub(super) struct Outlet {
    pub inlet: Inlet,
    pub span: Span,
    pub place: &'static str,
    pub is_program: bool,
}

/// The kinds that a function's output may end up in.
pub(super) fn kinds(program: &Program) -> Vec<&'static OutputKind> {
    let mut kinds: Vec<&'static OutputKind> = Vec::new();
    for output in program.outputs(&program.escaping) {
        let kind = output.kind.filter(|_| !program.escaping.is_off).unwrap_or(&UNKNOWN);
        let mut has_holes = output.block.is_none();
        output.block.iter().for_each(|block| block.body.walk_exprs(&mut |_| has_holes = true));
        if has_holes && !kinds.iter().any(|known| std::ptr::eq(*known, kind)) {
            kinds.push(kind);
        }
    }
    kinds
}

/// The holes of `owner` that let in the inlets which `mark_of` gives a mark.
pub(super) fn landings(
    owner: Owner<'_>,
    kind: &'static OutputKind,
    mark_of: &dyn Fn(Inlet) -> Option<Mark>,
) -> Vec<Outlet> {
    let budget = Budget::new(Limits::COMMAND_LINE, None, None);
    budget.tracking.set(Tracking { keeps_marks: true, minds_names: true, ..Tracking::default() });
    let mut probe = Probe { out: Buffer::new(&budget, false), holes: Vec::new(), mark_of };
    let mut written = Ok(());
    for statement in &owner.body.statements {
        statement.walk(&mut |inner| {
            if let (StatementKind::Write(parts), Ok(())) = (&inner.kind, &written) {
                written = probe.parts(parts);
            }
        });
    }
    let judge = Judge { kind, only_checks: false, locate: &|_| Span::default() };
    let openings = written.and_then(|()| judge.openings(&probe.out)).unwrap_or_default();
    let landings = openings.into_iter().filter_map(|opening| {
        let &(inlet, span) = probe.holes.get(opening.origin as usize)?;
        Some(Outlet { inlet, span, place: opening.place, is_program: opening.is_program })
    });
    landings.collect()
}

/// Whether some of the text of its arguments may be in its result, as it was.
pub(super) fn passes_text(helper: &Helper) -> bool {
    !matches!(helper.quirk, Quirk::Encodes | Quirk::ClassicTakesText | Quirk::Decodes { then: Some(_), .. })
        && !matches!(helper.returns, Some(value::Kind::Bool | value::Kind::Int))
}

/// Visits the inlets whose text may be in the value of `expr`.
pub(super) fn each_inlet(expr: &Expr, visit: &mut dyn FnMut(Inlet)) {
    let mut each = |inner: &Expr| each_inlet(inner, visit);
    match expr {
        Expr::CaptureText(index) | Expr::CaptureValue(index) => visit(Some(*index)),
        Expr::Given(Given::Body) => visit(None),
        Expr::Template(parts) => parts.iter().for_each(|part| match part {
            Part::Text(_) => {}
            Part::Hole(hole) => each(&hole.expr),
        }),
        Expr::Call(helper, arguments) if passes_text(helper) => arguments.iter().for_each(each),
        Expr::List(items) | Expr::Macro(_, items) | Expr::Returned(_, items) | Expr::Fallback(items) => {
            items.iter().for_each(each)
        }
        Expr::Map(entries) => entries.iter().flat_map(|(key, item)| [key, item]).for_each(each),
        Expr::Choice(arms) => arms.iter().for_each(|(_, value)| each(value)),
        Expr::Chain(first, rest) => {
            std::iter::once(&**first).chain(rest.iter().map(|(_, operand)| operand)).for_each(each)
        }
        Expr::Listing(visits, item) => [&visits.collection, item].into_iter().for_each(each),
        Expr::Path(_, inner, _) | Expr::This(inner) => each(inner),
        _ => {}
    }
}

struct Probe<'p, 'a> {
    out: Buffer<'a>,
    /// By the origin of their stand-ins.
    holes: Vec<(Inlet, Span)>,
    mark_of: &'p dyn Fn(Inlet) -> Option<Mark>,
}

impl Probe<'_, '_> {
    fn parts(&mut self, parts: &[Part]) -> Fallible<()> {
        parts.iter().try_for_each(|part| match part {
            Part::Text(text) => self.out.push_output(text),
            Part::Hole(hole) => {
                let continuation = hole.continuation.as_ref().filter(|continuation| continuation.is_alone);
                self.out.push_output(continuation.map_or("", |continuation| &continuation.indent))?;
                self.expr(&hole.expr, hole.span)?;
                self.out.push_output(if continuation.is_some() { "\n" } else { "" })
            }
        })
    }

    fn expr(&mut self, expr: &Expr, span: Span) -> Fallible<()> {
        match expr {
            Expr::Text(text) => self.out.push_output(text),
            Expr::Template(parts) => self.parts(parts),
            Expr::CaptureText(index) | Expr::CaptureValue(index) => self.inlet(Some(*index), span),
            Expr::Given(Given::Body) => self.inlet(None, span),
            Expr::Chain(first, rest) if rest.iter().all(|(operator, _)| *operator == value::Operator::Add) => {
                std::iter::once(&**first)
                    .chain(rest.iter().map(|(_, operand)| operand))
                    .try_for_each(|it| self.expr(it, span))
            }
            Expr::Call(helper, arguments)
                if let (true, Some((last, before))) = (passes_text(helper), arguments.split_last()) =>
            {
                if helper.params.first() == Some(&crate::engine::ground::helpers::Param::Int)
                    && helper.params.len() == 2
                {
                    self.out.push_output("    ")?;
                }
                // Of the arguments before the subject, only those of `choose` and `default` are written like it.
                before
                    .last()
                    .filter(|_| helper.returns.is_none())
                    .into_iter()
                    .chain([last])
                    .try_for_each(|it| self.expr(it, span))
            }
            Expr::Choice(arms) => arms.iter().try_for_each(|(_, value)| self.expr(value, span)),
            Expr::Fallback(values) => values.iter().try_for_each(|value| self.expr(value, span)),
            _ => self.out.push_output("x"),
        }
    }

    fn inlet(&mut self, inlet: Inlet, span: Span) -> Fallible<()> {
        let Some(mark) = (self.mark_of)(inlet) else { return self.out.push_output("x") };
        // The blank keeps two stand-ins from being one piece.
        if self.out.runs().last().is_some_and(|run| run.end == self.out.as_str().len()) {
            self.out.push_output(" ")?;
        }
        self.out.budget().origin.set(self.holes.len() as Offset);
        self.holes.push((inlet, span));
        self.out.push(if inlet.is_some() { "x" } else { "x\n" }, mark)
    }
}
