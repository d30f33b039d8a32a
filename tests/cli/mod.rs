//! The commands, driven through a shell as a person would drive them. Snapshots hold whole transcripts.

mod authoring;
mod build;
mod catalog;
mod format;
mod project;
mod run;
mod sharing;
mod streams;
mod testing;
mod watch;
mod writing;

use crate::support::{PAGES, Ran, Sandbox, page_lines};

/// One statement, `say`, which writes a line.
const SAY: &str = "# Writes a line.\nfunction say\n    arg capture words tail\n    write \"${words}\\n\"\nend\n";

fn say() -> Sandbox {
    Sandbox::new().with("lib.capy", SAY).with("hello.txt", "say hello\n")
}

fn shell(sandbox: &Sandbox, line: &str) -> Ran {
    Ran::of(sandbox.command("sh").args(["-c", line]), "")
}

/// Runs each line of `lines` in turn, and gives it with all that it printed.
fn transcript(sandbox: &Sandbox, lines: &str) -> String {
    let lines = lines.lines().map(str::trim).filter(|line| !line.is_empty());
    let show = |line| format!("$ {line}\n{}", shell(sandbox, line)).replace("[stdout]\n", "").replace("[exit 0]\n", "");
    lines.map(show).collect()
}
