//! The playground's side of the server. `tests/interop/http` drives the page itself.

use serde_json::{Value, json};

use super::client::Served;
use crate::mcp::{BUTTON, saying};
use crate::support::Sandbox;

fn own(library: &str, script: &str) -> Value {
    json!({"library": "", "edits": {"lib.capy": library}, "script": script})
}

fn with(mut work: Value, key: &str, value: impl Into<Value>) -> Value {
    work[key] = value.into();
    work
}

#[test]
fn a_run_gives_files_or_diagnostics_and_the_reference_once() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "--max-result 100");
    let first = served.ask("run", own(BUTTON, "button 1"));
    assert_eq!(first["files"][0]["text"], "<button>1</button>\n");
    assert_eq!(first["reference"]["keywords"], json!(["button"]));
    let again = |script: &str| served.ask("run", with(own(BUTTON, script), "known", first["reference"]["id"].clone()));
    let wrong = again("button 1\nbuton 2");
    assert_eq!((&wrong["diagnostics"][0]["labels"][0]["line"], wrong.get("reference")), (&json!(2), None));
    let advice = again(&"button 1\n".repeat(9))["diagnostics"][0]["help"].to_string();
    assert!(advice.contains("--max-result") && !advice.contains("`out`"), "{advice}");
}

#[test]
fn every_file_of_a_bundled_library_can_be_edited() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let names = served.ask("open", json!({}))["names"].as_array().unwrap().clone();
    assert!(!names.is_empty());
    for name in names {
        let opened = &served.ask("open", json!({"library": name}))["library"];
        let work = json!({"library": name, "script": opened["examples"][0]["script"]});
        let by_name = served.ask("run", work.clone());
        assert!(by_name["files"].is_array(), "{name}: {by_name}");
        let sources = opened["sources"].as_array().unwrap();
        assert_eq!(sources[0]["path"], format!("{}/lib.capy", name.as_str().unwrap()));
        for source in [&sources[0], sources.iter().rfind(|it| it["path"].as_str().unwrap().ends_with(".capy")).unwrap()]
        {
            let (file, text) = (source["name"].as_str().unwrap(), source["text"].as_str().unwrap());
            let run =
                |added| served.ask("run", with(work.clone(), "edits", json!({file: format!("{text}\n{added}\n")})));
            assert_eq!(run("# A remark.")["files"], by_name["files"], "{file}");
            assert_eq!(run("end")["diagnostics"][0]["labels"][0]["file"], file);
        }
    }
}

#[test]
fn the_locked_mode_shows_its_own_vocabulary_and_examples_only() {
    let sandbox = Sandbox::new()
        .with("words.capy", saying("hello"))
        .with("examples/greeting.words", "say")
        .with("examples/greeting.env", "PASSWORD=1");
    let served = Served::start(&sandbox, "words.capy");
    assert_eq!(served.ask("open", json!({})), json!({"locked": true, "names": ["words"]}));
    let opened = &served.ask("open", json!({"library": "words"}))["library"];
    assert_eq!(
        (&opened["examples"], &opened["sources"]),
        (&json!([{"name": "greeting", "script": "say"}]), &json!([]))
    );
    assert_eq!(served.ask("open", json!({"library": "words", "known": opened["stamp"]})).get("library"), None);
    for library in [BUTTON, "postgres", "words.capy", ""] {
        assert_eq!(served.ask("run", json!({"library": library, "script": ""}))["failed"], "library");
        let opened = &served.ask("open", json!({"library": library}))["library"];
        assert_eq!((&opened["examples"], &opened["sources"]), (&json!([]), &json!([])));
    }
    let edited = json!({"library": "words", "edits": {"words.capy": BUTTON}, "script": "button 1"});
    assert_eq!(served.ask("run", edited)["failed"], "library");
}

#[test]
fn completion_and_hover_count_as_the_page_does() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let at = |question, offset: usize| {
        served.ask(question, with(own(BUTTON, "\u{feff}button \"😀\"\nbut"), "offset", offset))
    };
    let found = at("suggest", 16);
    assert_eq!(
        (&found["start"], &found["end"], &found["items"][0]["text"]),
        (&json!(13), &json!(16), &json!("button"))
    );
    let card = at("explain", 2);
    assert!(card["start"] == 1 && card["code"].as_str().unwrap().starts_with("button <"), "{card}");
    assert_eq!(at("suggest", usize::MAX), found);
}

#[test]
fn a_pasted_file_becomes_a_script_that_gives_it() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let library = "extension yaml\nallow document\n";
    let import = |data| served.ask("import", with(with(own(library, ""), "name", "a.yaml"), "data", data));
    let run = served.ask("run", own(library, import("name: web\n")["script"].as_str().unwrap()));
    assert_eq!((&run["files"][0]["text"], &run["reference"]["imports"]), (&json!("name: web\n"), &json!(true)));
    assert_eq!(import("a: [1")["diagnostics"][0]["labels"][0]["file"], "a.yaml");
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
