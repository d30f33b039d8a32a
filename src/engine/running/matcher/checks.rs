//! Checks a matched statement: the rules of its captures' types, and `once` and `required`.

use foldhash::HashMap;

use super::explain::place_name;
use super::names::{NameUse, Names, ScopeId};
use super::tree::{Arg, BlockPart, Form, Node, NodeId, Tree};
use super::{Captured, Matcher, Script};
use crate::engine::ground::diagnostic::{Code, Fallible, Problem, Problems, listed, quoted};
use crate::engine::ground::lexical::escapes::decode;
use crate::engine::ground::lexical::lexer::{Comments, Lexer, TokenKind};
use crate::engine::ground::limits::descend;
use crate::engine::ground::source::Span;
use crate::engine::ground::value::{Mark, Number, Text};
use crate::engine::reading::program::notation::signature;
use crate::engine::reading::program::{Builtin, Capture, Function, FunctionId, Type};
use crate::engine::running::script::expression::Expression;

/// An int of this many characters always fits 64 bits.
const SHORT_INT: usize = 18;

pub(crate) struct Checks<'a> {
    script: Script<'a>,
    pub names: Names<'a>,
    top: Siblings,
}

/// The statements of one block.
#[derive(Default)]
struct Siblings {
    parent: Option<FunctionId>,
    scope: ScopeId,
    depth: usize,
    /// Where each function that is `once` or `required` first stands.
    first: HashMap<FunctionId, Span>,
}

