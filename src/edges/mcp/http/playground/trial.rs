//! One run of the playground's script, as the page shows it.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Answer;
use crate::edges::mcp::progress::Pulse;
use crate::edges::mcp::{Server, delivery};
use crate::{Error, Library, Output, Source};

#[derive(Deserialize)]
pub(super) struct Trial {
    /// What the `library` input of a tool may be or, in the locked mode, a served library's name.
    library: String,
    script: String,
    /// The id of the library whose reference the page has.
    known: Option<String>,
}

pub(super) fn run(server: &Server, trial: Trial, pulse: &Pulse) -> Answer {
    let library = match server.library(&trial.library) {
        Ok(library) => library,
        Err(error) => return Ok(failure(&error, "library")),
    };
    let output = pulse.attach(server.job(&library)).run(Source::new("script", trial.script));
    let mut answer =
        output.and_then(|output| success(output, server)).unwrap_or_else(|error| failure(&error, "script"));
    if trial.known.as_deref() != Some(library.id()) {
        answer["reference"] = reference(&library);
    }
    Ok(answer)
}

fn success(output: Output, server: &Server) -> Result<Value, Error> {
    let main = output.main.map(|text| (output.main_path, text));
    let files = main.into_iter().chain(output.files.into_iter().map(|file| (Some(file.path), file.text)));
    let (paths, texts): (Vec<_>, Vec<_>) = files.unzip();
    let files = paths.iter().zip(delivery::within_limit(texts, server.config())?);
    let files: Vec<_> =
        files.map(|(path, text)| json!({"path": path.as_ref().map(|path| path.as_str()), "text": text})).collect();
    Ok(json!({"files": files, "diagnostics": output.warnings, "omitted": 0}))
}

fn failure(error: &Error, at_fault: &str) -> Value {
    json!({"failed": at_fault, "diagnostics": error.diagnostics(), "omitted": error.omitted()})
}

fn reference(library: &Library) -> Value {
    let described = library.describe();
    let keywords: Vec<_> = described.functions.iter().filter_map(|function| function.keyword.as_ref()).collect();
    json!({"id": library.id(), "extension": described.extension, "keywords": keywords, "brief": library.brief()})
}
