//! A checked script, with the tools that it calls.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use serde_json::json;

use super::reply::Reply;
use super::tools::signature::Signature;
use super::tools::{Grants, Toolset, Vocabulary};
use crate::procedure::{Kept, Planned, Procedure};
use crate::{Error, Source};

/// A script that has passed every check that can be made before its first call.
pub struct Plan {
    pub(super) procedure: Arc<Procedure>,
    /// By their spelling in the script.
    pub(super) tools: HashMap<String, Arc<Signature>>,
    /// The names that earlier scripts have left.
    pub(super) earlier: Arc<Kept<Reply>>,
    pub(super) max_calls: usize,
    json_lines: OnceLock<String>,
}

impl Toolset {
    /// Checks a whole script: its names, its arguments and the fields that it reads. It may call any tool.
    pub fn plan<'a>(&self, script: impl Into<Source<'a>>) -> Result<Plan, Error> {
        self.plan_within(script.into(), None, Kept::new())
    }

    pub(super) fn plan_within(
        &self,
        script: Source<'_>,
        grants: Option<&Grants>,
        earlier: Kept<Reply>,
    ) -> Result<Plan, Error> {
        let procedure = Procedure::check(script, &Vocabulary { toolset: self, grants }, &earlier, self.limits)?;
        let called = procedure.planned().iter().filter_map(|planned| match planned {
            Planned::Call { tool, .. } => Some((tool.clone(), self.spelled(tool)?.clone())),
            Planned::Help { .. } => None,
        });
        let tools = called.collect();
        Ok(Plan {
            procedure: Arc::new(procedure),
            tools,
            earlier: Arc::new(earlier),
            max_calls: Plan::MAX_CALLS,
            json_lines: OnceLock::new(),
        })
    }
}

impl Plan {
    /// How many calls a plan may make, unless [`Plan::max_calls`] says otherwise.
    pub const MAX_CALLS: usize = 100_000;

    /// Sets how many calls it may make.
    pub fn max_calls(self, max_calls: usize) -> Self {
        Self { max_calls, ..self }
    }

    /// One JSON object for each call in the script's text, with `line`, `tool`, `arguments` and perhaps `keep`.
    pub fn json_lines(&self) -> &str {
        let json = |planned: &Planned| match planned {
            Planned::Help { line, topic } => json!({"line": line, "help": topic}),
            Planned::Call { line, tool, arguments, keep } => {
                let tool = self.tools.get(tool).map_or(tool.as_str(), |tool| tool.planned_name());
                match keep {
                    Some(keep) => json!({"keep": keep, "line": line, "tool": tool, "arguments": arguments}),
                    None => json!({"line": line, "tool": tool, "arguments": arguments}),
                }
            }
        };
        self.json_lines
            .get_or_init(|| self.procedure.planned().iter().map(|planned| format!("{}\n", json(planned))).collect())
    }
}