/// The rule of a type that a capture breaks.
enum Broken<'a> {
    Kind(&'static str),
    Min(&'a str),
    Max(&'a str),
    Pattern(&'a str),
    Options(&'a Type),
}

impl<'a> Checks<'a> {
    pub fn new(script: Script<'a>) -> Self {
        Self { script, names: Names::new(script), top: Siblings::default() }
    }

    #[inline]
    pub fn top_level(&mut self, matcher: &mut Matcher<'a>, node: NodeId) -> Fallible<()> {
        let mut visit = Inspection {
            script: &self.script,
            tree: &matcher.tree,
            names: &mut self.names,
            problems: &mut matcher.problems,
        };
        let span = self.script.span(visit.tree.node(node).bytes());
        visit.statement(node, &mut self.top).map_err(|problem| problem.or_at(span))
    }

    /// Makes the checks that need the whole script.
    pub fn finish(&mut self, matcher: &mut Matcher<'a>) -> Fallible<()> {
        let mut visit = Inspection {
            script: &self.script,
            tree: &matcher.tree,
            names: &mut self.names,
            problems: &mut matcher.problems,
        };
        visit.require(&self.script.program.required, &self.top, self.script.span(0..0));
        self.names.resolve(&matcher.failures.words, &mut matcher.problems)
    }
}

struct Inspection<'v, 'a> {
    script: &'v Script<'a>,
    tree: &'v Tree,
    names: &'v mut Names<'a>,
    problems: &'v mut Problems,
}

impl<'a> Inspection<'_, 'a> {
    #[inline(always)]
    fn statement(&mut self, id: NodeId, siblings: &mut Siblings) -> Fallible<()> {
        let node = self.tree.node(id);
        let function = &self.script.program.functions[node.function()];
        if self.script.text.as_bytes().get(node.bytes().end).is_some_and(|next| *next != b'\n') {
            super::pasted::check_cut_word(self.script, node, function, self.problems);
        }
        if function.is_once || function.is_required {
            self.count(node, function, siblings);
        }
        match function.block {
            None => self.captures(node, function, [siblings.scope; 2]),
            Some(_) => descend(siblings.depth, || self.block(node, function, siblings)),
        }
    }

    #[inline(never)]
    fn block(&mut self, node: &Node, function: &'a Function, around: &Siblings) -> Fallible<()> {
        let (tree, scope) = (self.tree, self.names.open(node.function(), around.scope)?);
        self.captures(node, function, [around.scope, scope])?;
        let mut inside =
            Siblings { parent: Some(node.function()), scope, depth: around.depth + 1, first: HashMap::default() };
        let part = |part: BlockPart| tree.arg(node, part.index(function));
        for body in std::iter::once(part(BlockPart::Body))
            .chain(tree.sections(node, function).into_iter().map(|(_, body)| body))
        {
            tree.calls(body).iter().try_for_each(|&statement| self.statement(statement, &mut inside))?;
        }
        if !node.is_broken {
            self.require(&function.required, &inside, self.script.span(node.bytes()));
        }
        tree.calls(part(BlockPart::Closer)).iter().try_for_each(|&closer| self.call(closer, [around.scope, scope]))
    }

    fn count(&mut self, node: &Node, function: &Function, siblings: &mut Siblings) {
        let span = self.script.span(node.bytes());
        let first = *siblings.first.entry(node.function()).or_insert(span);
        if function.is_once && first != span && !node.is_broken {
            self.problems.report(span, || {
                let message = format!(
                    "`{}` may stand only once {}",
                    function.spoken_name(),
                    place_name(self.script.program, siblings.parent)
                );
                Problem::new(Code::Placement, message).at(span).label(first, "the first is here")
            });
        }
    }

    fn require(&mut self, required: &[FunctionId], siblings: &Siblings, span: Span) {
        let program = self.script.program;
        self.script.budget.spend(required.len());
        for &id in required.iter().filter(|id| !siblings.first.contains_key(id)) {
            self.problems.report(span, || {
                let message = format!(
                    "`{}` is required {}",
                    program.functions[id].spoken_name(),
                    place_name(program, siblings.parent)
                );
                Problem::new(Code::Placement, message).help(format!("add `{}`", signature(program, id)))
            });
        }
    }

    /// `scopes` are that of the block around the statement, and that of its own block if it has one.
    #[inline(always)]
    fn captures(&mut self, node: &Node, function: &'a Function, scopes: [ScopeId; 2]) -> Fallible<()> {
        if node.is_broken {
            return Ok(());
        }
        for (capture, arg) in function.captures.iter().zip(self.tree.args(node)) {
            let is_short_number = || arg.form == Form::Number && arg.bytes().len() <= SHORT_INT;
            if capture.is_checked && !(capture.declared().is_none() && is_short_number()) {
                self.capture(node, capture, arg, scopes)?;
            }
        }
        Ok(())
    }

    fn capture(&mut self, node: &Node, capture: &'a Capture, arg: &Arg, scopes: [ScopeId; 2]) -> Fallible<()> {
        let tree = self.tree;
        match arg.form {
            Form::Calls(_) => tree.calls(*arg).iter().try_for_each(|&call| self.call(call, scopes)),
            Form::Items(_) => tree.items(arg).iter().try_for_each(|item| self.capture(node, capture, item, scopes)),
            Form::Absent if capture.default.is_none() => Ok(()),
            _ => self.item(node, capture, arg, scopes),
        }
    }

    fn call(&mut self, call: NodeId, scopes: [ScopeId; 2]) -> Fallible<()> {
        let node = self.tree.node(call);
        self.script.budget.step()?;
        self.captures(node, &self.script.program.functions[node.function()], scopes)
    }

    #[inline(always)]
    fn item(&mut self, node: &Node, capture: &'a Capture, arg: &Arg, scopes: [ScopeId; 2]) -> Fallible<()> {
        let captured = Captured::new(self.script, self.tree);
        if let Some(data) = captured.data(capture, arg) {
            self.variables(capture, &data, scopes[1])?;
            // The rules of the type cannot be held against a value that is not known.
            if captured.meaning(capture).is_variable(self.script.lexer().token(arg.bytes().start)) {
                return Ok(());
            }
        }
        let text = captured.plain_text(capture, arg)?;
        let content = self.content(capture, &text)?;
        let subject = content.as_ref().unwrap_or(&text).as_str();
        let span = self.script.span(if arg.form == Form::Absent { node.bytes() } else { arg.bytes() });
        let is_spelled = matches!(arg.form, Form::Absent | Form::Number);
        let mut broken = capture
            .builtin()
            .filter(|_| is_spelled)
            .and_then(|builtin| broken_kind(builtin, subject))
            .map(|rule| (None, Broken::Kind(rule)));
        // The rules of a base come first, so the last one found is the one to report.
        for declared in self.script.program.lineage(capture.declared().filter(|_| broken.is_none())) {
            if declared.is_literal
                && matches!(arg.form, Form::Compound(index) if !self.tree.expression(index).is_literal())
            {
                broken = Some((Some(declared), Broken::Kind("hold no operator or parentheses; put text in quotes")));
                continue;
            }
            broken = self.broken_rule(declared, subject)?.map(|rule| (Some(declared), rule)).or(broken);
        }
        let Some((declared, broken)) = broken else {
            let notes = self
                .names
                .are_used()
                .then(|| self.names.note(capture, || captured.item_value(capture, arg), span, scopes, self.problems));
            return notes.unwrap_or(Ok(()));
        };
        let function = &self.script.program.functions[node.function()];
        let what =
            || format!("{}{}", if arg.form == Form::Absent { "the default " } else { "" }, quoted(text.as_str()));
        self.problems.report(span, || broken.explain(declared, function, capture, &what(), subject));
        self.names.excuse(subject)
    }

    /// What `pattern` and `options` see in place of a capture's text, if that is one string in quotes.
    #[inline(always)]
    fn content(&self, capture: &Capture, text: &Text<'a>) -> Fallible<Option<Text<'a>>> {
        let (length, budget) = (text.as_str().len(), self.script.budget);
        let is_one_string = || {
            let token = Lexer::new(text.as_str(), Comments::NONE).token(0);
            token.kind == TokenKind::String && token.bytes() == (0..length)
        };
        if !(matches!(capture.builtin(), Some(Builtin::String | Builtin::Expr | Builtin::Tail)) && is_one_string()) {
            return Ok(None);
        }
        match self.script.program.is_classic {
            true => text.slice(1..length - 1, budget).map(Some),
            false => decode(text, 1..length - 1, Mark::Script, false, budget).map(Some),
        }
    }

    /// Files the names in a value of a type with `variables`, and checks its literals.
    fn variables(&mut self, capture: &Capture, data: &Expression, scope: ScopeId) -> Fallible<()> {
        let Some(refers) = self.script.program.lineage(capture.declared()).find_map(|it| it.variables.as_ref()) else {
            return Ok(());
        };
        let meaning = Captured::new(self.script, self.tree).meaning(capture);
        data.each_literal_or_name(&mut |token| {
            let span = self.script.span(token.bytes());
            if meaning.is_variable(token) {
                return self.names.refer(NameUse { name: meaning.slice(token).into(), span, refers, scope });
            }
            match meaning.check_literal(token) {
                Err(problem) if !problem.is_fatal() => self.problems.report(span, || problem),
                checked => checked?,
            }
            Ok(())
        })
    }

    /// The first of a type's own rules that `subject` breaks.
    #[inline(always)]
    fn broken_rule(&self, declared: &'a Type, subject: &str) -> Fallible<Option<Broken<'a>>> {
        self.script.budget.spend_on_bytes(subject.len());
        let order = |bound: &Number| Number::parse(subject).map(|number| number.order(*bound));
        Ok(match declared {
            Type { min: Some((min, spelled)), .. } if order(min).is_none_or(|order| order.is_lt()) => {
                Some(Broken::Min(spelled))
            }
            Type { max: Some((max, spelled)), .. } if order(max).is_none_or(|order| order.is_gt()) => {
                Some(Broken::Max(spelled))
            }
            Type { pattern: Some(pattern), .. } if !pattern.is_match(subject, self.script.budget)? => {
                Some(Broken::Pattern(&pattern.source))
            }
            _ if !declared.options.is_empty() && !declared.option_set.contains(subject) => {
                Some(Broken::Options(declared))
            }
            _ => None,
        })
    }
}

fn broken_kind(builtin: Builtin, spelled: &str) -> Option<&'static str> {
    match builtin {
        Builtin::Int if !matches!(Number::parse(spelled), Some(Number::Int(_))) => Some("be an int that fits 64 bits"),
        Builtin::Float if !Number::is_spelled_by(spelled) => Some("be a number"),
        Builtin::Bool if !matches!(spelled, "true" | "false") => Some("be `true` or `false`"),
        _ => None,
    }
}

impl Broken<'_> {
    /// `declared` is the type that has the rule, and `what` names the text that breaks it.
    #[cold]
    fn explain(
        &self,
        declared: Option<&Type>,
        function: &Function,
        capture: &Capture,
        what: &str,
        subject: &str,
    ) -> Problem {
        let base = declared.map(|declared| &declared.name).filter(|name| **name != capture.type_name);
        let rule = self.describe() + &base.map(|base| format!(", as its base `{base}` requires")).unwrap_or_default();
        let message = format!(
            "`{}` of `{}`: {what} is not a valid `{}`: it must {rule}",
            capture.name, function.name, capture.type_name
        );
        let options = if let Self::Options(declared) = self { declared.options.as_slice() } else { &[] };
        Problem::new(Code::Check, message)
            .suggest(subject, options.iter().map(|option| option.as_str()))
            .maybe_help(declared.map(|declared| &declared.description).filter(|description| !description.is_empty()))
    }

    fn describe(&self) -> String {
        match self {
            Self::Kind(rule) => (*rule).to_owned(),
            Self::Min(min) => format!("be at least {min}"),
            Self::Max(max) => format!("be at most {max}"),
            Self::Pattern(pattern) => {
                let spelled = |it: char| if it.is_control() { format!("\\x{:02x}", u32::from(it)) } else { it.into() };
                let pattern =
                    pattern.replace('\t', "\\t").replace('\n', "\\n").chars().map(spelled).collect::<String>();
                format!("match the pattern `{}`", crate::engine::ground::diagnostic::clip(&pattern, 200))
            }
            Self::Options(declared) => {
                format!("be one of the options {}", listed(declared.options.iter().map(|option| quoted(option)), "or"))
            }
        }
    }
}
