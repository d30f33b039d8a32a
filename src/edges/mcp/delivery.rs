//! Hands output to the caller: as text for a model, and as data for a program.

use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool};
use serde_json::{Value, json};

use super::Config;
use super::call::{DRY_RUN, OUT, Product};
use super::tool::{self, Effect, Inputs};
use crate::{Code, Diagnostic, Error, Output};

/// The key, in the `_meta` of a result, of its files. Clients show `_meta` to no model, unlike `structuredContent`.
pub(super) const FILES_KEY: &str = "capy/files";

/// A result that is no failure.
#[derive(Default)]
pub(super) struct Success {
    pub blocks: Vec<String>,
    pub data: JsonObject,
}

impl Success {
    pub fn into_result(self) -> CallToolResult {
        let mut result = CallToolResult::success(self.blocks.into_iter().map(ContentBlock::text).collect());
        result.meta = (!self.data.is_empty()).then(|| self.data.into());
        result
    }
}

/// Defines a tool that gives output. It gains `out` and `dry_run` if the server may write.
pub(super) fn define_run_tool(name: &str, description: &str, inputs: Inputs, config: &Config) -> Tool {
    if config.allow_write.is_none() {
        return tool::define(name, description, inputs, Effect::None);
    }
    let out = "Write the output to this relative file (a folder for several files) instead";
    let mut inputs = inputs.optional_text(OUT, out);
    if !inputs.contains(DRY_RUN) {
        let schema = json!({"type": "boolean", "description": "With out: return the diff, write nothing"});
        inputs = inputs.with(DRY_RUN, schema, false);
    }
    tool::define(name, description, inputs, Effect::WritesFiles)
}

/// The result of a call without `out`.
pub(super) fn inline(product: Product, config: &Config) -> Result<Success, Error> {
    let text = match product {
        Product::Report(report) => report,
        Product::Output(output) if output.files.is_empty() => output.main.unwrap_or_default(),
        Product::Output(output) => return several_files(*output, config),
    };
    Ok(Success { blocks: within_limit(vec![text], config)?, ..Success::default() })
}

fn several_files(Output { main, main_path, files, .. }: Output, config: &Config) -> Result<Success, Error> {
    let main = main.map(|text| (main_path.map(|path| path.to_string()), text, None));
    let files = files.into_iter().map(|file| (Some(file.path.to_string()), file.text, Some(file.marks)));
    let files: Vec<_> = main.into_iter().chain(files).collect();
    // Each text is sent twice, and the limit is there for clients that cannot take a longer message.
    check_size(
        files.iter().map(|(path, text, _)| 2 * (path.as_ref().map_or(0, String::len) + text.len())).sum(),
        config,
    )?;
    let (mut blocks, mut data) = (Vec::new(), Vec::new());
    for (path, text, marks) in files {
        blocks.push(path.as_ref().map_or_else(|| text.clone(), |path| format!("{path}\n{text}")));
        let (mut file, marks) = (json!({"path": path, "text": text}), marks.unwrap_or_default());
        for (key, _) in [("once", marks.is_starter), ("executable", marks.is_executable)].iter().filter(|mark| mark.1) {
            file[key] = Value::Bool(true);
        }
        data.push(file);
    }
    Ok(Success { blocks, data: JsonObject::from_iter([(FILES_KEY.into(), data.into())]) })
}

pub(super) fn within_limit(blocks: Vec<String>, config: &Config) -> Result<Vec<String>, Error> {
    check_size(blocks.iter().map(String::len).sum(), config).map(|()| blocks)
}

fn check_size(bytes: usize, config: &Config) -> Result<(), Error> {
    let limit = config.max_result;
    if bytes <= limit {
        return Ok(());
    }
    let message = format!("the result is {bytes} bytes, more than the limit of {limit} bytes (--max-result)");
    let help = match config.allow_write {
        Some(_) => "set `out` to have the output written to disk",
        None => "the `out` input writes output to disk, once the server is started with --allow-write DIR",
    };
    Err(Diagnostic::error(Code::Limit, message).with_help(help).into())
}
