//! References, rename, symbols, quick fixes and the live output of the language server.

use std::collections::BTreeMap;
use std::path::Path;

use capy::outline::LibraryOutline;
use capy::{Library, Position, Source};
use serde_json::{Value, json};

use super::editor::{Editor, range};
use super::{SHOP, shop};
use crate::support::Sandbox;

const MENU: &str = r#"import "parts.capy"
function menu title:label block_dedent
    for item in children::link
        let shown = loud item.text
        write `${title} ${shown} ${item.function == "link"}`
    end
end
"#;
const PARTS: &str = r#"type label = word
macro loud text = upper text
function link text:label within menu
    write text
end
"#;

fn menu() -> Editor {
    Editor::start(Sandbox::new().with("lib.capy", MENU).with("parts.capy", PARTS))
}

/// `text` with the cursor where it is in `marked`, which is a part of it.
fn at(text: &str, marked: &str) -> String {
    text.replacen(&marked.replace('‸', ""), marked, 1)
}

#[test]
fn a_scripts_name_is_renamed_in_each_part_of_a_path() {
    let mut editor = Editor::start(shop());
    for marked in ["table ‸users", "=us‸ers.id"] {
        assert_eq!(
            editor.rename("shop.db", &at(SHOP, marked), "people").unwrap()["shop.db"],
            SHOP.replace("users", "people")
        );
    }
    let renamed = &editor.rename("shop.db", &at(SHOP, "users.‸id"), "number").unwrap()["shop.db"];
    assert_eq!(*renamed, SHOP.replace("=id", "=number").replace(" id ", " number ").replace(".id", ".number"));
    assert_eq!(
        editor.references("shop.db", &at(SHOP, "drop table ‸users")),
        ["shop.db 1:6-1:11", "shop.db 8:36-8:41", "shop.db 14:11-14:16"]
    );
    assert_eq!(editor.references("shop.db", &at(SHOP, "‸column id")).len(), 4);
}

#[test]
fn a_librarys_names_are_renamed_across_its_files() {
    let mut editor = menu();
    for (marked, old) in
        [("::‸link", "link"), (":‸label", "label"), ("‸loud", "loud"), ("‸menu", "menu"), ("{shown‸}", "shown")]
    {
        let renamed = editor.rename("lib.capy", &at(MENU, marked), "fresh").unwrap();
        for (file, text) in [("lib.capy", MENU), ("parts.capy", PARTS)] {
            assert_eq!(*renamed.get(file).map_or(text, String::as_str), text.replace(old, "fresh"), "{marked}");
        }
    }
    let renamed = editor.rename("lib.capy", &at(MENU, "item.‸text"), "words").unwrap();
    assert_eq!(renamed["lib.capy"], MENU.replace("text", "words"));
    assert_eq!(renamed["parts.capy"], PARTS.replace("text:", "words:").replace("write text", "write words"));
}

#[test]
fn a_rename_that_could_change_the_meaning_is_refused() {
    let mut editor = menu();
    let unsure = format!("{MENU}macro heading call = call.title\n");
    for (text, marked, name, reason) in [
        (MENU, "let ‸shown", "title", "is taken"),
        (MENU, "let ‸shown", "two words", "would cause an error"),
        (MENU, "‸menu", "link", ""),
        (MENU, "‸write", "say", "no declared name"),
        (&unsure, "‸title", "name", "cannot be told whether `title` at"),
        (&format!("{MENU}function\n"), "‸title", "name", "mend this error first"),
    ] {
        let refusal = editor.rename("lib.capy", &at(text, marked), name).unwrap_err();
        assert!(refusal.contains(reason), "{marked}: {refusal}");
    }
    let mut editor = Editor::start(shop());
    assert!(
        editor.rename("shop.db", &at(SHOP, "table ‸users"), "orders").unwrap_err().contains("would cause an error")
    );
    assert!(editor.rename("shop.db", &at(SHOP, "‸drop"), "x").unwrap_err().contains("that the script declares"));
}

/// Renames at once every type, macro, variable and plain capture for which no obstacle is seen.
#[test]
fn renaming_keeps_the_output_of_real_libraries() {
    for name in ["postgres", "fastapi", "page", "unity", "kubernetes"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/libraries").join(name);
        let source = Source::new("lib.capy", std::fs::read_to_string(folder.join("lib.capy")).unwrap());
        let (outline, old) = (LibraryOutline::new(source.clone(), None), source.text());
        let mut edits = BTreeMap::new();
        for (number, token) in outline.tokens().iter().enumerate().filter(|(_, token)| token.is_declaration) {
            let uses = outline.uses(token.bytes.start).unwrap();
            // Scripts spell the names of functions, options and flags.
            let line = |place: &Position| old.lines().nth(place.line - 1).unwrap().trim_start();
            let is_spelled =
                |place| ["function", "export", "arg option", "arg flag"].iter().any(|it| line(place).starts_with(it));
            if uses.obstacle.is_none() && !uses.declarations.iter().any(is_spelled) {
                let places = uses.declarations.iter().chain(&uses.references).map(|place| source.bytes(place));
                edits.extend(places.map(|bytes| (bytes.start, (bytes.end, format!("renamed{number}")))));
            }
        }
        assert!(edits.len() > 200, "{name}: {}", edits.len());
        let mut new = old.to_owned();
        edits.iter().rev().for_each(|(start, (end, name))| new.replace_range(*start..*end, name));
        let mut files = std::fs::read_dir(folder.join("examples")).unwrap().map(|entry| entry.unwrap().path());
        let script =
            std::fs::read_to_string(files.find(|path| path.extension() == Some(name.as_ref())).unwrap()).unwrap();
        let output = |text: &str| Library::new(text).unwrap().job().run(&script).unwrap().into_named_files(None);
        assert_eq!(output(&new), output(old), "{name}");
    }
}

