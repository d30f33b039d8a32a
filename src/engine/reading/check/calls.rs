//! Checks and lowers calls of helpers and macros.

use super::exprs::{Surroundings, Typed};
use super::{Checker, owned};
use crate::engine::ground::diagnostic::{Code, Problem, count};
use crate::engine::ground::helpers::{Helper, PRINTED, Param, Quirk, SEALED_SAFE, to_int};
use crate::engine::ground::source::Span;
use crate::engine::ground::value::{Kind, Value};
use crate::engine::reading::program::body::Expr;
use crate::engine::reading::program::{Builtin, Capture, Role};
use crate::engine::reading::syntax::ast;

/// Helpers of other template languages, and what does their job here.
const FOREIGN: [(&str, &str); 6] = [
    ("if ternary iif", "a value is chosen as `CONDITION ? A : B`"),
    ("eq ne lt le gt ge", "compare with an operator: `a == b`"),
    ("index get", "take a step: `list[0]`, `map[key]`"),
    ("printf format sprintf", "use holes: \"${a} and ${b}\""),
    ("length count size", "did you mean `len`?"),
    ("filter map select", "make the list with a loop: `[for x in xs if x.key: x.name]`"),
];

impl<'c> Checker<'c> {
    fn parameter_count(&self, name: &str) -> Option<usize> {
        match self.macro_ids.get(name) {
            Some(&id) => Some(self.library.macros[id].parameters.len()),
            None => Helper::find(name, self.classic).map(|helper| helper.params.len()),
        }
    }

    pub(super) fn takes_no_arguments(&self, name: &str) -> bool {
        self.parameter_count(name) == Some(0)
    }

    pub(super) fn call(
        &mut self,
        name: &str,
        span: Span,
        arguments: &'c [ast::Expr],
        place: Surroundings<'_>,
    ) -> Typed {
        let macro_id = self.macro_ids.get(name).copied();
        let helper = Helper::find(name, self.classic)
            .filter(|helper| macro_id.is_none() && helper.params.len() == arguments.len());
        if let Some(helper) = helper {
            return self.helper_call(helper, arguments, place);
        }
        let values = arguments.iter().map(|argument| self.expr(argument, place.wanting_text(false)).0).collect();
        match (macro_id, self.parameter_count(name)) {
            (Some(id), Some(wanted)) if wanted == arguments.len() => {
                return match self.returning[id] {
                    true => (Expr::Returned(id, values), None),
                    false => (Expr::Macro(id, values), Some(Kind::Text)),
                };
            }
            (_, Some(wanted)) => {
                let message = format!("`{name}` takes {}, but gets {}", count(wanted, "argument"), arguments.len());
                let help = "a call inside another needs parentheses, and a pipe supplies the last argument";
                self.report(Problem::new(Code::Arguments, message).at(span).help(help));
            }
            (_, None) => self.problems.report(span, || {
                let known = Helper::all().map(|helper| helper.name).chain(self.macro_ids.keys().copied());
                let problem = Problem::new(Code::UnknownName, format!("unknown helper `{name}`"));
                let foreign = FOREIGN.iter().find(|(names, _)| names.split(' ').any(|foreign| foreign == name));
                owned(
                    self.owner,
                    foreign
                        .map_or_else(|| problem.clone().suggest(name, known), |(_, help)| problem.clone().help(help)),
                )
            }),
        }
        (Expr::Nil, None)
    }

    fn helper_call(&mut self, helper: &'static Helper, arguments: &'c [ast::Expr], place: Surroundings<'_>) -> Typed {
        self.reads_host |= matches!(helper.quirk, Quirk::ReadsHost);
        self.has_columns |= matches!(helper.quirk, Quirk::Aligns);
        let encodes_text = self.classic && matches!(helper.quirk, Quirk::ClassicTakesText);
        let mut lowered = Vec::with_capacity(arguments.len());
        for (index, (argument, &param)) in arguments.iter().zip(helper.params).enumerate() {
            let (value, kind) = self.expr(argument, place.wanting_text(param == Param::Text || encodes_text));
            let found = match &value {
                Expr::Text(text) if param == Param::Int && to_int(&Value::output(text), self.budget).is_none() => {
                    Some(Value::output(text).describe())
                }
                _ => kind.filter(|&kind| !param.may_accept(kind)).map(|kind| kind.with_article().to_owned()),
            };
            if let Some(found) = found {
                self.error(Code::Arguments, argument.span, helper.mismatch(index, &found));
            }
            lowered.push(value);
        }
        let call = match (helper.quirk, lowered.as_mut_slice()) {
            (Quirk::MatchesPattern, [subject, Expr::Text(pattern)]) => {
                let compiled = self.regex(pattern, arguments[1].span).ok().flatten();
                compiled.map_or(Expr::Nil, |regex| Expr::Matches(Box::new(std::mem::take(subject)), regex.into()))
            }
            (Quirk::Decodes { .. }, [argument]) => self.decode_once(helper, std::mem::take(argument), place.captures),
            (Quirk::Trusts, _) if !self.may_open(helper.name) => Expr::Call(&SEALED_SAFE, lowered),
            _ => Expr::Call(helper, lowered),
        };
        (call, helper.returns)
    }

    /// Leaves out the decoding of a capture that is already decoded.
    fn decode_once(&self, helper: &'static Helper, argument: Expr, captures: &[Capture]) -> Expr {
        let builtin = |index: usize| captures[index].builtin().filter(|_| !captures[index].is_list());
        let decoded = match argument {
            Expr::CaptureText(index) if builtin(index) == Some(Builtin::Any) => argument,
            Expr::CaptureValue(index)
                if matches!(builtin(index), Some(Builtin::Any | Builtin::Expr | Builtin::String)) =>
            {
                argument
            }
            // Decoding the text of a string gives its value.
            Expr::CaptureText(index)
                if builtin(index) == Some(Builtin::String)
                    && !self.classic
                    && matches!(helper.quirk, Quirk::Decodes { fully: true, .. }) =>
            {
                Expr::CaptureValue(index)
            }
            _ => return Expr::Call(helper, vec![argument]),
        };
        match (helper.quirk, &decoded) {
            (Quirk::Decodes { then: Some(encoder), .. }, _) => Expr::Call(encoder, vec![decoded]),
            (_, &Expr::CaptureValue(index))
                if builtin(index) == Some(Builtin::String) && captures[index].role == Role::Positional =>
            {
                decoded
            }
            _ => Expr::Call(&PRINTED, vec![decoded]),
        }
    }
}
