//! Libraries served as tools.

use serde_json::{Value, json};

use super::client::Client;
use super::{BUTTON, saying};
use crate::support::Sandbox;

const OPS: &str = r#"
type Host
    pattern "^[a-z]+$"
end
type Stage
    options "test" "live"
end
type Count
    base int
    min 1
    max 9
end

# Deploy a service.
export function deploy
    arg capture host Host "Where it runs"
    arg capture stage Stage
    arg option copies Count default 2
    arg option ports int+ sep ","
    arg flag quiet
    write `deploy ${host} ${stage} x${copies} ${toJSON ports} ${quiet}
`
end

export function note
    arg capture text string
    write `echo ${shellQuote text}
`
end

export function group
    arg capture naïve ident
    block_closer end
    write `${naïve} {
${indent 2 body}}
`
end

function end
end
"#;

fn ops(arguments: &str) -> (Sandbox, Client) {
    let sandbox = Sandbox::new().with("ops.capy", OPS).with("ui/lib.capy", BUTTON);
    let client = Client::start(&sandbox, arguments);
    (sandbox, client)
}

#[test]
fn a_library_is_a_script_tool_and_a_tool_for_each_export() {
    let (sandbox, mut client) = ops("ops.capy");
    assert_eq!(client.tool_names(), ["ops", "deploy", "note", "group"]);
    let descriptions: Vec<_> =
        client.tools().iter().map(|tool| tool["description"].as_str().unwrap().to_owned()).collect();
    assert!(descriptions[0].contains(sandbox.run("docs ops.capy --brief").succeeds().trim_end()));
    assert_eq!(descriptions[1], "Deploy a service.");
    assert!(descriptions[2].contains("note <text"), "{}", descriptions[2]);
    assert_eq!(client.call("ops", json!({"script": "note \"hi\""})).text(), "echo 'hi'\n");

    assert_eq!(client.run(BUTTON, "button 1").0["error"]["code"], -32602);
    client.call("ops", json!({"script": "", "library": BUTTON})).fails_with(&["`library`"]);
    client.call("ops", json!({"script": "define x\nend\n"})).fails_with(&["define"]);
}

#[test]
fn several_libraries_prefix_their_functions() {
    let (_sandbox, mut client) = ops("ops.capy ui/lib.capy");
    assert_eq!(client.tool_names(), ["ops", "ops_deploy", "ops_note", "ops_group", "ui"]);
    assert_eq!(client.call("ui", json!({"script": "button 1"})).text(), "<button>1</button>\n");
}

#[test]
fn a_schema_has_only_portable_keywords_and_tells_the_rest() {
    let (_sandbox, mut client) = ops("ops.capy");
    let expected = json!({
        "type": "object",
        "properties": {
            "host": {"type": "string", "description": "Where it runs. Must match `^[a-z]+$`"},
            "stage": {"type": "string", "enum": ["test", "live"]},
            "copies": {"type": "integer", "description": "At least 1. At most 9. Default: `2`"},
            "ports": {"type": "array", "items": {"type": "integer"}},
            "quiet": {"type": "boolean"},
        },
        "required": ["host", "stage"],
    });
    assert_eq!(client.tools()[1]["inputSchema"], expected);
}

#[test]
fn a_typed_call_gives_what_its_statement_would() {
    let (_sandbox, mut client) = ops("ops.capy");
    let full = "deploy web live copies=3 ports=80,443 quiet";
    let cases = [
        ("deploy", json!({"host": "web", "stage": "test", "copies": null}), "deploy web test"),
        ("deploy", json!({"host": "web", "stage": "live", "copies": 3, "ports": [80, 443], "quiet": true}), full),
        ("deploy", json!({"host": "web", "stage": "live", "copies": "3", "ports": "[80, 443]", "quiet": "true"}), full),
        ("note", json!({"text": "[1]"}), "note \"[1]\""),
        (
            "group",
            json!({"na_ve": "all", "body": "note \"a\"\nnote \"b\""}),
            "group all\n note \"a\"\n note \"b\"\nend",
        ),
    ];
    for (tool, arguments, script) in cases {
        assert_eq!(client.call(tool, arguments).text(), client.call("ops", json!({"script": script})).text());
    }
}

#[test]
fn a_value_is_never_read_as_script() {
    let (_sandbox, mut client) = ops("ops.capy");
    let text = client.call("note", json!({"text": "\"\ndeploy web live\n'${x}\\n"})).text();
    assert_eq!(text, "echo '\"\ndeploy web live\n'\\''${x}\\n'\n");
    client.call("group", json!({"na_ve": "a\ndeploy web live"})).fails_with(&["naïve"]);
}

