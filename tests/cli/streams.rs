//! Help, completions, colour and closed pipes.

use std::process::Stdio;

use super::{say, shell};
use crate::support::{CAPY_MCP, Ran, Sandbox};

fn commands(sandbox: &Sandbox) -> Vec<String> {
    let help = sandbox.run("--help").succeeds();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").map(Into::into).collect()
}

#[test]
fn every_help_has_examples() {
    let sandbox = Sandbox::new();
    let commands = commands(&sandbox);
    assert!(commands.contains(&"run".to_owned()), "{commands:?}");
    for command in commands {
        let help = sandbox.run(&format!("{command} --help")).succeeds();
        assert!(help.contains("Example"), "{help}");
    }
}

#[test]
fn help_of_run() {
    insta::assert_snapshot!(Sandbox::new().run("run --help").succeeds());
}

#[test]
fn capy_mcp_is_capy_mcp() {
    let sandbox = Sandbox::new();
    assert_eq!(Ran::of(sandbox.command(CAPY_MCP).arg("--help"), "").succeeds(), sandbox.run("mcp --help").succeeds());
}

#[test]
fn completions_know_every_command_and_option() {
    let sandbox = Sandbox::new();
    let words = [commands(&sandbox), vec!["out-dir".into(), "allow-env".into(), "which".into()]].concat();
    for name in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = sandbox.run(&format!("completions {name}")).succeeds();
        assert!(words.iter().all(|word| script.contains(word)), "{script}");
    }
    assert_eq!(sandbox.run("completions cmd").code, Some(2));
}

#[test]
fn colour_follows_the_environment_and_never_touches_output() {
    let sandbox = say().with("wrong.txt", "shout\n").with("out.txt", "old\n");
    for line in ["run lib.capy wrong.txt", "run lib.capy hello.txt --out out.txt --check", "check lib.capy"] {
        let with = |settings: &str| shell(&sandbox, &format!("{settings} capy {line} 2>&1")).stdout;
        assert!(with("CLICOLOR_FORCE=1").contains('\x1b'), "{line}");
        assert!(!with("").contains('\x1b'), "{line}");
        assert_eq!(with("CLICOLOR_FORCE=1 NO_COLOR=1"), with(""));
    }
    sandbox.write("red.capy", "file_template\n    write \"\x1b[31mred\"\nend\n");
    assert_eq!(shell(&sandbox, "NO_COLOR=1 capy run red.capy -").succeeds(), "\x1b[31mred");
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let sandbox = say().with("examples/hello.work", "say hello\n").with("examples/hello.expected", "hello\n");
    let lines = ["run lib.capy hello.txt", "check .", "docs .", "test", "lib list", "completions bash", "--help"];
    for line in lines {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = sandbox.capy(line.split(' ')).stdin(Stdio::null()).stdout(writer).output().unwrap();
        assert!(ran.status.success() && ran.stderr.is_empty(), "{line}: {ran:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_an_error() {
    assert!(shell(&say(), "capy run lib.capy hello.txt > /dev/full").fails().contains("standard output"));
}
