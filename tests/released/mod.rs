//! What users have kept from release 0.1.0: its bundled libraries, each with one example and the output that it gave.

use std::path::Path;

use capy::Library;

use crate::support::Sandbox;

const LIBRARIES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/libraries");

fn run(library: &str, script: &str) -> String {
    let text = std::fs::read_to_string(Path::new(LIBRARIES).join(library).join("lib.capy")).unwrap();
    Library::new(text).unwrap().run(script).unwrap()
}

#[test]
fn each_library_still_writes_its_example() {
    let folders: Vec<_> = std::fs::read_dir(LIBRARIES).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(folders.len(), 8);
    for folder in folders {
        let tested = Sandbox::new().capy([Path::new("test"), &folder.join("lib.capy")]).output().unwrap();
        assert!(tested.status.success(), "{}: {tested:?}", folder.display());
    }
}

#[test]
fn a_library_that_decodes_words_itself_decodes_nothing_twice() {
    for (typed, written) in [
        (r#""C:\\new\\table""#, r#""C:\\new\\table""#),
        (r#""a\nb""#, r#""a\nb""#),
        (r#""\"both\"""#, r#""\"both\"""#),
        (r#"'"both"'"#, r#""\"both\"""#),
        (r"C:\new", r#""C:\\new""#),
        (r"App\Models\User", r#""App\\Models\\User""#),
    ] {
        let output = run("compose", &format!("service web nginx:1.27\n  env M={typed}\n"));
        assert!(output.contains(&format!(" M: {written}\n")), "{typed}: {output}");
    }
}

/// One is a script with an include, an import and a variable, written with `out`; the other a typed call.
#[test]
fn its_run_records_replay() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/runs")).unwrap();
    let records: Vec<_> = folder.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    assert_eq!(records.len(), 2);
    for record in records {
        assert_eq!(capy::mcp::replay(&record).unwrap(), [], "{}", record.display());
    }
}
