//! Which tools a script may call. A client approves a script as a whole, so it cannot approve the calls inside.

use super::signature::Signature;
use crate::edges::adapter::server::names_tool;

/// The tools that an agent's scripts may call. By default, those that their server marks as read-only.
///
/// A tool that is marked as for apps alone, or as needing the user, is never among them.
#[derive(Clone, Debug, Default)]
pub struct Grants {
    globs: Vec<String>,
}

impl Grants {
    /// Adds the tools that `glob` matches, as `TOOL` or as `SERVER.TOOL`. `all` matches every tool.
    pub fn allow(mut self, glob: &str) -> Self {
        self.globs.push(if glob == "all" { "*" } else { glob }.to_owned());
        self
    }

    pub(in crate::edges::adapter) fn cover(&self, tool: &Signature) -> bool {
        let is_named = self.globs.iter().any(|glob| names_tool(glob, &tool.server.1, &tool.tool.name));
        (tool.is_read_only() || is_named) && !tool.needs_client()
    }
}
