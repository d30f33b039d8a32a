//! What `capy run` does to the files of a project on the second day.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use insta::assert_snapshot;

use super::{PAGES, SAY, page_lines, say, shell, transcript};
use crate::support::Sandbox;

const RUN: &str = "run lib.capy site.txt --out-dir out";

fn site(pages: &str) -> Sandbox {
    Sandbox::new().with("lib.capy", PAGES).with("site.txt", page_lines(pages))
}

#[test]
fn the_record_is_small_and_holds_no_time_or_machine_path() {
    let records = [(); 2].map(|()| {
        let sandbox = site("a=one sub/b=two");
        let absolute = [sandbox.path("lib.capy"), sandbox.path("site.txt"), "--out-dir".into(), sandbox.path("out")];
        assert!(sandbox.capy(["run"]).args(absolute).status().unwrap().success());
        let first = sandbox.tree("out/.capy");
        shell(&sandbox, "cd out && capy run ../lib.capy ./../site.txt --out-dir .").succeeds();
        assert_eq!(sandbox.tree("out/.capy"), first);
        first
    });
    assert_eq!(records[0], records[1]);
    assert_snapshot!(records[0].iter().map(|(path, text)| format!("[{path}]\n{text}")).collect::<String>());
}

#[test]
fn a_file_that_is_not_the_scripts_stops_every_write() {
    let sandbox = site("new=x mine=x").with("out/mine", "by hand\n").with("other.txt", page_lines("new=y"));
    let before = sandbox.tree("");
    sandbox.run(RUN).fails();
    assert_eq!(sandbox.tree(""), before);
    assert_snapshot!(transcript(
        &sandbox,
        "capy run lib.capy site.txt --out-dir out
         capy run lib.capy site.txt --out-dir out --force && cat out/mine
         echo edit >> out/mine && capy run lib.capy site.txt --out-dir out
         capy run lib.capy site.txt --out-dir out --check
         capy run lib.capy other.txt --out-dir out
         capy run lib.capy other.txt --out-dir out --force && cat out/new out/mine
         echo x > out/mine && capy run lib.capy site.txt --out-dir out"
    ));
}

#[test]
fn an_equal_file_is_adopted_and_a_binary_or_huge_one_is_spared() {
    let sandbox = site("a=one").with("out/a", "one\n");
    sandbox.run(RUN).succeeds();
    sandbox.write("site.txt", page_lines("a=two"));
    sandbox.run(RUN).succeeds();
    assert_eq!(sandbox.read("out/a"), "two\n");

    sandbox.write("site.txt", page_lines("a=two binary=x huge=x"));
    sandbox.write("out/binary", b"\xff\xfe\0");
    fs::File::create(sandbox.path("out/huge")).unwrap().set_len(1 << 36).unwrap();
    assert!(sandbox.run(RUN).fails().contains("to spare 2 files"));
}

#[test]
fn a_file_that_is_no_longer_written_is_removed_unless_it_was_edited() {
    let sandbox = site("a=x deep/down/b=x c=x gone=x link=x");
    sandbox.run(RUN).succeeds();
    shell(&sandbox, "echo edit >> out/c && rm out/gone && ln -sf a out/link").succeeds();
    sandbox.write("site.txt", page_lines("a=x"));
    assert_snapshot!(transcript(
        &sandbox,
        "capy run lib.capy site.txt --out-dir out --check
         capy run lib.capy site.txt --out-dir out --force && ls out
         capy run lib.capy site.txt --out-dir out --check"
    ));
}

#[test]
fn a_checkout_with_crlf_is_no_edit() {
    let sandbox = site("a=one b=one c=one");
    sandbox.run(RUN).succeeds();
    sandbox.run("run lib.capy site.txt --out-dir out --check").succeeds();
    for (path, text) in sandbox.tree("") {
        sandbox.write(path, text.replace('\n', "\r\n"));
    }
    sandbox.run(&format!("{RUN} --check")).succeeds();
    sandbox.write("site.txt", page_lines("a=one b=two"));
    sandbox.run(RUN).succeeds();
    assert_eq!([sandbox.read("out/a"), sandbox.read("out/b")], ["one\r\n", "two\n"]);
    assert!(!sandbox.path("out/c").exists());

    for ending in ["\\r\\n", "\\n"] {
        sandbox.write("lib.capy", PAGES.replace("\\n", ending));
        sandbox.run(RUN).succeeds();
        assert_eq!(sandbox.read("out/b").contains('\r'), ending.contains('r'));
    }
}

