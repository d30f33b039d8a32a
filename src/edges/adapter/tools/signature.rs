//! One tool, as scripts and generated code see it.

use std::sync::Arc;

use rmcp::model::Tool;
use serde_json::Value;

use super::names::{TakenNames, keyword};
use super::shape::{Object, ToolSchema};
use super::validation::{self, ArgumentCheck};
use crate::edges::adapter::secrets::Secrets;
use crate::procedure::Unknown;
use crate::wording::quoted;
use crate::{Code, Diagnostic};

pub struct Signature {
    pub tool: Tool,
    /// Its server's place in the connection, and that server's name.
    pub server: (usize, String),
    /// How a script spells it.
    pub keyword: String,
    /// What a client calls it: its own name, unless two servers have that.
    pub direct_name: String,
    pub description: String,
    pub input: ToolSchema,
    pub parameters: Object,
    /// How a script spells each parameter.
    pub keys: Vec<String>,
    pub output: Option<ToolSchema>,
    arguments: ArgumentCheck,
}

impl Signature {
    pub fn new(
        tool: Tool,
        server: (usize, String),
        keyword: String,
        direct_name: String,
        secrets: Arc<Secrets>,
    ) -> Self {
        let document = validation::normalised(Value::Object((*tool.input_schema).clone()));
        let input = ToolSchema::read(&document, &secrets);
        let parameters = input.parameters();
        let output = tool.output_schema.as_ref().map(|schema| Value::Object((**schema).clone()));
        Self {
            description: secrets.prose(tool.description.as_deref().or(tool.title.as_deref()).unwrap_or_default()),
            keys: TakenNames::default()
                .claim_all(parameters.fields.iter().map(|field| field.name.as_str()), self::keyword),
            output: output.map(|schema| ToolSchema::read(&schema, &secrets)),
            arguments: ArgumentCheck::new(document, secrets),
            parameters,
            input,
            server,
            keyword,
            direct_name,
            tool,
        }
    }

    /// Refuses `arguments` if the server would, whatever the `unknowns` in them turn out to be.
    pub fn check(&self, arguments: &Value, unknowns: &[Unknown]) -> Result<(), Diagnostic> {
        let refusal = |reason| Diagnostic::error(Code::Input, format!("{}: {reason}", quoted(&self.keyword)));
        self.arguments.check(arguments, unknowns).map_err(refusal)
    }

    /// The tool as a client gets it when it is passed through.
    pub fn as_served(&self) -> Tool {
        let mut tool = self.arguments.secrets.hide_in(&self.tool).unwrap_or_else(|| self.tool.clone());
        tool.name = self.direct_name.clone().into();
        tool
    }

    /// What a plan calls it: its own name, with its server's in front if there are several.
    pub fn planned_name(&self) -> &str {
        if self.keyword.starts_with(&keyword(&format!("{}.", self.server.1))) { &self.keyword } else { &self.tool.name }
    }

    /// Whether it names no parameters but invites any, which it then also takes as one object.
    pub fn is_open(&self) -> bool {
        self.parameters.fields.is_empty() && self.parameters.rest.is_some()
    }

    pub fn is_read_only(&self) -> bool {
        self.tool.annotations.as_ref().is_some_and(|hints| hints.read_only_hint == Some(true))
    }

    /// Whether its server marks it as for apps alone, or as needing the user. Only a client can honour that.
    pub fn needs_client(&self) -> bool {
        let visibility = self.meta("ui").and_then(|ui| ui["visibility"].as_array());
        visibility.is_some_and(|to| !to.iter().any(|viewer| viewer == "model"))
            || self.meta("anthropic/requiresUserInteraction").is_some_and(|flag| *flag != false)
    }

    /// Whether a client can show its result in an app.
    pub fn has_app(&self) -> bool {
        self.meta("ui").is_some_and(|ui| ui["resourceUri"].is_string()) || self.meta("ui/resourceUri").is_some()
    }

    fn meta(&self, key: &str) -> Option<&Value> {
        self.tool.meta.as_ref()?.get(key)
    }
}
