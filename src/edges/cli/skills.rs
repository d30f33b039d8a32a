//! `capy skills install`: puts the skills where an agent finds them.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Subcommand;

use super::Shared;
use crate::disk::Plan;
use crate::edges::skills;
use crate::{Code, Diagnostic, Error};

pub(super) const EXAMPLES: &str = "\
Examples:
  capy skills install                   for Claude Code, in this project
  capy skills install ~/.claude/skills  for Claude Code, in every project
  capy skills install .agents/skills    for an agent that reads that folder";

#[derive(Subcommand)]
pub(super) enum Command {
    /// Write a folder for each skill
    Install {
        /// The folder in which the agent looks for skills
        #[arg(value_name = "DIR", default_value = ".claude/skills")]
        folder: PathBuf,
        /// Replace skills that differ from this version's
        #[arg(long)]
        force: bool,
    },
}

pub(super) fn run(Command::Install { folder, force }: &Command, shared: &Shared) -> Result<ExitCode, Error> {
    let (mut plan, mut report) = (Plan::default(), String::new());
    for skill in &skills::ALL {
        let path = folder.join(skill.name).join("SKILL.md");
        plan.add(&path, skill.page);
        report += &format!("installed {}\n", path.display());
    }
    let stale = plan.stale()?;
    if let Some(other) = stale.iter().find(|file| !force && file.path.exists() && !file.is_only_checked_out()) {
        let message = format!("`{}` has been edited, or is from another version", other.path.display());
        return Err(Diagnostic::error(Code::Path, message)
            .with_help("nothing was written; --force replaces it")
            .into());
    }
    plan.write()?;
    shared.print(&report)?;
    Ok(ExitCode::SUCCESS)
}
