//! Each kind of diagnostic, as a person or a model reads it.

use capy::{Library, Limits, Source};

const SCHEMA: &str = r##"
comments
    line "#"
end
# Lower-case letters, digits and `_`.
type Name
    pattern "^[a-z][a-z0-9_]*$"
    declares table
end
type Table
    refers table
end
type Kind
    options text integer
end
type Size
    base int
    min 1
end
function table
    arg capture name Name
    within top
    block_closer end
end
function column
    arg capture name ident
    arg capture kind Kind
    arg option size Size
    arg option references Table
    arg flag unique
    within table
end
function note
    arg capture text string
    once
end
function seed
    arg capture rows any
    write (100 / len rows)
end
function end
end
"##;

fn report(library: &str, script: &str) -> String {
    let library = Library::new(Source::new("lib.capy", library));
    library.and_then(|library| library.job().run(Source::new("app.script", script))).unwrap_err().to_string()
}

macro_rules! snapshots {
    ($($name:ident: $library:expr, $script:expr;)*) => {$(
        #[test]
        fn $name() {
            insta::assert_snapshot!(report($library, $script));
        }
    )*};
}

snapshots! {
    unknown_statement: SCHEMA, "table users\n    colum id integer\nend\n";
    misspelt_header_is_one_error: SCHEMA, "tabel users\n    column id integer\nend\n";
    wrong_captures: SCHEMA, "table users\n    column id\n    column 5 text\n    column a text uniqe\n    column b text size=x\nend\n";
    failed_checks: SCHEMA, "table Users\n    column id integr size=0 references=Users\nend\n";
    names: SCHEMA, "table users\n    column a text references=user\nend\ntable users\nend\n";
    placement: SCHEMA, "column id text\nnote \"a\"\nnote \"b\"\n";
    blocks: SCHEMA, "end\ntable a\n    column id text\ntable b\nend now\n";
    tokens: SCHEMA, "note \"open\nnote \u{1}\nseed [1, 2 +]\nseed `never\n";
    pasted_text: SCHEMA, "```text\nnote \u{201c}curly\u{201d}\nnote\u{a0}\"x\"\n```\n";
        carriage_returns: "# A comment.\rfunction a\rend\r", "";
        no_break_spaces: "function a\n    arg capture\u{a0}x int\n    arg capture y no\u{a0}type\nend\n", "";
    classic_hints: SCHEMA, "note title\ndefine extra\n";
    run_error: SCHEMA, "seed [1]\nseed []\n";
    value_error: SCHEMA, "seed 1 / 0\n";
    nesting: SCHEMA, &format!("seed {}\nnote 1\n", "[".repeat(65));
    library_syntax: "extention html\nfunction a\n    arg capture\n    write upper(x)\n    write `${1 +} ${}`\n    if a && b\n    end\n    priority 1\nend\nfunction b\n    write \"open\n", "";
    library_names: "function a\n    arg capture name strng\n    block_closer end\n    write `${nam} ${uper name} ${eq 1 2}`\nend\n", "";
    library_declarations: "type T\n    pattern \"(\"\nend\nfunction a\n    arg capture x int default 1\n    arg capture y int\n    arg capture x a\n    set x 1\nend\nfunction a2\n    bare\n    arg capture x a2\nend\nfunction a2\nend\n", "";
    library_arguments: "function a\n    write (indent body)\n    write (join \",\" \"x\")\n    write (\"a\" + 1)\n    for x in 3\n    end\nend\n", "";
    import_without_a_workspace: "import \"other.capy\"\n", "";
    host_without_a_grant: "function a\n    write (env \"HOME\")\nend\n", "a";
    output_path: "file \"../x\"\nend\n", "";
}

#[test]
fn limit() {
    let library = Library::builder().limits(Limits { memory_bytes: 4096, ..Limits::default() });
    let library = library.load("function a\n    write (indent 5000 \"x\")\nend\n").unwrap();
    insta::assert_snapshot!(library.run("a").unwrap_err());
}

#[test]
fn inputs() {
    let inputs = serde_json::json!({"nam": "users", "body": 3});
    let error = Library::new(SCHEMA).unwrap().job().call("table", inputs.as_object().unwrap()).unwrap_err();
    insta::assert_snapshot!(error);
}

#[test]
fn encoding() {
    insta::assert_snapshot!(Source::from_bytes("app.script", b"note \"caf\xe9\"".to_vec()).unwrap_err());
}

#[test]
fn errors_past_the_limit_are_counted() {
    let error = Library::new(SCHEMA).unwrap().run("x\n".repeat(23)).unwrap_err();
    assert_eq!((error.diagnostics().len(), error.omitted()), (20, 3));
    assert!(error.to_string().ends_with("and 3 more errors"), "{error}");
}

#[test]
fn pasted_characters_that_match_are_kept_with_a_warning() {
    let library = Library::new("function say\n    arg capture text any\n    write text\nend\n").unwrap();
    let output = library
        .job()
        .run("say \u{201c}hi\u{201d}\nsay a\u{a0}b\nsay \"\u{201c}c\u{a0}\u{201d}\"\nsay it\u{2019}s")
        .unwrap();
    assert_eq!(output.main.unwrap(), "\u{201c}hi\u{201d}a\u{a0}b\u{201c}c\u{a0}\u{201d}it\u{2019}s");
    insta::assert_snapshot!(
        output.warnings.iter().map(|warning| warning.render(capy::Style::Plain)).collect::<String>()
    );
}
