//! `--record` and `capy replay`.

use std::fs;

use serde_json::{Value, json};

use super::client::{Client, command};
use super::{BUTTON, SLOW, saying};
use crate::support::Sandbox;

const READER: &str = r#"
preprocess
    include "@use"
end
export function show
    arg capture scale float
    write `${scale} ${env "REGION"} ${read_file "data.txt"}`
end
"#;

/// The records in a folder, oldest first.
fn records(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    sandbox
        .tree(folder)
        .into_keys()
        .filter(|name| name.ends_with(".json"))
        .map(|name| format!("{folder}/{name}"))
        .collect()
}

fn edit(sandbox: &Sandbox, record: &str, pointer: &str, value: Value) {
    let mut json: Value = serde_json::from_str(&sandbox.read(record)).unwrap();
    *json.pointer_mut(pointer).unwrap() = value;
    sandbox.write(record, json.to_string());
}

#[test]
fn a_replay_needs_nothing_but_the_records() {
    let sandbox = Sandbox::new().with("main.capy", "import part.capy").with("part.capy", READER);
    let sandbox = sandbox.with("data.txt", "rows").with("more", "show 2").with("script", "@use \"more\"");
    let options = "--record=../runs --allow-env REGION --allow-read . --allow-write gen";
    let mut client = Client::legacy(command(&sandbox, options).env("REGION", "north"));
    client.check("main.capy");
    let files = json!({"library_path": "main.capy", "script_path": "script", "out": "a.txt"});
    assert_eq!(client.call("capy_run_file", files).first_line(), "created a.txt (12 bytes)");
    client.run("main.capy", "shw 1").fails_with(&["shw"]);
    client.run("import missing.capy", "").fails_with(&["missing.capy"]);
    client.run("file \"a\"\n write `\r\r\n`\nend\nfile \"b\"\nend", "").blocks(false);
    let mut client = Client::legacy(command(&sandbox, &format!("main.capy {options}")).env("REGION", "south"));
    assert_eq!(client.call("show", json!({"scale": 0.1 + 0.2})).text(), "0.30000000000000004 south rows");

    fs::remove_dir_all(sandbox.root()).unwrap();
    fs::create_dir(sandbox.root()).unwrap();
    let records = records(&sandbox, "../runs");
    assert_eq!(records.len(), 6);
    for record in records {
        assert!(sandbox.run(&format!("replay {record}")).succeeds().starts_with("identical"));
    }
    assert!(sandbox.tree(".").is_empty());
}

#[test]
fn a_library_is_stored_once_and_only_its_owner_reads_anything() {
    let sandbox = Sandbox::new().with("ui.capy", BUTTON);
    let mut client = Client::start(&sandbox, "--record");
    for library in [BUTTON, BUTTON, "ui.capy"] {
        client.run(library, "button 1").text();
    }
    assert_eq!(records(&sandbox, ".capy/runs").len(), 3);
    let stored = sandbox.tree(".capy/runs");
    assert_eq!(Vec::from_iter(stored.values().filter(|text| text.contains("arg capture"))), [BUTTON]);
    assert_eq!(stored[".gitignore"], "*\n");
    #[cfg(unix)]
    for entry in walkdir::WalkDir::new(sandbox.path(".capy")) {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(entry.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn a_difference_is_shown_and_a_damaged_record_is_refused() {
    let sandbox = Sandbox::new();
    Client::start(&sandbox, "--record=runs").run(BUTTON, "button 1").text();
    let [record] = records(&sandbox, "runs").try_into().unwrap();
    let replay = || sandbox.run(&format!("replay {record}"));

    edit(&sandbox, &record, "/outcome/output/main", json!("<b>1</b>\n"));
    let differing = replay();
    assert!(differing.code == Some(1) && differing.stdout.ends_with("-<b>1</b>\n+<button>1</button>\n"), "{differing}");

    let [library] = Vec::from_iter(sandbox.tree("runs/libraries").into_keys()).try_into().unwrap();
    sandbox.write(format!("runs/libraries/{library}"), saying("other"));
    assert!(replay().fails().contains("has been changed"));
    edit(&sandbox, &record, "/library/source/text", json!("../../secret"));
    assert!(replay().fails().contains("no hash"));
    edit(&sandbox, &record, "/format", json!(99));
    assert!(replay().fails().contains("format 99"));
    sandbox.write(&record, "{\"format\": 1,");
    assert!(replay().fails().contains("not a record"));
}

#[test]
fn refused_and_cancelled_calls_are_kept_too() {
    let sandbox = Sandbox::new().with("slow.capy", SLOW);
    let mut client = Client::start(&sandbox, "slow.capy --record=runs --max-steps 1000000000000");
    client.call("spin", json!({"speed": 11})).fails_with(&["`speed`"]);
    let id = client.begin_running("spin", json!({}));
    client.cancel(id);
    client.close_input();
    client.exits();
    let [refused, cancelled] = records(&sandbox, "runs").try_into().unwrap();
    assert!(sandbox.read(&refused).contains("\"speed\": 11"));
    assert!(sandbox.run(&format!("replay {refused}")).fails().contains("refused"));
    assert!(sandbox.run(&format!("replay {cancelled}")).fails().contains("cancelled"));
}

#[test]
fn a_call_says_when_its_record_cannot_be_written() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "--record=runs");
    fs::remove_dir_all(sandbox.path("runs")).unwrap();
    sandbox.write("runs", "in the way");
    let blocks = client.run(BUTTON, "button 1").blocks(true);
    assert!(blocks[0].contains("cannot write a record"));
    assert_eq!(blocks[1], "<button>1</button>\n");
    assert!(sandbox.run("mcp --record=runs").fails().contains("cannot write a record"));

    fs::remove_file(sandbox.path("runs")).unwrap();
    client.run(BUTTON, "button 1").text();
    sandbox.run(&format!("replay {}", records(&sandbox, "runs")[0])).succeeds();
}
