//! Checks a whole script of tool calls, and lowers it to [`Instruction`]s over the expressions of library bodies.
//!
//! A name belongs to the whole script, so that a loop can add to it. It has four variables, since a result is text
//! in one place and data in another.

mod calls;
mod names;
mod tools;

use compact_str::format_compact;
use foldhash::HashMap;
use serde_json::Value as Json;

pub(crate) use calls::json_number;
pub use tools::{Accepted, Hop, Misfit, Tools, Unknown};

use super::check::fragments::{Fragment, Lowered, lower};
use super::syntax::ast::{self, ExprKind, Word};
use super::syntax::procedure::{Order, OrderKind, Strings, mask, parse};
use crate::engine::ground::diagnostic::{Code, Fallible, Problem, Problems};
use crate::engine::ground::limits::Budget;
use crate::engine::ground::source::{Sources, Span};
use names::{Lineage, Usage, Variable};

/// The variables of a name, in the order of their slots.
#[derive(Clone, Copy)]
pub(crate) enum Facet {
    Value,
    Text,
    /// The value if it has parts, and else the text: a number has no length.
    Subject,
    /// A list of the values in which a path may start.
    Readings,
}

impl Facet {
    pub const ALL: [Self; 4] = [Self::Value, Self::Text, Self::Subject, Self::Readings];

    pub fn slot(self, name: usize) -> usize {
        name * Self::ALL.len() + self as usize
    }

    /// No script can spell it, so it meets no loop variable.
    fn variable(self, name: &str) -> compact_str::CompactString {
        format_compact!("{name} {}", self as usize)
    }
}

pub(crate) struct Instruction {
    pub span: Span,
    pub kind: ActionKind,
}

/// An index into [`Checked::names`].
type NameId = usize;
/// An index into [`Lowered::values`].
type ValueId = usize;

pub(crate) enum ActionKind {
    /// `failed` is there for a call under `try`.
    Call {
        tool: String,
        line: usize,
        arguments: ValueId,
        keep: Option<NameId>,
        failed: Option<NameId>,
    },
    Assign(NameId, ValueId),
    Copy {
        to: NameId,
        from: NameId,
    },
    /// With its name, if the value is only that.
    Print(ValueId, Option<NameId>),
    Stop,
    Error(ValueId),
    If(Vec<(Option<ValueId>, Vec<Instruction>)>),
    /// With an index into [`Lowered::loops`].
    For(usize, Vec<Instruction>),
}

/// A statement that asks something of the tools, as it stands in the text.
#[derive(Clone, Debug)]
pub enum Planned {
    /// A call.
    Call {
        /// Its line.
        line: usize,
        /// The tool, as the script spells it.
        tool: String,
        /// A name or a path in them is `{"$ref": [NAME, STEP...]}`, and anything else that is computed
        /// `{"$expr": TEXT}`. A key of the script's own that starts with `$` has a second `$`.
        arguments: Json,
        /// The name that keeps its result.
        keep: Option<String>,
    },
    /// A `help` line.
    Help {
        /// Its line.
        line: usize,
        /// What it asks about.
        topic: String,
    },
}

pub(crate) struct Checked {
    pub actions: Vec<Instruction>,
    pub lowered: Lowered,
    pub names: Vec<String>,
    pub planned: Vec<Planned>,
}

/// `earlier` has the names that an earlier script has left, each with its tool if it is a result.
pub(crate) fn check(
    sources: &Sources<'_>,
    tools: &dyn Tools,
    earlier: &HashMap<&str, Option<&str>>,
    budget: &Budget<'_>,
    problems: &mut Problems,
) -> Fallible<Checked> {
    let text = sources.get(0).text();
    let masked = mask(text);
    let known = earlier.keys().map(|&name| name.to_owned()).collect();
    let orders = parse(&masked, &|word| tools.contains(word), known, problems)?;
    let mut resolver = Resolver {
        sources,
        strings: Strings { text, masked: &masked },
        tools,
        earlier,
        budget,
        problems,
        variables: Vec::new(),
        ids: HashMap::default(),
        locals: Vec::new(),
        replaced: Vec::new(),
        fragments: Vec::new(),
        counts: (0, 0),
        planned: Vec::new(),
    };
    let actions = resolver.actions(orders);
    let Resolver { variables, fragments, planned, .. } = resolver;
    let names: Vec<_> = variables.into_iter().map(|variable| variable.name).collect();
    let views =
        names.iter().flat_map(|name| Facet::ALL.map(|view| Word { text: view.variable(name), ..Word::default() }));
    let lowered = lower(&views.collect::<Vec<_>>(), &fragments, budget, problems);
    budget.step()?;
    Ok(Checked { actions, lowered, names, planned })
}

