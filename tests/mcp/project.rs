//! What a caller can do to the files of a project, and which of them it can see.

use serde_json::{Value, json};

use super::client::{Called, Client};
use super::paths::{ECHO, reads, write};
use super::{BUTTON, saying};
use crate::support::{PAGES, Sandbox, page_lines};

fn states(called: &Called) -> String {
    let files = called.0["result"]["_meta"]["capy/files"].as_array().unwrap().iter();
    files.map(|file| format!("{} {}\n", file["state"].as_str().unwrap(), file["path"].as_str().unwrap())).collect()
}

#[test]
fn a_script_is_saved_and_the_next_agent_edits_it() {
    let sandbox = Sandbox::new().with("pages.capy", PAGES);
    let first = write(&mut Client::start(&sandbox, "--allow-write ."), "pages.capy", &page_lines("a=1 b=1 c=1"), "www");
    assert_eq!(
        first.text(),
        "created www/a (2 bytes)\ncreated www/b (2 bytes)\ncreated www/c (2 bytes)\nsaved the script as \
         .capy/scripts/www.pages; edit it and call capy_run_file with library_path pages.capy and the same out\n"
    );
    let script = first.0["result"]["_meta"]["capy/script"].as_str().unwrap();
    assert_eq!(sandbox.read(script), page_lines("a=1 b=1 c=1"));

    sandbox.write(script, page_lines("a=1 b=2 d=1"));
    let mut client = Client::start(&sandbox, "--allow-write .");
    let mut call = |is_dry_run: Value| {
        let arguments =
            json!({"library_path": "pages.capy", "script_path": script, "out": "www", "dry_run": is_dry_run});
        client.call("capy_run_file", arguments)
    };
    let before = sandbox.tree("");
    for is_dry_run in [json!(true), json!("true")] {
        assert!(call(is_dry_run).text().contains("--- www/b\n+++ www/b\n@@ -1 +1 @@\n-1\n+2\n"));
    }
    assert_eq!(sandbox.tree(""), before);
    assert_eq!(states(&call(json!(false))), "unchanged www/a\nchanged www/b\ncreated www/d\nremoved www/c\n");
    sandbox.run("build --check").succeeds();
    sandbox.run(&format!("run pages.capy {script} --out-dir www")).succeeds();
    assert!(!sandbox.path("www/.capy").exists());

    write(&mut client, "pages.capy", &page_lines("a=3"), "www").fails_with(&[script, "has been edited"]);
    assert_eq!(sandbox.read(script), page_lines("a=1 b=2 d=1"));
}

#[test]
fn a_script_that_is_sent_again_replaces_only_its_own_earlier_version() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "--allow-write .");
    let mut send = |pages| write(&mut client, PAGES, &page_lines(pages), ".");
    send("a=1 b=1").text();
    assert_eq!(states(&send("other=1")), "created other\n");
    let again = send("a=2");
    assert_eq!(states(&again), "changed a\nremoved b\n");
    assert!(again.text().contains("the script that it replaces is now .capy/scripts/replaced/main.script"));
    assert_eq!(sandbox.read(".capy/scripts/replaced/main.script"), page_lines("a=1 b=1"));
    sandbox.write("mine.capy", PAGES);
    write(&mut client, "mine.capy", &page_lines("other=2"), ".")
        .fails_with(&["belongs to the script `.capy/scripts/other.script`"]);
    assert_eq!(sandbox.run("build --check").succeeds(), "2 scripts: up to date\n");
}

