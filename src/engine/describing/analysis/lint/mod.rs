//! Warnings about what is allowed but is probably a mistake.

mod shadowed;

use foldhash::HashSet;

use super::Flows;
use super::flow::{Graph, Owner};
use super::holes::owner_name;
use super::scan::Findings;
use crate::engine::ground::diagnostic::{Code, Problem, quoted};
use crate::engine::reading::program::body::{Expr, StatementKind};
use crate::engine::reading::program::{Block, Capture, FunctionId, Program, Segment};

/// How many unwritten keys get a did-you-mean, which is costly.
const MAX_SUGGESTIONS: usize = 50;

/// In source order.
pub(super) fn all(program: &Program, flows: Flows<'_>) -> Vec<Problem> {
    let mut lints = shadowed::functions(program);
    if let Ok((mut graph, findings)) = flows {
        lints.extend((0..program.functions.len()).flat_map(|id| unused_captures(&graph, id)));
        lints.extend(bare_any_captures(&graph, &findings));
        lints.extend(unwritten_keys(&mut graph));
    }
    lints.sort_by_key(Problem::span);
    lints.into_iter().map(Problem::warning).collect()
}

fn unused_captures(graph: &Graph<'_>, id: FunctionId) -> Vec<Problem> {
    let (program, function) = (graph.program, &graph.program.functions[id]);
    let is_read_elsewhere = |capture: &Capture| graph.call_reads.contains(&(id, Some(capture.name.as_str())));
    let does_nothing =
        function.body.statements.iter().all(|statement| matches!(statement.kind, StatementKind::Error(..)));
    let only_matches = function.is_closer || (does_nothing && !function.captures.iter().any(is_read_elsewhere));
    if only_matches || graph.call_reads.contains(&(id, None)) {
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
            .within(owner_name(program, Owner::Function(id)))
            .at(capture.span)
            .help("what a script gives for it is dropped; if it is only there to match, start its name with `_`")
    };
    unused.map(warn).collect()
}

fn bare_any_captures(graph: &Graph<'_>, findings: &Findings) -> Vec<Problem> {
    let bare = findings.iter().filter(|((site, _), (objection, _))| site.is_bare_any && objection.is_bare_code);
    let lints = bare.map(|(&(site, origin), _)| {
        let name = quoted(graph.origins[origin].name);
        Problem::new(
            Code::Lint,
            format!("the `any` capture {name} is written bare into code, where a string loses its quotes"),
        )
        .within(owner_name(graph.program, site.owner))
        .at(site.span)
        .help("make it an `expr` to keep them, or write it with a quoting helper such as `toJSON`")
    });
    lints.collect()
}

fn unwritten_keys(graph: &mut Graph<'_>) -> Vec<Problem> {
    let program = graph.program;
    let (mut lints, mut warned) = (Vec::new(), HashSet::default());
    // A `define` block may write any key.
    if program.settings.allow_define.is_some() && !program.is_classic {
        return lints;
    }
    for read in std::mem::take(&mut graph.context_reads) {
        let Ok(Some(written)) = graph.keys_written_instead(&read) else { continue };
        if warned.insert((read.owner, read.key)) {
            let lint =
                Problem::new(Code::Lint, format!("the context key {} is read but never written", quoted(read.key)));
            let lint = lint.within(owner_name(program, read.owner)).at(read.span);
            lints.push(if lints.len() < MAX_SUGGESTIONS { lint.suggest(read.key, written) } else { lint });
        }
    }
    lints
}
