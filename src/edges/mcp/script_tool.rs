//! A tool that takes a script: its `help` input, and a description that fits what clients show.

use rmcp::model::JsonObject;
use serde_json::json;

use super::call::{Task, flag_input, text_input};
use super::tool::Inputs;
use crate::Library;

const HELP: &str = "help";

/// Claude Code cuts a description after this many UTF-16 units, and its older versions after half as many.
const LONGEST_DESCRIPTION: usize = 4096;
const PURPOSE: &str = "Run a script in this language and return its output.";
const HOW_TO_GET_MORE: &str = "Unless this text ends in END it is cut short: first call with help=true and an empty \
    script for the whole reference.";

pub(super) fn with_help(inputs: Inputs) -> Inputs {
    let description = "Only list what may be typed at the end of script, such as keys after `set spec.`";
    inputs.with(HELP, json!({"type": "boolean", "description": description}), false)
}

pub(super) fn task(arguments: &JsonObject) -> Task<'_> {
    let script = text_input(arguments, "script").unwrap_or_default().into();
    if flag_input(arguments, HELP) { Task::Help(script) } else { Task::Script(script) }
}

/// The brief, or as many whole lines of it as fit.
pub(super) fn description(library: &Library) -> String {
    let (brief, length) = (library.brief(), |text: &str| text.encode_utf16().count());
    let whole = format!("{PURPOSE}\n\n{brief}");
    if length(&whole) <= LONGEST_DESCRIPTION / 2 {
        return whole;
    }
    let mut text = format!("{PURPOSE} {HOW_TO_GET_MORE}\n\n");
    let mut room = LONGEST_DESCRIPTION - length(&text);
    for line in brief.split_inclusive('\n').chain(["END"]) {
        let Some(left) = room.checked_sub(length(line)) else { break };
        room = left;
        text += line;
    }
    text
}
