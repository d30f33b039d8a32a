//! Signatures, the brief, the Markdown reference and the report.

use capy::{InputKind, Role};
use pulldown_cmark::{Event, Options, Parser};

use super::load;

const LIBRARY: &str = r##"name shop
version 1.2
description "Tables of a shop.\ntable users\n  column id integer\nend"
extension sql
comments
    line "#"
end
preprocess
    include use
end
type kind
    options text integer "double precision"
end
type size
    base int
    min 1
    max 255
end
type new_table
    pattern "^[a-z_]+$"
    declares table
end
type new_column
    base ident
    declares column local
end
type target
    base dotted_ident
    description "What a foreign key points at"
    refers table.column
end
function end
end
# A table.
export function table
    within top
    required
    arg capture name new_table
    block_sections seed closer end
end
function column
    within table
    arg capture name new_column
    arg capture kind kind default text
    arg option max_size size key "max-size" default 80 "in characters"
    arg option to target
    arg flag nullable key null
end
function key
    within table
    once
    arg capture columns ident+ sep ","
end
function note
    block_verbatim end
end
function pair
    fragment
    arg capture key ident
    arg literal "="
    arg capture value any
end
function tag
    arg literal "<"
    arg capture name ident
    arg capture pairs pair*
    arg literal ">"
    block_close_seq "</" name ">"
end
function when
    arg option test string positional required
    block_open "{" close "}" continue else
end
"##;

#[test]
fn the_brief_holds_every_construct() {
    insta::assert_snapshot!(load(LIBRARY).brief());
}

#[test]
fn the_reference_holds_every_construct() {
    insta::assert_snapshot!(load(LIBRARY).markdown());
}

#[test]
fn the_brief_explains_only_the_notation_that_it_uses() {
    assert_eq!(load("function go\n arg capture n int\nend").brief(), "One statement per line.\ngo <n:int>\n");
}

#[test]
fn a_long_choice_of_functions_is_a_statement() {
    let names = ["a", "b", "c", "d", "e"];
    let functions = names.map(|name| format!("function {name}\nend\n")).concat();
    let library = load(&format!("{functions}function keep\n arg capture call {}\nend", names.join("|")));
    assert_eq!(library.describe().functions[5].signature, "keep <call: STATEMENT>");
}

#[test]
fn inputs_have_the_rules_of_their_types() {
    let description = load(LIBRARY).describe();
    let [end, table, column, key, ..] = &description.functions[..] else { panic!() };
    assert!(!end.is_statement && table.is_exported && table.has_body);
    assert_eq!((&table.within, &table.sections), (&vec!["top".to_owned()], &vec!["seed".to_owned()]));
    assert_eq!(table.inputs[0].patterns, ["^[a-z_]+$"]);
    assert_eq!(*column.inputs[1].options, ["text", "integer", "double precision"]);
    let size = &column.inputs[2];
    assert_eq!(
        (size.role, size.kind, size.is_required, size.key.as_str()),
        (Role::Option, InputKind::Int, false, "max-size")
    );
    assert_eq!([&size.min, &size.max, &size.default].map(|text| text.as_deref().unwrap()), ["1", "255", "80"]);
    assert_eq!((column.inputs[4].role, column.inputs[4].kind), (Role::Flag, InputKind::Bool));
    assert!(key.inputs[0].is_list && key.inputs[0].is_required);
    assert_eq!(key.signature, "key <columns: ident>,...");
}

#[test]
fn descriptions_stay_text_in_markdown() {
    let hostile = "1. <script>x</script> [a](b) *c* `d` &amp; # e | ~~f~~ \\\\";
    let library = load(&format!(
        "description \"{hostile}\"\nfunction \"a`b\"\n description \"{hostile}\"\n arg literal go\n arg capture x int \"{hostile}\"\nend"
    ));
    let markdown = library.markdown();
    let mut text = String::new();
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Text(piece) | Event::Code(piece) => text.push_str(&piece),
            other => assert!(matches!(other, Event::Start(_) | Event::End(_)), "{other:?}"),
        }
    }
    assert_eq!(text.matches(&hostile[..hostile.len() - 1]).count(), 3, "{markdown}");
    assert!(text.contains("a`b"));
}

#[test]
fn the_report_has_the_documented_fields() {
    let library =
        load("extension html\nfunction button\n arg capture label any\n write `<button>${label}</button>`\nend");
    let expected = serde_json::json!({
        "valid": true, "functions": ["button"], "types": [], "extension": "html", "id": library.id(),
        "reference": library.brief(), "open_holes": [], "unescaped": [], "warnings": [],
    });
    assert_eq!(serde_json::to_value(library.report()).unwrap(), expected);
}

#[test]
fn the_brief_names_the_type_of_an_open_range_and_explains_no_keyword() {
    let library = "type wait = int min 1\nfunction GET fragment\nend\nfunction go\n arg capture how GET\n arg option timeout wait\nend";
    assert_eq!(load(library).brief().lines().last(), Some("go <how:GET> [timeout=int>=1]"));
}
