//! The three tools, ids and the cache.

use serde_json::json;

use super::client::{Client, command};
use super::{BUTTON, saying};
use crate::support::Sandbox;

#[test]
fn there_are_exactly_three_tools_and_none_writes() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "");
    assert_eq!(client.tool_names(), ["capy_check", "capy_run", "capy_run_file"]);
    for tool in client.tools() {
        assert_eq!(tool["annotations"]["readOnlyHint"], true);
        assert!(tool["inputSchema"]["properties"].get("out").is_none());
    }
    let unknown = client.call("capy_exec", json!({})).0;
    assert_eq!(unknown["error"]["code"], -32602);
    assert!(unknown["error"]["message"].as_str().unwrap().contains("`capy_run_file`"));
}

#[test]
fn a_button_is_checked_and_run_in_both_eras() {
    let sandbox = Sandbox::new();
    for start in [Client::legacy, Client::modern] {
        let mut client = start(&mut command(&sandbox, ""));
        let report = client.check(BUTTON);
        assert_eq!(
            [&report["valid"], &report["functions"], &report["extension"]],
            [&json!(true), &json!(["button"]), &json!("html")]
        );
        assert_eq!(client.run(BUTTON, "button \"Save\"").text(), "<button>Save</button>\n");
        assert_eq!(
            client.run(&BUTTON.replace("any", "string"), "button \"Save\"").text(),
            "<button>\"Save\"</button>\n"
        );
        let hostile = client.run(BUTTON, "button \"</button><script>\"");
        assert_eq!(hostile.text(), "<button>&lt;/button&gt;&lt;script&gt;</button>\n");
    }
}

#[test]
fn the_instructions_hold_a_library_and_a_script_that_work() {
    let sandbox = Sandbox::new();
    let mut client = Client::silent(&mut command(&sandbox, ""));
    let instructions = client.ask("initialize", json!({}))["result"]["instructions"].as_str().unwrap().to_owned();
    let after = |heading| instructions.split_once(heading).unwrap().1.split("\n\n").next().unwrap();
    assert_eq!(client.check(after("Library:\n"))["warnings"], json!([]));
    let output = client.run(after("Library:\n"), after("Script:\n")).text();
    assert_eq!(output, "plans[\"Pro\"] = Plan(\"large\", [\n    \"Free for a month\",\n])\n");
    // Claude Code shows these as entities.
    assert!(!instructions.contains(['<', '>', '&']));
    let bundled = capy::catalog::list().into_iter().filter(|entry| entry.path.is_none());
    assert!(bundled.map(|entry| entry.name).all(|name| instructions.contains(&name)));
}

#[test]
fn reports_and_errors_are_those_of_the_terminal() {
    let sandbox =
        Sandbox::new().with("ui.capy", BUTTON).with("bad.ui", "buton \"Save\"\n").with("bad.capy", "fuction f\n");
    let mut client = Client::start(&sandbox, "");
    let report = client.call("capy_check", json!({"library": "ui.capy"})).text();
    assert_eq!(report, sandbox.run("check ui.capy --json").succeeds().trim_end());
    let error = client.call("capy_run_file", json!({"library_path": "ui.capy", "script_path": "bad.ui"}));
    assert_eq!(error.fails_with(&["bad.ui:1:1", "`button`"]), sandbox.run("run ui.capy bad.ui").fails().trim_end());
    let error = client.call("capy_check", json!({"library": "bad.capy"}));
    assert_eq!(error.fails_with(&["bad.capy:1:1"]), sandbox.run("check bad.capy").fails().trim_end());
}

#[test]
fn a_wrong_input_is_named() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "");
    client.call("capy_run", json!({"library": BUTTON})).fails_with(&["`script`"]);
    client.call("capy_run", json!({"library": BUTTON, "script": 1})).fails_with(&["`script`", "string"]);
    client.call("capy_run", json!({"library": BUTTON, "script": "", "out": "x"})).fails_with(&["`out`"]);
    client.call("capy_check", json!(null)).fails_with(&["`library`"]);
}

#[test]
fn a_library_is_text_an_id_a_name_or_a_path() {
    let sandbox =
        Sandbox::new().with("my libs/a.capy", saying("path")).with("../shelf/mine/lib.capy", "import part.capy");
    sandbox.write("../shelf/mine/part.capy", saying("name"));
    sandbox.write("units/lib.capy", saying("folder"));
    sandbox.write("mine/lib.capy", saying("hidden by the name"));
    let mut client = Client::legacy(command(&sandbox, "").env("CAPY_LIBS", sandbox.path("../shelf")));
    let cases = [
        ("my libs/a.capy", "path"),
        ("mine", "name"),
        ("units", "folder"),
        ("./units/", "folder"),
        ("import \"my libs/a.capy\"", "path"),
        (&saying("text"), "text"),
    ];
    for (library, word) in cases {
        assert_eq!(client.run(library, "say").text(), word);
        let id = client.check(library)["id"].as_str().unwrap().to_owned();
        assert_eq!(client.run(&format!("{id}\n"), "say").text(), word);
    }
    client.run("../shelf/mine", "say").fails_with(&["there is no library"]);
    client.run("mina", "say").fails_with(&["did you mean `mine`"]);
    client.run("0123456789abcdef", "say").fails_with(&["send the library again"]);
    let reference = client.ask("resources/read", json!({"uri": "capy://reference/mine"}));
    assert!(reference["result"]["contents"][0]["text"].as_str().unwrap().contains("say"));
}

