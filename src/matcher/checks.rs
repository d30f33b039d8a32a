//! Checks a matched statement: the rules of its captures' types, and `once` and `required`.

use foldhash::HashMap;

use super::explain::place_name;
use super::names::{Names, Reference, ScopeId};
use super::tree::{Arg, BlockPart, Form, Node, NodeId, Tree};
use super::{Captured, Matcher, Script};
use crate::describe::signature;
use crate::diagnostic::{Code, Fallible, Problem, Problems, listed, quoted};
use crate::limits::descend;
use crate::program::{Builtin, Capture, Function, FunctionId, Type};
use crate::script::expression::Expression;
use crate::script::lexer::{Comments, Lexer, TokenKind};
use crate::source::Span;
use crate::value::Number;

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
        let mut visit =
            Visit { script: self.script, tree: &matcher.tree, names: &mut self.names, problems: &mut matcher.problems };
        visit.statement(node, &mut self.top)
    }

    /// Makes the checks that need the whole script.
    pub fn finish(&mut self, matcher: &mut Matcher<'a>) -> Fallible<()> {
        let mut visit =
            Visit { script: self.script, tree: &matcher.tree, names: &mut self.names, problems: &mut matcher.problems };
        visit.require(&self.script.program.required, &self.top, self.script.span(0..0));
        self.names.resolve(&matcher.failures.words, &mut matcher.problems)
    }
}

struct Visit<'v, 'a> {
    script: Script<'a>,
    tree: &'v Tree,
    names: &'v mut Names<'a>,
    problems: &'v mut Problems,
}