struct Resolver<'r, 'b> {
    sources: &'r Sources<'r>,
    strings: Strings<'r>,
    tools: &'r dyn Tools,
    earlier: &'r HashMap<&'r str, Option<&'r str>>,
    budget: &'r Budget<'b>,
    problems: &'r mut Problems,
    variables: Vec<Variable>,
    ids: HashMap<String, NameId>,
    /// The variables of the loops around this point, innermost last.
    locals: Vec<(String, Option<Lineage>)>,
    /// The names that have been set to a value of another lineage, which a block may or may not have done.
    replaced: Vec<NameId>,
    fragments: Vec<Fragment>,
    /// How many values and loops there are among the fragments.
    counts: (usize, usize),
    planned: Vec<Planned>,
}

impl Resolver<'_, '_> {
    fn actions(&mut self, orders: Vec<Order>) -> Vec<Instruction> {
        let (mut actions, replaced) = (Vec::new(), self.replaced.len());
        for Order { span, kind } in orders {
            let kind = match kind {
                OrderKind::Call(call) => self.call(call, span),
                OrderKind::Assign(name, value) => self.assignment(&name, value),
                OrderKind::Print(value) => self.print(value),
                OrderKind::Error(message) => ActionKind::Error(self.value(message, Usage::Text)),
                OrderKind::Stop(message) => {
                    actions.extend(message.map(|message| Instruction { span, kind: self.print(message) }));
                    ActionKind::Stop
                }
                OrderKind::Help(topic) => {
                    let text = self.tools.help(&topic).map_err(|error| Problem::from(error).at(span));
                    let text = self.problems.accept(text).unwrap_or_default();
                    self.planned.push(Planned::Help { line: self.line(span), topic });
                    ActionKind::Print(self.add(ast::Expr { span, kind: ExprKind::Text(text.into()) }), None)
                }
                OrderKind::If(arms) => {
                    let arms = arms.into_iter().map(|(condition, body)| {
                        (condition.map(|condition| self.value(condition, Usage::Test)), self.actions(body))
                    });
                    ActionKind::If(arms.collect())
                }
                OrderKind::For(mut each, body) => {
                    let (outside, id) = (self.enter(&mut each), self.counts.1);
                    self.counts.1 += 1;
                    self.fragments.push(Fragment::Loop(each));
                    let body = self.actions(body);
                    self.fragments.push(Fragment::LoopEnd);
                    self.locals.truncate(outside);
                    ActionKind::For(id, body)
                }
            };
            actions.push(Instruction { span, kind });
        }
        for name in self.replaced.drain(replaced..) {
            self.variables[name].lineage = None;
        }
        actions
    }

    fn assignment(&mut self, name: &Word, mut value: ast::Expr) -> ActionKind {
        let (from, lineage) = (self.lone_name(&value), self.resolve(&mut value, Usage::Value));
        let to = self.set(name, lineage);
        from.map_or_else(|| ActionKind::Assign(to, self.add(value)), |from| ActionKind::Copy { to, from })
    }

    fn print(&mut self, value: ast::Expr) -> ActionKind {
        let name = self.lone_name(&value);
        ActionKind::Print(self.value(value, Usage::Text), name)
    }

    fn value(&mut self, mut expr: ast::Expr, usage: Usage) -> ValueId {
        self.resolve(&mut expr, usage);
        self.add(expr)
    }

    fn add(&mut self, resolved: ast::Expr) -> ValueId {
        self.fragments.push(Fragment::Value(resolved));
        self.counts.0 += 1;
        self.counts.0 - 1
    }

    fn line(&self, span: Span) -> usize {
        self.sources.line_before(span).0
    }

    fn error(&mut self, span: Span, message: String, help: &str) {
        self.problems.push(Problem::new(Code::Reference, message).at(span).help(help));
    }
}
