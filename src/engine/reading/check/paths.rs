//! Checks and lowers paths: plain steps, `::` on a list of calls, `collected.NAME` and `this`.

use super::exprs::{Surroundings, Typed};
use super::{Checker, owned};
use crate::engine::ground::diagnostic::{Code, Problem};
use crate::engine::ground::helpers::Helper;
use crate::engine::ground::source::Span;
use crate::engine::ground::value::{Kind, Operator};
use crate::engine::reading::program::Capture;
use crate::engine::reading::program::body::{Expr, Given, Loop};
use crate::engine::reading::syntax::ast::{self, Arg, ExprKind, Word};

/// What an item of `children` holds beside its captures.
const CALL_FIELDS: [&str; 5] = ["function", "output", "body", "children", "emitted"];

impl<'c> Checker<'c> {
    pub(super) fn path(
        &mut self,
        span: Span,
        head: &Word,
        mut steps: &'c [ast::Expr],
        place: Surroundings<'_>,
    ) -> Typed {
        let mut start = match steps {
            [ast::Expr { kind: ExprKind::Text(name), span }, rest @ ..]
                if head.text == "collected" && self.scope.find("collected").is_none() =>
            {
                steps = rest;
                self.collected(name, *span)
            }
            _ => self.name(&head.text, head.span, place).0,
        };
        let finish =
            |start, plain: Vec<Expr>| if plain.is_empty() { start } else { Expr::Path(span, Box::new(start), plain) };
        let mut plain = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let ExprKind::Calls(names) = &step.kind else {
                plain.push(self.expr(step, place).0);
                continue;
            };
            let calls = finish(start, std::mem::take(&mut plain));
            let functions: Vec<_> = names.iter().filter_map(|name| self.child_named(name, &calls)).collect();
            start = self.calls_of(names, calls, span);
            if let Some(ast::Expr { kind: ExprKind::Text(field), span }) = steps.get(index + 1) {
                functions.iter().for_each(|function| self.check_field(function, names.len(), field, *span));
                plain.push(Expr::Int(0));
            }
        }
        let is_list = plain.is_empty();
        (finish(start, plain), is_list.then_some(Kind::List))
    }

    fn collected(&mut self, name: &str, span: Span) -> Expr {
        if !self.collected_names.contains(name) {
            self.problems.report(span, || {
                let problem = Problem::new(Code::UnknownName, format!("no statement is `collect {name}`"));
                owned(self.owner, problem.suggest(name, self.collected_names.iter().copied()))
            });
        }
        Expr::Collected(name.into())
    }

    /// The function of a `::NAME` step on `calls`, which must be able to stand among them.
    fn child_named(&mut self, name: &Word, calls: &Expr) -> Option<&'c ast::Function> {
        let function = &self.library.functions[self.function_named(name, "the step")?];
        let (keyword, owner) = self.owner;
        let is_here = |place: &Word| if keyword == "function" { place.text == owner } else { place.is("top") };
        let is_elsewhere = !function.within.is_empty() && !function.within.iter().any(is_here);
        let fault = match () {
            () if function.fragment.is_some() => "is a `fragment`, so it is never among the children",
            () if is_elsewhere && matches!(calls, Expr::Given(Given::Children)) => {
                "cannot stand here, by its `within` line"
            }
            () if capture_names(function).any(|name| name == "function") => {
                "has a capture called `function`, which hides its name among the children"
            }
            () => return Some(function),
        };
        self.error(Code::Declaration, name.span, format!("`{}` {fault}", name.text));
        None
    }

    /// Checks the field in `children::NAME.field`, which reads the one call that there can be.
    fn check_field(&mut self, function: &ast::Function, functions: usize, field: &str, span: Span) {
        let (name, fields) = (&function.name.text, || capture_names(function).chain(CALL_FIELDS));
        if function.once.is_none() || functions > 1 {
            let problem =
                Problem::new(Code::Arguments, format!("`{name}` can give several calls, so no one `{field}`"));
            let help = format!(
                "take one with `[0].{field}`, or all with `pluck \"{field}\"`; a `once` function needs neither"
            );
            self.report(problem.at(span).help(help));
        } else if !fields().any(|known| known == field) {
            let problem = Problem::new(Code::UnknownName, format!("`{name}` has no capture `{field}`"));
            self.report(problem.at(span).suggest(field, fields()));
        }
    }

    fn calls_of(&mut self, names: &[Word], calls: Expr, span: Span) -> Expr {
        let text = |text: &str| Expr::Text(text.into());
        if let ([name], Some(filter)) = (names, Helper::find("where", self.classic)) {
            return Expr::Call(filter, vec![text("function"), text(&name.text), calls]);
        }
        let item = self.scope.new_slot();
        let mut tests = names.iter().map(|name| {
            let function = Expr::Path(span, Box::new(Expr::Variable(item)), vec![text("function")]);
            Expr::Chain(Box::new(function), vec![(Operator::Equal, text(&name.text))])
        });
        let filter =
            tests.next().map(|first| Expr::Chain(Box::new(first), tests.map(|test| (Operator::Or, test)).collect()));
        Expr::Listing(Box::new(Loop { key: None, item, collection: calls, filter }), Box::new(Expr::Variable(item)))
    }

    pub(super) fn this(&self, captures: &[Capture]) -> Expr {
        let text = |text: &str| Expr::Text(text.into());
        let values =
            captures.iter().enumerate().map(|(index, capture)| (text(&capture.name), Expr::CaptureValue(index)));
        self.budget.spend(captures.len());
        Expr::This(Box::new(Expr::Map(std::iter::once((text("function"), text(self.owner.1))).chain(values).collect())))
    }
}

fn capture_names(function: &ast::Function) -> impl Iterator<Item = &str> {
    function.args.iter().filter_map(|arg| match arg {
        Arg::Capture(capture) => Some(capture.name.text.as_str()),
        Arg::Literal(_) => None,
    })
}
