//! A script is data: each value arrives as it was typed, through every interface.

use capy::Library;
use serde_json::{Value, json};

const LIBRARY: &str = r##"
comments
    line "#"
end
type Atom
end
type Group
    group_open "("
    group_close ")"
end
macro again text
    write (decoded text)
end
function value
    arg capture v any
    write (toJSON v)
end
function text
    arg capture v any
    write v
end
function code
    arg capture v expr
    write (toJSON v)
end
function number
    arg capture v float
    write "${toJSON v} ${toYAML v} ${toPyLit v} ${kind v}"
end
function twice
    arg capture v float
    write (v * 2)
end
function one
    arg capture v word
    write v
end
function redecode
    arg capture v word
    write (again v)
end
function atom
    arg capture v Atom
    write v
end
function quoted
    arg capture v string
    write (again (trim v))
end
function words
    arg capture v word+ sep " "
    write (join "|" v)
end
function ints
    arg capture v int+ sep " "
    write v
end
function two
    arg capture a int
    arg capture b int
end
function rest
    arg capture v tail
    write v
end
function group
    arg capture v Group
    write v
end
function pair
    arg literal "pair"
    arg capture a any
    arg literal "->"
    arg capture b any
    arg option c any
    write (toJSON [a b c])
end
function width
    arg literal "width"
    arg capture v any
    arg literal "px"
    write (toJSON v)
end
function call
    arg literal "call("
    arg capture v word
    arg literal ")"
    write v
end
function button
    arg capture label string
    write "plain"
end
function link_button
    arg literal "button"
    arg capture label string
    arg capture to word
    write to
end
function block
    block_dedent
    write "<${body}>"
end
function braces
    block_open "{" close "}"
    write body
end
"##;

fn library(is_classic: bool) -> Library {
    Library::builder().classic(is_classic).load(LIBRARY).unwrap()
}

fn assert_outputs(library: &Library, cases: &[(&str, &str)]) {
    for (script, wanted) in cases {
        let output = library.run(*script).unwrap_or_else(|error| panic!("{script}: {error}"));
        assert_eq!(output, *wanted, "{script}");
    }
}

fn assert_refused(script: &str, reason: &str) {
    let error = library(false).run(script).err().unwrap_or_else(|| panic!("{script} ran")).to_string();
    assert!(error.contains(reason), "{script}: {error}");
}

