//! Each lint, and the look-alikes that it must leave alone.

use super::{load, one_function};

const NONE: [&str; 0] = [];

#[track_caller]
fn lints(library: &str) -> Vec<String> {
    load(library).warnings().into_iter().map(|warning| warning.message).collect()
}

/// Whether `b` is said to lose to `a`, when both start with `go` and have these further header lines.
#[track_caller]
fn is_shadowed(a: &str, b: &str) -> bool {
    let function =
        |name: &str, lines: &str| format!("function {name}\narg literal go\n{}\nend\n", lines.replace("; ", "\n"));
    let others = "type low\n pattern \"^[a-z]+$\"\nend\nfunction end\nend\nfunction box\n block_dedent\nend\n";
    lints(&format!("{others}{}{}", function("a", a), function("b", b))) == ["function `b` can never win against `a`"]
}

#[test]
fn a_function_that_can_never_win() {
    let shadowed = [
        ("", ""),
        ("arg capture x ident", "arg capture y ident"),
        ("arg capture x low", "arg capture y ident"),
        ("arg capture x float", "arg capture y int"),
        ("arg capture x any", "arg capture y string"),
        ("arg capture x int default 1", ""),
        ("arg capture x tail; priority 1", "arg literal to; arg capture y int"),
        ("", "within box"),
        ("", "block_closer end"),
        ("block_closer end", "block_closer end"),
        ("arg flag f", "arg flag f"),
    ];
    for (a, b) in shadowed {
        assert!(is_shadowed(a, b), "{a} | {b}");
    }
    let reachable = [
        ("arg capture x int", "arg capture y float"),
        ("arg capture x int", "arg capture y string"),
        ("arg capture x int", "arg capture y int default 1"),
        ("arg capture x int", "arg capture y int; arg capture z int"),
        ("arg capture x tail", "arg literal to"),
        ("arg capture x tail", ""),
        ("within box", ""),
        ("within box", "within top"),
        ("block_closer end", ""),
        ("when_not_followed_by indent", "block_dedent"),
        ("", "arg flag f"),
        ("", "fragment"),
    ];
    for (a, b) in reachable {
        assert!(!is_shadowed(a, b), "{a} | {b}");
    }
}

#[test]
fn a_capture_that_is_never_used() {
    let library = |lines: &str, rest: &str| format!("function f\n{lines}\n write body\nend\n{rest}");
    assert_eq!(lints(&library("arg capture x ident", "")), ["function `f`: the capture `x` is never used"]);
    assert_eq!(lints(&library("arg flag x", "file_template\n write body\n write (len children)\nend")).len(), 1);
    let used = [
        ("arg capture _x ident", ""),
        ("arg capture x ident\n block_close_seq \"/\" x", ""),
        ("arg capture x name", "type name\n declares thing\nend"),
        ("arg capture x g", "function g\n set context.seen true\nend"),
        ("arg capture x ident\n block_dedent", "function g\n write parent.x\nend"),
        ("arg capture x ident", "file_template\n write body\n write (len (sortBy \"x\" children))\nend"),
        ("arg capture x ident", "file_template\n write body\n write (toJSON children)\nend"),
        ("", "function skip\n arg capture rest tail\nend"),
    ];
    for (lines, rest) in used {
        assert_eq!(lints(&library(lines, rest)), NONE, "{lines} | {rest}");
    }
}

#[test]
fn a_context_key_that_is_never_written() {
    let library =
        |store: &str, read: &str| format!("context\n db {{port: 1}}\nend\nfunction f\n {store}\n write {read}\nend");
    let warnings = load(&library("append context.tables 1", "context.tabels")).warnings();
    assert_eq!(warnings[0].message, "function `f`: the context key `tabels` is read but never written");
    assert_eq!(warnings[0].help.as_deref(), Some("did you mean `tables`?"));
    assert_eq!(lints(&library("delete context.a", "context.a.b")).len(), 1);
    assert_eq!(lints(&library("", "context.db.prot")).len(), 1);
    assert_eq!(lints(&library("", "context.db.port")), NONE);
    assert_eq!(lints(&library("set context[line] 1", "context.a")), NONE);
    assert_eq!(lints(&library("merge context.db {host: 1}", "context.db.host")), NONE);
}

#[test]
fn an_any_capture_written_bare_into_code() {
    let warnings = load(&one_function("py", "any", "print(${x})")).warnings();
    assert!(warnings[0].message.contains("`x`") && warnings[0].help.as_ref().unwrap().contains("`expr`"));
    for (extension, kind, template) in [
        ("py", "expr", "${x}"),
        ("py", "any", "${toPyLit x} '${x}' # ${x}"),
        ("html", "any", "${x}"),
        ("md", "any", "${x}"),
    ] {
        assert_eq!(lints(&one_function(extension, kind, template)), NONE, "{extension}: {template}");
    }
}

#[test]
fn an_example_that_the_library_refuses() {
    let warnings =
        |example| capy::Library::new(format!("example\n  {example}\nend\nfunction go\nend")).unwrap().warnings();
    assert!(warnings("go").is_empty());
    assert_eq!(warnings("stop")[0].message, "the example is refused: unknown statement `stop`");
}

#[test]
fn a_field_that_no_parent_has() {
    let reading = |within: &str, path: &str| {
        let blocks = "function a x:word block_optional\n write x + body\nend\nfunction b y:word block_optional\n write y + body\nend";
        lints(&format!("{blocks}\nfunction c {within}\n write \"${{{path}}}\"\nend"))
    };
    assert_eq!(reading("within a", "parent.y"), ["function `c`: no block around it has a capture `y`"]);
    assert_eq!(reading("", "parent.parent.z"), ["function `c`: no block around it has a capture `z`"]);
    for (within, path) in
        [("within a b", "parent.y"), ("", "parent.x"), ("within a", "parent.parent.y"), ("within a", "parent.function")]
    {
        assert_eq!(reading(within, path), NONE, "{within}: {path}");
    }
}

#[test]
fn a_default_for_a_function() {
    let library = "function g fragment\nend\nfunction f\n arg capture a g default 3\n write a\nend";
    assert_eq!(lints(library), ["in function `f`: arg `a`: a `default` does nothing where the type is a function"]);
}
