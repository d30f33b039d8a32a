//! Checks and lowers expressions and text with holes.

use compact_str::CompactString;

use super::scope::Binding;
use super::{Checker, owned};
use crate::engine::ground::diagnostic::{Code, Problem};
use crate::engine::ground::helpers::Helper;
use crate::engine::ground::source::Span;
use crate::engine::ground::value::{Kind, Operator};
use crate::engine::reading::program::Capture;
use crate::engine::reading::program::body::{Continuation, Expr, Given, Hole, Part};
use crate::engine::reading::syntax::ast::{self, ExprKind};

/// An expression, and its kind if that is known before a run.
pub(super) type Typed = (Expr, Option<Kind>);

/// Where an expression stands, which decides whether a capture's name means its text or its value.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'p> {
    pub captures: &'p [Capture],
    is_in_write: bool,
    wants_text: bool,
}

impl<'p> Surroundings<'p> {
    pub fn write(captures: &'p [Capture]) -> Self {
        Self { captures, is_in_write: true, wants_text: true }
    }

    pub fn value(captures: &'p [Capture]) -> Self {
        Self { captures, is_in_write: false, wants_text: false }
    }

    pub fn wanting_text(self, wants_text: bool) -> Self {
        Self { wants_text, ..self }
    }
}

impl<'c> Checker<'c> {
    pub(super) fn value(&mut self, expr: &'c ast::Expr, captures: &[Capture]) -> Expr {
        self.expr(expr, Surroundings::value(captures)).0
    }

    pub(super) fn expr(&mut self, expr: &'c ast::Expr, place: Surroundings<'_>) -> Typed {
        let inner = place.wanting_text(false);
        let (lowered, kind) = match &expr.kind {
            ExprKind::Invalid => return (Expr::Nil, None),
            ExprKind::Nil => (Expr::Nil, Kind::Nil),
            ExprKind::Bool(bool) => (Expr::Bool(*bool), Kind::Bool),
            ExprKind::Int(int) => (Expr::Int(*int), Kind::Int),
            ExprKind::Float(float) => (Expr::Float(*float), Kind::Float),
            ExprKind::Text(text) => (Expr::Text(text.as_str().into()), Kind::Text),
            ExprKind::Template(parts) => (Expr::Template(self.parts(parts, place.wanting_text(true))), Kind::Text),
            ExprKind::List(items) => {
                (Expr::List(items.iter().map(|item| self.expr(item, inner).0).collect()), Kind::List)
            }
            ExprKind::Map(entries) => {
                let entries = entries.iter().map(|(key, item)| (self.expr(key, inner).0, self.expr(item, inner).0));
                (Expr::Map(entries.collect()), Kind::Map)
            }
            ExprKind::Enclosed(name) if self.takes_no_arguments(name) => return self.call(name, expr.span, &[], place),
            ExprKind::Name(name) | ExprKind::Enclosed(name) => return self.name(name, expr.span, place),
            ExprKind::Path(head, steps) => return self.path(expr.span, head, steps, inner),
            ExprKind::Calls(_) => {
                self.error(Code::Declaration, expr.span, "`::` picks calls to read, and cannot stand in a target");
                return (Expr::Nil, None);
            }
            ExprKind::Choice(arms, otherwise) => {
                let mut lowered: Vec<_> = arms
                    .iter()
                    .map(|(condition, value)| (self.expr(condition, inner).0, self.expr(value, inner).0))
                    .collect();
                lowered.extend(otherwise.as_ref().map(|value| (Expr::Bool(true), self.expr(value, inner).0)));
                return (Expr::Choice(lowered), None);
            }
            ExprKind::Fallback(values) => {
                return (Expr::Fallback(values.iter().map(|value| self.expr(value, inner).0).collect()), None);
            }
            ExprKind::Listing(each, item) => {
                let block = self.scope.enter();
                let (visits, item) = (self.visits(each, place.captures), self.expr(item, inner).0);
                self.scope.leave(block);
                (Expr::Listing(Box::new(visits), Box::new(item)), Kind::List)
            }
            ExprKind::Call(name, arguments) => return self.call(&name.text, name.span, arguments, place),
            ExprKind::Not(operand) => (Expr::Not(Box::new(self.expr(operand, inner).0)), Kind::Bool),
            ExprKind::Negate(operand) => {
                let (operand, kind) = self.expr(operand, inner);
                self.result_of(Operator::Subtract, [None, kind], expr.span);
                (Expr::Negate(Box::new(operand)), Kind::Int)
            }
            ExprKind::Chain(first, rest) => {
                let (first, mut kind) = self.expr(first, inner);
                let rest = rest.iter().map(|(operator, operand)| {
                    let (operand, right) = self.expr(operand, inner);
                    kind = self.result_of(*operator, [kind, right], expr.span);
                    (*operator, operand)
                });
                let chain = Expr::Chain(Box::new(first), rest.collect());
                return (chain, kind);
            }
        };
        (lowered, Some(kind))
    }

