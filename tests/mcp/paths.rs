//! The workspace, and `out` under `--allow-write`.

use serde_json::json;

use super::client::{Called, Client, command};
use super::{BUTTON, saying};
use crate::support::{Ran, Sandbox};

pub const ECHO: &str =
    "preprocess\n include \"@use\"\nend\nfunction line\n bare\n arg capture text tail\n write text\nend\n";

fn file_named(path: &str) -> String {
    format!(
        "function name\n arg capture path string\n set context.path path\nend\nfile \"{path}\"\n write \"x\"\nend\n"
    )
}

pub fn write(client: &mut Client, library: &str, script: &str, out: &str) -> Called {
    client.call("capy_run", json!({"library": library, "script": script, "out": out}))
}

/// Each way in which a caller can name a file to be read.
pub fn reads(client: &mut Client, path: &str) -> [Called; 5] {
    [
        client.run(path, ""),
        client.run(&format!("import \"{path}\""), ""),
        client.run(ECHO, &format!("@use \"{path}\"")),
        client.call("capy_run_file", json!({"library_path": path, "script_path": "empty"})),
        client.call("capy_run_file", json!({"library_path": "echo.capy", "script_path": path})),
    ]
}

fn with_secret() -> Sandbox {
    Sandbox::new().with("echo.capy", ECHO).with("empty", "").with("../outside/secret.capy", "hunter2")
}

#[test]
fn nothing_outside_the_workspace_is_read_or_quoted() {
    let sandbox = with_secret();
    let absolute = sandbox.path("../outside/secret.capy").canonicalize().unwrap();
    let mut paths = vec!["../outside/secret.capy", "../outside/missing.capy", absolute.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, sandbox.path("link.capy")).unwrap();
        std::os::unix::fs::symlink("../outside", sandbox.path("door")).unwrap();
        paths.extend(["link.capy", "door/secret.capy"]);
    }
    let mut client = Client::start(&sandbox, "");
    for path in paths {
        for refusal in reads(&mut client, path) {
            assert!(!refusal.fails_with(&[path, "outside the workspace", "--workspace"]).contains("hunter2"));
        }
    }
}

#[cfg(unix)]
#[test]
fn a_fifo_is_neither_read_nor_written() {
    let sandbox = with_secret();
    Ran::of(sandbox.command("mkfifo").arg("pipe.capy"), "").succeeds();
    let mut client = Client::start(&sandbox, "--allow-write .");
    for refusal in reads(&mut client, "pipe.capy") {
        refusal.fails_with(&["not a regular file"]);
    }
    write(&mut client, BUTTON, "button 1", "pipe.capy").fails_with(&["pipe.capy"]);
}

#[test]
fn the_workspace_is_what_is_named_and_never_home_by_default() {
    let sandbox = with_secret().with("../libs/say.capy", saying("hello"));
    let mut client = Client::start(&sandbox, "--workspace ../libs --workspace ../outside");
    assert_eq!(client.run("say.capy", "say").text(), "hello");
    assert_eq!(client.run(ECHO, "@use \"../outside/secret.capy\"").text(), "hunter2");
    client.run("../work/echo.capy", "").fails_with(&["outside the workspace"]);

    let echo = sandbox.path("echo.capy");
    let at_home = Client::legacy(command(&sandbox, "").env("HOME", sandbox.root()));
    for mut client in [at_home, Client::legacy(command(&sandbox, "").current_dir("/"))] {
        client.run(echo.to_str().unwrap(), "").fails_with(&["the workspace is empty", "--workspace"]);
    }
    assert!(sandbox.run("mcp --workspace nowhere").fails().contains("nowhere` is not a folder"));
}

#[test]
fn a_served_library_imports_from_its_folder_but_a_script_cannot() {
    let sandbox = with_secret().with("../outside/served.capy", "import part.capy").with("../outside/part.capy", ECHO);
    let mut client = Client::start(&sandbox, "../outside/served.capy");
    assert_eq!(client.call("served", json!({"script": "hello"})).text(), "hello");
    client.call("served", json!({"script": "@use \"../outside/secret.capy\""})).fails_with(&["outside the workspace"]);
}