#[test]
fn out_is_a_redirection_until_the_file_is_tracked() {
    let sandbox = say().with("out.txt", "by hand\n");
    sandbox.run("run lib.capy hello.txt --out out.txt").succeeds();
    assert!(!sandbox.path(".capy").exists());
    sandbox.write("out.txt", "hello\r\n");
    sandbox.run("run lib.capy hello.txt --out out.txt --check").succeeds();

    sandbox.run("run lib.capy hello.txt --out sub/out.txt --track").succeeds();
    sandbox.write("hello.txt", "say again\n");
    shell(&sandbox, "cd sub && capy run ../lib.capy ../hello.txt --out out.txt").succeeds();
    sandbox.run("build --check").succeeds();
    sandbox.write("sub/out.txt", "edited\n");
    assert!(sandbox.run("run lib.capy hello.txt --out sub/out.txt").fails().contains("has been edited"));
    assert_eq!(sandbox.run("run lib.capy hello.txt --track").code, Some(2));
}

#[test]
fn an_output_file_is_named_and_replaces_nothing() {
    let sandbox = say().with(".git/config", "kept").with("Makefile", "kept");
    shell(&sandbox, "ln -s .git door").succeeds();
    for path in [".git/config", ".GIT/hooks/x", "a/.git", "door/hook", ".capy/generated/x.files", "Makefile"] {
        sandbox.write("lib.capy", format!("output_file \"{path}\"\n{SAY}"));
        let before = sandbox.tree("");
        assert!(sandbox.run("run hello.txt").fails().contains(path));
        assert_eq!(sandbox.tree(""), before);
    }
    sandbox.write("lib.capy", format!("output_file new.txt\n{SAY}"));
    assert_eq!(sandbox.run("run hello.txt").stderr, "wrote new.txt\n");
}

#[test]
fn names_that_windows_cannot_hold_are_refused() {
    let sandbox = site("");
    for path in ["aux.py", "a/Con.cs", "NUL", "com1.tar.gz", "lpt9 .x", "a?", "a*b", "ab:c", "a.", "a /b", "GIT~1/x"] {
        sandbox.write("site.txt", format!("page \"{path}\" x"));
        assert!(sandbox.run(RUN).fails().contains("the output path"), "{path}");
    }
    sandbox.write("site.txt", page_lines("auxiliary.py=x com10=x a.con=x .gitignore=x .github/x=x"));
    sandbox.run(RUN).succeeds();
}

#[test]
fn a_starter_is_the_users_and_an_executable_can_be_run() {
    let library = "file start once\n    write \"new\"\nend\n\nfile \"${x}.sh\" executable for x in [\"go\"]\n    write \"echo ran\"\nend\n";
    let sandbox = Sandbox::new().with("lib.capy", library).with("site.txt", "");
    sandbox.run("fmt lib.capy --check").succeeds();
    sandbox.run(RUN).succeeds();
    assert_eq!([sandbox.read("out/start"), shell(&sandbox, "out/go.sh").succeeds()], ["new", "ran\n"]);

    sandbox.write("out/start", "mine");
    sandbox.run(&format!("{RUN} --check")).succeeds();
    fs::set_permissions(sandbox.path("out/go.sh"), fs::Permissions::from_mode(0o640)).unwrap();
    assert!(sandbox.run(&format!("{RUN} --check")).stdout.contains("should be executable"));
    sandbox.run(&format!("{RUN} --force")).succeeds();
    assert_eq!(sandbox.path("out/go.sh").metadata().unwrap().permissions().mode() & 0o777, 0o750);

    sandbox.write("lib.capy", "file other\nend\n");
    sandbox.run(RUN).succeeds();
    assert_eq!((sandbox.read("out/start").as_str(), sandbox.path("out/go.sh").exists()), ("mine", false));
}

#[test]
fn one_script_may_run_with_several_libraries_or_arguments() {
    let named = |name: &str| format!("file \"{name}\"\n write (arg 0)\nend\n");
    let sandbox = Sandbox::new().with("each.capy", named("${arg 0}")).with("one.capy", named("one")).with("s", "");
    for words in ["each.capy s dev", "each.capy s live", "one.capy s 1", "one.capy s 2"] {
        sandbox.run(&format!("run {words} --out-dir out")).succeeds();
    }
    assert_eq!(["dev", "live", "one"].map(|name| sandbox.read(format!("out/{name}"))), ["dev", "live", "2"]);
    assert_eq!(sandbox.run("build --check").succeeds(), "3 scripts: up to date\n");
}

