//! The calls that a script asks for, read back from the JSON Lines that the generated library writes.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::Toolset;
use super::reference::Reference;
use super::signature::Signature;
use crate::engine::ground::diagnostic::{Fallible, Problem, Problems, quoted};
use crate::engine::ground::source::{Sources, Span};
use crate::{Cancel, Code, Diagnostic, Error, Source};

/// A script that has passed every check that can be made before its first call.
pub struct Plan {
    json_lines: String,
    pub(super) steps: Vec<Step>,
    script: Sources<'static>,
}

pub(super) struct Step {
    pub line: usize,
    span: Span,
    pub signature: Arc<Signature>,
    /// `None` if the script only asks about the tool.
    pub call: Option<Call>,
}

pub(super) struct Call {
    /// With a stand-in for each of `references`.
    pub arguments: Value,
    pub references: Vec<Reference>,
    pub keep: Option<String>,
}

/// Has either `help` or `tool`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct PlanLine {
    line: usize,
    help: Option<String>,
    tool: String,
    arguments: Value,
    keep: Option<String>,
}

impl Plan {
    pub(super) fn new(toolset: &Toolset, source: Source<'_>, cancel: Cancel) -> Result<Self, Error> {
        let source = source.or_named("script").into_owned();
        let json_lines = toolset.library()?.job().cancel(cancel).run(source.clone())?.main.unwrap_or_default();
        let lines = line_spans(source.text());
        let mut script = Sources::default();
        script.add(source);

        let mut problems = Problems::new(toolset.limits.errors);
        let mut kept = HashSet::new();
        let mut steps = Vec::new();
        for json in json_lines.lines() {
            let PlanLine { line, help, tool, mut arguments, keep } = serde_json::from_str(json)
                .map_err(|error| Error::new(Code::Run, format!("the plan cannot be read back: {error}")))?;
            let span = lines.get(line.saturating_sub(1)).copied().unwrap_or_default();
            let call = help.is_none().then(|| {
                let references = Reference::extract(&mut arguments);
                Call { arguments, references, keep: keep.clone() }
            });
            let signature = match &call {
                Some(call) => toolset.signature(&tool).and_then(|tool| call.check(tool, &kept).map(|()| tool)),
                None => toolset.spelled(&help.unwrap_or_default()),
            };
            let signature = problems.accept(signature.map_err(|problem| problem.at(span)));
            steps.extend(signature.cloned().map(|signature| Step { line, span, signature, call }));
            kept.extend(keep);
        }
        problems.finish(&script)?;
        Ok(Self { json_lines, steps, script })
    }

    /// One JSON object a call, with `line`, `tool`, `arguments` and perhaps `keep`: the output of the library.
    pub fn json_lines(&self) -> &str {
        &self.json_lines
    }

    /// `problem`, pointing at the line of `step`.
    pub(super) fn locate(&self, step: &Step, problem: Problem) -> Diagnostic {
        problem.at(step.span).resolve(&self.script)
    }
}

impl Call {
    fn check(&self, signature: &Signature, kept: &HashSet<String>) -> Fallible<()> {
        match self.references.iter().find(|reference| !kept.contains(&reference.name)) {
            Some(Reference { name, .. }) => {
                Err(Problem::new(Code::Reference, format!("{} is used before the call that keeps it", quoted(name))))
            }
            None => Ok(signature.check(&self.arguments, &self.references)?),
        }
    }
}

/// Each line without the blanks around it.
fn line_spans(text: &str) -> Vec<Span> {
    let mut start = 0;
    let spans = text.split_inclusive('\n').map(|line| {
        let first = start + line.len() - line.trim_start().len();
        start += line.len();
        Span::new(0, first..first + line.trim().len())
    });
    spans.collect()
}