#[test]
fn typed_calls_and_includes_are_built_again() {
    let library = "export function greet\n arg capture name any\n write \"hi ${name}\"\nend\n";
    let sandbox = Sandbox::new().with("people.capy", library).with("echo.capy", ECHO).with("part", "one");
    let mut client = Client::start(&sandbox, "people.capy echo.capy --allow-write gen");
    client.call("people_greet", json!({"name": "Ada", "out": "a.txt"})).text();
    client.call("echo", json!({"script": "@use \"part\"", "out": "b.txt"})).text();
    sandbox.write("gen/.capy/scripts/a.json", r#"{"name": "Grace"}"#);
    sandbox.write("part", "two");
    sandbox.run("build").succeeds();
    assert_eq!([sandbox.read("gen/a.txt"), sandbox.read("gen/b.txt")], ["hi Grace", "two"]);
    assert_eq!(sandbox.run("run echo.capy gen/.capy/scripts/b.echo").succeeds(), "two");
}

#[test]
fn a_caller_replaces_no_file_of_the_users_and_is_quoted_only_what_it_may_read() {
    let sandbox =
        Sandbox::new().with("Makefile", "all: mine\n").with("key.pem", "hunter2\n").with(".gitignore", "*.pem");
    let (before, mut client) = (sandbox.tree(""), Client::start(&sandbox, "--allow-write ."));
    write(&mut client, BUTTON, "button 1", "Makefile")
        .fails_with(&["`Makefile` is not a file that Capy wrote", "-all: mine"]);
    for is_dry_run in [true, false] {
        let arguments = json!({"library": BUTTON, "script": "button 1", "out": "key.pem", "dry_run": is_dry_run});
        assert!(!client.call("capy_run", arguments).fails_with(&["key.pem"]).contains("hunter2"));
    }
    let forced = json!({"library": BUTTON, "script": "button 1", "out": "Makefile", "force": true});
    client.call("capy_run", forced).fails_with(&["no input `force`"]);
    write(&mut client, BUTTON, "button 1", "aux.html").fails_with(&["Windows"]);
    assert_eq!(sandbox.tree(""), before);
}

#[test]
fn a_caller_does_not_get_a_file_by_repeating_it() {
    let sandbox = Sandbox::new().with("pages.capy", PAGES).with("NOTES", "mine\n").with("go", "");
    sandbox.run_with_input("run pages.capy - --out-dir .", page_lines("piped=mine")).succeeds();
    let mut client = Client::start(&sandbox, "--allow-write .");
    let mut send = |pages: &str| write(&mut client, "pages.capy", &page_lines(pages), ".");
    for name in ["NOTES", "piped"] {
        assert!(send(&format!("{name}=mine own=1")).text().contains(&format!("unchanged {name}: Capy did not write")));
        sandbox.run("build").succeeds();
        send(&format!("{name}=other own=1")).fails_with(&[name]);
        assert_eq!(states(&send("own=2")), "changed own\n");
        assert_eq!(sandbox.read(name), "mine\n");
    }
    // An edit that is carried into the script is the script's.
    sandbox.write("own", "3\n");
    assert_eq!([states(&send("own=3")), states(&send("own=4"))], ["unchanged own\n", "changed own\n"]);
    #[cfg(unix)]
    write(&mut client, "file go executable\nend", "", ".").fails_with(&["`go` is not a file that Capy wrote"]);
}

#[test]
fn out_gets_the_notation_that_it_names() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "--allow-write .");
    write(&mut client, "extension yaml\nallow document", "document {a: 1}", "a.json").text();
    assert_eq!(sandbox.read("a.json"), "{\n  \"a\": 1\n}\n");
    sandbox.run("build --check").succeeds();
    let blocks = write(&mut client, &saying("hi"), "say", "a.html").blocks(false).concat();
    assert!(blocks.contains("nothing is escaped in `a.html`"), "{blocks}");
}

