//! The three formats read back as the data that was given.

use capy::Library;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use super::plain;

/// Strings that some reader takes for something else, and pieces of such.
const AWKWARD: &[&str] = &[
    "",
    " ",
    "a",
    "in",
    "not",
    "on",
    "No",
    "null",
    "true",
    "~",
    "-",
    "- ",
    "--x",
    "---",
    "...",
    "1",
    "007",
    "1.10",
    "1e3",
    "0x1F",
    "22:22",
    "2024-01-05",
    ".inf",
    "100m",
    ":",
    ": ",
    " #",
    "#",
    "\n",
    "\n\n",
    "\t",
    "\r",
    "\"",
    "'",
    "`",
    "\\",
    "\\n",
    "${x}",
    "{",
    "}",
    "[",
    "]",
    ",",
    "*",
    "&",
    "!",
    "|",
    ">",
    "%",
    "@",
    "=",
    "<<",
    "?",
    "/",
    "a.b",
    "+",
    "é",
    "\u{85}",
    "\u{a0}",
    "\u{2028}",
    "\0",
];

pub(super) fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(AWKWARD), 1..4).prop_map(|pieces| pieces.concat())
}

pub(super) fn data(has_null: bool) -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        6 => text().prop_map(Value::from),
        1 => prop::sample::select(vec![json!(0), json!(-7), json!(0.25), json!(true), if has_null { json!(null) } else { json!(1) }]),
    ];
    let map = |inner| prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter);
    let nested = scalar.prop_recursive(3, 16, 4, move |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from), map(inner)]
    });
    map(nested.boxed())
}

pub(super) fn for_all<S: Strategy>(strategy: S, test: impl Fn(S::Value)) {
    let config = Config { cases: 300, rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Config::default() };
    TestRunner::new(config)
        .run(&strategy, |value| {
            test(value);
            Ok(())
        })
        .unwrap();
}

/// YAML or JSON as JSON, by way of the reader.
pub(super) fn read(text: &str) -> Value {
    let json = plain("json");
    serde_json::from_str(&json.run(json.job().import([text]).unwrap().script).unwrap()).unwrap()
}

#[test]
fn awkward_data_reads_back_from_each_format() {
    for_all(data(false), |data| {
        let run = |extension| plain(extension).run(format!("document {data}")).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&run("json")).unwrap(), data);
        assert_eq!(toml::from_str::<Value>(&run("toml")).unwrap(), data);
        assert_eq!(read(&run("yaml")), data);
    });
}

#[test]
fn yaml_has_quotes_only_where_some_version_needs_them() {
    let script = r#"document {on: [on "no" "22:22" "1_000" "2024-01-05" "1.2.3" "a: b" "a #b" 100m "25%" "--port=1" "${{ x }}" nginx:1.27]}"#;
    let expected =
        r#"on: "on" "no" "22:22" "1_000" "2024-01-05" 1.2.3 "a: b" "a #b" 100m 25% --port=1 ${{ x }} nginx:1.27"#;
    assert_eq!(plain("yaml").run(script).unwrap().trim_end().replace("\n  - ", " "), expected);
}

#[test]
fn documents_keep_the_order_given_and_loops_stay_sorted() {
    let keys: Vec<_> = (10..60).rev().map(|number| format!("k{number}")).collect();
    let library = "extension yaml\nfunction map value:any\n  write \"# ${first (keys value)}\\n\"\n  emit value\nend";
    let output = Library::new(library).unwrap().run(format!("map {{{}: 1}}", keys.join(": 1, "))).unwrap();
    assert_eq!(output, format!("# k10\n{}: 1\n", keys.join(": 1\n")));
}

#[test]
fn only_a_computed_nil_is_left_out() {
    let library =
        "extension yaml\nfunction it value:any\n  emit {a: value.none, b: null, c: value, d: (filled [])}\nend";
    assert_eq!(Library::new(library).unwrap().run("it {e: null}").unwrap(), "b:\nc:\n  e:\n");
}
