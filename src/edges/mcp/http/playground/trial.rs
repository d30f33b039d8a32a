//! One run of the playground's script, or one import, as the page shows it.

use serde::Deserialize;
use serde_json::{Value, json};

use super::PageReply;
use super::shelf::Work;
use crate::edges::mcp::Server;
use crate::edges::mcp::progress::Pulse;
use crate::{Code, Diagnostic, Error, Library, Output, Source};

#[derive(Deserialize)]
pub(super) struct TrialRequest {
    #[serde(flatten)]
    work: Work,
    /// The id of the library whose reference the page has.
    known: Option<String>,
}

pub(super) fn run(server: &Server, TrialRequest { work, known }: TrialRequest, pulse: &Pulse) -> PageReply {
    let library = match work.library(server, pulse) {
        Ok(library) => library,
        Err(error) => return Ok(failure(&error, "library")),
    };
    let mut answer = match pulse.attach(server.job(&library)).run(work.script()) {
        Ok(output) => success(output, &library, server.config().max_result),
        Err(error) => failure(&error, "script"),
    };
    if known.as_deref() != Some(library.id()) {
        answer["reference"] = reference(&library);
    }
    Ok(answer)
}

#[derive(Deserialize)]
pub(super) struct Pasted {
    #[serde(flatten)]
    work: Work,
    name: String,
    data: String,
}

pub(super) fn import(server: &Server, Pasted { work, name, data }: Pasted, pulse: &Pulse) -> PageReply {
    let import = |library| pulse.attach(server.job(&library)).import([Source::new(name, data)]);
    Ok(match work.library(server, pulse).and_then(import) {
        Ok(import) => json!({"script": import.script, "diagnostics": import.warnings}),
        Err(error) => json!({"diagnostics": error.diagnostics()}),
    })
}

fn success(mut output: Output, library: &Library, limit: usize) -> Value {
    let warnings = std::mem::take(&mut output.warnings);
    let files = output.into_named_files(library.describe().extension.as_deref());
    let bytes: usize = files.iter().map(|(_, text)| text.len()).sum();
    if bytes > limit {
        let message = format!("the output is {bytes} bytes, and this server gives at most {limit}");
        let help = "shorten the script, download it and use `capy run`, or start the server with a larger --max-result";
        return failure(&Diagnostic::error(Code::Limit, message).with_help(help).into(), "output");
    }
    let files: Vec<_> = files.into_iter().map(|(path, text)| json!({"path": path, "text": text})).collect();
    json!({"files": files, "diagnostics": warnings, "omitted": 0})
}

fn failure(error: &Error, at_fault: &str) -> Value {
    json!({"failed": at_fault, "diagnostics": error.diagnostics(), "omitted": error.omitted()})
}

fn reference(library: &Library) -> Value {
    let described = library.describe();
    let keywords: Vec<_> = described.functions.iter().filter_map(|function| function.keyword.as_ref()).collect();
    json!({"id": library.id(), "keywords": keywords, "brief": library.brief(), "imports": library.can_import()})
}
