//! Open holes, and the `sealed` directive that allows none but those it names.

use capy::{Code, Library, Severity};

use super::{load, one_function, open_captures};

const GROUP: &str = "group_open \"(\"\ngroup_close \")\"";
const NONE: [&str; 0] = [];

#[test]
fn a_hole_is_open_where_the_library_asks_for_code() {
    for (extension, kind, template) in [
        ("sql", "expr", "where ${x}"),
        ("sh", "tail", "${x}"),
        ("py", GROUP, "print(${upper x})"),
        ("html", "expr", "<p>${x}</p>"),
        ("html", "tail", "<script>${x}</script>"),
        ("yaml", "tail", "${x}"),
        ("md", "tail", "# ${x}"),
        ("ini", "any", "k=${x}"),
        ("rb", "string", "puts ${x}"),
    ] {
        let library = one_function(extension, kind, template);
        assert_eq!(open_captures(&library), ["x"], "{library}");
        let error = Library::new(format!("{library}sealed")).unwrap_err();
        assert_eq!(error.diagnostics()[0].code, Code::OpenHole);
        assert!(error.to_string().contains("`sealed except f.x`"), "{error}");
        let holes = load(&format!("{library}sealed except f.x")).open_holes();
        assert_eq!((holes[0].name.as_str(), holes[0].waived), ("f.x", true));
    }
}

#[test]
fn text_is_no_open_hole() {
    for (extension, kind, template) in [
        ("sql", "any", "${x} '${x}' -- ${x}"),
        ("sql", "expr", "'${x}' ${sqlString x} /* ${x} */"),
        ("sh", "tail", "echo \"${x}\" ${shellQuote x}"),
        ("html", "tail", "<p title=\"${x}\">${x}</p>"),
        ("yaml", "tail", "k: ${x}"),
        ("py", "tail", "${len x} ${snakeCase x} ${safe \"x\"}"),
        ("ini", "any", "k=${toJSON x}"),
        ("ini", "pattern \"^[a-z]+$\"", "k=${x}"),
    ] {
        let library = one_function(extension, kind, template);
        assert_eq!(open_captures(&library), NONE, "{library}");
        load(&(library + "sealed"));
    }
}

#[test]
fn safe_a_verbatim_body_and_define_are_open() {
    let library = "extension sh\nallow define\nfunction end\nend\nfunction raw\n block_verbatim end\n write body\nend\n\
                   macro trust v\n write (safe v)\nend\nfunction f\n arg capture x any\n write (trust x)\nend\n";
    let names: Vec<_> = load(library).open_holes().into_iter().map(|hole| hole.name).collect();
    assert_eq!(names, ["raw.body", "trust.safe", "define"]);
    assert_eq!(Library::new(format!("{library}sealed except raw.body")).unwrap_err().diagnostics().len(), 2);
    let waived = load(&format!("{library}sealed except raw.body trust.safe define"));
    assert_eq!(waived.run("raw\n  a | b\nend\nf \"c; d\"").unwrap(), "a | b\nc; d");
    let error = Library::new(format!("{library}sealed except raw.body trust.safe define f.y")).unwrap_err();
    assert!(error.to_string().contains("names no open hole"), "{error}");
}

#[test]
fn code_that_is_handed_on_is_listed_and_in_a_sealed_library_is_text() {
    let library = "extension sql\nfunction f\n  arg capture test tail\n  set context.test test\nend\nfile_template\n  write `where ${context.test}`\nend\n";
    let holes = load(library).open_holes();
    let json = serde_json::to_value(&holes).unwrap();
    assert_eq!((&json[0]["position"]["line"], &json[0]["name"]), (&3.into(), &"f.test".into()));
    assert_eq!(holes[0].to_diagnostic().severity, Severity::Warning);
    assert_eq!(load(library).run("f a or b").unwrap(), "where a or b");
    let sealed = load(&format!("{library}sealed"));
    assert_eq!(sealed.run("f a").unwrap(), "where a");
    insta::assert_snapshot!(sealed.run("f a or b").unwrap_err());
}

#[test]
fn an_output_that_is_not_escaped_is_named() {
    let unescaped = |library: &str| load(library).unescaped();
    assert_eq!(unescaped("extension ini"), ["nothing is escaped in the output: Capy does not know the kind `ini`"]);
    assert_eq!(
        unescaped("extension sql\nescape none"),
        ["nothing is escaped in the output: the library has `escape none`"]
    );
    assert_eq!(unescaped("extension txt\nescape sh"), NONE);
    let files = "file a.rb\n write body\nend\nfile a.py\n write body\nend\nfile fixed.txt\n write \"x\"\nend\nfile bin/run\n write `#!/bin/sh\n${body}`\nend";
    assert_eq!(unescaped(files), ["nothing is escaped in file `a.rb`: Capy does not know its kind"]);
}

#[test]
fn words_may_stand_in_quotes_of_an_unknown_kind() {
    let run = |template: &str, script: &str| load(&(one_function("ini", "any", template) + "sealed")).run(script);
    assert_eq!(run("k=\"a=${x}\"", "f \"hi there\"").unwrap().trim_end(), "k=\"a=hi there\"");
    for (template, text) in
        [("k=\"${x}\"", "a $b"), ("k=\"${x}\"", "a\\nb"), ("it's ${x}, isn't it", "a b"), ("k=\"${x}", "a b")]
    {
        let error = run(template, &format!("f \"{text}\"")).unwrap_err().to_string();
        assert!(error.contains("the directive `escape KIND`"), "{error}");
    }
}
