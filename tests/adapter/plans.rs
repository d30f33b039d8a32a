//! What a script plans, and what is refused before the first call.

use serde_json::{Value, json};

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
        "remote 1",
        "end hello",
        "end x\nx = get",
        "x = end x",
        "x = get\nx = get",
        "null = get",
        "x = get\nget x",
        "x = get\ntree {label: x, size: x.size}",
        "help tre",
    ];
    let toolset = awkward();
    let report = scripts.map(|script| {
        let error = toolset.plan(script).err().unwrap_or_else(|| panic!("`{script}` is accepted"));
        format!("{error}\n")
    });
    insta::assert_snapshot!(report.join("\n"));
}
