//! Answers the engine's questions about tools while it checks a script.

use std::sync::Arc;

use serde_json::Value;

use super::grants::Grants;
use super::signature::Signature;
use super::toolset::Toolset;
use super::{binding, fields, help};
use crate::procedure::{Accepted, Hop, Misfit, Tools, Unknown};
use crate::wording::quoted;
use crate::{Code, Diagnostic};

pub struct Vocabulary<'t> {
    pub toolset: &'t Toolset,
    /// `None` for the operator's own script, which may call any tool.
    pub grants: Option<&'t Grants>,
}

impl Vocabulary<'_> {
    fn callable(&self, keyword: &str) -> Result<&Arc<Signature>, Diagnostic> {
        let tool = self.toolset.spelled(keyword).ok_or_else(|| self.toolset.unknown(keyword))?;
        if self.grants.is_none_or(|grants| grants.cover(tool)) {
            return Ok(tool);
        }
        let (reason, remedy) = match tool.needs_client() {
            true => ("it is for apps, or needs the user", ""),
            false => ("it is not marked as read-only", "; the operator's --allow-tool lets scripts call it"),
        };
        let error = Diagnostic::error(Code::Host, format!("a script cannot call {}: {reason}", quoted(keyword)));
        Err(error.with_help(format!("call the tool {} by itself{remedy}", quoted(&tool.direct_name))))
    }
}

impl Tools for Vocabulary<'_> {
    fn contains(&self, word: &str) -> bool {
        self.toolset.spelled(word).is_some()
    }

    fn bind(&self, tool: &str, keys: &[Option<&str>]) -> Result<Vec<Option<String>>, Misfit> {
        binding::bind(self.callable(tool).map_err(|error| Misfit { argument: None, error: Box::new(error) })?, keys)
    }

    fn accepted(&self, tool: &str, place: &[Hop]) -> Accepted {
        self.toolset.spelled(tool).map(|tool| fields::accepted(tool, place)).unwrap_or_default()
    }

    fn check_arguments(&self, tool: &str, arguments: &Value, unknowns: &[Unknown]) -> Result<(), Diagnostic> {
        self.callable(tool)?.check(arguments, unknowns)
    }

    fn check_field(&self, tool: &str, path: &[Hop]) -> Result<(), Diagnostic> {
        self.toolset.spelled(tool).map_or(Ok(()), |tool| fields::check(tool, path))
    }

    fn help(&self, topic: &str) -> Result<String, Diagnostic> {
        help::on(topic, self.toolset, self.grants)
    }
}
