//! The open holes of a library: the places where a script can write code.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::lint::Reads;
use super::probe::{self, Inlet, each_inlet, passes_text};
use super::{NAME_CHARACTERS, Owner};
use crate::engine::ground::diagnostic::{Code, Diagnostic, Position, Problem, Problems, clip, quoted};
use crate::engine::ground::escaping::{OutputKind, UNKNOWN_QUOTES};
use crate::engine::ground::helpers::Quirk;
use crate::engine::ground::source::{Sources, Span};
use crate::engine::ground::value::{Mark, Marking};
use crate::engine::reading::check::ALL_RISKS;
use crate::engine::reading::program::body::{Expr, Given, Part, StatementKind};
use crate::engine::reading::program::{Block, Builtin, Capture, Function, Program};

/// No more are listed, since each holds a line of the library.
const MOST_HOLES: usize = 1000;

const UNTOLD: &str = "the output, by way of a variable or a macro";

/// A place where a script can write code, as opposed to text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OpenHole {
    /// What `sealed except` calls it, such as `run.command`.
    pub name: String,
    /// The first hole that writes it, or its declaration.
    pub position: Position,
    /// A capture, a verbatim `body`, `safe` or `define`. Empty in a last entry, which counts those that are not listed.
    pub capture: String,
    /// The function that has it.
    pub function: Option<String>,
    /// Where the code lands, such as `SQL code`.
    pub place: &'static str,
    /// How to close the hole.
    pub help: &'static str,
    /// Whether the library is `sealed`, and names it as an exception.
    pub waived: bool,
    /// Whether its function always takes a risk that the library was loaded without, so that no script gets there.
    #[serde(skip)]
    pub is_barred: bool,
    #[serde(skip)]
    diagnostic: Diagnostic,
}

impl OpenHole {
    /// The hole as a warning, with its source line.
    pub fn to_diagnostic(&self) -> Diagnostic {
        self.diagnostic.clone()
    }
}

struct Finding<'p> {
    owner: Option<Owner<'p>>,
    source: &'p str,
    span: Span,
    place: &'static str,
    help: &'static str,
    /// Whether it is open in every kind of output that the library has, and outside quotes. Else a `sealed` library leaves it to the run.
    is_certain: bool,
}

impl Finding<'_> {
    fn key(&self) -> (&str, &str) {
        (self.owner.map_or("", |owner| owner.prefix()), self.source)
    }

    fn name(&self) -> String {
        let (prefix, source) = self.key();
        [&*clip(prefix, NAME_CHARACTERS), if prefix.is_empty() { "" } else { "." }, &clip(source, NAME_CHARACTERS)]
            .concat()
    }

    fn problem(&self) -> Problem {
        let message = match self.source {
            "define" if self.owner.is_none() => "a script can write anything with a `define` block".to_owned(),
            source => format!("{} lets a script write code into {}", quoted(source), self.place),
        };
        let problem = Problem::new(Code::OpenHole, message).at(self.span).help(self.help);
        self.owner.into_iter().fold(problem, Problem::within)
    }
}

fn waivers(program: &Program) -> impl Iterator<Item = ((&str, &str), Span)> {
    program.settings.waivers.iter().map(|word| (word.text.rsplit_once('.').unwrap_or(("", &word.text)), word.span))
}

pub(super) fn list(program: &Program, sources: &Sources<'_>, allowed_risks: &[String]) -> Vec<OpenHole> {
    let (waived, is_sealed): (BTreeSet<_>, _) =
        (waivers(program).map(|(key, _)| key).collect(), program.escaping.is_sealed);
    let mut holes = if is_sealed && waived.is_empty() { Vec::new() } else { find(program) };
    holes.retain(|hole| !is_sealed || waived.contains(&hole.key()));
    let is_allowed =
        |risk: usize| allowed_risks.iter().any(|it| it == ALL_RISKS || *it == program.documents.risks[risk].name);
    let open = |hole: &Finding<'_>, problem: Problem| OpenHole {
        name: hole.name(),
        position: sources.position(hole.span),
        capture: clip(hole.source, NAME_CHARACTERS).to_string(),
        function: hole.owner.and_then(|owner| owner.function).map(|it| clip(&it.name, NAME_CHARACTERS).to_string()),
        place: hole.place,
        help: hole.help,
        waived: is_sealed,
        is_barred: hole.owner.and_then(|owner| owner.function).is_some_and(|it| !first_risks(it).all(is_allowed)),
        diagnostic: problem.warning().resolve(sources),
    };
    let rest = holes.get(MOST_HOLES).map(|next| {
        let problem =
            Problem::new(Code::OpenHole, format!("{} more open holes are not listed", holes.len() - MOST_HOLES));
        open(&Finding { owner: None, source: "", ..*next }, problem.at(next.span))
    });
    holes.iter().take(MOST_HOLES).map(|hole| open(hole, hole.problem())).chain(rest).collect()
}

