//! Reads one server's entry, in the spellings of the common clients.

use serde_json::Value;

use super::placeholders::{Placeholders, is_variable_name};
use crate::edges::adapter::server::Server;

const URL_KEYS: [&str; 3] = ["url", "httpUrl", "serverUrl"];
const ONLY_KEYS: [&str; 2] = ["includeTools", "enabled_tools"];
const DENIED_KEYS: [&str; 3] = ["excludeTools", "disabledTools", "disabled_tools"];

/// Whether an entry counts when none is named. One that wraps a configuration could start itself without end.
pub(super) fn is_wanted(entry: &Value) -> bool {
    let has = |word: &str| {
        entry["args"].as_array().into_iter().flatten().filter_map(Value::as_str).any(|arg| arg.starts_with(word))
    };
    entry["disabled"] != true && entry["enabled"] != false && !(has("--wrap") && has("--config"))
}

pub(super) fn read(entry: &Value, root: &Value, mut placeholders: Placeholders) -> Result<Server, String> {
    let mut server = match URL_KEYS.iter().find_map(|key| text(entry, key).transpose()) {
        Some(url) if entry["command"].is_null() => remote(&url?, entry, &mut placeholders)?,
        // Zed once kept the program, its arguments and its variables in an object of their own.
        _ if entry["command"].is_object() => program("path", &entry["command"], &mut placeholders)?,
        _ => program("command", entry, &mut placeholders)?,
    };
    server.description = text(entry, "description")?;
    server.only_tools = ONLY_KEYS.iter().find(|key| !entry[key].is_null()).map(|key| texts(entry, key)).transpose()?;
    for (holder, key) in DENIED_KEYS.map(|key| (entry, key)).into_iter().chain([(root, "excludeTools")]) {
        server = texts(holder, key)?.into_iter().fold(server, Server::deny_tool);
    }
    server.filled_in = placeholders.used;
    Ok(server)
}

fn program(key: &str, entry: &Value, placeholders: &mut Placeholders) -> Result<Server, String> {
    if !entry["envFile"].is_null() {
        return Err("`envFile` is not read; give its variables under `env` or with --env".to_owned());
    }
    let command = text(entry, key)?.ok_or("it has neither a `command` nor a `url`")?;
    let mut server = Server::new(placeholders.fill(&command)?);
    for (name, value) in table(entry, "env")? {
        // Gemini CLI also takes `$NAME` for a whole value.
        let named = value.strip_prefix('$').filter(|name| is_variable_name(name));
        let passed = named.and_then(|name| placeholders.variable(name).ok());
        server = server.env(name, passed.map_or_else(|| placeholders.fill(&value), Ok)?);
    }
    for name in texts(entry, "env_vars")? {
        server.env.extend(std::env::var_os(&name).map(|value| (name, value)));
    }
    placeholders.given = server.env.iter().map(|(name, _)| name.clone()).collect();
    for arg in texts(entry, "args")? {
        server = server.args([placeholders.fill(&arg)?]);
    }
    server.folder = text(entry, "cwd")?.map(|folder| placeholders.fill(&folder)).transpose()?.map(Into::into);
    Ok(server)
}

fn remote(url: &str, entry: &Value, placeholders: &mut Placeholders) -> Result<Server, String> {
    if let Some(kind) = text(entry, "type")?.filter(|kind| kind == "sse" || kind == "ws") {
        return Err(format!("its type is `{kind}`, and only Streamable HTTP (`http`) can be wrapped"));
    }
    let mut server = Server::remote(placeholders.fill(url)?);
    for (name, value) in [table(entry, "headers")?, table(entry, "http_headers")?].concat() {
        server = server.header(name, placeholders.fill(&value)?);
    }
    for (name, variable) in table(entry, "env_http_headers")? {
        server.headers.extend(placeholders.variable(&variable).ok().map(|value| (name, value)));
    }
    if let Some(variable) = text(entry, "bearer_token_env_var")? {
        server = server.header("Authorization", format!("Bearer {}", placeholders.variable(&variable)?));
    }
    Ok(server)
}

fn text(entry: &Value, key: &str) -> Result<Option<String>, String> {
    match &entry[key] {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.clone())),
        _ => Err(format!("`{key}` must be a string")),
    }
}

fn texts(entry: &Value, key: &str) -> Result<Vec<String>, String> {
    match &entry[key] {
        Value::Null => Some(Vec::new()),
        list => list.as_array().and_then(|items| items.iter().map(scalar_text).collect()),
    }
    .ok_or_else(|| format!("`{key}` must be a list of strings"))
}

fn table(entry: &Value, key: &str) -> Result<Vec<(String, String)>, String> {
    let pair = |(name, value): (&String, &Value)| {
        Ok((name.clone(), scalar_text(value).ok_or_else(|| format!("`{key}.{name}` must be a string"))?))
    };
    match &entry[key] {
        Value::Null => Ok(Vec::new()),
        Value::Object(pairs) => pairs.iter().map(pair).collect(),
        _ => Err(format!("`{key}` must be an object")),
    }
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
