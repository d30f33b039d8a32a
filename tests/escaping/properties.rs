//! Seeded libraries and awkward values, read back by the parsers that have a crate.

use granit_parser::ScalarStyle;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use pulldown_cmark::{Event, Options, Parser};

const VALUE: &str = r#"([ -/:-@\[-`{-~\n\t\r]|no|null|1|0|a|é|\u{2028}|\x7f|"""|--|]]>|&amp;|1\. |: | #){0,5}"#;

/// The type of a capture, and the statements that take it to the hole `${it}`.
const ROUTES: &[(&str, &str)] = &[
    ("any", "let it = v"),
    ("word", "let it = v"),
    ("string", "let it = (same v)"),
    ("any", "set context.kept [v]\n let it = (last context.kept)"),
    ("any", "set context.keys[v] 1\n let it = (first (keys context.keys))"),
    ("string", "let it = (trimPrefix \"x\" (\"x\" + v))"),
];

/// Each place is a template with `§` for its hole, and the characters that it may refuse. `read` must find the value, and
/// then `end`, which shows that nothing around it was upset.
fn check(extension: &str, frame: &str, places: &'static [(&str, &str)], read: impl Fn(&str) -> Vec<String>) {
    let config = Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let cases = (select(places), select(ROUTES), VALUE, any::<bool>());
    let result = TestRunner::new(config).run(&cases, |((template, may_refuse), (kind, route), value, is_sealed)| {
        let library = format!(
            "extension {extension}\n{}\nmacro same v\n write v\nend\nfunction f\n arg capture v {kind}\n {route}\n template\n{}\n end\nend\n\
             file_template\n write `{frame}`\nend",
            if is_sealed { "sealed" } else { "" },
            template.replace('§', "${it}"),
        );
        match capy::Library::new(library).unwrap().run(format!("f {}", serde_json::Value::from(&*value))) {
            Ok(output) => prop_assert_eq!(read(&output), [&*value, "end"], "{}", output),
            Err(error) => prop_assert!(value.contains(|it| may_refuse.contains(it)), "{error}"),
        }
        Ok(())
    });
    result.unwrap_or_else(|error| panic!("{error}"));
}

fn strings(value: &serde_json::Value) -> Vec<String> {
    match value {
        serde_json::Value::Array(items) => items.iter().flat_map(strings).collect(),
        serde_json::Value::Object(map) => {
            map.iter().flat_map(|(key, item)| if *item == 0 { vec![key.clone()] } else { strings(item) }).collect()
        }
        other => vec![other.as_str().expect("a string").to_owned()],
    }
}

#[test]
fn json() {
    let places = &[("§", ""), ("\"§\"", ""), ("{§: 0}", ""), ("{\"k\": [§]}", "")];
    check("json", "[${indent 2 body}, \"end\"]", places, |output| strings(&serde_json::from_str(output).unwrap()));
}

#[test]
fn toml() {
    const RAW: &str = "'\n\r\x7f\u{2028}";
    let places =
        &[("a = §", ""), ("a = \"§\"", ""), ("a = '§'", RAW), ("a = \"\"\"§\"\"\"", ""), ("a = [{ § = 0 }] # §", "")];
    check("toml", "${indent 2 body}b = \"end\"", places, |output| strings(&toml::from_str(output).unwrap()));
}

#[test]
fn yaml() {
    const RAW: &str = "\n\r\x7f\u{2028}";
    let places = &[
        ("- §", ""),
        ("- k: § # §", ""),
        ("- §: k", ""),
        ("- [k, §]", ""),
        ("- \"§\"", ""),
        ("- '§'", RAW),
        ("- {k: §}", ""),
    ];
    check("yaml", "k:\n${indent 2 body}  - end", places, |output| {
        let scalars = granit_parser::Parser::new_from_str(output).filter_map(|event| match event.unwrap().0 {
            granit_parser::Event::Scalar { value: text, style, .. } => {
                let is_typed = ["", "~", "no", "null"].contains(&&*text) || text.parse::<f64>().is_ok();
                assert!(!matches!(style, ScalarStyle::Plain { .. }) || !is_typed, "{output}");
                Some(text.to_string()).filter(|text| text != "k")
            }
            _ => None,
        });
        scalars.collect()
    });
}

#[test]
fn markdown() {
    let places = &[("# §", ""), ("[§](x)", ""), ("| § |\n| - |", ""), ("> [§](x)", "")];
    check("md", "${body}\n***\nend", places, |output| {
        let mut texts = vec![String::new()];
        for event in Parser::new_ext(output, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
            match event {
                Event::Text(text) => texts.last_mut().unwrap().push_str(&text),
                Event::Rule => texts.push(String::new()),
                other => assert!(matches!(other, Event::Start(_) | Event::End(_)), "{other:?} in {output}"),
            }
        }
        texts
    });
}

#[test]
fn xml() {
    let places = &[("<a>§</a>", ""), ("<a b=\"§\"/>", ""), ("<!--§--><a b='§'/>", ""), ("<a><![CDATA[§]]></a>", "")];
    check("xml", "<all>${indent 2 body}<a>end</a></all>", places, |output| {
        let document = roxmltree::Document::parse(output).unwrap();
        let elements = document.root_element().children().filter(roxmltree::Node::is_element);
        elements.map(|it| it.attribute("b").or(it.text()).unwrap_or_default().to_owned()).collect()
    });
}

#[test]
fn csv() {
    check("csv", "${body}xend,1", &[("x§,1", ""), ("\"x§\",1", "")], |output| {
        let records = csv::ReaderBuilder::new().has_headers(false).from_reader(output.as_bytes()).into_records();
        records.map(|record| record.unwrap()[0][1..].to_owned()).collect()
    });
}

#[test]
fn shell() {
    let places = &[("echo §", ""), ("echo \"§\" # §", ""), ("echo '§'", "")];
    check("sh", "${indent 2 body}end", places, |output| shlex::split(output).unwrap().split_off(1));
}
