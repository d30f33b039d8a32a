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
