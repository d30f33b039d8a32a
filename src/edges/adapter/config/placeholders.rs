//! Fills in the `${VAR}` that clients allow in a server's settings.

use std::path::PathBuf;

/// Fills in `${VAR}`, `${VAR:-default}`, `${env:VAR}`, `${userHome}` and `${workspaceFolder}`.
#[derive(Default)]
pub struct Placeholders {
    workspace: Option<PathBuf>,
    /// Variables that the server is given. If we lack one, it is left for a shell in the server's command to fill.
    pub(super) given: Vec<String>,
    /// Each variable that was used, with its value.
    pub(super) used: Vec<(String, String)>,
}

impl Placeholders {
    pub(super) fn in_workspace(workspace: Option<PathBuf>) -> Self {
        Self { workspace, ..Self::default() }
    }

    /// `text` with its placeholders filled from this process's variables. The error names one that has no value.
    pub fn fill(&mut self, text: &str) -> Result<String, String> {
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once("${")
            && let Some((inside, after)) = after.split_once('}')
        {
            filled += before;
            filled += &self.value(inside)?.unwrap_or_else(|| format!("${{{inside}}}"));
            rest = after;
        }
        Ok(filled + rest)
    }

    /// `None` for what is not ours to fill.
    fn value(&mut self, inside: &str) -> Result<Option<String>, String> {
        let folder = match inside {
            "workspaceFolder" => self.workspace.clone().or_else(|| std::env::current_dir().ok()),
            "userHome" => std::env::home_dir(),
            _ => None,
        };
        if let Some(folder) = folder {
            return Ok(Some(folder.display().to_string()));
        }
        if inside.starts_with("input:") {
            return Err(format!("only the editor can ask for `${{{inside}}}`; write `${{env:NAME}}` in its place"));
        }
        let inside = inside.strip_prefix("env:").unwrap_or(inside);
        let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, rest)| (name, Some(rest)));
        if !is_variable_name(name) {
            return Ok(None);
        }
        match (self.variable(name).ok().filter(|value| !value.is_empty() || default.is_none()), default) {
            (Some(value), _) => Ok(Some(value)),
            _ if self.given.iter().any(|given| given == name) => Ok(None),
            (None, Some(default)) => Ok(Some(default.to_owned())),
            (None, None) => self.variable(name).map(Some),
        }
    }

    pub(super) fn variable(&mut self, name: &str) -> Result<String, String> {
        let value = std::env::var(name).map_err(|_| format!("the variable `{name}` is not set"))?;
        self.used.push((name.to_owned(), value.clone()));
        Ok(value)
    }
}

pub(super) fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
}
