//! The skills that teach an agent to use Capy and to write a library.

/// One folder of `skills/`.
pub struct Skill {
    pub name: &'static str,
    /// Its `SKILL.md`.
    pub page: &'static str,
}

pub const USING: Skill = Skill { name: "capy-mcp", page: include_str!("../../skills/capy-mcp/SKILL.md") };
pub const WRITING: Skill = Skill { name: "capy-author", page: include_str!("../../skills/capy-author/SKILL.md") };
pub const ALL: [Skill; 2] = [USING, WRITING];

impl Skill {
    /// When to use it, from its front matter.
    pub fn description(&self) -> &'static str {
        self.page.lines().find_map(|line| line.strip_prefix("description: ")).unwrap_or_default()
    }

    /// Its page without the front matter.
    pub fn body(&self) -> &'static str {
        self.page.splitn(3, "---").last().unwrap_or_default().trim_start()
    }
}
