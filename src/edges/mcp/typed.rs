//! An exported function as a tool: its captures as a JSON schema, and a caller's values as its arguments.

use rmcp::model::{JsonObject, Tool};
use serde_json::{Value, json};

use super::call::{DRY_RUN, OUT, Out, Task, out_input};
use super::tool::{self, Inputs, MAX_NAME, portable_name};
use super::{Config, delivery};
use crate::{Code, Diagnostic, Error, FunctionInfo, InputInfo, InputKind};

pub(super) struct TypedTool {
    /// What messages call it.
    pub owner: String,
    function: String,
    inputs: Vec<Input>,
}

struct Input {
    /// In the schema, where only some characters are portable.
    key: String,
    name: String,
    /// Whether a string is read as JSON. The engine reads that of a `number` itself, and keeps its digits.
    is_json: bool,
}

impl TypedTool {
    pub fn new(name: &str, function: &FunctionInfo, config: &Config) -> Result<(Tool, Self), Error> {
        let owner = format!("the function `{}` at {}", function.name, function.position);
        let (mut schema, mut inputs) = (Inputs::default(), Vec::new());
        for (name, property, is_required) in properties(function) {
            let key = portable_name(name);
            let fault = if schema.contains(&key) {
                Some(format!("would have two inputs called `{key}`"))
            } else if key == OUT && config.allow_write.is_some() {
                Some(format!("has an input called `{OUT}`, a name that --allow-write takes"))
            } else {
                (key.len() > MAX_NAME).then(|| format!("has an input of more than {MAX_NAME} characters, `{key}`"))
            };
            if let Some(fault) = fault {
                let diagnostic = Diagnostic::error(Code::Declaration, format!("{owner} {fault}"));
                return Err(diagnostic.with_help("rename the capture").into());
            }
            let is_json = property["type"] != "string" && property["type"] != "number";
            schema = schema.with(&key, property, is_required);
            inputs.push(Input { key, name: name.to_owned(), is_json });
        }
        let description = match function.description.as_str() {
            "" => &format!("Return the output of the statement `{}`.", function.signature),
            described => described,
        };
        let tool = delivery::define_run_tool(name, description, schema, config);
        Ok((tool, Self { owner, function: function.name.clone(), inputs }))
    }

    /// The task and the `out` input. The engine checks the values, by the rules that it applies to a script.
    pub fn task<'a>(&self, tool: &Tool, given: &'a JsonObject) -> Result<(Task<'a>, Option<Out<'a>>), String> {
        tool::check_input_names(tool, given)?;
        let value = |input: &Input| {
            let value = given.get(&input.key)?;
            // Some clients send numbers and lists as JSON inside a string.
            let decoded = value.as_str().filter(|_| input.is_json).and_then(|text| {
                let decoded: Value = serde_json::from_str(text).ok()?;
                let is_exact = super::rounding::rounded_numbers(text).next().is_none();
                (is_exact && !decoded.is_null() && !decoded.is_string()).then_some(decoded)
            });
            Some((input.name.clone(), decoded.unwrap_or_else(|| value.clone())))
        };
        let task =
            Task::Function { name: self.function.clone(), arguments: self.inputs.iter().filter_map(value).collect() };
        match given.get(OUT) {
            _ if self.inputs.iter().any(|input| input.key == OUT) => Ok((task, None)),
            None | Some(Value::Null | Value::String(_)) => {
                let is_own = self.inputs.iter().any(|input| input.key == DRY_RUN);
                Ok((task, out_input(given).map(|out| Out { is_dry_run: out.is_dry_run && !is_own, ..out })))
            }
            Some(_) => Err(format!("input `{OUT}` of `{}` must be a string", tool.name)),
        }
    }
}

/// Each input's name and schema, and whether it is required.
fn properties(function: &FunctionInfo) -> impl Iterator<Item = (&str, Value, bool)> {
    let body = if function.is_verbatim { "The text of the block" } else { "The statements in the block, as a script" };
    let has_body = function.has_body && function.inputs.iter().all(|input| input.name != "body");
    let body = has_body.then_some(("body", body));
    let sections = function.sections.iter().map(|name| (name.as_str(), "The statements in this section, as a script"));
    let scripts = body.into_iter().chain(sections);
    let captures = function.inputs.iter().map(|input| (input.name.as_str(), schema(input), input.is_required));
    captures
        .chain(scripts.map(|(name, description)| (name, json!({"type": "string", "description": description}), false)))
}

/// Uses only the keywords that every model API takes. Other rules are told in the description.
fn schema(input: &InputInfo) -> Value {
    let kind = match input.kind {
        InputKind::Int => "integer",
        InputKind::Float => "number",
        InputKind::Bool => "boolean",
        InputKind::String | InputKind::Any | InputKind::Script => "string",
    };
    let mut schema = json!({"type": kind});
    let choices = input.options.iter().filter_map(|option| match kind {
        "string" => Some(Value::from(option.as_str())),
        _ => serde_json::from_str(option).ok(),
    });
    let choices: Vec<Value> = choices.collect();
    if !choices.is_empty() {
        schema["enum"] = choices.into();
    }
    if input.is_list {
        schema = json!({"type": "array", "items": schema});
    }
    let description = describe(input);
    if !description.is_empty() {
        schema["description"] = description.into();
    }
    schema
}

fn describe(input: &InputInfo) -> String {
    let mut parts = vec![input.description.trim_end_matches('.').to_owned()];
    if matches!(input.kind, InputKind::Script) {
        parts.push(format!("Script text in the form of `{}`", input.type_name));
    }
    parts.extend(input.patterns.iter().map(|pattern| format!("Must match `{pattern}`")));
    parts.extend(input.min.iter().map(|min| format!("At least {min}")));
    parts.extend(input.max.iter().map(|max| format!("At most {max}")));
    parts.extend(input.default.iter().map(|default| format!("Default: `{default}`")));
    parts.retain(|part| !part.is_empty());
    if parts.len() == 1 && !input.description.is_empty() { input.description.clone() } else { parts.join(". ") }
}
