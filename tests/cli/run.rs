//! `capy run` and `capy check`.

use insta::assert_snapshot;

use super::{PAGES, SAY, say, transcript};
use crate::support::Sandbox;

#[test]
fn reads_from_files_and_standard_input() {
    let sandbox = say().with("args.capy", "function show\n    write (args)\n    write \"\\n\"\nend\n");
    assert_snapshot!(transcript(
        &sandbox,
        "capy run lib.capy hello.txt
         echo 'say piped' | capy run . -
         echo show | capy --classic run args.capy - one -2 --max-steps 1000 -- --three"
    ));
}

#[test]
fn chooses_where_the_output_goes() {
    let sandbox = say().with("named.capy", format!("output_file gen/named.txt\n{SAY}"));
    let sandbox = sandbox.with("pages.capy", PAGES).with("site.txt", "page \"a.txt\" A\npage \"sub/b.txt\" B\n");
    assert_snapshot!(transcript(
        &sandbox,
        "capy run lib.capy hello.txt --out new/out.txt && cat new/out.txt
         capy run named.capy hello.txt && cat gen/named.txt
         capy run named.capy hello.txt --out -
         echo before > log && capy run lib.capy hello.txt --out /dev/stdout >> log && cat log
         capy run lib.capy hello.txt --out /dev/null && test -c /dev/null
         capy run pages.capy site.txt
         capy run pages.capy site.txt --out-dir www --out unused && cat www/a.txt www/sub/b.txt"
    ));
}

#[test]
fn check_compares_and_writes_nothing() {
    assert_snapshot!(transcript(
        &say(),
        "capy run lib.capy hello.txt --check
         capy run lib.capy hello.txt --out out.txt --check
         capy run lib.capy hello.txt --out out.txt && capy run lib.capy hello.txt --out out.txt --check
         echo 'say world' >> hello.txt && capy run lib.capy hello.txt --out out.txt --check
         cat out.txt"
    ));
}

#[test]
fn wrong_usage_exits_2_and_bad_input_1() {
    let sandbox = say().with("../alone.unheard", "say hi\n");
    assert_snapshot!(transcript(
        &sandbox,
        "capy run lib.capy
         capy run ../alone.unheard
         capy run lib.capy - --watch
         capy run lib.capy hello.txt --max-script lots
         capy run lib.capy absent.txt
         capy run absent.capy hello.txt
         capy run lib.capy ."
    ));
}

#[test]
fn each_limit_has_its_option() {
    let sandbox = say().with("long.txt", "say many words\n".repeat(10_000));
    for limit in ["--max-library=10", "--max-script=1K", "--max-memory=1KiB", "--max-steps=10"] {
        let error = sandbox.run(&format!("run lib.capy long.txt {limit}")).fails();
        assert!(error.contains(limit.split_once('=').unwrap().0), "{error}");
    }
    sandbox.write("wrong.txt", "shout\n".repeat(30));
    assert_eq!(sandbox.run("run lib.capy wrong.txt --max-errors 2 --message-format short").fails().lines().count(), 3);
}

#[test]
fn messages_come_in_three_formats() {
    let sandbox = say().with("wrong.txt", "say hello\nsai again\n");
    let error = |format: &str| sandbox.run(&format!("run lib.capy wrong.txt --message-format {format}")).fails();
    assert!(error("human").contains("sai again"));
    assert!(error("short").starts_with("wrong.txt:2:1: error: "));
    let json: serde_json::Value = serde_json::from_str(&error("json")).unwrap();
    assert_eq!((&json["code"], &json["labels"][0]["line"]), (&"no-match".into(), &2.into()));
}

#[test]
fn imports_and_includes_stay_in_the_workspace() {
    let includes = format!("preprocess\n    include @use\nend\n{SAY}");
    let sandbox = Sandbox::new().with("lib.capy", includes).with("../secret.txt", "say SECRET\n");
    super::shell(&sandbox, "ln -s ../secret.txt link.txt && mkfifo pipe.txt").succeeds();
    for path in ["../secret.txt", "link.txt", "pipe.txt", sandbox.path("../secret.txt").to_str().unwrap()] {
        sandbox.write("importer.capy", format!("import \"{path}\"\n"));
        sandbox.write("reader.capy", format!("file_template\n    write (read_file \"{path}\")\nend\n"));
        for (library, script) in
            [("lib.capy", format!("@use \"{path}\"")), ("importer.capy", "".into()), ("reader.capy", "".into())]
        {
            let error = sandbox.run_with_input(&format!("run --allow-read . {library} -"), script).fails();
            assert!(error.contains(path) && !error.contains("SECRET"), "{error}");
        }
    }
}

#[test]
fn check_lists_what_a_library_defines() {
    let library =
        "type Level\n    options low high\nend\nfunction alarm\n    arg capture level Level\n    write level\nend\n";
    let sandbox = Sandbox::new().with("lib.capy", library).with("fire.txt", "alarm high\n");
    assert_snapshot!(transcript(&sandbox, "capy check lib.capy\ncapy check lib.capy fire.txt\ncapy check fire.txt"));
}

#[test]
fn check_reports_on_every_script() {
    let sandbox = say()
        .with("a.txt", "one\n")
        .with("b.txt", "say\n")
        .with("fails.capy", "function one\n    error \"ran\"\nend\n");
    let errors = sandbox.run("check lib.capy a.txt hello.txt b.txt").fails();
    assert!(errors.contains("a.txt:1") && errors.contains("b.txt:1"), "{errors}");
    assert!(sandbox.run("check fails.capy a.txt").fails().contains("ran"));
}

#[test]
fn check_json_is_the_report() {
    let sandbox = say().with("broken.capy", "function\n");
    let parse = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    let report = parse(&sandbox.run("check lib.capy --json").succeeds());
    assert_eq!((&report["valid"], &report["functions"]), (&true.into(), &["say"].into()));
    let broken = sandbox.run("check broken.capy --json");
    assert_eq!((broken.code, &parse(&broken.stdout)["valid"]), (Some(1), &false.into()));
}