#[test]
fn a_changed_file_is_never_served_stale() {
    let sandbox = Sandbox::new().with("main.capy", "import part.capy\n").with("part.capy", saying("one"));
    let mut client = Client::start(&sandbox, "");
    let id = client.check("main.capy")["id"].as_str().unwrap().to_owned();
    assert_eq!(client.run("import part.capy", "say").text(), "one");

    // Neither the size nor the time gives the change away.
    let file = std::fs::File::open(sandbox.path("part.capy")).unwrap();
    let time = file.metadata().unwrap().modified().unwrap();
    sandbox.write("part.capy", saying("two"));
    file.set_modified(time).unwrap();
    client.run(&id, "say").fails_with(&["have changed", "capy_check"]);
    assert_eq!(client.run("main.capy", "say").text(), "two");
    assert_eq!(client.run("import part.capy", "say").text(), "two");

    sandbox.write("main.capy", saying("three"));
    assert_eq!(client.run("main.capy", "say").text(), "three");
    std::fs::remove_file(sandbox.path("main.capy")).unwrap();
    client.run("main.capy", "say").fails_with(&["main.capy", sandbox.root().to_str().unwrap()]);
}

#[test]
fn the_cache_forgets_the_least_recently_used() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "");
    let [used, unused] = ["used", "unused"].map(|word| client.check(&saying(word))["id"].as_str().unwrap().to_owned());
    for number in 0..300 {
        client.run(&saying(&number.to_string()), "").text();
        assert_eq!(client.run(&used, "say").text(), "used");
    }
    client.run(&unused, "say").fails_with(&["no library has the id"]);
}

#[test]
fn several_files_are_blocks_headed_by_their_paths() {
    let sandbox = Sandbox::new();
    let library = "file \"a.txt\"\n write \"A\"\nend\nfile \"sub/b.txt\"\n write \"B\"\nend\n";
    assert_eq!(Client::start(&sandbox, "").run(library, "").blocks(false), ["a.txt\nA", "sub/b.txt\nB"]);
}

#[test]
fn a_limit_is_named_and_the_server_goes_on() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "--max-result 40 --max-script 100 --max-steps 20000");
    client.run(BUTTON, &"button 1\n".repeat(5)).fails_with(&["--max-result", "`out`"]);
    client.run(BUTTON, &"button 1\n".repeat(50)).fails_with(&["--max-script"]);
    client.run(super::SLOW, "spin").fails_with(&["--max-steps"]);
    assert_eq!(client.run(BUTTON, "button 1").text(), "<button>1</button>\n");
}

#[test]
fn the_dialect_and_the_grants_are_the_operators() {
    let sandbox = Sandbox::new();
    let library = "function say\n write (env \"REGION\")\nend\n";
    let mut client = Client::legacy(command(&sandbox, "").env("REGION", "north"));
    assert!(!client.run(library, "say").fails_with(&["--allow-env=REGION"]).contains("north"));
    let mut client = Client::legacy(command(&sandbox, "--allow-env REGION --classic").env("REGION", "north"));
    assert_eq!(client.run(library, "say").text(), "north");
    assert_eq!(client.run(BUTTON, "button \"Save\"").text(), "<button>\"Save\"</button>\n");
}

#[test]
fn text_as_windows_saves_it_gives_the_same_result() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "");
    let saved = format!("\u{feff}{}", BUTTON.replace('\n', "\r\n"));
    assert_eq!(client.run(&saved, "\u{feff}button \"é\"\r\n").text(), "<button>é</button>\n");
    assert_eq!(client.check(&saved)["id"], client.check(BUTTON)["id"]);
}

#[test]
fn warnings_follow_the_output_in_a_block_of_their_own() {
    let sandbox = Sandbox::new();
    let blocks = Client::start(&sandbox, "").run(BUTTON, "button “Buy”").blocks(false);
    assert_eq!((blocks.len(), blocks[0].as_str()), (2, "<button>“Buy”</button>\n"));
    assert!(blocks[1].contains("warning") && blocks[1].contains("one bare word"), "{}", blocks[1]);
}
