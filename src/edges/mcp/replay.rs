//! Runs a recorded call again from its record alone, and compares.

use std::collections::BTreeMap;
use std::path::Path;

use super::call::Task;
use super::record::{Asked, Record, RecordedOutcome};
use super::tape::Player;
use crate::{Code, Error, Library};

/// A part of a call's result that a replay did not reproduce.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// `output`, `report`, `error`, or `file` and a path.
    pub part: String,
    /// Its text in the record, if it is there.
    pub recorded: Option<String>,
    /// Its text now, if it is there.
    pub replayed: Option<String>,
}

/// Runs the call that is recorded at `path` again. It needs no grant and writes nothing.
pub fn replay(path: &Path) -> Result<Vec<Difference>, Error> {
    let record = Record::open(path)?;
    let nothing = |reason| Error::new(Code::Input, format!("`{}` has nothing to replay: {reason}", path.display()));
    if matches!(record.outcome, RecordedOutcome::Cancelled) {
        return Err(nothing("the call was cancelled"));
    }
    let (task, recipe) = match (record.inputs, record.library) {
        (Asked::Check, Some(recipe)) => (Task::Check, recipe),
        (Asked::Help(script), Some(recipe)) => (Task::Help(script.into()), recipe),
        (Asked::Script(script), Some(recipe)) => (Task::Script(script.into()), recipe),
        (Asked::Function { name, arguments }, Some(recipe)) => (Task::Function { name, arguments }, recipe),
        (Asked::Refused(_), _) | (_, None) => return Err(nothing("the call was refused before it ran")),
    };
    let builder = Library::builder().classic(recipe.classic).limits(record.limits).host(Player::new(recipe.imports));
    let library = recipe.allowed_risks.into_iter().fold(builder, crate::Builder::allow_risk).load(recipe.source);
    let product = library.and_then(|library| task.perform(&library.job().host(Player::new(record.reads))));

    let mut compared = BTreeMap::<_, [Option<String>; 2]>::new();
    for (side, outcome) in [record.outcome, RecordedOutcome::from(&product)].into_iter().enumerate() {
        for (part, text) in parts(outcome) {
            compared.entry(part).or_default()[side] = Some(text);
        }
    }
    let differing = compared.into_iter().filter(|(_, [recorded, replayed])| recorded != replayed);
    Ok(differing.map(|(part, [recorded, replayed])| Difference { part, recorded, replayed }).collect())
}

fn parts(outcome: RecordedOutcome) -> Vec<(String, String)> {
    match outcome {
        RecordedOutcome::Report(report) => vec![("report".into(), report)],
        RecordedOutcome::Error(error) => vec![("error".into(), error)],
        RecordedOutcome::Cancelled => Vec::new(),
        RecordedOutcome::Output { main, files } => {
            let files = files.into_iter().map(|file| (format!("file {}", file.path), file.text));
            main.map(|text| ("output".into(), text)).into_iter().chain(files).collect()
        }
    }
}
