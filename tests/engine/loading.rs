//! Libraries that are small to send and costly to load or to describe. Each is so large that work which grows faster
//! than the text would never end.

use capy::{Code, Error, Library};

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
