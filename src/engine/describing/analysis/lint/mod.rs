//! Warnings about what is allowed but is probably a mistake.

mod lost;
mod parents;
mod shadowed;
mod swallowed;

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};

use super::Owner;
use super::probe::{self, Inlet};
use crate::engine::ground::diagnostic::{Code, Problem, quoted};
use crate::engine::ground::escaping::OutputKind;
use crate::engine::ground::helpers::Param;
use crate::engine::ground::value::{Mark, Marking};
use crate::engine::reading::program::body::{Expr, Given, StatementKind, Verb};
use crate::engine::reading::program::{Block, Builtin, Capture, Function, Program, Segment};

/// How many unwritten keys get a did-you-mean, which is costly.
const MAX_SUGGESTIONS: usize = 50;

/// No more are reported, since each holds a line of the library.
const MOST_LINTS: usize = 1000;

/// In source order.
pub(super) fn all(program: &Program) -> Vec<Problem> {
    let (reads, kinds) = (Reads::of(program), probe::kinds(program));
    let mut lints = shadowed::functions(program);
    lints.extend(swallowed::statements(program).into_iter().chain(lost::all(program)).chain(program.doubts.clone()));
    for owner in Owner::all(program) {
        if let Some(function) = owner.function {
            lints.extend(unused_captures(program, owner, function, &reads));
            lints.extend(bare_any_captures(owner, function, &kinds));
        }
    }
    lints.extend(unwritten_keys(program).into_iter().chain(parents::unknown_fields(program)));
    lints.extend(program.documents.schemas.iter().filter_map(|used| Some(used.schema.unchecked()?.at(used.span))));
    lints.sort_by_key(Problem::span);
    lints.into_iter().take(MOST_LINTS).map(Problem::warning).collect()
}

/// What a library may read of other calls, through `parent`, `children` and `this`. Fields are told apart by name only.
#[derive(Default)]
pub(super) struct Reads {
    fields: HashSet<CompactString>,
    has_calls: bool,
    has_whole_calls: bool,
}

impl Reads {
    pub fn of(program: &Program) -> Self {
        let is_call = |expr: &Expr| matches!(expr, Expr::Given(Given::Children | Given::Parent) | Expr::This(_));
        let mut reads = Self::default();
        for owner in Owner::all(program) {
            owner.body.walk_exprs(&mut |expr| {
                reads.has_calls |= is_call(expr);
                let names = match expr {
                    Expr::Path(_, head, steps) if !matches!(**head, Expr::Given(Given::Context)) || steps.len() > 1 => {
                        &steps[..]
                    }
                    Expr::Call(helper, arguments) => {
                        reads.has_whole_calls |= helper.params == [Param::Any]
                            && !probe::passes_text(helper)
                            && helper.returns == Some(crate::engine::ground::value::Kind::Text)
                            && arguments.iter().any(is_call);
                        &arguments[..]
                    }
                    Expr::Macro(_, arguments) | Expr::Returned(_, arguments) => &arguments[..],
                    _ => &[],
                };
                reads.fields.extend(names.iter().map(|name| name.as_text().into()));
            });
        }
        reads
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.has_whole_calls || (self.has_calls && self.fields.contains(name))
    }
}

fn unused_captures(program: &Program, owner: Owner<'_>, function: &Function, reads: &Reads) -> Vec<Problem> {
    let is_read_elsewhere = |capture: &Capture| reads.has_field(&capture.name);
    let does_nothing =
        function.body.statements.iter().all(|statement| matches!(statement.kind, StatementKind::Error(..)));
    if function.is_closer || (does_nothing && !function.captures.iter().any(is_read_elsewhere)) {
        return Vec::new();
    }
    let mut is_used = vec![false; function.captures.len()];
    function.body.walk_exprs(&mut |expr| {
        if let Expr::CaptureText(index) | Expr::CaptureValue(index) = expr {
            is_used[*index] = true;
        }
    });
    if let Some(Block::Sequence(segments)) = function.block.as_deref() {
        for segment in segments {
            if let Segment::Capture(index) = segment {
                is_used[*index] = true;
            }
        }
    }
    let has_effect = |capture: &Capture| {
        !capture.alternatives().is_empty()
            || program
                .lineage(capture.declared())
                .any(|declared| declared.declares.is_some() || declared.refers.is_some())
    };
    let unused = function.captures.iter().zip(is_used).filter(|(capture, is_used)| {
        !is_used && !capture.name.starts_with('_') && !has_effect(capture) && !is_read_elsewhere(capture)
    });
    let warn = |(capture, _): (&Capture, bool)| {
        Problem::new(Code::Lint, format!("the capture {} is never used", quoted(&capture.name)))
            .within(owner)
            .at(capture.span)
            .help("what a script gives for it is dropped; if it is only there to match, start its name with `_`")
    };
    unused.map(warn).collect()
}

