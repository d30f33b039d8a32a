//! `capy init`, `capy check`, `capy docs` and `capy fmt`.

use insta::assert_snapshot;
use pulldown_cmark::{Event, Parser};

use super::{SAY, say, transcript};
use crate::support::Sandbox;

#[test]
fn init_makes_a_tested_and_formatted_library() {
    assert_snapshot!(transcript(
        &Sandbox::new(),
        "capy init menu
         capy test menu/lib.capy && capy fmt --check menu
         capy run menu/examples/site.menu
         capy init \"Ann's v1.0\" | tee log && sed -n 's/^next: //p' log | sh
         capy init"
    ));
}

#[test]
fn the_starter_library_refuses_a_link_that_runs_code() {
    let sandbox = Sandbox::new().with("bad.menu", "menu \"A\"\n    link \"B\" \"javascript:steal()\"\n");
    assert!(transcript(&sandbox, "capy init menu\ncapy run menu bad.menu").contains("is not a valid `Url`"));
}

#[test]
fn init_overwrites_nothing() {
    let sandbox = Sandbox::new().with("a/lib.capy", "mine").with("b/examples/site.expected", "mine");
    let before = sandbox.tree("");
    assert_snapshot!(transcript(&sandbox, "capy init a\ncapy init b\nln -s elsewhere lib.capy && capy init"));
    assert_eq!(sandbox.tree(""), before);
}

#[test]
fn check_refuses_what_a_run_refuses_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let check = |line: &str, options: &str| {
        sandbox.write("a.compose", format!("service web nginx:1.27\n    {line}\n"));
        sandbox.run(&format!("check a.compose {options}"))
    };
    assert!(check("set imgae 3", "").fails().contains("imgae"));
    assert!(check("set privileged true", "").fails().contains("--allow-risk"));
    assert!(check("set privileged true", "--allow-risk all").succeeds().ends_with("a.compose is valid\n"));
    assert_eq!(sandbox.tree("").len(), 1);
}

#[test]
fn check_says_when_a_script_cannot_be_run_without_a_grant_or_an_argument() {
    for (line, reason) in [("write (env \"HOME\")", "HOME"), ("if not (arg 0): error \"none\"", "takes arguments")] {
        let sandbox = say().with("lib.capy", format!("{SAY}file_template\n    {line}\n    write body\nend\n"));
        let said = sandbox.run("check hello.txt").succeeds();
        assert!(said.contains("hello.txt matches the library, but was not run") && said.contains(reason), "{said}");
        assert!(sandbox.run_with_input("check lib.capy -", "shout").fails().contains("shout"));
        assert!(sandbox.run("check hello.txt --json").succeeds().contains("\"not_run\":[{\"script\":\"hello.txt\""));
    }
}

#[test]
fn check_reports_an_error_that_no_argument_could_have_caused() {
    let library = format!("{SAY}file_template\n    if body: error \"too early\"\n    write (arg 0)\nend\n");
    assert!(say().with("lib.capy", library).run("check hello.txt").fails().contains("too early"));
}

#[test]
fn a_server_warns_only_of_holes_that_a_caller_can_reach() {
    let sandbox = Sandbox::new();
    assert!(!sandbox.run("mcp postgres").stderr.contains("write code"));
    let warning = sandbox.run("mcp postgres --allow-risk sql").stderr;
    assert!(warning.contains("`body` lets a script write code") && !warning.contains("`any`"), "{warning}");
}

#[test]
fn docs_give_the_reference_with_the_examples() {
    let sandbox = say().with("examples/quoting.work", "say ```\n# <b>\n").with("examples/bad.work", "shout\n");
    sandbox.write("examples/bad.error", "shout");
    let library = capy::Library::from_file(sandbox.path("lib.capy")).unwrap();
    assert_eq!(sandbox.run("docs . --brief").succeeds().trim_end(), library.brief().trim_end());

    let markdown = sandbox.run("docs lib.capy").succeeds();
    assert_snapshot!(markdown.strip_prefix(&library.markdown()).unwrap());
    assert!(Parser::new(&markdown).any(|event| event == Event::Text("say ```\n# <b>\n".into())), "{markdown}");
}

#[test]
fn docs_are_titled_after_the_folder_of_a_lib_capy() {
    let sandbox = say().with("units/lib.capy", "function metre\nend\n");
    for library in ["units", "units/", "units/lib.capy"] {
        assert!(sandbox.run(&format!("docs {library}")).succeeds().starts_with("# units\n"), "{library}");
    }
}

#[test]
fn fmt_rewrites_checks_and_filters() {
    let messy = "function hi\nwrite  1+2\nend";
    let sandbox =
        say().with("sub/messy.capy", messy).with("examples/script.capy", "say  hi").with(".git/old.capy", messy);
    sandbox.write("windows.capy", format!("\u{feff}{}", SAY.replace('\n', "\r\n")));
    assert_snapshot!(transcript(
        &sandbox,
        "capy fmt --check .
         capy fmt - < sub/messy.capy
         capy fmt --check - < lib.capy
         capy fmt . && cat sub/messy.capy
         capy fmt --check .
         mkdir empty && capy fmt empty"
    ));
    assert!(sandbox.read("windows.capy").ends_with("\r\n"));
}

#[test]
fn fmt_leaves_a_broken_library_alone_and_goes_on() {
    let sandbox = Sandbox::new().with("a.capy", "function  open\nwrite `text\n").with("b.capy", "extension   txt");
    assert!(sandbox.run("fmt a.capy b.capy").fails().contains("a.capy:2"));
    assert_eq!(
        sandbox.tree("").into_values().collect::<Vec<_>>(),
        ["function  open\nwrite `text\n", "extension txt\n"]
    );
}