/// The risks that a function takes before it does anything else.
fn first_risks(function: &Function) -> impl Iterator<Item = usize> {
    function.body.statements.iter().map_while(|statement| match statement.kind {
        StatementKind::Risk(risk) => Some(risk),
        _ => None,
    })
}

pub(super) fn check_sealed(program: &Program, problems: &mut Problems) {
    let mut unused: BTreeMap<_, _> = waivers(program).collect();
    let waived: BTreeSet<_> = unused.keys().copied().collect();
    let holes = find(program);
    for hole in &holes {
        unused.remove(&hole.key());
        if hole.is_certain && !waived.contains(&hole.key()) {
            problems.report(hole.span, || {
                hole.problem()
                    .help(format!("the library is `sealed`; to allow this, write `sealed except {}`", hole.name()))
            });
        }
    }
    for function in program.functions.iter().filter(|_| !waived.is_empty()) {
        // Such a waiver opens a hole that only a run comes upon, such as a map in an `any`.
        function.captures.iter().for_each(|capture| _ = unused.remove(&(&function.name, &capture.name)));
        unused.remove(&(&function.name, "body"));
    }
    for (_, span) in unused {
        let help = "an open hole is named `FUNCTION.CAPTURE`, `FUNCTION.body`, `FUNCTION.safe` or `define`";
        problems.report(span, || Problem::new(Code::UnknownName, "this waiver names no open hole").at(span).help(help));
    }
}

fn find(program: &Program) -> Vec<Finding<'_>> {
    let (kinds, reads) = (probe::kinds(program), std::cell::OnceCell::new());
    let mut holes = Vec::new();
    for owner in Owner::all(program) {
        if let Some(function) = owner.function {
            holes.extend(of_inlets(owner, function, &kinds, &|name| {
                reads.get_or_init(|| Reads::of(program)).has_field(name)
            }));
        }
        holes.extend(of_safe(owner));
    }
    if program.allows_define() {
        let help =
            if program.is_classic { "`--classic` always allows it: do without" } else { "remove `allow define`" };
        let span = program.settings.allow_define.or(program.settings.sealed).unwrap_or_default();
        holes.push(Finding { owner: None, source: "define", span, place: "the output", help, is_certain: true });
    }
    holes
}

/// Whether a script can put a quote or a blank in it.
fn is_free(capture: &Capture) -> bool {
    let is_name = matches!(
        capture.builtin(),
        Some(Builtin::Ident | Builtin::DottedIdent | Builtin::Int | Builtin::Float | Builtin::Bool)
    );
    capture.alternatives().is_empty() && !is_name && !capture.is_narrow
}

fn is_free_inlet(function: &Function, inlet: Inlet) -> bool {
    inlet.map_or(matches!(function.block.as_deref(), Some(Block::Verbatim { .. })), |index| {
        is_free(&function.captures[index])
    })
}

