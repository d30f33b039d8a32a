//! What a script plans, and what is refused before the first call.

use serde_json::{Value, json};

use capy::adapter::Toolset;

use super::awkward;

fn plan(script: &str) -> Vec<Value> {
    let plan = awkward().plan(script).unwrap();
    plan.json_lines().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_statement_reaches_its_own_tool() {
    let tools = ["end", "get", "get-sum", "get_sum", "context", "keep", "2fa", "Text", "string", "anything"];
    for prefix in ["", "x = "] {
        for tool in tools {
            assert_eq!(plan(&format!("{prefix}{tool}"))[0]["tool"], tool);
        }
        assert_eq!(plan(&format!("{prefix}say__$_hi___"))[0]["tool"], "say \"${hi}\"\n");
    }
}

#[test]
fn positional_arguments_follow_the_schema_and_keyed_ones_any_order() {
    let arguments = json!({"context": "", "line": 3, "dry-run": false, "two words": null});
    assert_eq!(
        plan(r#"end "" 3 two_words=null dry-run=false"#),
        [json!({"line": 1, "tool": "end", "arguments": arguments})]
    );
    assert_eq!(plan(r#"db.query.v2 "q" 0"#)[0]["arguments"], json!({"sql": "q", "limit": 0}));
}

#[test]
fn references_stand_anywhere_in_a_value() {
    let lines = plan("# keeps\nx = get -0.5\ntree {label: x, children: [x.rows[-1][\"a b\"], {label: \"x\"}]}");
    assert_eq!(lines[0], json!({"keep": "x", "line": 2, "tool": "get", "arguments": {"n": -0.5}}));
    let children = json!([{"$ref": ["x", "rows", -1, "a b"]}, {"label": "x"}]);
    assert_eq!(lines[1]["arguments"], json!({"root": {"label": {"$ref": ["x"]}, "children": children}}));
}

#[test]
fn a_file_as_an_editor_saves_it_gives_the_same_plan() {
    assert_eq!(plan("\u{feff}x = get 1\r\n\tend\tx"), plan("x = get 1\nend x\n"));
}

#[test]
fn a_check_that_depends_on_a_result_waits_for_it() {
    for call in ["db.query.v2 x", "delete class=x", "get x.n", "string mode=x", "tree {label: x} x.style"] {
        assert_eq!(plan(&format!("x = get\n{call}")).len(), 2);
    }
}

fn one_tool(properties: Value, more: Value) -> Toolset {
    let mut tool = json!({"name": "t", "inputSchema": {"type": "object", "properties": properties}});
    tool["inputSchema"].as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    Toolset::from_tools("one", "", serde_json::from_value(json!([tool])).unwrap()).unwrap()
}

fn arguments(toolset: &Toolset, script: &str) -> Value {
    serde_json::from_str::<Value>(toolset.plan(script).unwrap().json_lines()).unwrap()["arguments"].take()
}

#[test]
fn required_parameters_are_filled_first_but_in_the_order_of_the_schema() {
    let click = one_tool(json!({"element": {}, "ref": {}, "button": {}}), json!({"required": ["ref"]}));
    assert_eq!(arguments(&click, "t 5"), json!({"ref": 5}));
    assert_eq!(arguments(&click, "t 5 element=1"), json!({"ref": 5, "element": 1}));
    assert_eq!(arguments(&click, "t 1, 5 button = 2"), json!({"element": 1, "ref": 5, "button": 2}));
    assert!(click.plan("t 1 5 element=2").is_err());
}

#[test]
fn a_word_of_an_enum_needs_no_quotes_at_any_depth() {
    let words = json!({"enum": ["open", "read-only", "image/png", "v1.beta"]});
    let toolset = one_tool(json!({"a": words, "b": words, "c": words, "d": {"items": {"anyOf": [words]}}}), json!({}));
    let expected = json!({"a": "read-only", "b": "image/png", "c": "v1.beta", "d": ["open"]});
    assert_eq!(arguments(&toolset, "t read-only b=image/png c=v1.beta d=[open]"), expected);
}

#[test]
fn what_a_server_may_take_is_left_to_it() {
    let draft = json!({"$schema": "http://json-schema.org/draft-07/schema#"});
    for (schema, taken, refused) in [
        (json!({"type": "string", "format": "uri"}), "\"https://example.com/Zürich\"", "1"),
        (json!({"type": "string", "pattern": "^[\\w-.]+$"}), "\"a-b.c\"", "1"),
        (json!({"type": "string", "pattern": "^\\w+$"}), "\"José\"", "\"a b\""),
        (json!({"type": "number", "minimum": 0, "exclusiveMinimum": true}), "0.5", "0"),
        (json!({"type": "array", "items": [{"type": "string"}, {"type": "integer"}]}), "[\"a\", 1]", "[1, 1]"),
        (json!({"type": "string", "nullable": true}), "null", "1"),
        (json!({"type": "number", "multipleOf": 0.01}), "0.07", "true"),
    ] {
        for more in [json!({}), draft.clone()] {
            let toolset = one_tool(json!({"a": schema}), more);
            assert!(toolset.plan(format!("t {taken}")).is_ok(), "{schema}");
            assert!(toolset.plan(format!("t {refused}")).is_err(), "{schema}");
        }
    }
    assert_eq!(plan("remote 1").len(), 1);
}

#[test]
fn fields_are_checked_against_the_output_schema_wherever_they_go() {
    let order = json!({"type": "object", "properties": {"id": {}, "total": {}, "tags": {"type": "object"}}});
    let tool = |name, properties| json!({"name": name, "inputSchema": {}, "outputSchema": {"properties": properties}});
    let rows = json!({"type": "array", "items": order});
    let tools = json!([
        tool("list", json!({"rows": rows, "count": {"type": "integer"}})),
        tool("wrapped", json!({"result": rows})),
        tool("read", json!({"content": {"type": "string"}})),
    ]);
    let toolset = Toolset::from_tools("shop", "", serde_json::from_value(tools).unwrap()).unwrap();
    let check = |script: &str| toolset.plan(format!("a = list\nb = wrapped\nc = read\n{script}")).map(drop);
    for script in [
        "print a.rows[0].FIELD",
        "for row in b: print \"${row.FIELD}\"",
        "for row in b.result if row.FIELD: print 1",
        "let top = a.rows | sortBy \"id\" | last\nprint top.FIELD",
        "print (pluck \"FIELD\" a.rows)",
        "print [for row in (where \"id\" 1 a.rows): row.FIELD]",
    ] {
        check(&script.replace("FIELD", "total")).unwrap();
        assert!(check(&script.replace("FIELD", "totl")).unwrap_err().to_string().contains("mean `total`"), "{script}");
    }
    check("print [c.any.thing, a.rows[0].tags.own, a[\"unlisted\"]]\nif a.count: a = wrapped\nprint a.rows").unwrap();
}

#[test]
fn a_tool_named_like_a_word_of_the_language_is_called() {
    let words = ["print", "if", "for", "let", "else", "end", "try", "stop", "error", "help"];
    let tools = words.map(|name| json!({"name": name, "inputSchema": {"properties": {"a": {}}}}));
    let toolset = Toolset::from_tools("words", "", serde_json::from_value(json!(tools)).unwrap()).unwrap();
    for word in words {
        assert_eq!(arguments(&toolset, &format!("for_ x in [1]\n  if_ x\n    {word} 7\n  end\nend_")), json!({"a": 7}));
    }
}

#[test]
fn refusals() {
    let scripts = [
        "got 1",
        "get-summ",
        "launch",
        "x = tre",
        "get m=1",
        "get 1 2",
        "get 1 n=2",
        "get \"1\"",
        "get -1",
        "string mode=\"ab\"",
        "db.query.v2",
        "db.query.v2 \" q\"",
        "delete class=\"one\"",
        "tree {label: \"a\", children: [{lable: \"b\"}]}",
        "anything {a: \"1\"}",
        "anything null",
        "end hello",
        "end x\nx = get",
        "x = end x",
        "null = get",
        "x = get\nget \"${x}\"",
        "x = get\ntree {label: x, size: x.size}",
        "help zebra",
        "string mode=ab",
        "end \"\\d\"",
        "x = get\nend \"${x y z\"",
        "end \"open",
        "if true\nget",
        "end_",
        "print (env \"HOME\")",
        "print (get 1)",
        "for x in [1]: x = 2",
        "print 1 && 2",
        "x = db.query.v2 \"q\"\nget\nprint x.rwos",
    ];
    let toolset = awkward();
    let report = scripts.map(|script| {
        let error = toolset.plan(script).err().unwrap_or_else(|| panic!("`{script}` is accepted"));
        format!("{error}\n")
    });
    insta::assert_snapshot!(report.join("\n"));
}
