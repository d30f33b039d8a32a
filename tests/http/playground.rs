//! The playground's side of the server. `tests/interop/http` drives the page itself.

use serde_json::json;

use super::client::Served;
use crate::mcp::{BUTTON, saying};
use crate::support::Sandbox;

#[test]
fn a_run_gives_files_or_diagnostics_and_the_reference_once() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "--max-result 100");
    let first = served.ask("run", json!({"library": BUTTON, "script": "button 1"}));
    assert_eq!(first["files"], json!([{"path": null, "text": "<button>1</button>\n"}]));
    assert_eq!(first["reference"]["keywords"], json!(["button"]));
    let again =
        |script| served.ask("run", json!({"library": BUTTON, "script": script, "known": first["reference"]["id"]}));
    let wrong = again("button 1\nbuton 2".to_owned());
    assert_eq!((&wrong["diagnostics"][0]["labels"][0]["line"], wrong.get("reference")), (&json!(2), None));
    assert!(again("button 1\n".repeat(9))["diagnostics"].to_string().contains("--max-result"));
}

#[test]
fn every_bundled_library_can_be_opened_edited_and_run() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let names = served.ask("libraries", json!({}))["names"].as_array().unwrap().clone();
    assert!(!names.is_empty());
    for name in names {
        let opened = served.ask("examples", json!({"library": name}));
        let run = |library| served.ask("run", json!({"library": library, "script": opened["examples"][0]["script"]}));
        let by_name = run(&name);
        assert!(by_name["files"].is_array(), "{name}: {by_name}");
        assert_eq!(run(&opened["source"])["files"], by_name["files"], "{name}");
    }
}

#[test]
fn the_locked_mode_shows_its_own_vocabulary_and_examples_only() {
    let sandbox = Sandbox::new()
        .with("words.capy", saying("hello"))
        .with("examples/greeting.words", "say")
        .with("examples/greeting.env", "PASSWORD=1");
    let served = Served::start(&sandbox, "words.capy");
    assert_eq!(served.ask("libraries", json!({})), json!({"locked": true, "names": ["words"]}));
    assert_eq!(
        served.ask("examples", json!({"library": "words"})),
        json!({"examples": [{"name": "greeting", "script": "say"}], "source": null})
    );
    for library in [BUTTON, "postgres", "words.capy"] {
        assert_eq!(served.ask("run", json!({"library": library, "script": ""}))["failed"], "library");
        assert!(served.ask("examples", json!({"library": library}))["error"].is_object());
    }
}

#[test]
fn the_page_has_a_strict_policy_and_can_be_left_out() {
    let sandbox = Sandbox::new();
    let page = Served::start(&sandbox, "").send("GET /", &[], "").reply();
    let policy = &page.headers["content-security-policy"];
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
    let bare = Served::start(&sandbox, "--no-playground");
    for target in ["GET /", "POST /api/run"] {
        assert_eq!(bare.send(target, &[], "").reply().status, 404);
    }
}
