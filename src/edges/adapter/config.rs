//! Reads a server from a client's `mcpServers` JSON. The file holds secrets, so no error quotes a value from it.

use serde_json::{Map, Value};

use super::Server;
use crate::{Code, Diagnostic, Error, Source};

impl Server {
    /// The server called `name` in a client's configuration, or its only server if `name` is `None`.
    pub fn from_config(config: &Source<'_>, name: Option<&str>) -> Result<Self, Error> {
        let fault = |message: String| Diagnostic::error(Code::Input, format!("{}: {message}", config.name()));
        let root: Value = serde_json::from_str(config.text()).map_err(|error| {
            fault(format!("not valid JSON: {error}"))
                .with_help("JSON has straight double quotes, plain spaces, no comments and no trailing commas")
        })?;
        let servers = (root.get("mcpServers").and_then(Value::as_object))
            .filter(|servers| !servers.is_empty())
            .ok_or_else(|| fault("there is no `mcpServers` object with a server in it".to_owned()))?;
        let (name, entry) = choose(servers, name).map_err(|message| {
            let names: Vec<_> = servers.keys().map(String::as_str).collect();
            fault(message).with_help(format!("give --server one of: {}", names.join(", ")))
        })?;
        let server = read_entry(entry).map_err(|message| fault(format!("server `{name}`: {message}")))?;
        Ok(server.name(name))
    }
}

fn choose<'a>(servers: &'a Map<String, Value>, name: Option<&str>) -> Result<(&'a String, &'a Value), String> {
    match name {
        Some(name) => servers.get_key_value(name).ok_or_else(|| format!("there is no server `{name}`")),
        None => servers.iter().next().filter(|_| servers.len() == 1).ok_or("there are several servers".to_owned()),
    }
}

fn read_entry(entry: &Value) -> Result<Server, String> {
    let field = |key: &str| entry.get(key).filter(|value| !value.is_null());
    let string = |key: &str| {
        field(key).map(|value| value.as_str().ok_or_else(|| format!("`{key}` must be a string"))).transpose()
    };
    let command = string("command")?.ok_or("it has no `command`; only stdio servers can be wrapped")?;
    let mut server = Server::new(command);
    if let Some(args) = field("args") {
        let args = args.as_array().and_then(|args| args.iter().map(scalar_text).collect::<Option<Vec<_>>>());
        server = server.args(args.ok_or("`args` must be a list of strings")?);
    }
    if let Some(env) = field("env") {
        for (name, value) in env.as_object().ok_or("`env` must be an object")? {
            server = server.env(name, scalar_text(value).ok_or_else(|| format!("`env.{name}` must be a string"))?);
        }
    }
    if let Some(folder) = string("cwd")? {
        server = server.folder(folder);
    }
    if let Some(description) = string("description")? {
        server = server.description(description);
    }
    Ok(server)
}

/// People write ports and switches without quotes. A fraction is refused, since `3.10` would come back as `3.1`.
fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) if !number.is_f64() => Some(number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}
