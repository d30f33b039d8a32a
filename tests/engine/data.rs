//! `fromJSON`, `fromYAML` and `fromCSV`.

use capy::{Code, Error, Library, Limits};
use serde_json::{Value, json};

fn evaluate(settings: &str, expression: &str, text: &str) -> Result<String, Error> {
    let library = Library::new(format!("{settings}\nfile_template\n let text = arg 0\n write ({expression})\nend"))?;
    Ok(library.job().args(vec![text.to_string()]).run("")?.main.unwrap())
}

fn read(helper: &str, text: &str) -> Result<String, Error> {
    evaluate("", &format!("toJSON ({helper} text)"), text)
}

#[track_caller]
fn assert_reads(helper: &str, text: &str, expected: Value) {
    assert_eq!(serde_json::from_str::<Value>(&read(helper, text).unwrap()).unwrap(), expected, "{text}");
}

#[track_caller]
fn assert_refuses(helper: &str, text: &str, words: &str) {
    let message = read(helper, text).unwrap_err().to_string();
    assert!(message.contains(helper) && message.contains(words), "{message}");
}

#[test]
fn json_is_read_as_serde_reads_it() {
    let long_key = format!("{{\"{}\"\n:\n1}}", "k".repeat(3_000));
    let deep = "[".repeat(100) + &"]".repeat(100);
    for text in [
        "{\r\n\t\"a\":[1,-2,true,null,{},[]],\r\n\t\"<<\":{\"\":\"\\/\\b\\f\\u0000\"}\r\n}",
        r#""\ud83d\ude00 \u00e9 # no: comment""#,
        "[\"\u{7f} \u{85} \u{2028} \u{feff} \u{fffe}\"]",
        "\t null \t",
        r#"["yes","007","~"]"#,
        &long_key,
        &deep,
    ] {
        assert_reads("fromJSON", text, serde_json::from_str(text).unwrap());
    }
    assert_reads("fromJSON", "\u{feff}[1]", json!([1]));
    assert_refuses("fromJSON", "{\n a: 1}", "line 2");
    assert_refuses("fromJSON", "", "line 1");
    assert_refuses("fromJSON", "{\"a\": 1,\n\"a\": 2}", "twice");
}

#[test]
fn numbers_keep_their_spelling() {
    let numbers = "[1.10,2.0,1e5,1E-7,12345678901234567890123,12345678901234567.89]";
    assert_eq!(read("fromJSON", numbers).unwrap(), numbers);
    assert_eq!(read("fromYAML", numbers).unwrap(), numbers);
    assert_eq!(evaluate("", "first (fromJSON text) * 2", numbers).unwrap(), "2.2");
}

#[test]
fn yaml_has_one_document_or_a_list_of_them() {
    assert_reads("fromYAML", "---\na: &x {b: no}\nc:\n  <<: *x\n", json!({"a": {"b": "no"}, "c": {"b": "no"}}));
    assert_reads("fromYAML", "# nothing\n", Value::Null);
    assert_reads("fromYAMLAll", "a: 1\n---\n---\n- 2\n---\n", json!([{"a": 1}, [2]]));
    assert_refuses("fromYAML", "a: 1\n---\nb: 2\n", "fromYAMLAll");
    assert_refuses("fromYAML", "a: 1\nb: [\n", "line ");
}

#[test]
fn aliases_that_explode_are_refused_when_they_are_written() {
    let levels: String = (0..60).map(|level| format!("a{0}: &a{0} [*a{level}, *a{level}]\n", level + 1)).collect();
    let error = read("fromYAML", &format!("a0: &a0 x\n{levels}")).unwrap_err();
    assert!(error.has(Code::Limit), "{error}");
}

#[test]
fn csv_is_read_as_spreadsheets_save_it() {
    let rows = json!([{"zip": "01234", "note": "a,\n\"b\""}, {"zip": "", "note": "5\" é"}]);
    for text in [
        "zip,note\n01234,\"a,\n\"\"b\"\"\"\n,5\" é",
        "\u{feff}\"zip\",note\r\n01234,\"a,\n\"\"b\"\"\"\r\n\r\n,5\" é\r\n",
        "zip;note;;\n01234;\"a,\n\"\"b\"\"\";;\n;5\" é;;\n",
        "zip\tnote\r01234\t\"a,\n\"\"b\"\"\"\r\t5\" é\r",
    ] {
        assert_reads("fromCSV", text, rows.clone());
    }
    assert_reads("fromCSV", "a, b \n,\n  \n1, 2\n", json!([{"a": "1", "b": " 2"}]));
    assert_reads("fromCSV", "", json!([]));
    assert_reads("fromCSV", "a,b\n", json!([]));
    assert_refuses("fromCSV", "a,b\r\n1,2\r\n\r\n3\r\n", "line 4: the row has 1 cell, but the header has 2");
    assert_refuses("fromCSV", "a,b\n1,2\n3,\"4\n5,6\n", "line 3: a quoted cell is never closed");
    assert_refuses("fromCSV", "a,a\n1,2\n", "two columns named `a`");
}

#[test]
fn data_is_held_to_the_limit_on_memory() {
    let limits = Limits { memory_bytes: 4 << 20, ..Limits::default() };
    for (helper, text) in
        [("fromCSV", ",".repeat(500_000)), ("fromCSV", "a\n".repeat(500_000)), ("fromYAML", "- []\n".repeat(200_000))]
    {
        let library =
            Library::builder().limits(limits).load(format!("file_template\n write (len ({helper} (arg 0)))\nend"));
        assert!(library.unwrap().job().args(vec![text.to_string()]).run("").unwrap_err().has(Code::Limit), "{helper}");
    }
}

#[test]
fn what_is_read_is_escaped_even_if_the_library_wrote_it() {
    for expression in [
        r#"first (fromJSON "[\"<b>\"]")"#,
        r#"first (fromYAML "- <b>")"#,
        r#"first (keys (fromYAML "<b>: 1"))"#,
        r#"first (pluck "a" (fromCSV "a\n<b>"))"#,
    ] {
        assert_eq!(evaluate("extension html", expression, "").unwrap(), "&lt;b&gt;", "{expression}");
    }
}