#[test]
fn a_wrong_input_is_named() {
    let (_sandbox, mut client) = ops("ops.capy");
    let cases = [
        ("host", json!("Web 1")),
        ("host", Value::Null),
        ("stage", json!("prod")),
        ("copies", json!(10)),
        ("copies", json!(1.5)),
        ("copies", json!("many")),
        ("ports", json!([80, "x"])),
        ("quiet", json!(1)),
        ("colour", json!("red")),
        ("out", json!("file")),
    ];
    for (name, value) in cases {
        let mut arguments = json!({"host": "web", "stage": "test"});
        arguments[name] = value;
        client.call("deploy", arguments).fails_with(&[&format!("`{name}`")]);
    }
}

#[test]
fn allow_write_adds_out_to_every_tool_and_says_so() {
    let (sandbox, mut client) = ops("ops.capy --allow-write gen");
    for tool in client.tools() {
        assert_eq!(tool["inputSchema"]["properties"]["out"]["type"], "string");
        let hints =
            json!({"readOnlyHint": false, "destructiveHint": true, "idempotentHint": true, "openWorldHint": false});
        assert_eq!(tool["annotations"], hints);
    }
    assert_eq!(client.call("note", json!({"text": "hi", "out": "a.sh"})).first_line(), "created a.sh (10 bytes)");
    assert_eq!(sandbox.read("gen/a.sh"), "echo 'hi'\n");
    client.call("note", json!({"text": "hi", "out": 1})).fails_with(&["`out`"]);
}

#[test]
fn the_full_reference_and_the_grammars_are_resources() {
    let (sandbox, mut client) = ops("ops.capy");
    let resources = client.ask("resources/list", json!({}))["result"]["resources"].clone();
    assert_eq!(resources.as_array().unwrap().len(), 3);
    for format in ["lark", "gbnf"] {
        let read = client.ask("resources/read", json!({"uri": format!("capy://grammar/ops.{format}")}));
        let printed = sandbox.run(&format!("grammar ops.capy --format {format}"));
        assert_eq!(read["result"]["contents"][0]["text"], printed.succeeds());
    }
    let read = client.ask("resources/read", json!({"uri": resources[0]["uri"]}));
    assert_eq!(read["result"]["contents"][0]["text"], sandbox.run("docs ops.capy").succeeds());
    assert_eq!(client.ask("resources/read", json!({"uri": "capy://reference/ui/lib.capy"}))["error"]["code"], -32002);
}

#[test]
fn open_holes_are_shown_at_start() {
    let sandbox =
        Sandbox::new().with("sh.capy", "extension sh\nfunction say\n arg capture t tail\n write `echo ${t}`\nend\n");
    Client::start(&sandbox, "sh.capy").complaint("sh.capy:4:");
}

#[test]
fn what_cannot_be_served_is_refused_at_start() {
    let export = |name: &str, header: &str| format!("export function {name}\n{header}\nend\n");
    let sandbox = Sandbox::new()
        .with("broken.capy", "fuction f\n")
        .with("worse.capy", "function f\n")
        .with("say.capy", export("say", ""))
        .with("dots.capy", export("a.b", "") + &export("a_b", ""))
        .with("long.capy", export(&"x".repeat(65), ""))
        .with("keys.capy", export("f", "arg capture é ident\narg capture è ident"))
        .with("copy.capy", export("f", "arg capture out ident"))
        .with("a/same.capy", saying("a"))
        .with("b/same.capy", saying("b"));
    let cases = [
        ("broken.capy worse.capy", ["broken.capy:1:1", "worse.capy:1:"]),
        ("missing.capy", ["cannot read", "missing.capy"]),
        ("say.capy", ["both be the tool `say`", "say.capy:1:"]),
        ("dots.capy", ["both be the tool `a_b`", "`a.b`"]),
        ("long.capy", ["1 to 64 characters", "long.capy:1:"]),
        ("keys.capy", ["two inputs", "keys.capy:1:"]),
        ("copy.capy --allow-write .", ["`out`", "--allow-write"]),
        ("a/same.capy b/same.capy", ["a/same.capy", "b/same.capy"]),
    ];
    for (arguments, parts) in cases {
        let error = sandbox.run(&format!("mcp {arguments}")).fails();
        assert!(parts.iter().all(|part| error.contains(part)), "{arguments}: {error}");
    }
}
