//! A tool call once its inputs are understood: the same thing in both modes, and in a replay.

use std::path::Path;
use std::sync::Arc;

use rmcp::model::JsonObject;
use serde_json::json;

use super::loaded::Loaded;
use crate::{Error, Job, Library, Output, Source};

/// The input by which a caller has the output written.
pub(super) const OUT: &str = "out";

pub(super) struct Call<'a> {
    pub library: Arc<Loaded>,
    pub task: Task<'a>,
    pub out: Option<&'a str>,
}

pub(super) enum Task<'a> {
    Check,
    Script(Source<'a>),
    Function { name: String, arguments: JsonObject },
}

pub(super) enum Product {
    Report(String),
    Output(Box<Output>),
}

impl Task<'_> {
    pub fn perform(&self, library: &Library, job: &Job<'_>) -> Result<Product, Error> {
        match self {
            Self::Check => Ok(Product::Report(json!(library.report()).to_string())),
            Self::Script(script) => job.run(script.clone()).map(Box::new).map(Product::Output),
            Self::Function { name, arguments } => job.call(name, arguments).map(Box::new).map(Product::Output),
        }
    }

    pub fn script_path(&self) -> Option<&Path> {
        match self {
            Self::Script(script) => script.path(),
            _ => None,
        }
    }
}

/// A text input that has been checked to be one, if it is there.
pub(super) fn text_input<'a>(arguments: &'a JsonObject, name: &str) -> Option<&'a str> {
    arguments.get(name)?.as_str()
}

/// Some models fill in every optional input, with nothing.
pub(super) fn out_input(arguments: &JsonObject) -> Option<&str> {
    text_input(arguments, OUT).filter(|out| !out.is_empty())
}
