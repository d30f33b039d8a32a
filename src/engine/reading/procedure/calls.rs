//! Checks a call of a tool, as far as its arguments are known before the script runs.

use serde_json::{Value as Json, json};

use super::names::{Lineage, Usage};
use super::{ActionKind, Hop, Planned, Resolver, Unknown};
use crate::engine::ground::diagnostic::{Problem, listed, nearest, quoted};
use crate::engine::ground::source::Span;
use crate::engine::reading::syntax::ast::{Expr, ExprKind, Word};
use crate::engine::reading::syntax::procedure::{CallLine, FAILED};

/// The way down into one call's arguments.
struct Descent<'d> {
    tool: &'d str,
    place: Vec<Hop>,
    pointer: String,
    unknowns: Vec<Unknown>,
}

impl Resolver<'_, '_> {
    pub(super) fn call(&mut self, CallLine { keep, is_tried, tool, arguments }: CallLine, span: Span) -> ActionKind {
        let errors_before = self.problems.error_count();
        let mut arguments = self.bind(&tool, arguments, span);
        let mut descent = Descent { tool: &tool.text, place: Vec::new(), pointer: String::new(), unknowns: Vec::new() };
        let (known, planned) = self.argument(&mut arguments, &mut descent);
        if self.problems.error_count() == errors_before {
            let checked = self.tools.check_arguments(&tool.text, &known, &descent.unknowns);
            self.problems.accept(checked.map_err(|error| Problem::from(error).at(span)));
        }
        let (line, kept) = (self.line(span), keep.as_ref().map(|name| name.text.to_string()));
        self.planned.push(Planned::Call { line, tool: tool.text.to_string(), arguments: planned, keep: kept });
        ActionKind::Call {
            arguments: self.add(arguments),
            keep: keep.map(|name| self.set(&name, Some(Lineage::of(&tool.text)))),
            failed: is_tried.then(|| self.set(&Word { text: FAILED.into(), span, quoted: false }, None)),
            tool: tool.text.to_string(),
            line,
        }
    }

    /// The arguments as one map.
    fn bind(&mut self, tool: &Word, arguments: Vec<(Option<Word>, Expr)>, span: Span) -> Expr {
        let keys: Vec<_> = arguments.iter().map(|(key, _)| key.as_ref().map(|key| key.text.as_str())).collect();
        let place_of = |(key, value): &(Option<Word>, Expr)| key.as_ref().map_or(value.span, |key| key.span);
        let names = self.tools.bind(&tool.text, &keys).map_err(|misfit| {
            let at = misfit.argument.and_then(|index| arguments.get(index)).map_or(tool.span, place_of);
            Problem::from(*misfit.error).at(at)
        });
        let mut entries: Vec<(Expr, Expr)> = Vec::new();
        for (name, argument) in self.problems.accept(names).into_iter().flatten().zip(arguments) {
            let Some(name) = name else { return argument.1 };
            if entries.iter().any(|(key, _)| matches!(&key.kind, ExprKind::Text(key) if *key == name)) {
                self.error(place_of(&argument), format!("{} is given twice", quoted(&name)), "leave one out");
            }
            entries.push((Expr { span: tool.span, kind: ExprKind::Text(name.into()) }, argument.1));
        }
        Expr { span, kind: ExprKind::Map(entries) }
    }

    /// Resolves `expr`, and gives it as JSON twice: with stand-ins for what is computed, and as a plan shows it.
    fn argument(&mut self, expr: &mut Expr, descent: &mut Descent<'_>) -> (Json, Json) {
        self.read_string(expr);
        let mut inner = |resolver: &mut Self, hop, segment: &str, item: &mut Expr| {
            let length = descent.pointer.len();
            descent.pointer += &format!("/{}", segment.replace('~', "~0").replace('/', "~1"));
            descent.place.push(hop);
            let both = resolver.argument(item, descent);
            descent.place.pop();
            descent.pointer.truncate(length);
            both
        };
        match &mut expr.kind {
            ExprKind::List(items) => {
                let both = items.iter_mut().enumerate().map(|(at, item)| inner(self, Hop::Item, &at.to_string(), item));
                let (known, planned): (Vec<_>, Vec<_>) = both.unzip();
                return (known.into(), planned.into());
            }
            ExprKind::Map(entries) if !entries.iter().any(|(key, _)| self.sources.text(key.span).contains("${")) => {
                let (mut known, mut planned) = (serde_json::Map::new(), serde_json::Map::new());
                for (key, item) in entries {
                    self.read_string(key);
                    let ExprKind::Text(key) = &key.kind else { continue };
                    let (own, shown) = inner(self, Hop::Field(key.to_string()), key, item);
                    known.insert(key.to_string(), own);
                    planned.insert(if key.starts_with('$') { format!("${key}") } else { key.to_string() }, shown);
                }
                return (known.into(), planned.into());
            }
            _ => {}
        }
        let usage = self.bare_word(expr, descent);
        if let Some(literal) = literal(expr) {
            return (literal.clone(), literal);
        }
        let planned = self.reference(expr).unwrap_or_else(|| json!({"$expr": self.sources.text(expr.span)}));
        let is_text = matches!(expr.kind, ExprKind::Template(_));
        descent.unknowns.push(Unknown { pointer: descent.pointer.clone(), is_text });
        self.resolve(expr, usage);
        ("".into(), planned)
    }

    /// Turns a word into its string if the tool knows it and the script does not. Gives the usage of what is left.
    fn bare_word(&mut self, expr: &mut Expr, descent: &Descent<'_>) -> Usage {
        let (ExprKind::Name(head) | ExprKind::Enclosed(head) | ExprKind::Path(Word { text: head, .. }, _)) = &expr.kind
        else {
            return Usage::Value;
        };
        let (accepted, typed) = (self.tools.accepted(descent.tool, &descent.place), self.sources.text(expr.span));
        if !self.is_own(head) && accepted.words.iter().any(|word| word == typed) {
            expr.kind = ExprKind::Text(typed.into());
        } else if !self.is_own(head) && !accepted.words.is_empty() && self.find(head).is_none() {
            let help = match nearest(typed, accepted.words.iter().map(String::as_str)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("the words here are {}", listed(accepted.words.iter().map(|it| quoted(it)), "and")),
            };
            self.error(expr.span, format!("{} is not a word that the tool takes here", quoted(typed)), &help);
            expr.kind = ExprKind::Invalid;
        }
        if accepted.takes_text { Usage::Text } else { Usage::Value }
    }

    fn reference(&self, expr: &Expr) -> Option<Json> {
        let (head, steps) = match &expr.kind {
            ExprKind::Name(name) => (name, &[][..]),
            ExprKind::Path(head, steps) => (&head.text, steps.as_slice()),
            _ => return None,
        };
        let path = [Some(head.as_str().into())].into_iter().chain(steps.iter().map(literal));
        Some(json!({"$ref": path.collect::<Option<Vec<_>>>()?}))
    }
}

fn literal(expr: &Expr) -> Option<Json> {
    Some(match &expr.kind {
        ExprKind::Nil => Json::Null,
        ExprKind::Bool(bool) => (*bool).into(),
        ExprKind::Int(int) => (*int).into(),
        ExprKind::Float(float) => json_number(*float),
        ExprKind::Text(text) => text.as_str().into(),
        _ => return None,
    })
}

/// A whole number has no fraction, as everywhere that a float is printed.
pub(crate) fn json_number(float: f64) -> Json {
    if float.fract() == 0.0 && float.abs() < 9e15 { (float as i64).into() } else { float.into() }
}
