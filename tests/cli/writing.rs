//! What reaches the disk: refused paths, failed writes and kills.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

use insta::assert_snapshot;

use super::{PAGES, SAY, say, shell, transcript};
use crate::support::{CAPY, Ran, Sandbox};

fn pages(script: &str) -> Sandbox {
    Sandbox::new().with("lib.capy", PAGES).with("site.txt", script)
}

fn many_pages(number: usize, text: &str) -> String {
    (0..number).map(|page| format!("page \"{}/{page}.txt\" \"{text}\"\n", page % 7)).collect()
}

#[test]
fn one_bad_path_stops_every_write() {
    let sandbox = pages("").with("../outside/kept.txt", "kept").with("out/plain", "plain");
    let setup = "cd out && mkdir folder && mkfifo pipe && ln -s ../../outside away && ln -s ../../outside/kept.txt kept \
                 && ln -s ../../outside/new.txt dangling && ln -s /dev/null device && ln -s cycle cycle && ln -s first.txt twin";
    shell(&sandbox, setup).succeeds();
    let (absolute, long) =
        (sandbox.path("../outside/new.txt").display().to_string(), format!("new/{}", "n".repeat(300)));
    let refused = [
        "../new.txt",
        &absolute,
        "away/new.txt",
        "away/deep/new.txt",
        "kept",
        "dangling",
        "device",
        "cycle",
        "pipe",
        "folder",
        "plain/new.txt",
        "twin",
        "FIRST.txt",
        "first.txt/new.txt",
        "new/",
        &long,
    ];
    for path in refused {
        sandbox.write("site.txt", format!("page \"first.txt\" one\npage \"{path}\" two\n"));
        let before = sandbox.tree("..");
        let error = sandbox.run("run lib.capy site.txt --out-dir out").fails();
        assert!(error.contains("lib.capy:6"), "{path}: {error}");
        assert!(path != "plain/new.txt" || error.contains("move or delete that file"), "{error}");
        assert_eq!(sandbox.tree(".."), before, "{path}");
    }
}

#[test]
fn links_that_stay_inside_are_followed_and_kept() {
    let sandbox =
        pages("page \"near/a.txt\" A\npage \"whole/b.txt\" B\npage \"last\" C\n").with("real/sub/c.txt", "old");
    let setup =
        "ln -s real out && ln -s sub real/near && ln -s \"$PWD/real/sub\" real/whole && ln -s sub/c.txt real/last";
    shell(&sandbox, setup).succeeds();
    sandbox.run("run lib.capy site.txt --out-dir out --force").succeeds();
    sandbox.run("build --check").succeeds();
    assert_eq!(sandbox.tree("real/sub").into_values().collect::<String>(), "A\nB\nC\n");
    assert!(sandbox.path("real/last").is_symlink());
}

#[test]
fn inputs_are_never_replaced() {
    let sandbox = say().with("main.capy", "import lib.capy\npreprocess\n    include @use\nend\n");
    let sandbox =
        sandbox.with("outer.txt", "@use \"hello.txt\"\n").with("self.capy", format!("output_file self.capy\n{SAY}"));
    let sandbox = sandbox.with("pages.capy", PAGES).with("site.txt", "page \"site.txt\" gone\n");
    let before = sandbox.tree("");
    assert_snapshot!(transcript(
        &sandbox,
        "capy run lib.capy hello.txt --out hello.txt
         ln -s lib.capy link && capy run lib.capy hello.txt --out link
         capy run main.capy outer.txt --out lib.capy
         capy run main.capy outer.txt --out hello.txt
         capy run lib.capy - --out hello.txt < hello.txt
         capy run self.capy hello.txt --message-format short
         capy run pages.capy site.txt --out-dir . --message-format short
         mkfifo pipe && capy run lib.capy hello.txt --out pipe
         capy run lib.capy hello.txt --out new/"
    ));
    assert_eq!(sandbox.tree(""), before);
}

