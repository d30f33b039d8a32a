//! The skills, as prompts.

use rmcp::ErrorData;
use rmcp::model::{GetPromptResult, Prompt, PromptMessage, Role};

use super::dispatch::ServerKind;
use crate::edges::skills::{self, Skill};

pub(super) fn list(mode: &ServerKind) -> Vec<Prompt> {
    offered(mode).iter().map(|skill| Prompt::new(skill.name, Some(skill.description()), None)).collect()
}

pub(super) fn get(mode: &ServerKind, name: &str) -> Result<GetPromptResult, ErrorData> {
    let unknown = || ErrorData::invalid_params(format!("there is no prompt `{name:.64}`"), None);
    let skill = offered(mode).iter().find(|skill| skill.name == name).ok_or_else(unknown)?;
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, skill.body())]))
}

/// A caller that cannot bring a library need not learn to write one.
fn offered(mode: &ServerKind) -> &'static [Skill] {
    match mode {
        ServerKind::General(_) => &skills::ALL,
        ServerKind::Locked(_) => &[skills::USING],
    }
}
