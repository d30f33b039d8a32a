//! A tool call once its inputs are understood: the same thing in both modes, and in a replay.

use std::sync::Arc;

use rmcp::model::JsonObject;
use serde_json::json;

use super::loaded::Loaded;
use crate::{Error, Job, Output, Source};

/// The input by which a caller has the output written.
pub(super) const OUT: &str = "out";
/// The input by which it asks what that would change.
pub(super) const DRY_RUN: &str = "dry_run";

pub(super) struct ToolCall<'a> {
    pub library: Arc<Loaded>,
    pub task: Task<'a>,
    pub out: Option<Out<'a>>,
}

/// Where a caller wants the output.
#[derive(Clone, Copy)]
pub(super) struct Out<'a> {
    pub path: &'a str,
    pub is_dry_run: bool,
}

pub(super) enum Task<'a> {
    Check,
    Help(Source<'a>),
    Script(Source<'a>),
    Function { name: String, arguments: JsonObject },
}

pub(super) enum Product {
    Report(String),
    Output(Box<Output>),
}

impl Task<'_> {
    pub fn perform(&self, job: &Job<'_>) -> Result<Product, Error> {
        match self {
            Self::Check => Ok(Product::Report(json!(job.report()?).to_string())),
            Self::Help(script) => Ok(Product::Report(job.help(script.clone()))),
            Self::Script(script) => job.run(script.clone()).map(Box::new).map(Product::Output),
            Self::Function { name, arguments } => job.call(name, arguments).map(Box::new).map(Product::Output),
        }
    }
}

/// A text input that has been checked to be one, if it is there.
pub(super) fn text_input<'a>(arguments: &'a JsonObject, name: &str) -> Option<&'a str> {
    arguments.get(name)?.as_str()
}

/// Some clients send a flag inside a string. A value that is neither counts as set, since no flag gives leave to write.
pub(super) fn flag_input(arguments: &JsonObject, name: &str) -> bool {
    arguments.get(name).is_some_and(|value| !(value.is_null() || value == false || value == "false" || value == ""))
}

/// Some models fill in every optional input, with nothing.
pub(super) fn out_input(arguments: &JsonObject) -> Option<Out<'_>> {
    let is_dry_run = flag_input(arguments, DRY_RUN);
    text_input(arguments, OUT).filter(|path| !path.is_empty()).map(|path| Out { path, is_dry_run })
}
