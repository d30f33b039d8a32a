//! Resolves the names in an expression, and checks each field that is read from a result.

use std::rc::Rc;

use super::{Facet, Hop, NameId, Resolver};
use crate::engine::ground::diagnostic::{Code, Problem, quoted};
use crate::engine::ground::helpers::{FOLLOW, Helper, Param, Quirk};
use crate::engine::ground::source::Span;
use crate::engine::ground::value::Operator;
use crate::engine::reading::syntax::ast::{Expr, ExprKind, Loop, Part, Word};

const STEPS_PER_COMPARISON: usize = 4;
const CALL_ALONE: &str = "a call stands on a line of its own: `x = TOOL ...`";

pub(super) struct Variable {
    pub name: String,
    pub lineage: Option<Lineage>,
    /// Whether this script has set it, and not only an earlier one.
    is_own: bool,
}

/// Where in which tool's result a value lies.
#[derive(Clone, PartialEq)]
pub(super) struct Lineage {
    tool: Rc<str>,
    path: Vec<Hop>,
}

impl Lineage {
    pub fn of(tool: &str) -> Self {
        Self { tool: tool.into(), path: Vec::new() }
    }

    fn then(mut self, hop: Hop) -> Self {
        self.path.push(hop);
        self
    }
}

/// What is wanted of an expression.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Value,
    /// A result's name means its text.
    Text,
    /// Something to count or to search.
    Subject,
    /// Whether it is there, so a missing field is nil and no error.
    Test,
}

impl Resolver<'_, '_> {
    /// Rewrites `expr` so that the checker of library bodies knows all its names.
    pub(super) fn resolve(&mut self, expr: &mut Expr, usage: Usage) -> Option<Lineage> {
        self.read_string(expr);
        match &mut expr.kind {
            ExprKind::Name(name) | ExprKind::Enclosed(name) => {
                let facet = match usage {
                    Usage::Text => Facet::Text,
                    Usage::Subject => Facet::Subject,
                    Usage::Value | Usage::Test => Facet::Value,
                };
                let (kind, lineage) = self.read(name, expr.span, facet);
                expr.kind = kind;
                return lineage;
            }
            ExprKind::Path(head, steps) => {
                let (kind, lineage) = self.path(head, std::mem::take(steps), usage);
                expr.kind = kind;
                return lineage;
            }
            ExprKind::Call(name, _) if self.tools.contains(&name.text) && Helper::find(&name.text, false).is_none() => {
                let message = format!("the tool {} cannot be called in an expression", quoted(&name.text));
                self.error(name.span, message, CALL_ALONE);
                expr.kind = ExprKind::Invalid;
            }
            ExprKind::Call(name, arguments) => return self.helper(name, arguments),
            ExprKind::Template(parts) => {
                for part in parts {
                    if let Part::Hole { expr, .. } = part {
                        self.resolve(expr, Usage::Text);
                    }
                }
            }
            ExprKind::List(items) => self.resolve_all(items, Usage::Value),
            ExprKind::Map(entries) => self.resolve_all(entries.iter_mut().flat_map(|(a, b)| [a, b]), Usage::Value),
            ExprKind::Choice(arms, otherwise) => {
                self.resolve_all(arms.iter_mut().map(|(condition, _)| condition), Usage::Test);
                self.resolve_all(arms.iter_mut().map(|(_, value)| value).chain(otherwise.as_deref_mut()), usage);
            }
            ExprKind::Fallback(values) => {
                let (last, others) = values.split_last_mut()?;
                self.resolve_all(others, Usage::Test);
                self.resolve(last, usage);
            }
            ExprKind::Listing(each, item) => {
                let outside = self.enter(each);
                self.resolve(item, Usage::Value);
                self.locals.truncate(outside);
            }
            ExprKind::Not(operand) => drop(self.resolve(operand, Usage::Test)),
            ExprKind::Negate(operand) => drop(self.resolve(operand, Usage::Value)),
            ExprKind::Chain(first, rest) => {
                let is_logical = rest.iter().all(|(operator, _)| matches!(operator, Operator::And | Operator::Or));
                let operands: Vec<_> = std::iter::once(&mut **first).chain(rest.iter_mut().map(|(_, it)| it)).collect();
                let has = |is_wanted: fn(&ExprKind) -> bool| operands.iter().any(|it| is_wanted(&it.kind));
                let usage = match () {
                    () if is_logical || has(|kind| matches!(kind, ExprKind::Nil)) => Usage::Test,
                    () if has(|kind| matches!(kind, ExprKind::Text(_))) => Usage::Text,
                    () => Usage::Value,
                };
                self.resolve_all(operands, usage);
            }
            _ => {}
        }
        None
    }

