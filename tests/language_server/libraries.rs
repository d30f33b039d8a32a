//! The language server on libraries.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::editor::{Editor, range};
use crate::support::Sandbox;

pub const GREETER: &str = r#"import "base.capy"
context
    count 0
end
type mood
    options glad "so so" # two
end
macro loud text
    write (upper text) + "!"
end
# Says hello.
export function greet
    arg capture names ident+ sep ","
    arg option mood mood default glad
    arg option size small
    block_closer done
    for i, name in names
        let line = `${i}: ${name | loud}`
        if not (len line > 80)
            set context.count context.count + 1
        end
    end
    template
        <p>${> body}</p>
    end
end
"#;

fn editor() -> Editor {
    let base = "type small\n    base int\n    max 9\nend\nfunction done\nend\n";
    Editor::start(Sandbox::new().with("base.capy", base).with("lib.capy", GREETER))
}

#[test]
fn diagnostics_hold_errors_lints_and_open_holes() {
    let mut editor = editor();
    editor.set("lib.capy", "function a\n    arg capture x itn\n    write uper y\nend\n");
    let errors = editor.diagnostics("lib.capy");
    editor
        .set("lib.capy", "extension sql\ntype spare\nend\nfunction a\n    arg capture x expr\n    write `${x}`\nend\n");
    assert_snapshot!(errors + "\n" + &editor.diagnostics("lib.capy"));
}

#[test]
fn an_imported_file_is_checked_as_part_of_its_library() {
    let part = "function a\n    arg capture x mine\nend\n";
    let sandbox =
        Sandbox::new().with("lib.capy", "import \"parts/a.capy\"\ntype mine\nend\n").with("parts/a.capy", part);
    let mut editor = Editor::start(sandbox);
    editor.set("parts/a.capy", part);
    assert!(!editor.diagnostics("parts/a.capy").contains("unknown-name"));
    editor.set("parts/alone.capy", part);
    assert!(editor.diagnostics("parts/alone.capy").contains("unknown-name"));
}

#[test]
fn completion_knows_the_block_and_the_line() {
    let mut editor = editor();
    editor.set("lib.capy", GREETER);
    editor.diagnostics("lib.capy");
    for (typed, offered) in [
        ("ex‸", "export extension example"),
        ("escape ‸", "html none"),
        ("type t\n    m‸", "min max"),
        ("type t\n    base s‸", "small string"),
        ("function f\n    w‸", "within when_followed_by when_not_followed_by write"),
        ("function f\n    write 1\n    w‸\nend", "write"),
        ("function f\n    arg ‸", "literal capture option flag flags"),
        ("function f\n    arg capture ‸", ""),
        ("function f\n    arg capture x d‸", "dotted_ident done"),
        ("function f\n    arg capture x int sep \",\" ‸", "join default"),
        ("function f\n    within ‸", "greet f done top"),
        ("function f\n    arg capture lower_bound int\n    write lo‸", "lower_bound loud lower"),
        ("function f\n    write `${snake‸", "snakeCase"),
        ("function f\n    template\n        ${ x | snake‸ }\n    end", "snakeCase"),
        ("function f\n    write context.‸", "count"),
        ("function f\n    for c in children::greet\n        write c.m‸", "mood"),
        (
            "function f\n    write [for c in children::[greet f]: c.‸]",
            "names mood size function output body children parent emitted",
        ),
        ("function f all:greet*\n    for c in all\n        write `${c.s‸", "size"),
        ("function f\n    within greet\n    write parent.n‸", "names"),
        ("function f\n    template\n        ${c.n‸} ${for c in children}\n    end", "names"),
        ("macro m c = c.si‸", "size"),
        ("function f\n    collect imports 1\n    write collected.‸", "imports"),
        ("function f\n    write children::‸", "greet f done"),
        ("function f x:sm‸", "small"),
        ("function f x:small o‸", "once"),
        ("function f once within g‸", "greet"),
        ("type t = int m‸", "min max"),
        ("function f\n    write nam‸", ""),
        ("function f\n    write \"a up‸\"", ""),
        ("function f\n    template\n        wr‸\n    end", ""),
        ("function f\n    template\nwr‸\n    end", ""),
        ("# fun‸", ""),
    ] {
        assert_eq!(editor.completions("lib.capy", &format!("{GREETER}{typed}")), offered, "{typed}");
    }
}

#[test]
fn hover_and_definition_outlast_a_mistake() {
    let mut editor = editor();
    editor.set("lib.capy", GREETER);
    editor.diagnostics("lib.capy");
    editor.set("lib.capy", &format!("a mistake\n{GREETER}"));
    let places = [
        "‸greet",
        "mood ‸mood",
        "‸small",
        "‸ident",
        "‸done",
        "| ‸loud",
        "‸upper",
        "in ‸names",
        "len ‸line",
        "‸block_closer",
    ];
    assert_snapshot!(editor.explain("lib.capy", &places));
}

#[test]
fn tokens_cover_directives_statements_and_holes() {
    let mut editor = editor();
    editor.set("lib.capy", &format!("{GREETER}write (\"open\n"));
    assert_snapshot!(editor.tokens("lib.capy"));
}

#[test]
fn formatting_keeps_the_mark_and_the_line_breaks() {
    let mut editor = editor();
    let edits = editor.ask_at("formatting", "lib.capy", "\u{feff}function a\r\nwrite  1+2\r\nend # 😀");
    assert_eq!(range(&edits[0]["range"]), "0:1-2:8");
    assert_eq!(edits[0]["newText"], "function a\r\n    write 1 + 2\r\nend # 😀\r\n");
    assert_eq!(editor.ask_at("formatting", "untitled:1", "function a\nend\n"), json!([]));
    assert_eq!(editor.ask_at("formatting", "lib.capy", "function  a\n"), Value::Null);
    assert_eq!(editor.ask_at("formatting", "script.txt", "extension  txt\n"), Value::Null);
}
