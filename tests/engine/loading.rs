//! Libraries that are small to send and costly to load or to describe. Each is so large that work which grows faster
//! than the text would never end.

use std::cell::Cell;
use std::sync::Arc;

use capy::{Cancel, Code, Error, GrammarFormat, Library, Limits};

#[track_caller]
fn assert_refused(loaded: Result<Library, Error>, code: Code, words: &str) {
    let error = loaded.unwrap_err();
    assert!(error.has(code) && error.to_string().contains(words), "{error}");
}

fn numbered(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

fn patterned(name: &str, pattern: &str) -> String {
    format!("type {name}\n pattern {pattern:?}\nend\n")
}

#[test]
fn a_pattern_pays_for_its_classes_before_they_are_worked_out() {
    for class in [r"\p{Any}", r"\P{Any}", r"[\x00-\x{10FFFF}]", r"[a\D]", r"[a[:^alpha:]]", r"[a\P{Greek}]"] {
        let pattern = format!("(?i){}", class.repeat(3_000));
        assert_refused(Library::new(patterned("T", &pattern)), Code::Declaration, "limit of work");
    }
    let refused_patterns = numbered(100, |n| patterned(&format!("T{n}"), &r"\pL".repeat(7_000)));
    assert_refused(Library::new(refused_patterns), Code::Limit, "steps");

    let computed = Library::new("function go\n arg capture it string\n write (regex_match \"a\" it)\nend").unwrap();
    assert!(
        computed.run(format!("go \"{}\"", r"(?i)\\p{Any}".repeat(5_000))).unwrap_err().to_string().contains("limit")
    );
    assert_eq!(computed.run(r#"go "(?i)^[\\pL\\pN]\\p{Lu}*[\\s\\S]*$""#).unwrap(), "true");
}

fn function(statements: &str) -> String {
    format!("function f\n{statements}\nend\n")
}

#[test]
fn no_unclosed_bracket_is_read_twice() {
    let openers =
        ["[", "(", "{a: ", "a[", "[a - ", "[a -", "(f a ", "(a | f ", "[a ? ", "[for x in ", "[not ", "\"${", "a, "];
    for (first, second) in openers.iter().flat_map(|first| openers.map(|second| (first, second))) {
        let deep = function(&format!("write {}", format!("{first}{second}").repeat(40)));
        assert!(Library::new(deep).is_err(), "{first}{second}");
    }
}

#[test]
fn text_that_opens_and_never_closes_is_read_once() {
    for unit in ["\\`", "\\\"", "\\'"] {
        Library::new(format!("command x\n{}\nend\n", unit.repeat(100_000))).unwrap();
    }
    assert!(Library::new(function(&format!("write [{}]", "`${f '` ".repeat(20_000)))).is_err());
    let contexts = "context\na [\na [\n".repeat(30) + &"a\n".repeat(5_000);
    assert_refused(Library::new(contexts), Code::Syntax, "");
}

#[test]
fn a_statement_that_is_too_long_or_too_dense_is_refused() {
    let long = "x".repeat(1 << 20);
    for statement in [
        format!("write `{long}`"),
        format!("template\n{long}\nend"),
        format!("write [\n{}]", format!("`{}`\n", &long[..999]).repeat(1_100)),
    ] {
        assert_refused(Library::new(function(&statement)), Code::Limit, "this statement goes on");
    }
    let limits = Limits { memory_bytes: 256 << 20, ..Limits::default() };
    assert_eq!(
        Library::builder().limits(limits).load(function(&format!("write `{long}`"))).unwrap().run("f").unwrap(),
        long
    );

    let sum = format!("write a{}\n", "+a".repeat(20_000));
    assert_eq!(Library::new(function(&format!("let a = 1\n{sum}"))).unwrap().run("f").unwrap(), "20001");
    assert_refused(Library::new(function(&format!("let a = 1\n{}", sum.repeat(40)))), Code::Limit, "the library");
}

#[test]
fn low_limits_on_runs_refuse_no_library() {
    let limits = Limits { steps: 50, memory_bytes: 4096, ..Limits::default() };
    let text = numbered(500, |n| format!("function f{n}\n write {n}\nend\n"));
    assert_eq!(Library::builder().limits(limits).load(text).unwrap().run("f7").unwrap(), "7");
}

#[test]
fn parsing_and_describing_can_be_cancelled() {
    let cancel = Cancel::default();
    cancel.cancel();
    // Only a parser that has read to the end knows that this is broken.
    let error = Library::builder().cancel(cancel.clone()).load(function("write 1") + "write (").unwrap_err();
    assert!(error.has(Code::Cancelled) && !error.has(Code::Syntax), "{error}");

    let library = Library::new(function("write 1")).unwrap();
    assert_eq!(library.job().report().unwrap().functions, ["f"]);
    assert!(library.job().cancel(cancel).report().unwrap_err().has(Code::Cancelled));
}

#[test]
fn options_that_many_functions_share_are_described_once() {
    let options = numbered(30_000, |n| format!(" o{n}"));
    let text = format!("type T\n options{options}\nend\n")
        + &numbered(3_000, |n| format!("function f{n} x:T\n write x\nend\n"));
    let library = Library::new(&text).unwrap();
    let functions = library.describe().functions;
    assert!(Arc::ptr_eq(&functions[0].inputs[0].options, &functions[2_999].inputs[0].options));
    for description in [library.report().reference, library.markdown(), library.grammar(GrammarFormat::Gbnf).unwrap()] {
        assert!(description.len() < 4 * text.len());
    }
}

#[test]
fn what_a_description_would_repeat_is_paid_for_at_load() {
    let long = "x".repeat(100_000);
    let derived = numbered(1_000, |n| format!("type D{n} = T\n"));
    for text in [
        format!("type T\n options{}\nend\n{derived}", numbered(10_000, |n| format!(" o{n}"))),
        format!("type T\n description {long}\nend\n") + &numbered(1_000, |n| format!("function f{n} x:T\nend\n")),
        format!("function stop\n arg literal {long}\nend\n")
            + &numbered(1_000, |n| format!("function f{n}\n block_closer stop\nend\n")),
        format!("function up\n arg literal {long}\n block_dedent\nend\n")
            + &numbered(1_000, |n| format!("function f{n} within up\nend\n")),
    ] {
        assert_refused(Library::new(text), Code::Limit, "its description");
    }
}

#[test]
fn a_list_that_has_doubled_is_refused_before_it_is_written() {
    let start = "context\n l [1]\nend\nfunction go\n set context.l [context.l context.l]\nend\n";
    for statement in
        ["write (toJSON context.l)", "write (toYAML {a: context.l})", "write context.l", "emit {a: context.l}"]
    {
        let library = Library::new(format!("extension yaml\n{start}function out\n {statement}\nend\n")).unwrap();
        let steps = Cell::new(0);
        let error = library.job().progress(|so_far| steps.set(so_far)).run("go\n".repeat(60) + "out").unwrap_err();
        assert!(error.has(Code::Limit) && steps.get() < 20_000, "{statement}: {error} after {}", steps.get());
    }
}

#[test]
fn a_hole_is_completed_among_many_functions() {
    let text = numbered(20_000, |n| format!("function f{n} item:int\n write `${{item}}`\nend\n"));
    let offset = text.rfind("tem}").unwrap();
    let library = Library::new(&text).ok();
    let suggested = capy::outline::LibraryOutline::new(text.into(), library).suggest(offset);
    assert!(suggested.items.iter().any(|item| item.text == "item"));
}
