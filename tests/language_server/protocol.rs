//! The life cycle of the language server, and requests that no careful editor would send.

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

use super::editor::Editor;
use super::libraries::GREETER;
use super::{SHOP, shop};

#[test]
fn requests_are_refused_outside_the_life_cycle() {
    let mut editor = Editor::spawn(shop());
    let refusal = |editor: &mut Editor, method| editor.request(method, json!({})).unwrap_err().code;
    assert_eq!(refusal(&mut editor, "textDocument/hover"), ErrorCode::ServerNotInitialized as i32);
    let watching = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    insta::assert_snapshot!(format!(
        "{:#}",
        editor.request("initialize", json!({ "capabilities": watching })).unwrap()["capabilities"]
    ));
    editor.notify("initialized", json!({}));
    let asked = editor.wait_for(|message| if let Message::Request(it) = message { Some(it.method) } else { None });
    assert_eq!(asked, "client/registerCapability");

    assert_eq!(refusal(&mut editor, "initialize"), ErrorCode::InvalidRequest as i32);
    assert_eq!(refusal(&mut editor, "textDocument/hover"), ErrorCode::InvalidParams as i32);
    assert_eq!(refusal(&mut editor, "textDocument/foldingRange"), ErrorCode::MethodNotFound as i32);
    assert_eq!(editor.request("shutdown", Value::Null).unwrap(), Value::Null);
    assert_eq!(refusal(&mut editor, "textDocument/hover"), ErrorCode::InvalidRequest as i32);
    assert_eq!(editor.exit(), Some(0));
    assert_eq!(Editor::start(shop()).exit(), Some(1));
}

#[test]
fn a_lost_edit_stops_formatting_until_the_next() {
    let mut editor = Editor::start(shop());
    for lost in
        [r#"{"method":"textDocument/didChange","params":"\ud83d"}"#, "{", r#"{"method":"textDocument/didChange"}"#]
    {
        assert!(editor.ask_at("formatting", "lib.capy", "extension  txt").is_array());
        editor.send_raw(lost);
        assert_eq!(editor.ask("formatting", "lib.capy", Value::Null), Value::Null);
    }
}

#[test]
fn places_that_do_not_exist_get_an_empty_answer() {
    let mut editor = Editor::start(shop());
    editor.set("shop.db", "note \"😀\"\n");
    for method in ["completion", "hover", "definition"] {
        assert_eq!(editor.ask(method, "closed.db", json!({ "line": 0, "character": 0 })), Value::Null);
    }
    assert_eq!(editor.ask("hover", "shop.db", json!({ "line": u32::MAX, "character": u32::MAX })), Value::Null);
    // Past the end of a line, and between the halves of a character.
    for character in [u32::MAX, 7] {
        assert!(editor.ask("hover", "shop.db", json!({ "line": 0, "character": character })).is_object());
    }
}

#[test]
fn every_request_is_answered_while_a_text_is_mangled() {
    let mut editor = Editor::start(shop().with("base.capy", ""));
    let strays = ["", "é", "`", "\"", "${", "\u{1}", "\r", "😀(", "\n", "="];
    for (file, text) in [("shop.db", SHOP), ("other.capy", GREETER)] {
        for (cut, stray) in (0..text.len()).step_by(3).zip(strays.iter().cycle()) {
            let rest = if cut % 4 == 0 { "" } else { &text[cut..] };
            let position = editor.set(file, &format!("{}{stray}‸{rest}", &text[..cut]));
            assert!(editor.ask("completion", file, position.clone())["items"].is_array());
            editor.ask("definition", file, position);
            assert!(editor.ask("semanticTokens/full", file, Value::Null)["data"].is_array());
        }
    }
}
