//! `capy run --watch`.

use std::fs::File;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use super::{SAY, say};
use crate::support::Sandbox;

/// Ends the process also when a test fails.
pub struct Watching(pub Child);

impl Drop for Watching {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn follows_the_library_its_imports_and_the_includes_through_errors() {
    let main = "import parts/say.capy\npreprocess\n    include @use\nend\n";
    let sandbox = Sandbox::new().with("lib.capy", main).with("parts/say.capy", "broken").with("out.txt", "");
    sandbox.write("main.txt", "say one\n");
    let mut command = sandbox.capy(["run", "lib.capy", "main.txt", "--out", "out.txt", "--watch"]);
    let _watching = Watching(command.stderr(File::create(sandbox.path("log")).unwrap()).spawn().unwrap());
    eventually(|| sandbox.read("log").contains("parts/say.capy:1"));

    sandbox.write("parts/say.capy", SAY);
    eventually(|| sandbox.read("out.txt") == "one\n");

    sandbox.write("main.txt", "say one\n@use \"later/more.txt\"\n");
    eventually(|| sandbox.read("log").contains("later/more.txt"));
    assert_eq!(sandbox.read("out.txt"), "one\n");
    sandbox.write("later/more.txt", "say two\n");
    eventually(|| sandbox.read("out.txt") == "one\ntwo\n");

    // Editors save by renaming a new file over the old.
    sandbox.write("saved", format!("{main}file_template\n    write (upper body)\nend\n"));
    std::fs::rename(sandbox.path("saved"), sandbox.path("lib.capy")).unwrap();
    eventually(|| sandbox.read("out.txt") == "ONE\nTWO\n" && sandbox.read("log").contains("wrote out.txt"));
}

#[test]
fn ends_when_its_reader_has_gone() {
    let sandbox = say();
    let mut command = sandbox.capy(["run", "lib.capy", "hello.txt", "--watch"]);
    let mut watching = Watching(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    drop(watching.0.stdout.take());
    eventually(|| {
        sandbox.write("hello.txt", "say again\n");
        watching.0.try_wait().unwrap().is_some_and(|status| status.success())
    });
}
