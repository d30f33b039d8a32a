//! The language server on scripts.

use insta::assert_snapshot;
use serde_json::json;

use super::editor::{Editor, range};
use super::{SCHEMA, SHOP, shop};
use crate::support::Sandbox;

#[test]
fn diagnostics_follow_the_edits() {
    let mut editor = Editor::start(shop());
    editor.set("shop.db", "table a\n    column id txet\n    column id text\n    column id text\nend\ndrop table b\n");
    assert_snapshot!(editor.diagnostics("shop.db"));
    editor.set("shop.db", SHOP);
    assert_eq!(editor.diagnostics("shop.db"), "");
    editor.set("shop.db", &"what\n".repeat(25));
    assert!(editor.diagnostics("shop.db").contains("5 more errors not shown"));
    editor.close("shop.db");
    assert_eq!(editor.diagnostics("shop.db"), "");
}

#[test]
fn diagnostics_include_what_only_a_run_finds_but_no_risk() {
    let mut editor = Editor::start(Sandbox::new());
    editor.set("a.compose", "service web nginx:1.27\n    set imgae 3\n");
    assert!(editor.diagnostics("a.compose").contains("imgae"));
    editor.set("a.compose", "service web nginx:1.27\n    set privileged true\n");
    assert_eq!(editor.diagnostics("a.compose"), "");
}

#[test]
fn completion_offers_what_may_stand_there() {
    let mut editor = Editor::start(shop());
    let users = "table users\n    column id integer\n    column email text\nend\n";
    for (typed, offered) in [
        ("‸", "table note drop table sql settings"),
        ("note \"once\"\nS‸", "sql settings"),
        ("table t\n    ‸\nend", "column note"),
        ("table t\n    note \"once\"\n    ‸", "column"),
        ("table t\n    column c text\ne‸", "end"),
        ("table t\n    column c text\ni‸\nend", "indexes"),
        ("settings a: 1 { ‸ }", "} note"),
        ("drop ‸", "table"),
        ("drop table ‸\ntable \"line items\"\nend", "users \"line items\""),
        ("drop table \"us‸\"", "users"),
        ("table t\n    column c ‸\nend", "text integer \"big int\""),
        ("table t\n    column c \"b‸\nend", "\"big int\""),
        ("table t\n    column c text ‸\nend", "references= max-length= unique"),
        ("table t\n    column c text max-length=3 ‸ unique\nend", "references="),
        ("table t\n    column c text max-l‸\nend", "max-length="),
        ("table t\n    column c text references=‸\nend", "users.id users.email"),
        ("table t\n    column c text references=users.e‸\nend", "users.email"),
        ("table t key=a,‸\n    column a text\n    column b text\nend", "a b"),
        ("??? \"\ntabel t\n    column c te‸", "text"),
        ("# no‸", ""),
        ("note \"no‸\"", ""),
        ("sql\n    no‸\nend", ""),
    ] {
        assert_eq!(editor.completions("shop.db", &format!("{users}{typed}")), offered, "{typed}");
    }
    assert_eq!(editor.completions("shop.db", "ta‸\n    column id text\n???"), "table");
    assert_snapshot!(format!("{:#}", editor.ask_at("completion", "shop.db", "table t\n  col‸\nend")));
}

#[test]
fn hover_and_definition_lead_to_functions_types_and_declarations() {
    let mut editor = Editor::start(shop());
    editor.set("shop.db", &format!("{SHOP}a broken line\n"));
    let places =
        ["‸table", "col‸umn", "‸integer", "‸unique", "users.i‸d", "key=id,‸email", "‸end", "‸retries", "The ‸shop"];
    assert_snapshot!(editor.explain("shop.db", &places));
}

#[test]
fn tokens_cover_sound_and_broken_lines() {
    let mut editor = Editor::start(shop());
    editor.set("shop.db", &format!("{SHOP}what 3 \"is\" # this\ntable\n    note `two\nlines`\n"));
    assert_snapshot!(editor.tokens("shop.db"));

    let lines = json!({ "start": { "line": 14, "character": 0 }, "end": { "line": 15, "character": 0 } });
    let params = json!({ "textDocument": { "uri": editor.uri("shop.db") }, "range": lines });
    let answer = editor.request("textDocument/semanticTokens/range", params).unwrap();
    assert_eq!(answer["data"], json!([14, 0, 4, 0, 0, 0, 5, 5, 0, 0, 0, 6, 5, 3, 0]));
}