#[test]
fn a_renamed_script_keeps_its_files_and_a_shared_file_stays_while_anyone_writes_it() {
    let sandbox = site("a=x both=x").with("other.txt", page_lines("b=x both=x"));
    sandbox.run(RUN).succeeds();
    shell(&sandbox, "mv site.txt moved.txt && capy run moved.txt --out-dir out && capy run other.txt --out-dir out")
        .succeeds();
    sandbox.write("lib.capy", PAGES.replace("}\\n", "}!\\n"));
    assert!(sandbox.run("build").succeeds().ends_with("2 scripts: 3 files updated\n"));
    sandbox.write("moved.txt", page_lines("a=x both=y"));
    assert!(sandbox.run("build").stderr.contains("belongs to the script `other.txt`"));
    sandbox.write("moved.txt", page_lines("a=x"));
    assert_eq!(sandbox.run("build").succeeds(), "2 scripts: up to date\n");
    assert_eq!(sandbox.read("out/both"), "x!\n");
}

#[test]
fn a_piped_script_is_not_saved_and_removes_nothing() {
    let sandbox = site("");
    for pages in ["a=hunter2 index=1", "b=x index=2"] {
        sandbox.run_with_input("run lib.capy - --out-dir out", page_lines(pages)).succeeds();
    }
    assert_eq!([sandbox.read("out/a"), sandbox.read("out/index")], ["hunter2\n", "2\n"]);
    assert!(sandbox.tree("out/.capy").values().all(|text| !text.contains("hunter2")));
    for line in ["build", "build --check"] {
        let error = sandbox.run(line).fails();
        assert!(error.contains("came through a pipe") && error.contains("no recorded script can be run"), "{error}");
    }
    sandbox.write("site.txt", page_lines("c=x"));
    sandbox.run(RUN).succeeds();
    assert_eq!(sandbox.run("build --check").succeeds(), "1 script: up to date; 1 more skipped\n");
}