    fn resolve_all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e mut Expr>, usage: Usage) {
        exprs.into_iter().for_each(|expr| drop(self.resolve(expr, usage)));
    }

    /// Gives a string its escapes and its holes.
    pub(super) fn read_string(&mut self, expr: &mut Expr) {
        let Self { locals, ids, earlier, strings, budget, problems, .. } = self;
        let is_name = |name: &str| {
            ids.contains_key(name) || earlier.contains_key(name) || locals.iter().any(|(local, _)| local == name)
        };
        let meant = |typed: &str| {
            budget.spend(STEPS_PER_COMPARISON * (ids.len() + earlier.len() + locals.len()));
            budget.step().ok()?;
            let own = ids.keys().chain(locals.iter().map(|(local, _)| local)).map(String::as_str);
            own.chain(earlier.keys().copied()).filter(|name| is_slip(typed, name)).min().map(str::to_owned)
        };
        if matches!(expr.kind, ExprKind::Text(_))
            && let Some(kind) = strings.read(expr.span, &is_name, &meant, problems)
        {
            expr.kind = kind;
        }
    }

    /// Resolves the head of a loop and declares its variables. Gives how many `locals` there were before.
    pub(super) fn enter(&mut self, each: &mut Loop) -> usize {
        let (lineage, outside) = (self.resolve(&mut each.collection, Usage::Value), self.locals.len());
        self.locals.extend(each.key.as_ref().map(|key| (key.text.to_string(), None)));
        self.locals.push((each.item.text.to_string(), lineage.map(|lineage| lineage.then(Hop::Item))));
        self.resolve_all(each.filter.as_mut(), Usage::Test);
        outside
    }

    /// Notes that the script gives `name` a value here.
    pub(super) fn set(&mut self, name: &Word, lineage: Option<Lineage>) -> NameId {
        if ["true", "false", "null", "not"].contains(&name.text.as_str()) {
            self.error(name.span, format!("{} is a word of the language", quoted(&name.text)), "pick another name");
        } else if self.local(&name.text).is_some() {
            self.error(name.span, format!("{} is the variable of a loop", quoted(&name.text)), "pick another name");
        }
        let known = self.find(&name.text);
        self.replaced.extend(known.filter(|&id| self.variables[id].lineage != lineage));
        let id = known.unwrap_or_else(|| self.declare(&name.text, None));
        (self.variables[id].lineage, self.variables[id].is_own) = (lineage, true);
        id
    }

    /// Whether `name` has got its value in this script.
    pub(super) fn is_own(&self, name: &str) -> bool {
        self.local(name).is_some() || self.ids.get(name).is_some_and(|&id| self.variables[id].is_own)
    }

    pub(super) fn lone_name(&mut self, expr: &Expr) -> Option<NameId> {
        let (ExprKind::Name(name) | ExprKind::Enclosed(name)) = &expr.kind else { return None };
        if self.local(name).is_some() { None } else { self.find(name) }
    }

    fn local(&self, name: &str) -> Option<&Option<Lineage>> {
        self.locals.iter().rfind(|(local, _)| local == name).map(|(_, lineage)| lineage)
    }

    pub(super) fn find(&mut self, name: &str) -> Option<NameId> {
        let known = self.ids.get(name).copied();
        known.or_else(|| Some(self.declare(name, self.earlier.get(name)?.map(Lineage::of))))
    }

    fn declare(&mut self, name: &str, lineage: Option<Lineage>) -> NameId {
        self.ids.insert(name.to_owned(), self.variables.len());
        self.variables.push(Variable { name: name.to_owned(), lineage, is_own: false });
        self.variables.len() - 1
    }

    fn read(&mut self, name: &str, span: Span, view: Facet) -> (ExprKind, Option<Lineage>) {
        if let Some(lineage) = self.local(name) {
            let kind = ExprKind::Name(name.into());
            let kind = if matches!(view, Facet::Readings) { ExprKind::List(vec![Expr { span, kind }]) } else { kind };
            return (kind, lineage.clone());
        }
        if let Some(id) = self.find(name) {
            return (ExprKind::Name(view.variable(name)), self.variables[id].lineage.clone());
        }
        let known = self.ids.keys().chain(self.locals.iter().map(|(local, _)| local)).map(String::as_str);
        self.problems.report(span, || {
            let problem = Problem::new(Code::Reference, format!("{} has no value here", quoted(name)));
            problem.suggest(name, known.chain(self.earlier.keys().copied())).help(match self.tools.contains(name) {
                true => CALL_ALONE,
                false => "text needs quotes",
            })
        });
        (ExprKind::Invalid, None)
    }

    fn path(&mut self, head: &Word, mut steps: Vec<Expr>, usage: Usage) -> (ExprKind, Option<Lineage>) {
        let (readings, mut lineage) = self.read(&head.text, head.span, Facet::Readings);
        for step in &mut steps {
            let is_quoted = self.sources.text(step.span).starts_with(['"', '\'']);
            self.resolve(step, Usage::Value);
            lineage = match &step.kind {
                // A quoted key is the way to a field that a schema leaves out.
                ExprKind::Text(_) if is_quoted => None,
                ExprKind::Text(field) => self.field(lineage, field, step.span),
                _ => lineage.map(|lineage| lineage.then(Hop::Item)),
            };
        }
        let name = if usage == Usage::Test { ExprKind::Nil } else { ExprKind::Text(head.text.clone()) };
        let arguments = [readings, ExprKind::List(steps), name].map(|kind| Expr { span: head.span, kind });
        (ExprKind::Call(Word { text: FOLLOW.name.into(), ..head.clone() }, arguments.into()), lineage)
    }

    fn field(&mut self, holder: Option<Lineage>, field: &str, span: Span) -> Option<Lineage> {
        let lineage = holder?.then(Hop::Field(field.to_owned()));
        let checked = self.tools.check_field(&lineage.tool, &lineage.path);
        self.problems.accept(checked.map_err(|error| Problem::from(error).at(span))).map(|()| lineage)
    }

    fn helper(&mut self, name: &Word, arguments: &mut [Expr]) -> Option<Lineage> {
        let helper = Helper::find(&name.text, false);
        let (params, quirk) = helper.map_or((&[][..], Quirk::None), |helper| (helper.params, helper.quirk));
        if matches!(quirk, Quirk::ReadsHost) {
            self.error(name.span, format!("a script of calls cannot use {}", quoted(&name.text)), "call a tool");
        }
        let mut subject = None;
        for (index, argument) in arguments.iter_mut().enumerate() {
            let usage = match params.get(index) {
                Some(Param::Text | Param::Printed) => Usage::Text,
                _ if matches!(quirk, Quirk::Defaults) => Usage::Test,
                _ if matches!(quirk, Quirk::Inspects) && index + 1 == params.len() => Usage::Subject,
                _ => Usage::Value,
            };
            subject = self.resolve(argument, usage);
        }
        let item = subject.clone().map(|list| list.then(Hop::Item));
        if let (Quirk::KeepsItems | Quirk::Plucks, [Expr { span, kind: ExprKind::Text(field) }, _, ..]) =
            (quirk, &*arguments)
            && !field.contains('.')
        {
            self.field(item.clone(), field, *span);
        }
        match quirk {
            Quirk::KeepsItems => subject,
            Quirk::TakesItem => item,
            _ => None,
        }
    }
}

/// Stricter than a suggestion, since `${HOME}` beside `home`, or `${id}` beside `ids`, is most likely another language's.
fn is_slip(typed: &str, name: &str) -> bool {
    let is_comparable = (3..=60).contains(&typed.len()) && typed.len().abs_diff(name.len()) <= 1;
    let is_variable = || !typed.contains(char::is_lowercase) && name.contains(char::is_lowercase);
    is_comparable && !is_variable() && strsim::osa_distance(&typed.to_lowercase(), &name.to_lowercase()) <= 1
}
