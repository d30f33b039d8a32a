//! Finds the servers in a client's configuration. The file holds secrets, so no error quotes a value from it.

mod entry;
mod placeholders;

use std::path::Path;

use serde_json::{Map, Value};

pub use placeholders::Placeholders;

use super::server::Server;
use crate::{Code, Diagnostic, Error, Source};

/// Where clients keep their servers: most of them, then VS Code (twice), Zed and Codex.
const SECTIONS: [&str; 5] = ["/mcpServers", "/servers", "/mcp/servers", "/context_servers", "/mcp_servers"];

impl Server {
    /// The server called `name` in a client's configuration, or its only server if `name` is `None`.
    pub fn from_config(config: &Source<'_>, name: Option<&str>) -> Result<Self, Error> {
        let mut servers = Self::all_from_config(config, name.as_slice())?;
        let several = || Error::new(Code::Input, format!("{}: there are several servers", config.name()));
        servers.pop().filter(|_| servers.is_empty()).ok_or_else(several)
    }

    /// The servers with these names in a client's configuration or, with no names, all that are switched on.
    pub fn all_from_config(config: &Source<'_>, names: &[&str]) -> Result<Vec<Self>, Error> {
        let fault = |message: String| Diagnostic::error(Code::Input, format!("{}: {message}", config.name()));
        let root = parse(config).map_err(|(message, help)| fault(message).with_help(help))?;
        let entries = entries(&root);
        let mut chosen: Vec<_> = names.to_vec();
        if names.is_empty() {
            chosen.extend(entries.iter().filter(|(_, entry)| entry::is_wanted(entry)).map(|(name, _)| name.as_str()));
        }
        if chosen.is_empty() {
            let help = "servers stand under `mcpServers`, `servers`, `context_servers` or `mcp_servers`";
            return Err(fault("there is no server that is switched on".to_owned()).with_help(help).into());
        }
        let read = |name: &str| {
            let entry = entries.get(name).ok_or_else(|| {
                let names: Vec<_> = entries.keys().map(String::as_str).collect();
                fault(format!("there is no server `{name}`")).with_help(format!("the file has: {}", names.join(", ")))
            })?;
            let server = entry::read(entry, &root, Placeholders::in_workspace(workspace(config.folder())));
            Ok(server.map_err(|message| fault(format!("server `{name}`: {message}")))?.name(name))
        };
        chosen.into_iter().map(read).collect()
    }
}

/// TOML, or JSON with comments and trailing commas. The error has only a place, since the parsers quote the text.
fn parse(config: &Source<'_>) -> Result<Value, (String, &'static str)> {
    let text = config.text();
    let line = |offset: usize| text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
    if config.name().ends_with(".toml") || text.lines().any(|line| line.starts_with("[mcp_servers")) {
        return toml::from_str(text).map_err(|error| {
            let line = line(error.span().unwrap_or_default().start);
            (format!("line {line} is not valid TOML"), "TOML has straight quotes and plain spaces")
        });
    }
    jsonc_parser::parse_to_serde_value(text, &Default::default()).map_err(|error| {
        let line = line(error.range().start);
        (format!("line {line} is not valid JSON"), "JSON has straight quotes and plain spaces, and is saved as UTF-8")
    })
}

/// Claude Code also keeps servers for each project. Those of the one that we are in come before the others.
fn entries(root: &Value) -> Map<String, Value> {
    let here = std::env::current_dir().unwrap_or_default();
    let projects = root.get("projects").and_then(Value::as_object);
    let project = here.ancestors().find_map(|folder| projects?.iter().find(|(path, _)| Path::new(path) == folder));
    let sections = SECTIONS.iter().filter_map(|section| root.pointer(section));
    let sections = sections.chain(project.and_then(|(_, project)| project.get("mcpServers")));
    sections.filter_map(Value::as_object).flat_map(Map::clone).collect()
}

/// The folder of a configuration, or the one above if it is an editor's own, such as `.vscode`.
fn workspace(folder: Option<&Path>) -> Option<std::path::PathBuf> {
    let folder = std::path::absolute(Path::new(".").join(folder?)).ok()?;
    let is_editors = folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
    Some(folder.parent().filter(|_| is_editors).unwrap_or(&folder).to_owned())
}