#[test]
fn an_open_descriptor_is_added_to_and_not_replaced() {
    let sandbox = say().with("log", "before\n");
    let run = "capy run lib.capy hello.txt --out";
    let lines = format!("{run} /dev/stderr 2>> log && {run} /dev/fd/3 3>> log && {run} /dev/fd/3 3>&1 | cat >> log");
    shell(&sandbox, &lines).succeeds();
    assert_eq!(sandbox.read("log"), "before\nhello\nhello\nhello\n");
}

#[test]
fn a_replaced_file_keeps_its_mode_and_an_unchanged_one_is_left_alone() {
    let sandbox = say().with("out.sh", "old\n");
    let path = sandbox.path("out.sh");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();
    let reader = fs::File::open(&path).unwrap();
    let stamp = || {
        sandbox.run("run lib.capy hello.txt --out out.sh").succeeds();
        let metadata = path.metadata().unwrap();
        (metadata.mode() & 0o777, metadata.ino(), metadata.modified().unwrap())
    };
    let first = stamp();
    assert_eq!((first.0, stamp()), (0o750, first));
    assert_eq!(
        (std::io::read_to_string(reader).unwrap().as_str(), sandbox.read("out.sh").as_str()),
        ("old\n", "hello\n")
    );
}

#[test]
fn a_full_disk_leaves_whole_files_and_says_which_are_new() {
    let sandbox = pages(&format!("page \"a\" new\npage \"b\" \"{}\"\npage \"c\" new\n", "new".repeat(10_000)));
    let sandbox = sandbox.with("out/a", "old\n").with("out/b", "old\n").with("out/c", "old\n");
    // A limit on file size makes a write fail part of the way through, as a full disk does.
    assert_snapshot!(transcript(
        &sandbox,
        "trap '' XFSZ; ulimit -f 4; capy run lib.capy site.txt --out-dir out --force
         ls -A out && cat out/a out/b out/c"
    ));
}

#[test]
fn a_read_only_folder_is_an_error_that_says_what_was_written() {
    let sandbox = pages("page \"a\" new\npage \"locked/b\" new\n").with("out/locked/b", "old\n");
    shell(&sandbox, &format!("cp '{CAPY}' capy && chmod -R a+rwX .. && chmod a-w out/locked")).succeeds();
    let mut command = sandbox.command(sandbox.path("capy"));
    // Permissions do not bind the superuser.
    if sandbox.root().metadata().unwrap().uid() == 0 {
        command.uid(65534);
    }
    let error = Ran::of(command.args(["run", "lib.capy", "site.txt", "--out-dir", "out", "--force"]), "").fails();
    shell(&sandbox, "chmod u+w out/locked").succeeds();
    assert_snapshot!(error);
    assert_eq!(sandbox.read("out/a") + &sandbox.read("out/locked/b"), "new\nold\n");
}

#[test]
fn a_kill_leaves_every_file_old_or_new() {
    let (old, new) = ("old ".repeat(500), "new ".repeat(900));
    let sandbox = pages(&many_pages(1000, &old));
    sandbox.run("run lib.capy site.txt --out-dir out").succeeds();
    sandbox.write("site.txt", many_pages(1000, &new));
    let mut child = sandbox.capy(["run", "lib.capy", "site.txt", "--out-dir", "out"]).spawn().unwrap();
    while child.try_wait().unwrap().is_none() && sandbox.read("out/0/7.txt").starts_with("old") {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let mut files = sandbox.tree("out");
    files.retain(|path, _| !path.starts_with(".capy/"));
    assert_eq!(files.keys().filter(|path| path.ends_with(".txt")).count(), 1000);
    assert!(files["0/7.txt"].starts_with("new"));
    assert!(files.values().all(|text| [&old, &new].iter().any(|whole| text.strip_suffix('\n') == Some(whole))));
    sandbox.run("run lib.capy site.txt --out-dir out").succeeds();
}

#[test]
fn five_thousand_files_need_few_descriptors() {
    let sandbox = pages(&many_pages(5000, "text"));
    let run = "ulimit -n 32; capy run lib.capy site.txt --out-dir out";
    shell(&sandbox, &format!("{run} && {run} --check")).succeeds();
    assert_eq!(sandbox.tree("out").keys().filter(|path| path.ends_with(".txt")).count(), 5000);
}