#[test]
fn tokens_that_touch_are_one_piece_of_text() {
    let library = library(false);
    let pieces = "2024-01-05 555-1234 web-1 1/2 1+2 10px 1.2.3 09:30 /tmp/x ./run --force -x #fff a@b.io not-found \
        https://a.io/b?c=d#e rgb(1,2,3) O'Neil C:\\new ${HOME}/bin 1,000 true-ish 1==1 (1+2)*3 0x1F 1e5f";
    for piece in pieces.split(' ') {
        assert_outputs(&library, &[(&format!("text {piece}"), piece)]);
        let value = library.run(format!("value {piece}")).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&value).unwrap(), piece);
    }
    assert_outputs(
        &library,
        &[
            ("value 1 / 2", "0.5"),
            ("value (1 + 2) * 3", "9"),
            ("code 1/2", "0.5"),
            ("value [2024-01-05,web-1 .env, #fff]", r##"["2024-01-05","web-1",".env","#fff"]"##),
            ("value {content-type: text/html,404:a-1}", r#"{"404":"a-1","content-type":"text/html"}"#),
            ("pair web-1->db-2,c=1/2", r#"["web-1","db-2","1/2"]"#),
            ("width 10px", "10"),
            ("braces {text a-1}", "a-1"),
        ],
    );
    assert_refused("two 555-1234", "-1234");
    assert_refused("ints 2024-01-05", "-01");
    assert_refused("value [rgb(a b)]", "bracketed value");
}

#[test]
fn a_number_keeps_its_spelling_until_it_is_computed_with() {
    assert_outputs(
        &library(false),
        &[
            ("value 01234", r#""01234""#),
            ("value [1.10, 3.10, -0, 2.0]", "[1.10,3.10,-0,2.0]"),
            ("value {a: 12345678901234567.89}", r#"{"a":12345678901234567.89}"#),
            ("value 123456789012345678901234", "123456789012345678901234"),
            ("value [1e5, 10px]", r#"[1e5,"10px"]"#),
            ("code [1e5, 10px]", r#"[1e5,"10px"]"#),
            ("number 1.50", "1.50 1.50 1.50 float"),
            ("number 010", r#""010" "010" "010" int"#),
            ("twice 1.50", "3"),
            ("twice 010", "20"),
            ("twice 2.5E-1", "0.5"),
            ("value 1.0 == 1", "true"),
        ],
    );
    assert_refused("twice 123456789012345678901234", "does not fit 64 bits");
}

#[test]
fn any_json_text_is_a_value() {
    let text = r#"{"a"
        : [-1.5e-3,1E+2,-0.0,null,true,{},[],{"":-1}], "b":"\ud83c\udf89 \/\b\f\u0000\"\\ # \u00e9"}"#;
    let output = library(false).run(format!("value {text}")).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&output).unwrap(), serde_json::from_str::<Value>(text).unwrap());
}

#[test]
fn only_quoted_text_is_decoded_and_only_once() {
    assert_outputs(
        &library(false),
        &[
            (r#"text "^\d{5}\.x""#, r"^\d{5}\.x"),
            (r#"text "rm -rf build/\*""#, r"rm -rf build/\*"),
            (r#"text "\ud83c \uZZZZ \x+1""#, r"\ud83c \uZZZZ \x+1"),
            (r"words -exec rm {} \;", r"-exec|rm|{}|\;"),
            (r"one C:\new", r"C:\new"),
            (r#"one --to="a\tb""#, "--to=a\tb"),
            (r#"atom "a\"b""#, "a\"b"),
            (r"redecode C:\new", r"C:\new"),
            (r#"redecode "C:\\new""#, r"C:\new"),
            (r#"redecode '"a"'"#, r#""a""#),
            (r#"quoted "C:\\new""#, r"C:\new"),
        ],
    );
}

#[test]
fn a_word_with_quotes_inside_is_one_argument() {
    assert_outputs(
        &library(false),
        &[
            ("words python -c print('hi there')", "python|-c|print('hi there')"),
            (r#"words --set=a="x",b="y" next"#, r#"--set=a="x",b="y"|next"#),
            (r#"one \"a\"""#, r#"\"a\"""#),
            (r#"call("a b")"#, "a b"),
            (r#"braces {one "a"}"#, "a"),
        ],
    );
}

#[test]
fn a_marker_without_blanks_is_text_where_the_statement_can_take_it() {
    assert_outputs(
        &library(false),
        &[
            ("rest Fix bug #12 today # soon", "Fix bug #12 today"),
            ("rest Use C# now #", "Use C# now"),
            ("one pass=abc#def", "pass=abc#def"),
            ("group (bug #12)", "bug #12"),
            (r#"button "Buy" #pricing"#, "#pricing"),
            (r#"button "Buy" # pricing"#, "plain"),
            ("#note\ntwice 1 #note", "2"),
            ("value [1, # one\n  #two\n  2]", "[1,2]"),
        ],
    );
}

#[test]
fn the_width_of_a_tab_never_decides() {
    assert_refused("block\n    block\n        text a\n\ttext b", "width of a tab");
    assert_refused("block\n  block\n\ttext a", "width of a tab");
    assert_outputs(&library(false), &[("block\n  text a\n\ttext b", "<ab>"), ("block\n\tblock\n\t  text a", "<<a>>")]);
}

#[test]
fn a_typed_input_gives_the_bytes_of_the_script() {
    let library = library(false);
    for (function, input, typed) in [
        ("one", json!("a\"b"), r#""a\"b""#),
        ("one", json!("a\nb"), r#""a\nb""#),
        ("atom", json!("a\"b"), r#""a\"b""#),
        ("redecode", json!(r"C:\new"), r"C:\new"),
        ("number", json!(2.0), "2.0"),
        ("number", json!("12345678901234567.80"), "12345678901234567.80"),
        ("value", json!([2.0, "2024-01-05", {"a": 1}]), "[2.0, 2024-01-05, {a: 1}]"),
    ] {
        let called = library.job().call(function, json!({"v": input}).as_object().unwrap()).unwrap();
        assert_eq!(called.main.unwrap(), library.run(format!("{function} {typed}")).unwrap(), "{typed}");
    }
    let rounded: Value = serde_json::from_str(r#"{"v": 123456789012345678901234}"#).unwrap();
    assert!(library.job().call("value", rounded.as_object().unwrap()).unwrap_err().to_string().contains("rounded"));
}

#[test]
fn the_classic_dialect_reads_as_the_go_engine_does() {
    assert_outputs(
        &library(true),
        &[
            ("text web-1", "web - 1"),
            (r#"redecode "\d\b""#, "db"),
            (r#"one "a\tb""#, r"a\tb"),
            ("rest bug #12", "bug"),
            (r#"words a="x",b"#, "a=x|,b"),
            ("block\n  block\n\ttext a", "<<a>>"),
        ],
    );
}
