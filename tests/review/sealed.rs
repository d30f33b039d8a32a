//! The `sealed` directive, and that what it accepts holds against a real parser.

use capy::{Code, Library, Severity};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{load, one_function};

#[test]
fn an_open_hole_is_a_load_error_whose_help_names_the_helper() {
    for (extension, helper) in
        [("sql", "sqlString"), ("yaml", "toYAML"), ("py", "toPyLit"), ("sh", "shellQuote"), ("md", "escapeMarkdown")]
    {
        let error = Library::new(one_function(extension, "any", "${x}") + "sealed").unwrap_err();
        let diagnostic = &error.diagnostics()[0];
        assert_eq!(diagnostic.code, Code::OpenHole);
        assert!(diagnostic.help.as_ref().unwrap().contains(helper), "{error}");
        load(&(one_function(extension, "any", &format!("${{{helper} x}}")) + "sealed"));
    }
}

#[test]
fn a_hole_shows_where_it_is_and_where_its_text_comes_from() {
    let library = "extension sql\nfunction note\n  arg capture text any\n  set context.note text\nend\nfile_template\n  write `-- ${context.note}`\nend\n";
    let holes = load(library).open_holes();
    let json = serde_json::to_value(&holes).unwrap();
    assert_eq!(
        (&json[0]["position"]["line"], &json[0]["capture"], &json[0]["function"]),
        (&7.into(), &"text".into(), &"note".into())
    );
    assert_eq!(holes[0].to_diagnostic().severity, Severity::Warning);
    insta::assert_snapshot!(Library::new(format!("{library}sealed")).unwrap_err());
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn escaped_markdown_stays_text(text in r"([ -~\n\t]|1\.|&lt;|<b>|---|    |\[a\]\(b\)){1,12}") {
        let library = load(&(one_function("md", "any", "${escapeMarkdown x}") + "sealed"));
        let output = library.run(format!("f {}", serde_json::Value::from(text.as_str()))).unwrap();
        let mut read = String::new();
        for event in Parser::new_ext(&output, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH) {
            match event {
                Event::Text(piece) => read.push_str(&piece),
                other => prop_assert!(matches!(other, Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph)), "{other:?}"),
            }
        }
        prop_assert!(read.split_whitespace().eq(text.split_whitespace()), "{read:?}");
    }
}
