//! `capy build`.

use std::fs::File;

use insta::assert_snapshot;

use super::watch::{Watching, eventually};
use super::{PAGES, SAY, page_lines, shell, transcript};
use crate::support::Sandbox;

/// Two scripts, whose records are in two folders.
fn project() -> Sandbox {
    let sandbox = Sandbox::new().with("pages.capy", PAGES).with("say.capy", SAY).with(".git/HEAD", "");
    let sandbox = sandbox.with("src/site.pages", page_lines("a=one b=one")).with(".github/note.say", "say hi\n");
    sandbox.run("run pages.capy src/site.pages --out-dir www").succeeds();
    sandbox.run("run say.capy .github/note.say --out NOTE.md --track").succeeds();
    sandbox
}

fn record(sandbox: &Sandbox, root: &str) -> String {
    let folder = format!("{root}/.capy/generated");
    format!("{folder}/{}", sandbox.tree(&folder).into_keys().next().unwrap())
}

#[test]
fn builds_and_checks_every_script_from_any_folder() {
    assert_snapshot!(transcript(
        &project(),
        "cd src && capy build --check
         echo 'page \"a\" two' > src/site.pages && rm NOTE.md && capy build --check
         capy build www
         capy build
         echo 'file_template\\n write (upper body)\\nend' >> say.capy && capy build --check
         echo wrong > src/site.pages && capy build --message-format short
         echo 'page \"a\" two' > src/site.pages && echo edit >> www/a && capy build --message-format short
         capy build --force
         rm src/site.pages && capy build
         capy build src"
    ));
}

#[test]
fn a_moved_project_builds_and_a_file_may_move_between_scripts() {
    let sandbox = project().with("src/a.pages", page_lines("c=one"));
    sandbox.run("run pages.capy src/a.pages --out-dir www").succeeds();
    sandbox.write("src/a.pages", page_lines("b=two c=one"));
    sandbox.write("src/site.pages", page_lines("a=one"));
    shell(
        &sandbox,
        "cp -R . ../clone && cd ../clone && rm .capy/lock www/.capy/lock && capy build && capy build --check",
    )
    .succeeds();
    assert_eq!([sandbox.read("../clone/www/b"), sandbox.read("www/b")], ["two\n", "one\n"]);
}

#[test]
fn a_record_with_a_merge_conflict_is_read_and_mended() {
    let sandbox = project();
    let (path, ours) = (record(&sandbox, "www"), sandbox.read(record(&sandbox, "www")));
    sandbox.write("src/site.pages", page_lines("a=theirs b=one"));
    sandbox.run("build").succeeds();
    sandbox.write(&path, format!("<<<<<<< HEAD\n{ours}=======\n{}>>>>>>> topic\n", sandbox.read(&path)));
    sandbox.write("src/site.pages", page_lines("a=one b=one"));
    sandbox.run("build").succeeds();
    assert_eq!(sandbox.read(&path), ours);

    sandbox.write(&path, ours.replace("format 1", "format 2"));
    assert!(sandbox.run("build").stderr.contains("it has format 2, and this version of Capy reads format 1"));
}

#[test]
fn grants_come_from_the_command_line_alone() {
    let sandbox = Sandbox::new().with("lib.capy", "file region\n write (env \"REGION\")\nend\n").with("s.txt", "");
    shell(&sandbox, "REGION=north capy run s.txt --out-dir out --allow-env REGION").succeeds();
    assert!(shell(&sandbox, "REGION=south capy build").stderr.contains("--allow-env=REGION"));
    assert_eq!(sandbox.read("out/region"), "north");
    shell(&sandbox, "REGION=south capy build --allow-env REGION").succeeds();
    assert_eq!(sandbox.read("out/region"), "south");
}

#[test]
fn a_cloned_record_reaches_nothing_private_and_nothing_outside() {
    let sandbox = project().with(".gitignore", "local/\n");
    let secrets = ["../secret", ".env", ".git/config", "local/notes", ".capy/runs/x"];
    secrets.iter().for_each(|path| sandbox.write(path, "say hunter2\n"));
    shell(&sandbox, "ln -s ../secret link && ln -s .. up && ln -s .git door").succeeds();
    let (path, original) = (record(&sandbox, "."), sandbox.read(record(&sandbox, ".")));
    let scripts = secrets.iter().chain(&["link"]).map(|secret| (".github/note.say", *secret));
    let libraries = secrets.iter().map(|secret| ("say.capy", *secret));
    let outs = ["../made", "/tmp/made", ".git/made", "up/made", "door/made", ".capy/made"].map(|out| ("NOTE.md", out));
    for (own, forged) in scripts.chain(libraries).chain(outs) {
        sandbox.write(&path, original.replace(own, forged));
        let (before, ran) = (sandbox.tree(".."), sandbox.run("build --force"));
        assert!(ran.code == Some(1) && !ran.to_string().contains("hunter2"), "{forged}: {ran}");
        assert_eq!(sandbox.tree(".."), before, "{forged}");
    }

    sandbox.write("../outside", "hi\n");
    let hash = original.rsplit(' ').next().unwrap();
    sandbox.write(&path, format!("{original}file \"up/outside\" {hash}"));
    sandbox.run("build").succeeds();
    assert_eq!(sandbox.read("../outside"), "hi\n");

    sandbox.write(&path, original.replace(".github/note.say", "../secret"));
    sandbox.run("build --workspace ..").succeeds();
}

#[test]
fn watching_follows_every_script_and_library() {
    let sandbox = project();
    let log = || File::options().append(true).create(true).open(sandbox.path("log")).unwrap();
    let _watching = Watching(sandbox.capy(["build", "--watch"]).stdout(log()).stderr(log()).spawn().unwrap());
    eventually(|| sandbox.read("log").contains("watching"));
    sandbox.write("src/site.pages", page_lines("a=two"));
    eventually(|| !sandbox.path("www/b").exists() && sandbox.read("www/a") == "two\n");
    sandbox.write("say.capy", SAY.replace("}\\n", "}!\\n"));
    eventually(|| sandbox.read("NOTE.md") == "hi!\n");
}
