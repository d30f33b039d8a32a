//! The tools that a client sees: the script tool, and every tool that scripts may not call.

use std::collections::HashMap;
use std::sync::Arc;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::json;

use crate::edges::adapter::reply::json_bytes;
use crate::edges::adapter::tools::signature::Signature;
use crate::edges::adapter::tools::{Grants, Toolset, brief};
use crate::mcp::tool::portable_name;

/// Clients put a prefix before a tool's name and then cap its length.
const NAME_CHARACTERS: usize = 40;
/// The script tool's JSON without its description.
const FRAME_BYTES: usize = 220;

pub(super) struct WrappedMenu {
    pub toolset: Arc<Toolset>,
    /// The script tool comes first, if there is one.
    pub tools: Vec<Tool>,
    pub script_tool: Option<Tool>,
    pub passed: HashMap<String, Arc<Signature>>,
}

impl WrappedMenu {
    pub fn new(toolset: Arc<Toolset>, name: Option<&str>, grants: Option<&Grants>) -> Self {
        let is_granted = |tool: &Signature| grants.is_some_and(|grants| grants.cover(tool));
        let passed: Vec<_> = toolset.signatures.iter().filter(|tool| !is_granted(tool) || tool.has_app()).collect();
        let granted: Vec<_> = toolset.signatures.iter().map(|tool| &**tool).filter(|tool| is_granted(tool)).collect();

        let mut name: String = portable_name(name.unwrap_or(&toolset.name)).chars().take(NAME_CHARACTERS).collect();
        // A client's rule for a tool of that name must not come to mean the script tool.
        while toolset.signatures.iter().any(|tool| tool.direct_name == name) {
            name += "_script";
        }
        let script_tool = (!granted.is_empty()).then(|| {
            let brief = brief::of(&granted, &toolset, room(&granted));
            let schema =
                json!({"type": "object", "properties": {"script": {"type": "string"}}, "required": ["script"]});
            let schema: JsonObject = serde_json::from_value(schema).unwrap_or_default();
            Tool::new(name, brief, schema).with_annotations(annotations(&granted))
        });
        let tools = script_tool.iter().cloned().chain(passed.iter().map(|tool| tool.as_served())).collect();
        let passed = passed.into_iter().map(|tool| (tool.direct_name.clone(), tool.clone())).collect();
        Self { tools, script_tool, passed, toolset }
    }
}

/// The bytes of a brief that costs fewer tokens than what a model would see of the tools. Its text is denser than theirs.
fn room(granted: &[&Signature]) -> usize {
    let seen = |Signature { tool, .. }: &&Signature| {
        json_bytes(&json!({"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema}))
    };
    (granted.iter().filter(|tool| !tool.has_app()).map(seen).sum::<usize>() * 3 / 4).saturating_sub(FRAME_BYTES)
}

/// What holds for any script of these tools. A missing hint means what the protocol says it does.
fn annotations(granted: &[&Signature]) -> ToolAnnotations {
    let hints = |tool: &Signature| tool.tool.annotations.clone().unwrap_or_default();
    let is_open = granted.iter().any(|tool| hints(tool).open_world_hint != Some(false));
    let mut writers = granted.iter().filter(|tool| !tool.is_read_only()).peekable();
    let annotations = ToolAnnotations::new().read_only(writers.peek().is_none()).open_world(is_open);
    if writers.peek().is_none() {
        return annotations;
    }
    // A script that reads and then writes may do more on a second run, so it is never idempotent.
    annotations.destructive(writers.any(|tool| hints(tool).destructive_hint != Some(false))).idempotent(false)
}