impl<'a> Visit<'_, 'a> {
    #[inline]
    fn statement(&mut self, id: NodeId, siblings: &mut Siblings) -> Fallible<()> {
        let node = self.tree.node(id);
        let function = &self.script.program.functions[node.function()];
        if function.is_once || function.is_required {
            self.count(node, function, siblings);
        }
        match function.block {
            None => self.captures(node, [siblings.scope; 2]),
            Some(_) => descend(siblings.depth, || self.block(node, function, siblings)),
        }
    }

    fn block(&mut self, node: &Node, function: &'a Function, around: &Siblings) -> Fallible<()> {
        let (tree, scope) = (self.tree, self.names.open(node.function(), around.scope)?);
        self.captures(node, [around.scope, scope])?;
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
        tree.calls(part(BlockPart::Closer))
            .iter()
            .try_for_each(|&closer| self.captures(tree.node(closer), [around.scope, scope]))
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
    #[inline]
    fn captures(&mut self, node: &Node, scopes: [ScopeId; 2]) -> Fallible<()> {
        let (tree, function) = (self.tree, &self.script.program.functions[node.function()]);
        if !function.has_checks || node.is_broken {
            return Ok(());
        }
        for (index, capture) in function.captures.iter().enumerate() {
            match tree.arg(node, index) {
                arg @ Arg { form: Form::Calls(_), .. } => {
                    tree.calls(arg).iter().try_for_each(|&call| self.nested(call, scopes))?
                }
                Arg { form: Form::Absent, .. } if capture.default.is_none() => {}
                arg @ Arg { form: Form::Number, .. }
                    if capture.declared().is_none() && arg.bytes().len() <= SHORT_INT => {}
                arg if capture.declared().is_some()
                    || arg.form == Form::Absent
                    || capture.builtin() == Some(Builtin::Int) =>
                {
                    tree.items(&arg).iter().try_for_each(|&item| self.capture(node, capture, item, scopes))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn nested(&mut self, call: NodeId, scopes: [ScopeId; 2]) -> Fallible<()> {
        self.script.budget.step()?;
        self.captures(self.tree.node(call), scopes)
    }

    fn capture(&mut self, node: &Node, capture: &'a Capture, arg: Arg, scopes: [ScopeId; 2]) -> Fallible<()> {
        let captured = Captured::new(self.script, self.tree);
        if let Some(data) = captured.data(capture, arg) {
            self.variables(capture, &data, scopes[1])?;
            // The rules of the type cannot be held against a value that is not known.
            if captured.meaning(capture).is_variable(self.script.lexer().token(arg.bytes().start)) {
                return Ok(());
            }
        }
        let text = captured.plain_text(capture, arg)?;
        let (is_default, subject) = (arg.form == Form::Absent, subject(capture, text.as_str()));
        let span = self.script.span(if is_default { node.bytes() } else { arg.bytes() });
        let is_spelled = matches!(arg.form, Form::Absent | Form::Number);
        let kind = capture.builtin().filter(|_| is_spelled).and_then(|builtin| broken_kind(builtin, subject));
        let Some((declared, broken)) = kind
            .map(|rule| Ok(Some((None, Broken::Kind(rule)))))
            .unwrap_or_else(|| self.first_broken(capture.declared(), subject))?
        else {
            return if self.names.are_used() {
                self.names.note(capture, || captured.item_value(capture, arg), span, scopes, self.problems)
            } else {
                Ok(())
            };
        };
        let function = &self.script.program.functions[node.function()];
        self.problems.report(span, || {
            let what = format!(
                "{}{} is not a valid `{}`",
                if is_default { "the default " } else { "" },
                quoted(text.as_str()),
                capture.type_name
            );
            let base = declared.map(|declared| &declared.name).filter(|name| **name != capture.type_name);
            let rule =
                broken.describe() + &base.map(|base| format!(", as its base `{base}` requires")).unwrap_or_default();
            let problem =
                Problem::new(Code::Check, format!("`{}` of `{}`: {what}: it must {rule}", capture.name, function.name));
            let options = if let Broken::Options(declared) = broken { declared.options.as_slice() } else { &[] };
            let description =
                declared.map(|declared| &declared.description).filter(|description| !description.is_empty());
            problem
                .suggest(subject, options.iter().map(|option| option.as_str()))
                .maybe_help(description)
                .maybe_help(crate::syntax::pasting_mistake(subject))
        });
        self.names.excuse(subject)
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
                return self.names.refer(Reference { name: meaning.slice(token).into(), span, refers, scope });
            }
            match meaning.check_literal(token) {
                Err(problem) if !problem.is_fatal() => self.problems.report(span, || problem),
                checked => checked?,
            }
            Ok(())
        })
    }

    /// The first rule that `subject` breaks, those of a type's base first, with the type that has it.
    fn first_broken(&self, declared: Option<usize>, subject: &str) -> Fallible<Option<(Option<&'a Type>, Broken<'a>)>> {
        let Some(declared) = declared.map(|id| &self.script.program.types[id]) else { return Ok(None) };
        if let found @ Some(_) = self.first_broken(declared.base, subject)? {
            return Ok(found);
        }
        self.script.budget.spend_on_bytes(subject.len());
        let order = |bound: &Number| Number::parse(subject).map(|number| number.order(*bound));
        let broken = match declared {
            Type { min: Some((min, spelled)), .. } if order(min).is_none_or(|order| order.is_lt()) => {
                Broken::Min(spelled)
            }
            Type { max: Some((max, spelled)), .. } if order(max).is_none_or(|order| order.is_gt()) => {
                Broken::Max(spelled)
            }
            Type { pattern: Some(pattern), .. } if !pattern.is_match(subject, self.script.budget)? => {
                Broken::Pattern(&pattern.source)
            }
            _ if !declared.options.is_empty() && !declared.option_set.contains(subject) => Broken::Options(declared),
            _ => return Ok(None),
        };
        Ok(Some((Some(declared), broken)))
    }
}

/// What `pattern` and `options` see of a capture's text.
fn subject<'t>(capture: &Capture, text: &'t str) -> &'t str {
    let is_one_string = || {
        let token = Lexer::new(text, Comments::NONE).token(0);
        token.kind == TokenKind::String && token.bytes() == (0..text.len())
    };
    let sees_content =
        matches!(capture.builtin(), Some(Builtin::String | Builtin::Expr | Builtin::Tail)) && is_one_string();
    if sees_content { &text[1..text.len() - 1] } else { text }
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
    fn describe(&self) -> String {
        match self {
            Self::Kind(rule) => (*rule).to_owned(),
            Self::Min(min) => format!("be at least {min}"),
            Self::Max(max) => format!("be at most {max}"),
            Self::Pattern(pattern) => format!("match the pattern `{}`", crate::diagnostic::clip(pattern, 200)),
            Self::Options(declared) => {
                format!("be one of the options {}", listed(declared.options.iter().map(|option| quoted(option)), "or"))
            }
        }
    }
}