#[test]
fn out_writes_and_answers_with_paths_and_sizes() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "--allow-write gen --max-result 150");
    let hints: Vec<_> = client.tools().iter().map(|tool| tool["annotations"]["readOnlyHint"].clone()).collect();
    assert_eq!(hints, [true, false, false]);
    assert_eq!(
        write(&mut client, BUTTON, &"button 1\n".repeat(10), "ui/a.html").first_line(),
        "created ui/a.html (190 bytes)"
    );
    assert_eq!(sandbox.read("gen/ui/a.html"), "<button>1</button>\n".repeat(10));
    assert_eq!(write(&mut client, &file_named("src/b.txt"), "", "app").first_line(), "created app/src/b.txt (1 byte)");
    assert_eq!(write(&mut client, &file_named("c.txt"), "", ".").first_line(), "created c.txt (1 byte)");
    let named = format!("output_file d.txt\n{}", saying("hi"));
    assert_eq!(write(&mut client, &named, "say", "ui").first_line(), "created ui/d.txt (2 bytes)");

    // Without `out` nothing is written, whatever the library says.
    assert_eq!(client.run(&named, "say").text(), "hi");
    write(&mut client, BUTTON, "button 1", "ui").fails_with(&["is a folder"]);
    write(&mut client, BUTTON, "wrong", "ui/a.html").fails_with(&["wrong"]);
    assert_eq!(
        Vec::from_iter(sandbox.tree(".").into_keys().filter(|path| !path.starts_with("gen/.capy/"))),
        ["gen/app/src/b.txt", "gen/c.txt", "gen/ui/a.html", "gen/ui/d.txt"]
    );
    assert_eq!(sandbox.read("gen/ui/a.html").len(), 190);
}

#[test]
fn out_stays_inside_and_away_from_hidden_files() {
    let sandbox = Sandbox::new().with("gen/.git/config", "kept").with("../outside/file", "kept");
    let absolute = sandbox.path("gen/absolute.txt");
    let mut outs = vec![
        "../up.txt",
        "a/../../up.txt",
        absolute.to_str().unwrap(),
        ".env",
        ".git/config",
        "a/.b/c",
        "a\\b",
        "a\nb",
    ];
    #[cfg(unix)]
    for (link, target, out) in
        [("door", "../../outside", "door/file"), ("git", ".git", "git/config"), ("f", ".git/config", "f")]
    {
        std::os::unix::fs::symlink(target, sandbox.path("gen").join(link)).unwrap();
        outs.push(out);
    }
    let before = sandbox.tree("..");
    let mut client = Client::start(&sandbox, "--allow-write gen");
    for out in outs {
        write(&mut client, BUTTON, "button 1", out).fails_with(&["`out`", "--allow-write"]);
        write(&mut client, &file_named("x"), "", out).fails_with(&["`out`"]);
        if !out.contains(['\\', '\n']) {
            write(&mut client, &file_named(out), "", ".").fails_with(&[]);
        }
    }
    write(&mut client, &format!("{}file \"X\"\nend\n", file_named("x")), "", ".").fails_with(&["`X`"]);
    assert_eq!(sandbox.tree(".."), before);
}

#[test]
fn only_a_served_library_writes_the_hidden_paths_that_it_spells_out() {
    let sandbox = Sandbox::new().with("ci.capy", file_named(".github/${context.path}"));
    sandbox.write("one.capy", format!("output_file .github/ci.yml\n{}", saying("hi")));
    write(&mut Client::start(&sandbox, "--allow-write ."), "ci.capy", "name \"a\"", ".").fails_with(&["dot"]);

    let mut client = Client::start(&sandbox, "ci.capy one.capy --allow-write .");
    let mut call = |tool, script, out| client.call(tool, json!({"script": script, "out": out}));
    assert_eq!(call("ci", "name \"a\"", ".").first_line(), "created .github/a (1 byte)");
    call("ci", "name \".b\"", ".").fails_with(&["dot"]);
    call("ci", "name \"a\"", ".git").fails_with(&["dot"]);
    assert_eq!(call("one", "say", ".").first_line(), "created .github/ci.yml (2 bytes)");
    assert_eq!(call("one", "say", ".github/ci.yml").first_line(), "unchanged .github/ci.yml");
    call("one", "say", ".github/other.yml").fails_with(&["dot"]);
}

#[test]
fn out_replaces_no_input_no_served_library_and_no_record() {
    let sandbox = Sandbox::new().with("echo.capy", ECHO).with("script", "@use \"part\"").with("part", "text");
    sandbox.write("other.capy", "import base.capy");
    sandbox.write("base.capy", saying("hi"));
    let before = sandbox.tree(".");
    let mut client = Client::start(&sandbox, "--allow-write .");
    for out in ["echo.capy", "script", "part"] {
        let arguments = json!({"library_path": "echo.capy", "script_path": "script", "out": out});
        client.call("capy_run_file", arguments).fails_with(&[out, "input of this run"]);
    }
    assert_eq!(sandbox.tree("."), before);

    let mut client = Client::start(&sandbox, "echo.capy other.capy --allow-write . --record=runs");
    std::fs::remove_file(sandbox.path("base.capy")).unwrap();
    for out in ["echo.capy", "other.capy", "base.capy", "runs/forged.json"] {
        client.call("echo", json!({"script": "text", "out": out})).fails_with(&[out, "served library or a record"]);
    }
}