#[test]
fn symbols_nest_as_the_blocks_do() {
    fn show(symbols: &Value) -> String {
        let one = |it: &Value| {
            format!("{} {} ({})", it["name"].as_str().unwrap(), range(&it["range"]), show(&it["children"]))
        };
        symbols.as_array().unwrap().iter().map(one).collect::<Vec<_>>().join(", ")
    }
    let symbols = menu().ask_at("documentSymbol", "parts.capy", PARTS);
    assert_eq!(show(&symbols), "label 0:0-0:17 (), loud 1:0-1:28 (), link 2:0-4:3 (text 2:14-2:18 ())");
    let symbols = Editor::start(shop()).ask_at("documentSymbol", "shop.db", "table a\n    column é integer\nend\n");
    assert_eq!(show(&symbols), "table a 0:0-2:3 (column é integer 1:4-1:20 ())");
}

#[test]
fn a_quick_fix_changes_only_the_misspelt_word() {
    let mut editor = Editor::start(shop());
    for (right, wrong) in
        [("settings", "setings"), ("users.id", "usres.id"), ("references=", "refrences="), ("id,email", "id,emial")]
    {
        assert_eq!(editor.fixed("shop.db", &SHOP.replace(right, wrong)), [SHOP], "{wrong}");
    }
    let mut editor = menu();
    for (right, wrong) in [
        (":label", ":lable"),
        ("loud", "luod"),
        ("${shown", "${shwon"),
        ("::link", "::lnik"),
        ("block_dedent", "block_dednet"),
    ] {
        assert_eq!(editor.fixed("lib.capy", &MENU.replace(right, wrong)), [MENU], "{wrong}");
    }
}

#[test]
fn a_folder_may_have_any_name() {
    for folder in ["[id]", "a|b^c", "é 100%"] {
        let mut editor = Editor::start(Sandbox::new().with(format!("{folder}/lib.capy"), "function hello\nend\n"));
        let found = editor.ask_at("definition", &format!("{folder}/a.script"), "‸hello");
        let path = url::Url::parse(found["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap();
        assert_eq!(path, editor.sandbox.path(format!("{folder}/lib.capy")));
    }
}

#[test]
fn the_output_is_that_of_the_unsaved_texts() {
    let mut editor = menu();
    editor.set("parts.capy", &PARTS.replace("upper", "lower"));
    editor.set("a.script", "menu Main\n  link Home\n");
    assert_eq!(editor.about("output", "a.script"), json!({"files": [{"path": "output", "text": "Main home true"}]}));
    editor.set("a.script", "mneu Main\n");
    assert!(editor.about("output", "a.script")["error"].as_str().unwrap().contains("mneu"));
}

#[test]
fn a_script_is_told_from_another_file_with_its_extension() {
    let sandbox = Sandbox::new().with("menu.capy", "function hello\nend\n");
    let files = [
        ("a.menu", "hello\nwrong", true, true),
        ("b.menu", "<Menu>\nhello", true, false),
        ("c.txt", "hello", false, false),
    ];
    let mut editor = Editor::start(files.iter().fold(sandbox, |sandbox, (name, text, ..)| sandbox.with(name, text)));
    for (name, _, is_named, is_read) in files {
        assert_eq!(
            editor.about("recognise", name),
            json!({"namesLibrary": is_named, "startsAsScript": is_read}),
            "{name}"
        );
    }
}

#[test]
fn a_definition_may_be_in_any_file_of_a_bundled_library() {
    let mut editor = Editor::start(Sandbox::new());
    let found =
        editor.ask_at("definition", "lib.capy", "import \"postgres\"\nfunction audited\n    within ‸table\nend\n");
    let text =
        std::fs::read_to_string(url::Url::parse(found["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap());
    let line = found["range"]["start"]["line"].as_u64().unwrap() as usize;
    assert!(text.unwrap().lines().nth(line).unwrap().contains("function table"));
    let refusal = editor.rename("lib.capy", "import \"postgres\"\nfunction audited\n    within ‸table\nend\n", "other");
    assert!(refusal.unwrap_err().contains("not the project's own"));
}