#[test]
fn hidden_and_ignored_files_are_read_only_with_a_grant() {
    let sandbox = Sandbox::new().with("echo.capy", ECHO).with("empty", "").with(".git/info/exclude", "mine.capy");
    let sandbox = sandbox
        .with(".gitignore", "\u{feff}*.key.capy\r\n!open.key.capy\r\nbuild/\r\n")
        .with("sub/.gitignore", "/x.capy")
        .with(".git/config", "[core]\n\texcludesfile = .git/more\n")
        .with(".git/more", "listed.capy");
    let mut paths =
        vec![".env.capy", ".git/a.capy", "a.key.capy", "build/a.capy", "sub/x.capy", "mine.capy", ".capy/runs/a.capy"];
    paths.push("listed.capy");
    let open = ["open.key.capy", "x.capy", ".capy/scripts/a.capy"];
    paths.iter().chain(&open).for_each(|path| sandbox.write(path, "hunter2"));
    paths.extend([".missing.capy", "sub/../.env.capy", ".capy/scripts/../runs/a.capy"]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(".env.capy", sandbox.path("link.capy")).unwrap();
        paths.push("link.capy");
    }
    let mut client = Client::start(&sandbox, "");
    for path in paths {
        for refusal in reads(&mut client, path) {
            assert!(!refusal.fails_with(&["so it is not read", "--allow-read"]).contains("hunter2"));
        }
    }
    let include = |client: &mut Client, path: &str| client.run(ECHO, &format!("@use \"{path}\""));
    open.iter().for_each(|path| assert_eq!(include(&mut client, path).text(), "hunter2"));
    sandbox.write(".gitignore", "/x.capy\nbuild");
    include(&mut client, "x.capy").fails_with(&["ignored by git"]);

    let mut client = Client::start(&sandbox, "--allow-read .env.capy --workspace . --workspace build");
    [".env.capy", "build/a.capy"].iter().for_each(|path| assert_eq!(include(&mut client, path).text(), "hunter2"));
    include(&mut client, ".git/a.capy").fails_with(&["hidden"]);
}

#[test]
fn a_served_library_may_import_a_hidden_file() {
    let sandbox = Sandbox::new().with("main.capy", "import .parts/say.capy").with(".parts/say.capy", saying("hi"));
    assert_eq!(Client::start(&sandbox, "main.capy").call("main", json!({"script": "say"})).text(), "hi");
}

#[test]
fn a_caller_cannot_have_a_later_build_do_what_it_may_not() {
    let sandbox = Sandbox::new().with(".env", "hunter2");
    let mut client = Client::start(&sandbox, "--allow-write .");
    let plant = |client: &mut Client, text: &str, out| {
        write(client, &format!("file_template\n write {}\nend", json!(text)), "", out).text();
    };
    plant(&mut client, "harmless", "part");
    plant(&mut client, "file harmless\nend", "planted.capy");
    write(&mut client, ECHO, "@use \"part\"", "copy").text();
    write(&mut client, "planted.capy", "", ".").text();
    plant(&mut client, "@use \".env\"", "part");
    plant(&mut client, "file .hooks/run\nend", "planted.capy");
    let error = sandbox.run("build").stderr;
    assert!(error.contains("`.env` is hidden") && error.contains("`.hooks/run` is a new hidden path"), "{error}");
    assert_eq!((sandbox.read("copy").as_str(), sandbox.path(".hooks").exists()), ("harmless", false));
}

#[test]
fn calls_at_once_each_keep_their_script() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "--allow-write .");
    let begin = |number| {
        let arguments =
            json!({"library": BUTTON, "script": format!("button {number}"), "out": format!("{number}/a.html")});
        client.begin("tools/call", json!({"name": "capy_run", "arguments": arguments}))
    };
    for id in (0..8).map(begin).collect::<Vec<_>>() {
        Called(client.reply(id)).text();
    }
    assert_eq!(sandbox.run("build --check").succeeds(), "8 scripts: up to date\n");
}

#[test]
fn several_files_also_come_as_data_that_no_model_is_shown() {
    let library = "file_template\n write \"main\"\nend\nfile a/b once\n write \"1\\n2\"\nend\nfile c executable\nend\n";
    let called = Client::start(&Sandbox::new(), "").run(library, "");
    assert_eq!(called.blocks(false), ["main", "a/b\n1\n2", "c\n"]);
    assert_eq!(called.0["result"]["structuredContent"], Value::Null);
    assert_eq!(
        called.0["result"]["_meta"]["capy/files"],
        json!([
            {"path": null, "text": "main"},
            {"path": "a/b", "text": "1\n2", "once": true},
            {"path": "c", "text": "", "executable": true},
        ])
    );
}