fn of_inlets<'p>(
    owner: Owner<'p>,
    function: &'p Function,
    kinds: &[&'static OutputKind],
    is_field: &dyn Fn(&str) -> bool,
) -> Vec<Finding<'p>> {
    let capture = |inlet: Inlet| inlet.map(|index| &function.captures[index]);
    let is_expr = |inlet| capture(inlet).is_some_and(|capture| capture.builtin() == Some(Builtin::Expr));
    // Where nothing is escaped, all free text is as good as code.
    let may_be_code = |inlet, kind: &OutputKind| {
        is_free_inlet(function, inlet) && (!kind.is_escaped || capture(inlet).is_none_or(Capture::asks_for_code))
    };
    let inlets = || (0..function.captures.len()).map(Some).chain([None]);
    let mut found: BTreeMap<Inlet, (Span, &'static str, BTreeSet<usize>)> = BTreeMap::new();
    for (index, &kind) in kinds.iter().enumerate().filter(|(_, kind)| inlets().any(|inlet| may_be_code(inlet, kind))) {
        let mark_of = |inlet| may_be_code(inlet, kind).then(|| if is_expr(inlet) { Mark::Expr } else { Mark::Code });
        for landing in probe::landings(owner, kind, &mark_of) {
            found.entry(landing.inlet).or_insert((landing.span, landing.place, BTreeSet::new())).2.insert(index);
        }
    }
    let has_code = |inlet| kinds.iter().any(|kind| may_be_code(inlet, kind) && (!kind.is_markup || is_expr(inlet)));
    if inlets().any(has_code) {
        let handed_on = handed_on(owner);
        for inlet in inlets().filter(|inlet| has_code(*inlet)) {
            if handed_on.contains(&inlet) || is_field(capture(inlet).map_or("body", |capture| &capture.name)) {
                found.entry(inlet).or_insert((
                    capture(inlet).map_or(function.span, |it| it.span),
                    UNTOLD,
                    BTreeSet::new(),
                ));
            }
        }
    }
    let holes = found.into_iter().map(|(inlet, (span, place, open_in))| Finding {
        owner: Some(owner),
        source: capture(inlet).map_or("body", |capture| &capture.name),
        span,
        place,
        help: match kinds.iter().all(|kind| kind.is_escaped) {
            true if inlet.is_none() => "if the block is text, put the hole in quotes",
            true => "if it is text, put the hole in quotes or capture it as `any`",
            false => "nothing is escaped here: name the kind of output with the directive `escape KIND`, write the text with a helper such as `toJSON`, or give it a type with a pattern",
        },
        is_certain: open_in.len() == kinds.len() && place != UNKNOWN_QUOTES,
    });
    holes.collect()
}

/// The inlets whose text goes where a probe does not follow: into a variable, the context or a macro.
fn handed_on(owner: Owner<'_>) -> BTreeSet<Inlet> {
    fn in_written(expr: &Expr, visit: &mut dyn FnMut(Inlet)) {
        match expr {
            Expr::CaptureText(_) | Expr::CaptureValue(_) | Expr::Given(Given::Body) => {}
            Expr::Template(parts) => in_parts(parts, visit),
            Expr::Call(helper, arguments) if passes_text(helper) => {
                arguments.iter().for_each(|it| in_written(it, visit))
            }
            Expr::Chain(first, rest) => {
                std::iter::once(&**first)
                    .chain(rest.iter().map(|(_, operand)| operand))
                    .for_each(|it| in_written(it, visit));
            }
            Expr::Choice(arms) => arms.iter().for_each(|(_, value)| in_written(value, visit)),
            Expr::Fallback(values) => values.iter().for_each(|value| in_written(value, visit)),
            other => each_inlet(other, visit),
        }
    }
    fn in_parts(parts: &[Part], visit: &mut dyn FnMut(Inlet)) {
        parts.iter().for_each(|part| {
            if let Part::Hole(hole) = part {
                in_written(&hole.expr, visit)
            }
        });
    }
    let mut inlets = BTreeSet::new();
    let visit = &mut |inlet| _ = inlets.insert(inlet);
    for statement in &owner.body.statements {
        statement.walk(&mut |inner| match &inner.kind {
            StatementKind::Write(parts) => in_parts(parts, visit),
            StatementKind::Change { steps, value, .. } => {
                steps.iter().chain([value]).for_each(|it| each_inlet(it, visit))
            }
            StatementKind::Let(_, value) | StatementKind::Collect(_, value) => each_inlet(value, visit),
            StatementKind::For(visits, _) => each_inlet(&visits.collection, visit),
            _ => {}
        });
    }
    inlets
}

fn of_safe(owner: Owner<'_>) -> Option<Finding<'_>> {
    let is_closed = |argument: &Expr| match (argument, owner.function) {
        (Expr::Text(_), _) => true,
        (Expr::Call(helper, _), _) => !passes_text(helper),
        (Expr::CaptureText(index) | Expr::CaptureValue(index), Some(function)) => {
            function.captures[*index].marking != Marking::Bare && !is_free_inlet(function, Some(*index))
                || matches!(
                    function.captures[*index].builtin(),
                    Some(Builtin::Ident | Builtin::Int | Builtin::Float | Builtin::Bool)
                )
        }
        _ => false,
    };
    let mut first = None;
    for statement in &owner.body.statements {
        statement.walk_exprs(&mut |expr| {
            if matches!(expr, Expr::Call(helper, arguments) if matches!(helper.quirk, Quirk::Trusts) && !arguments.iter().all(is_closed)) {
                first.get_or_insert(statement.span);
            }
        });
    }
    let help = "remove `safe`: text is escaped for its place, and never twice";
    first.map(|span| Finding { owner: Some(owner), source: "safe", span, place: "the output", help, is_certain: true })
}