    /// The kind that an operator gives. It is an error if no operands of these kinds can work.
    fn result_of(&mut self, operator: Operator, operands: [Option<Kind>; 2], span: Span) -> Option<Kind> {
        let [left, right] =
            operands.map(|known| Kind::ALL.into_iter().filter(move |kind| known.is_none_or(|known| known == *kind)));
        let mut results = left.flat_map(|left| right.clone().filter_map(move |right| operator.result(left, right)));
        let Some(first) = results.next() else {
            let found: Vec<_> = operands.into_iter().flatten().map(Kind::with_article).collect();
            let help =
                (operator == Operator::Add).then_some("to put a value in a string, use a hole: \"text ${value}\"");
            self.report(
                Problem::new(Code::Arguments, operator.mismatch(&found.join(" and "))).at(span).maybe_help(help),
            );
            return None;
        };
        results.all(|other| other == first).then_some(first)
    }

    pub(super) fn name(&mut self, name: &str, span: Span, place: Surroundings<'_>) -> Typed {
        match self.scope.find(name) {
            Some(Binding::Capture(index)) if place.is_in_write && place.wants_text => (Expr::CaptureText(index), None),
            Some(Binding::Capture(index)) => (Expr::CaptureValue(index), None),
            Some(Binding::Variable(slot)) => (Expr::Variable(slot), None),
            Some(Binding::Section(slot)) => (Expr::Variable(slot), Some(Kind::Text)),
            Some(Binding::Given(given)) => {
                let kind = match given {
                    Given::Body => Some(Kind::Text),
                    Given::Children => Some(Kind::List),
                    Given::Depth | Given::Line | Given::Col => Some(Kind::Int),
                    Given::TopLevel => Some(Kind::Bool),
                    Given::Context | Given::Parent => None,
                };
                (Expr::Given(given), kind)
            }
            None if name == "this" && self.scope.is_function() => (self.this(place.captures), Some(Kind::Map)),
            None => {
                let is_callable = self.macro_ids.contains_key(name) || Helper::find(name, self.classic).is_some();
                let call = if self.takes_no_arguments(name) { format!("({name})") } else { format!("({name} ...)") };
                self.problems.report(span, || {
                    let help = match () {
                        () if self.library.context.iter().any(|(key, _)| key.text == name) => {
                            Some(format!("the context key is `context.{name}`"))
                        }
                        () if Given::NAMED.iter().any(|(given, _)| *given == name) => {
                            Some(format!("only a function has `{name}`"))
                        }
                        () if name == "this" => Some("only a function has `this`".into()),
                        () if name == "collected" => {
                            Some("read what `collect NAME` gathers as `collected.NAME`".into())
                        }
                        () => is_callable.then(|| format!("a helper of that name is called as `{call}`")),
                    };
                    let problem = Problem::new(Code::UnknownName, format!("unknown name `{name}`"));
                    owned(self.owner, problem.suggest(name, self.scope.names()).maybe_help(help))
                });
                (Expr::Nil, None)
            }
        }
    }

    fn parts(&mut self, parts: &'c [ast::Part], place: Surroundings<'_>) -> Vec<Part> {
        let mut lowered = Vec::with_capacity(parts.len());
        // The text that starts the current line, and whether anything has come after it.
        let (mut line, mut is_line_whole) = ("", true);
        let mut skips_break = false;
        for (index, part) in parts.iter().enumerate() {
            match part {
                ast::Part::Text(text) => {
                    if let Some(start) = text.rfind('\n').map(|at| at + 1).or((index == 0).then_some(0)) {
                        (line, is_line_whole) = (&text[start..], true);
                    }
                    lowered.push(Part::Text(text[usize::from(std::mem::take(&mut skips_break))..].into()));
                }
                ast::Part::Hole { span, expr, is_continued: false } => {
                    lowered.push(hole(*span, self.expr(expr, place).0, None));
                    is_line_whole = false;
                }
                ast::Part::Hole { span, expr, is_continued: true } => {
                    let ends_line =
                        matches!(parts.get(index + 1), Some(ast::Part::Text(next)) if next.starts_with('\n'));
                    skips_break =
                        std::mem::take(&mut is_line_whole) && ends_line && line.trim_matches([' ', '\t']).is_empty();
                    if let Some(Part::Text(before)) = lowered.last_mut().filter(|_| skips_break) {
                        *before = before[..before.len() - line.len()].into();
                    }
                    let continuation = Continuation { indent: indent_of(line), is_alone: skips_break };
                    lowered.push(hole(*span, self.expr(expr, place).0, Some(continuation)));
                }
            }
        }
        lowered
    }
}

pub(super) fn hole(span: Span, expr: Expr, continuation: Option<Continuation>) -> Part {
    Part::Hole(Box::new(Hole { span, expr, continuation }))
}

/// The blanks that start a line. The dash of a YAML item counts as one, since the item's later lines stand past it.
fn indent_of(line: &str) -> CompactString {
    let mut rest = line.trim_start_matches([' ', '\t']);
    while let Some(item) = rest.strip_prefix("- ") {
        rest = item.trim_start_matches(' ');
    }
    line[..line.len() - rest.len()].replace('-', " ").into()
}
