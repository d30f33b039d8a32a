//! `capy test`.

use insta::assert_snapshot;

use super::{PAGES, SAY, transcript};
use crate::support::Sandbox;

#[test]
fn compares_output_and_accepts_changes() {
    let sandbox = Sandbox::new().with("lib.capy", format!("{SAY}function idle\nend\n"));
    let sandbox = sandbox
        .with("examples/good.work", "say one\nsay two\n")
        .with("examples/good.expected", "\u{feff}one\r\ntwo\r\n");
    let sandbox = sandbox.with("examples/changed.txt", "say new\n").with("examples/changed.expected", "old\n");
    let sandbox = sandbox.with("examples/fresh.work", "say fresh\n").with("examples/README.md", "Not an example.\n");
    assert_snapshot!(transcript(&sandbox, "capy test\ncapy test --update\ncapy test .\ncat examples/changed.expected"));
}

#[test]
fn compares_a_folder_of_files() {
    let sandbox = Sandbox::new().with("lib.capy", format!("{PAGES}file_template\n    write \"main\\n\"\nend\n"));
    let sandbox = sandbox.with("examples/site.work", "page \"a.txt\" A\npage \"sub/b.txt\" B\n");
    assert_snapshot!(transcript(
        &sandbox,
        "capy test --update && find examples -type f | LC_ALL=C sort
         echo 'page \"a.txt\" changed' > examples/site.work && capy test
         capy test --update && find examples -type f | LC_ALL=C sort"
    ));
}

#[test]
fn an_expected_error_is_the_same_from_any_folder() {
    let sandbox = Sandbox::new().with("no/lib.capy", "function refuse\n    error \"never on a Monday\"\nend\n");
    sandbox.write("no/examples/monday.no", "refuse\n");
    assert_eq!(sandbox.run("test no").code, Some(1));
    sandbox.run("test no --update").succeeds();
    assert!(sandbox.read("no/examples/monday.error").starts_with("examples/monday.no:1:1: error: "));
    super::shell(&sandbox, "capy test ./no \"$PWD/no\" && cd no && capy test && cd examples && capy test ..")
        .succeeds();

    for (expected, code) in [("a Monday\r\n\r\nrefuse", 0), ("a Monday\nTuesday\n", 1), ("\n", 1)] {
        sandbox.write("no/examples/monday.error", expected);
        assert_eq!(sandbox.run("test no").code, Some(code), "{expected:?}");
    }
}

#[test]
fn updating_never_swaps_success_and_failure() {
    let sandbox = Sandbox::new().with("lib.capy", SAY).with("examples/slip.work", "sai hi\n");
    let sandbox = sandbox.with("examples/slip.expected", "hi\n").with("examples/mended.work", "say hi\n");
    sandbox.write("examples/mended.error", "no match\n");
    let (before, ran) = (sandbox.tree(""), sandbox.run("test --update"));
    assert!(ran.code == Some(1) && ran.stdout.contains("0 passed, 0 updated, 2 failed"), "{ran}");
    assert_eq!(sandbox.tree(""), before);
}

#[test]
fn no_example_is_a_failure() {
    let sandbox = Sandbox::new().with("one.capy", SAY).with("two.capy", SAY);
    assert_snapshot!(transcript(
        &sandbox,
        "capy test
         capy test one.capy --update
         mkdir examples && echo 'say hi' > examples/hi.two && capy test one.capy two.capy --update
         cp examples/hi.two examples/hi.txt && capy test two.capy"
    ));
}

#[test]
fn updating_removes_only_what_an_update_wrote_and_names_every_file() {
    let sandbox = Sandbox::new().with("lib.capy", PAGES).with("examples/site.work", super::page_lines("a=1 b=1 c=1"));
    sandbox.run("test --update").succeeds();
    for name in ["NOTES.md", ".gitattributes", "c"] {
        sandbox.write(format!("examples/site.expected/{name}"), "mine");
    }
    sandbox.write("examples/site.work", super::page_lines("a=1"));
    let report = sandbox.run("test --update").succeeds();
    for line in [
        "removed `examples/site.expected/b`",
        "kept `examples/site.expected/NOTES.md`",
        "kept `examples/site.expected/c`",
    ] {
        assert!(report.contains(line), "{report}");
    }
    assert_eq!(
        Vec::from_iter(sandbox.tree("examples/site.expected").into_keys()),
        [".gitattributes", "NOTES.md", "a", "c"]
    );
    super::shell(&sandbox, "rm examples/site.expected/c examples/site.expected/NOTES.md && capy test").succeeds();
}
