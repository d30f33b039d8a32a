//! Saving a served library.

use std::fs;

use serde_json::json;

use super::client::{Called, Client, command};
use super::{SLOW, saying};
use crate::support::Sandbox;

const CHANGED: &str = "notifications/tools/list_changed";

fn say(client: &mut Client) -> String {
    client.call("main", json!({"script": "say"})).text()
}

/// Saves as editors do, so that the server never sees a half-written file however slow the test is.
fn save(sandbox: &Sandbox, path: &str, text: &str) {
    sandbox.write("saving.tmp", text);
    fs::rename(sandbox.path("saving.tmp"), sandbox.path(path)).unwrap();
}

#[test]
fn saves_are_followed_through_renames_and_imports_in_both_eras() {
    for is_modern in [false, true] {
        let sandbox = Sandbox::new().with("main.capy", saying("one")).with("parts/a.capy", saying("three"));
        let mut client = if is_modern { Client::modern } else { Client::legacy }(&mut command(&sandbox, "main.capy"));
        let listening = is_modern.then(|| {
            let id = client.begin("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
            client.notice("notifications/subscriptions/acknowledged");
            id
        });
        let saves = [
            ("main.capy", saying("two"), "two"),
            ("main.capy", "import parts/a.capy".into(), "three"),
            ("parts/a.capy", saying("four"), "four"),
            ("parts/a.capy", format!("export {}", saying("five")), "five"),
        ];
        for (path, text, word) in saves {
            save(&sandbox, path, &text);
            let notice = client.notice(CHANGED);
            assert_eq!(notice["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"], json!(listening));
            assert_eq!(say(&mut client), word);
        }
        assert_eq!(client.tool_names(), ["main", "say"]);
        client.close_input();
        assert_eq!(client.exits().iter().any(|message| message.get("result").is_some()), is_modern);
    }
}

#[test]
fn a_save_in_place_is_followed() {
    let sandbox = Sandbox::new().with("main.capy", saying("one"));
    let mut client = Client::start(&sandbox, "main.capy");
    let mut file = fs::OpenOptions::new().write(true).open(sandbox.path("main.capy")).unwrap();
    std::io::Write::write_all(&mut file, saying("two").as_bytes()).unwrap();
    client.notice(CHANGED);
    assert_eq!(say(&mut client), "two");
}

#[test]
fn a_broken_save_keeps_the_last_good_library_and_says_why() {
    let sandbox = Sandbox::new().with("main.capy", saying("good"));
    let mut client = Client::start(&sandbox, "main.capy");
    let saves = [
        ("fuction f", "main.capy:1:1"),
        ("", "is empty"),
        ("export function main\nend", "both be the tool"),
        ("import new/a.capy", "new/a.capy"),
    ];
    for (text, reason) in saves {
        save(&sandbox, "main.capy", text);
        assert!(client.complaint("last good version").contains(reason));
        assert_eq!(say(&mut client), "good");
    }
    assert!(client.unclaimed.is_empty());

    sandbox.write("staged/a.capy", saying("mended"));
    fs::rename(sandbox.path("staged"), sandbox.path("new")).unwrap();
    client.notice(CHANGED);
    fs::remove_file(sandbox.path("main.capy")).unwrap();
    client.complaint("no longer a file");
    assert_eq!(say(&mut client), "mended");
}

#[test]
fn a_call_finishes_on_the_version_that_it_started_with() {
    let sandbox = Sandbox::new().with("main.capy", SLOW);
    let mut client = Client::start(&sandbox, "main.capy --max-steps 5000000");
    let id = client.begin_running("main", json!({"script": "spin"}));
    save(&sandbox, "main.capy", &saying("new"));
    client.notice(CHANGED);
    assert_eq!(say(&mut client), "new");
    Called(client.reply(id)).fails_with(&["--max-steps"]);
}
