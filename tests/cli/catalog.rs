//! Libraries by name and by a script's extension, and the bundled ones.

use std::path::Path;

use insta::assert_snapshot;

use super::{SAY, shell, transcript};
use crate::support::{Ran, Sandbox};

/// A library that says who it is.
fn called(name: &str) -> String {
    format!(
        "description \"The {name} one. It says little.\"\n{SAY}file_template\n    write \"{name}: ${{body}}\"\nend\n"
    )
}

#[test]
fn capy_libs_is_searched_in_order() {
    let sandbox = Sandbox::new().with("a/memo.capy", called("first")).with("b/memo/lib.capy", called("second"));
    let sandbox = sandbox.with("b/note/lib.capy", called("note")).with("b/note/examples/hi.note", "say hi\n");
    let sandbox = sandbox.with("b/wrong.capy", "function").with("app.memo", "say hi\n");
    assert_snapshot!(transcript(
        &sandbox,
        "CAPY_LIBS=a:absent:b capy lib list | grep -v bundled | tr -s ' '
         CAPY_LIBS=a:b capy lib which memo
         CAPY_LIBS=b:a capy lib which memo
         CAPY_LIBS=b capy lib which nott
         CAPY_LIBS=a capy lib show memo | cmp - a/memo.capy
         CAPY_LIBS=b capy lib show note --example
         CAPY_LIBS=b capy lib show note --example bye
         CAPY_LIBS=a:b capy run note app.memo
         CAPY_LIBS=a:b capy run app.memo"
    ));
}

#[test]
fn a_script_finds_the_nearest_library_of_its_extension() {
    let sandbox = Sandbox::new().with("libs/memo.capy", called("path")).with("here/lib.capy", called("beside"));
    let sandbox = sandbox.with("near/memo.capy", called("near")).with("memo/lib.capy", called("folder"));
    let scripts = [
        ("here/a.memo", "path"),
        ("here/a.other", "beside"),
        ("here/examples/a.other", "beside"),
        ("near/a.memo", "near"),
        ("memo/examples/a.memo", "folder"),
    ];
    for (script, library) in scripts {
        sandbox.write(script, "say hi\n");
        assert_eq!(
            shell(&sandbox, &format!("CAPY_LIBS=libs capy run {script}")).succeeds(),
            format!("{library}: hi\n")
        );
    }
    assert_eq!(shell(&sandbox, "cd memo/examples && capy run a.memo").succeeds(), "folder: hi\n");
}

#[test]
fn a_script_finds_a_library_further_up_but_not_outside_its_project() {
    let sandbox = Sandbox::new().with("memo/lib.capy", called("top")).with("a/memo.capy", called("nearer"));
    let sandbox = sandbox.with("../note.capy", called("outside")).with("postgres.capy", called("posing"));
    ["b/c/x.memo", "a/c/x.memo", "b/x.note", "b/x.postgres"].iter().for_each(|path| sandbox.write(path, "say hi\n"));
    assert_eq!(sandbox.run("run b/c/x.memo").succeeds(), "top: hi\n");
    assert_eq!(sandbox.run("run a/c/x.memo").succeeds(), "nearer: hi\n");
    assert!(shell(&sandbox, "cd b && capy run c/x.memo").stderr.contains("no library is called `memo`"));
    assert!(sandbox.run("run b/x.postgres").fails().contains("`table`"));

    sandbox.write(".git/HEAD", "");
    shell(&sandbox, "cd b/c && capy run x.memo --out x.txt --track && capy build --check").succeeds();
    assert_eq!(sandbox.read("b/c/x.txt"), "top: hi\n");
    for line in ["capy run b/x.note", "ln -s ../note.capy note.capy && capy run b/x.note"] {
        assert!(shell(&sandbox, line).stderr.contains("no library is called `note`"));
    }
}

#[test]
fn a_library_further_up_opens_its_folder_to_no_script() {
    let library = "import parts/say.capy\npreprocess\n    include \"@use\"\nend\n";
    let sandbox = Sandbox::new().with(".git/HEAD", "").with("memo.capy", library).with("parts/say.capy", SAY);
    let sandbox = sandbox.with("private", "hunter2\n").with("a/own", "say hi\n").with("a/good.memo", "@use \"own\"\n");
    sandbox.write("a/bad.memo", "@use \"../private\"\n");
    assert_eq!(shell(&sandbox, "cd a && capy run good.memo").succeeds(), "hi\n");
    for command in ["run", "check", "ast"] {
        let ran = shell(&sandbox, &format!("cd a && capy {command} bad.memo"));
        assert!(ran.stderr.contains("includes must stay") && !ran.to_string().contains("hunter2"), "{ran}");
    }
}

#[test]
fn every_bundled_library_is_tested_formatted_and_runs_by_name() {
    let (sandbox, libraries) = (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("libraries"));
    let listed = sandbox.run("lib list").succeeds();
    let folders: Vec<_> = libraries
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.join("lib.capy").is_file())
        .collect();
    assert!(!folders.is_empty() && listed.lines().count() == folders.len(), "{listed}");
    for folder in folders {
        Ran::of(sandbox.capy(["test"]).arg(&folder), "").succeeds();
        Ran::of(sandbox.capy(["fmt", "--check"]).arg(&folder), "").succeeds();

        let name = folder.file_name().unwrap().to_str().unwrap();
        assert_eq!(sandbox.run(&format!("lib which {name}")).succeeds(), "bundled\n");
        shell(&sandbox, &format!("capy lib show {name} > copy.capy && capy check copy.capy")).succeeds();
        shell(&sandbox, &format!("capy lib show {name} --example > a.{name} && capy run a.{name} --out-dir out"))
            .succeeds();
    }
}

#[test]
fn a_library_imports_installed_and_bundled_ones_by_name() {
    let (sandbox, installed) = (Sandbox::new(), Sandbox::new());
    installed.write("memo/lib.capy", "import \"parts/say.capy\"\n");
    installed
        .write("memo/parts/say.capy", "import \"common/loud.capy\"\nfunction say x:ident\n    write loud x\nend\n");
    installed.write("common/loud.capy", "macro loud text = upper text\n");
    let run = |library: &str, script: &str| {
        sandbox.write("own.capy", library);
        Ran::of(sandbox.capy(["run", "own.capy", "-"]).env("CAPY_LIBS", installed.path("")), script)
    };
    assert_eq!(run("import \"memo\"\n", "say hi").succeeds(), "HI");
    assert_eq!(run("import \"memo\"\nmacro loud text = text + \"!\"\n", "say hi").succeeds(), "hi!");
    assert!(run("import \"postgres\"\n", "table users\n  name text").succeeds().contains("CREATE TABLE users"));
    assert!(run("import \"postgress\"\n", "").stderr.contains("did you mean `postgres`?"));
    assert!(run("import \"memo/../../outside.capy\"\n", "").stderr.contains("outside.capy"));

    // A file of that name in the workspace is still what an import means.
    sandbox.write("memo", "function say x:ident\n    write \"local\"\nend\n");
    assert_eq!(run("import \"memo\"\n", "say hi").succeeds(), "local");
}

#[test]
fn a_bundled_library_needs_no_host() {
    let library = capy::Library::builder().load("import \"postgres\"\n").unwrap();
    assert!(library.run("table users\n  name text").unwrap().contains("CREATE TABLE users"));
}