#[test]
fn a_secret_among_the_arguments_is_not_recorded() {
    for secret in ["--password=hunter2", "--api-token hunter2", "DB_PASS=hunter2", "postgres://me:hunter2@db/shop"] {
        let sandbox = Sandbox::new().with("lib.capy", "file \"${arg 0}\"\n write (arg 1)\nend\n").with("s", "");
        for name in ["dev", "live"] {
            let ran = sandbox.run(&format!("run lib.capy s --out-dir out -- {name} {secret} --port 80"));
            assert!(ran.code == Some(0) && ran.stderr.contains("looks like a secret"), "{ran}");
        }
        let records: String = sandbox.tree("out/.capy").into_values().collect();
        assert!(!records.contains("hunter2") && records.contains(r#""[not recorded]" "--port" "80""#), "{records}");
        let before = sandbox.tree("");
        assert!(sandbox.run("build").fails().contains("was not recorded"));
        assert_eq!(sandbox.tree(""), before);
    }
}

#[test]
fn a_file_with_the_same_data_is_said_to_have_it() {
    let sandbox = Sandbox::new().with("lib.capy", "extension yaml\nallow document\n");
    let sandbox = sandbox.with("a.yaml", "# Mine.\r\nb: 'x'\r\na: [1]\r\n---\r\nc: 2\r\n");
    for (script, is_same) in [("document {c: 2}\ndocument {a: [1], b: x}", true), ("document {a: [1], b: x}", false)] {
        let error = sandbox.run_with_input("run lib.capy - --out a.yaml --track", script).fails();
        assert_eq!([error.contains("holds the same data"), !error.contains("is lost")], [is_same; 2], "{error}");
    }
}

#[test]
fn a_document_is_written_in_the_notation_that_its_file_names() {
    let sandbox = Sandbox::new().with("lib.capy", "extension yaml\nallow document\n");
    sandbox.write("s", r#"document {a: [1.10, null, "no", "007", {}], b: null, "200": "x\ny"}"#);
    sandbox.run("run lib.capy s --out a.json --track").succeeds();
    let json: serde_json::Value = serde_json::from_str(&sandbox.read("a.json")).unwrap();
    assert_eq!(json, serde_json::json!({"a": [1.1, null, "no", "007", {}], "b": null, "200": "x\ny"}));
    sandbox.run("build --check").succeeds();
    assert!(sandbox.run("run lib.capy s --out a.toml").fails().contains("null"));

    sandbox.write("s", "document {a: 1}\ndocument {a: 2}");
    assert!(sandbox.run("run lib.capy s --out b.json").fails().contains("makes 2 documents"));
    assert!(!sandbox.path("a.toml").exists() && !sandbox.path("b.json").exists());
}

#[test]
fn a_destination_that_does_less_than_it_says_gets_a_warning() {
    let sandbox = say();
    let warning = |options: &str| sandbox.run(&format!("run hello.txt {options}")).stderr;
    assert!(warning("--out a.html").contains("nothing is escaped in `a.html`"));
    assert!(warning("--out-dir www").contains("--out-dir gets nothing"));
    assert_eq!(warning("--out a.txt"), "");
    for line in ["extension html", "escape none"] {
        sandbox.write("lib.capy", format!("{line}\n{SAY}"));
        assert_eq!(warning("--out a.html"), "");
    }
}

#[test]
fn of_two_scripts_that_write_the_same_files_at_once_exactly_one_succeeds() {
    let pages = |text: &str| page_lines(&(0..200).map(|page| format!("{page}={text} ")).collect::<String>());
    for _ in 0..5 {
        let sandbox = site("").with("one", pages("one")).with("two", pages("two"));
        let start =
            |script| sandbox.capy(["run", "lib.capy", script, "--out-dir", "out"]).stderr(Stdio::null()).spawn();
        let succeeded = ["one", "two"].map(start).map(|child| child.unwrap().wait().unwrap().success());
        assert_ne!(succeeded[0], succeeded[1]);
        let winner = if succeeded[0] { "one\n" } else { "two\n" };
        assert!((0..200).all(|page| sandbox.read(format!("out/{page}")) == winner));
        assert_eq!(sandbox.run("build --check").succeeds(), "1 script: up to date\n");
    }
}

#[test]
fn writers_of_different_files_lose_none_of_each_others_records() {
    let sandbox = site("");
    let start = |number| {
        sandbox.write(format!("{number}.txt"), page_lines(&format!("{number}=x shared=x")));
        sandbox.capy(["run", &format!("{number}.txt"), "--out-dir", "out"]).spawn().unwrap()
    };
    let children: Vec<_> = (0..8).map(start).collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(sandbox.run("build --check").succeeds(), "8 scripts: up to date\n");
}

#[test]
fn after_a_kill_between_files_any_version_of_the_script_can_run() {
    let sandbox = site("a=old b=old c=old left=old");
    sandbox.run(RUN).succeeds();
    // A limit on file size kills the process at the large file.
    sandbox.write("site.txt", page_lines(&format!("a=new added=new b={} c=new", "new".repeat(10_000))));
    assert_eq!(shell(&sandbox, &format!("ulimit -c 0; ulimit -f 8; exec capy {RUN}")).code, None);
    assert_eq!(
        ["a", "added", "b", "c"].map(|name| sandbox.read(format!("out/{name}"))),
        ["new\n", "new\n", "old\n", "old\n"]
    );

    sandbox.write("site.txt", page_lines("a=third b=third c=third"));
    sandbox.run(RUN).succeeds();
    assert_eq!(shell(&sandbox, "cat out/*").succeeds(), "third\n".repeat(3));
    sandbox.write("out/a", "old\n");
    assert!(sandbox.run(RUN).fails().contains("has been edited"));
}

#[test]
fn the_run_after_a_kill_removes_its_temporary_file_and_no_other() {
    let name = |folder: &str, digit: u8| format!("{folder}/0000000{digit}-aaaa-4aaa-8aaa-aaaaaaaaaaaa");
    let large = "new".repeat(10_000);
    let sandbox = site("a=old");
    sandbox.run(RUN).succeeds();
    sandbox.write("site.txt", page_lines(&format!("a={large}")));
    assert_eq!(shell(&sandbox, &format!("ulimit -c 0; ulimit -f 8; exec capy {RUN}")).code, None);
    // As a kill leaves them just before a rename, or in the midst of writing where files cannot be nameless.
    let litter = [(name("out", 0), format!("{large}\n")), (name("out", 1), "newn".into())];
    let litter = [&litter[..], &[(name("out/.capy/generated", 2), "# What".into())]].concat();
    let others = [(name("out", 3), "mine".to_owned()), (name("out", 4), String::new())];
    litter.iter().chain(&others).for_each(|(path, text)| sandbox.write(path, text));

    sandbox.run("build --check");
    assert!(litter.iter().all(|(path, _)| sandbox.path(path).exists()));
    sandbox.run("build").succeeds();
    assert!(litter.iter().all(|(path, _)| !sandbox.path(path).exists()));
    assert!(others.iter().all(|(path, text)| sandbox.read(path) == *text));
}
