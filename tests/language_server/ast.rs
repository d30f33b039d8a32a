//! `capy ast`, and the outline behind it.

use insta::assert_snapshot;
use serde_json::Value;

use super::{SCHEMA, SHOP, shop};

#[test]
fn lists_calls_captures_and_names() {
    assert_snapshot!(shop().run("ast shop.db"));
}

#[test]
fn a_broken_script_is_listed_and_fails() {
    let script = "tabel users\n    column id integer\nend\n???\ntable orders\n    column id\nend\ndrop table carts\n";
    assert_snapshot!(shop().run_with_input("ast lib.capy - --message-format short", script));
}

#[test]
fn json_holds_positions_in_includes_and_the_diagnostics() {
    let sandbox = shop().with("part.db", "table é\nend\n").with("main.db", "@include \"part.db\"\ndrop table é\nx\n");
    let ran = sandbox.run("ast lib.capy main.db --json");
    assert_eq!(ran.code, Some(1));
    assert_snapshot!(format!("{:#}", serde_json::from_str::<Value>(&ran.stdout).unwrap()));
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let sandbox = shop();
    let saved = format!("\u{feff}{}", SHOP.trim_end().replace('\n', "\r\n"));
    assert_eq!(sandbox.run_with_input("ast lib.capy -", saved), sandbox.run("ast shop.db"));
}

#[test]
fn a_script_with_no_library_is_wrong_usage() {
    let ran = crate::support::Sandbox::new().with("a.unknown", "").run("ast a.unknown");
    assert!(ran.code == Some(2) && ran.stderr.contains("`unknown`"), "{ran}");
}

#[test]
fn the_outline_has_the_errors_of_a_check_wherever_the_script_is_cut() {
    let library = capy::Library::new(SCHEMA).unwrap();
    for cut in 0..SHOP.len() {
        for script in [&SHOP[..cut], &SHOP[cut..]] {
            let outline = library.job().outline(script);
            assert_eq!(outline.error, library.job().check(script).err(), "{script}");
            assert!(outline.tokens.is_sorted_by(|a, b| a.bytes.end <= b.bytes.start), "{script}");
        }
    }
}

#[test]
fn an_outline_is_charged_to_the_memory_limit() {
    let library = capy::Library::new("function a\nend").unwrap();
    let job = library.job().limits(capy::Limits { memory_bytes: 100_000, ..Default::default() });
    assert!(job.outline("a\n".repeat(10_000)).error.unwrap().has(capy::Code::Limit));
}