fn bare_any_captures(owner: Owner<'_>, function: &Function, kinds: &[&'static OutputKind]) -> Vec<Problem> {
    let is_any = |capture: &Capture| {
        capture.builtin() == Some(Builtin::Any) && capture.marking == Marking::Bare && !capture.is_json
    };
    let ([kind], true) = (kinds, function.captures.iter().any(is_any)) else { return Vec::new() };
    let mark_of = |inlet: Inlet| inlet.filter(|&index| is_any(&function.captures[index])).map(|_| Mark::Code);
    let lints =
        probe::landings(owner, kind, &mark_of).into_iter().filter(|landing| landing.is_program).filter_map(|landing| {
            let name = quoted(&function.captures[landing.inlet?].name);
            let message =
                format!("the `any` capture {name} is written bare into code, where a string loses its quotes");
            let help =
                "only a name or a number gets through: for text put the hole in quotes, and for code make it an `expr`";
            Some(Problem::new(Code::Lint, message).within(owner).at(landing.span).help(help))
        });
    lints.collect()
}

/// Reads of a key of the context, or of a key in a map of it that never changes, which nothing writes.
fn unwritten_keys(program: &Program) -> Vec<Problem> {
    // The keys in each, if those are known.
    let mut written: HashMap<&str, Option<HashSet<&str>>> = HashMap::default();
    for (key, value) in &program.context {
        let inner = if let Expr::Map(entries) = value {
            Some(entries.iter().map(|(key, _)| key.as_text()).collect())
        } else {
            None
        };
        written.insert(&key.text, inner);
    }
    // A `define` block may write any key.
    let mut is_any_written = program.settings.allow_define.is_some() && !program.is_classic;
    for statement in program.functions.iter().flat_map(|function| &function.body.statements) {
        statement.walk(&mut |inner| match &inner.kind {
            StatementKind::Change { verb: Verb::Delete, .. } => {}
            StatementKind::Change { steps, .. } if let [Expr::Text(key), ..] = &steps[..] => {
                drop(written.insert(key, None))
            }
            StatementKind::Change { .. } => is_any_written = true,
            _ => {}
        });
    }
    let mut lints = Vec::new();
    for owner in Owner::all(program).filter(|_| !is_any_written) {
        let mut warned: HashSet<Box<str>> = HashSet::default();
        owner.body.walk_exprs(&mut |expr| {
            let Expr::Path(span, head, steps) = expr else { return };
            let (Expr::Given(Given::Context), [Expr::Text(first), rest @ ..]) = (&**head, &steps[..]) else { return };
            let (key, known): (_, Box<dyn Iterator<Item = &&str>>) = match (written.get(&**first), rest) {
                (None, _) => (first, Box::new(written.keys())),
                (Some(Some(inner)), [Expr::Text(second), ..]) if !inner.contains(&**second) => {
                    (second, Box::new(inner.iter()))
                }
                _ => return,
            };
            if warned.insert(key.clone()) {
                let lint =
                    Problem::new(Code::Lint, format!("the context key {} is read but never written", quoted(key)));
                let lint = lint.within(owner).at(*span);
                let mut known: Vec<&str> =
                    if lints.len() < MAX_SUGGESTIONS { known.copied().collect() } else { Vec::new() };
                known.sort_unstable();
                lints.push(lint.suggest(key, known));
            }
        });
    }
    lints
}
