//! Tool definitions and results in the subset of MCP that every client and model API accepts.

use rmcp::ErrorData;
use rmcp::model::{
    CallToolResult, ContentBlock, Implementation, JsonObject, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use serde_json::{Value, json};

/// The longest tool name or input name that model APIs take.
pub const MAX_NAME: usize = 64;

/// What a call can do besides answering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing.
    None,
    /// It may replace files, with the same bytes for the same inputs.
    WritesFiles,
    /// Whatever another program does.
    Unknown,
}

/// The inputs of a tool.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    properties: JsonObject,
    required: Vec<String>,
}

impl Inputs {
    /// Adds a required string.
    pub fn text(self, name: &str, description: &str) -> Self {
        self.with(name, text_schema(description), true)
    }

    /// Adds a string that may be left out.
    pub fn optional_text(self, name: &str, description: &str) -> Self {
        self.with(name, text_schema(description), false)
    }

    /// Adds an input of any type. `schema` should use only `type`, `items`, `enum` and `description`.
    pub fn with(mut self, name: &str, schema: Value, required: bool) -> Self {
        self.properties.insert(name.to_owned(), schema);
        if required {
            self.required.push(name.to_owned());
        }
        self
    }

    /// Whether there is an input called `name`.
    pub fn contains(&self, name: &str) -> bool {
        self.properties.contains_key(name)
    }
}

fn text_schema(description: &str) -> Value {
    if description.is_empty() {
        json!({"type": "string"})
    } else {
        json!({"type": "string", "description": description})
    }
}

/// Defines a tool, with annotations that follow from its `effect`.
pub fn define(name: impl Into<String>, description: impl Into<String>, inputs: Inputs, effect: Effect) -> Tool {
    let mut schema = JsonObject::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), inputs.properties.into());
    if !inputs.required.is_empty() {
        schema.insert("required".into(), inputs.required.into());
    }
    let annotations = ToolAnnotations::new()
        .read_only(effect == Effect::None)
        .destructive(effect != Effect::None)
        .idempotent(effect != Effect::Unknown)
        .open_world(effect == Effect::Unknown);
    Tool::new(name.into(), description.into(), schema).with_annotations(annotations)
}

/// `name` with `_` for each character that model APIs refuse in the name of a tool or an input.
pub fn portable_name(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}

/// Checks a call of a tool whose required inputs are strings, and says which input is unknown, missing or no string.
/// A null counts as left out.
pub fn check_text_inputs(tool: &Tool, arguments: &JsonObject) -> Result<(), String> {
    check_input_names(tool, arguments)?;
    let is_text = |name: &str| tool.input_schema.get("properties").is_some_and(|known| known[name]["type"] == "string");
    if let Some((name, _)) =
        arguments.iter().find(|(name, value)| is_text(name) && !value.is_string() && !value.is_null())
    {
        return Err(format!("input `{name}` of `{}` must be a string", tool.name));
    }
    let required = tool.input_schema.get("required").and_then(Value::as_array).into_iter().flatten();
    match required.filter_map(Value::as_str).find(|name| arguments.get(*name).is_none_or(Value::is_null)) {
        Some(name) => Err(format!("`{}` needs the input `{name}`", tool.name)),
        None => Ok(()),
    }
}

/// Says which of `arguments` the tool does not have, if any.
pub fn check_input_names(tool: &Tool, arguments: &JsonObject) -> Result<(), String> {
    let Some(Value::Object(known)) = tool.input_schema.get("properties") else { return Ok(()) };
    let Some(name) = arguments.keys().find(|name| !known.contains_key(*name)) else { return Ok(()) };
    let known = if known.is_empty() { "none".to_owned() } else { list(known.keys().map(String::as_str)) };
    Err(format!("`{}` has no input `{name:.MAX_NAME$}`; it takes {known}", tool.name))
}

/// A successful result that is this text and nothing else.
pub fn text(text: impl Into<String>) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(text)])
}

/// A failed call, with a message for the model to act on.
pub fn failure(message: impl Into<String>) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(message)])
}

/// The protocol error for a tool that is not served. It names the current ones, as a client's list may be old.
pub fn unknown<'a>(name: &str, current: impl IntoIterator<Item = &'a str>) -> ErrorData {
    ErrorData::invalid_params(format!("there is no tool `{name:.MAX_NAME$}`; the tools are {}", list(current)), None)
}

/// The answer to `ServerHandler::get_info`.
pub fn server_info(capabilities: ServerCapabilities, instructions: impl Into<String>) -> ServerConfig {
    ServerConfig::new(capabilities)
        .with_server_info(Implementation::new("capy", env!("CARGO_PKG_VERSION")))
        .with_instructions(instructions)
}

fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