#[test]
fn positions_count_utf16_in_the_editors_own_text() {
    let mut editor = Editor::start(shop());
    let script = "\u{feff}table 😀 key=né\r\n\tcolumn 𝒳 text\r\n\tcolumn 🙂 text references=😀.‸𝒳\r\nend\r\n";
    editor.set("shop.db", script);
    assert!(editor.diagnostics("shop.db").starts_with("0:14-0:16 "));
    assert_eq!(range(&editor.ask_at("definition", "shop.db", script)["range"]), "1:8-1:10");
    assert_eq!(range(&editor.ask_at("hover", "shop.db", script)["range"]), "2:27-2:32");
    assert_eq!(range(&editor.ask_at("completion", "shop.db", script)["items"][0]["textEdit"]["range"]), "2:27-2:30");
    assert!(editor.tokens("shop.db").starts_with("table/keyword 😀/variable* key/property =/operator né/variable\n"));

    // The protocol ends a line at a lone CR, and the engine does not.
    editor.set("shop.db", "note `a\rb`\ndrop table x\n");
    assert!(editor.diagnostics("shop.db").starts_with("2:11-2:12 "));
}

#[test]
fn buffers_win_over_the_disk() {
    let sandbox = Sandbox::new().with("lib.capy", "import \"parts/schema.capy\"").with("parts/schema.capy", SCHEMA);
    let mut editor = Editor::start(sandbox.with("examples/part.db", "table saved\nend\n"));
    let main = "examples/a b#.db";
    editor.set(main, "@include \"part.db\"\ndrop table ‸typed\n");
    assert!(editor.diagnostics(main).contains("no table named `typed`"));
    editor.set("examples/part.db", "\ntable typed\nend\n");
    assert_eq!(editor.diagnostics(main), "");

    editor.set("parts/schema.capy", &SCHEMA.replace("drop table", "remove"));
    assert!(editor.diagnostics(main).contains("no-match"));
    editor.close("parts/schema.capy");
    assert_eq!(editor.diagnostics(main), "");
    assert!(editor.explain(main, &["‸typed"]).contains("-> examples/part.db 1:6-1:11"));
    assert_eq!(editor.completions(main, "@include \"part.db\"\ndrop table ‸"), "typed");
}

#[test]
fn a_library_that_breaks_on_disk_is_reported_and_its_last_version_serves() {
    let mut editor = Editor::start(shop());
    editor.set("shop.db", SHOP);
    assert_eq!(editor.diagnostics("shop.db"), "");
    editor.sandbox.write("lib.capy", "\nfunction open\n");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_snapshot!(editor.diagnostics("shop.db"));
    assert_eq!(editor.completions("shop.db", "ta‸"), "table");
}

#[test]
fn an_include_cannot_leave_the_workspace() {
    let mut editor = Editor::start(shop().with("../private.db", "hidden words"));
    editor.set("shop.db", "@include \"../private.db\"\n");
    let shown = editor.diagnostics("shop.db");
    assert!(shown.contains("outside the workspace") && !shown.contains("hidden"), "{shown}");
}

#[test]
fn the_extension_names_a_bundled_library() {
    let mut editor = Editor::start(Sandbox::new());
    editor.set("notes.unknown", "");
    assert!(editor.diagnostics("notes.unknown").contains("no library was found"));

    let definition = editor.ask_at("definition", "app.postgres", "‸table users\n");
    let copy = url::Url::parse(definition["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap();
    let line = definition["range"]["start"]["line"].as_u64().unwrap() as usize;
    assert!(std::fs::read_to_string(&copy).unwrap().lines().nth(line).unwrap().contains("function table"));
    drop(editor);
    assert!(!copy.exists());
}

#[test]
fn a_scripts_own_definitions_are_served() {
    let mut editor = Editor::start(Sandbox::new().with("lib.capy", "allow define"));
    let defined = "define shout\n    arg capture loud bool\nend\n";
    assert_eq!(editor.completions("a.txt", &format!("{defined}shout ‸")), "true false");
    let definition = editor.ask_at("definition", "a.txt", &format!("{defined}‸shout true"));
    assert_eq!(range(&definition["range"]), "0:7-0:12");
}
