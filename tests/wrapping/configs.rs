//! The configurations of clients, as they write them.

use capy::Source;
use capy::adapter::Server;
use serde_json::json;

use crate::support::{Ran, Sandbox};

/// The tools that `capy call` finds with this file, where `FILE` is the variable that names a library.
fn tools(name: &str, config: &str) -> String {
    let sandbox = Sandbox::new().with("shop.capy", include_str!("shop.capy"));
    let config = config.replace("FOLDER", &sandbox.root().canonicalize().unwrap().display().to_string());
    sandbox.write(name, format!("\u{feff}{config}").replace('\n', "\r\n"));
    let help = Ran::of(sandbox.capy(["call", "-", "--config", name]).env("FILE", "shop.capy"), "help").succeeds();
    help.lines().last().unwrap().to_owned()
}

#[test]
fn each_client_has_its_own_spelling() {
    for (name, config) in [
        (".mcp.json", r#"{"mcpServers": {"a": {"type": "stdio", "command": "capy-mcp", "args": ["${FILE}"]}}}"#),
        (
            ".vscode/mcp.json",
            "{\n// ours\n\"servers\": {\"a\": {\"command\": \"capy-mcp\", \"args\": [\"${workspaceFolder}/${env:FILE}\",],},},}",
        ),
        (
            "zed.json",
            r#"{"context_servers": {"a": {"command": {"path": "capy-mcp", "args": ["${UNSET:-shop.capy}"]}}}}"#,
        ),
        (
            ".claude.json",
            r#"{"projects": {"/other": {"mcpServers": {"b": {}}}, "FOLDER": {"mcpServers": {"a": {"command": "capy-mcp", "args": ["shop.capy"]}}}}}"#,
        ),
        (
            "config.toml",
            "model = 'x'\n[mcp_servers.a]\ncommand = 'capy-mcp' # ours\nargs = ['shop.capy']\n[mcp_servers.b]\nenabled = false",
        ),
    ] {
        assert_eq!(tools(name, config), "Tools: shop list_orders python_rows notify refuse", "{name}");
    }
}

#[test]
fn the_tools_that_a_configuration_leaves_out_are_gone() {
    for (key, names) in [
        ("excludeTools", json!(["shop", "refuse", "python_rows"])),
        ("disabled_tools", json!(["shop", "refuse", "python_rows"])),
        ("includeTools", json!(["list_orders", "notify"])),
        ("enabled_tools", json!(["list_orders", "notify"])),
    ] {
        let config = json!({"mcpServers": {"a": {"command": "capy-mcp", "args": ["shop.capy"], key: names}}});
        assert_eq!(tools("client.json", &config.to_string()), "Tools: list_orders notify", "{key}");
    }
}

#[test]
fn several_servers_meet_in_one_script_but_a_wrapper_does_not_start_itself() {
    let shop = json!({"command": "capy-mcp", "args": ["shop.capy"]});
    let wrapper = json!({"command": "capy", "args": ["mcp", "--wrap", "--config", "client.json"]});
    let config = json!({"mcpServers": {"east": shop, "west": shop, "all": wrapper}});
    let sandbox = Sandbox::new().with("shop.capy", include_str!("shop.capy")).with("client.json", config.to_string());
    let script = "open = east.list_orders\nwest.notify open.rows[0].customer \"hi\"";
    assert_eq!(sandbox.run_with_input("call - --config client.json", script).succeeds(), "Ann: hi\n");
    assert!(sandbox.run_with_input("call - --config client.json", "refuse").fails().contains("mean `east.refuse`"));
}

#[test]
fn a_configuration_gives_the_name_and_description() {
    let config = json!({"mcpServers": {"own": {"command": "capy", "args": ["mcp"], "description": "Our own."}}});
    let sandbox = Sandbox::new().with("client.json", config.to_string());
    let declarations = sandbox.run("wrap --emit ts --config client.json").succeeds();
    assert!(declarations.starts_with("/** Our own. */\ndeclare namespace own {"), "{declarations}");
}

#[test]
fn a_faulty_configuration_is_explained_without_its_values() {
    for (config, name, reason) in [
        ("{\"mcpServers\":\n{\"a\": {\"env\": {\"K\": hunter2}}}}", None, "line 2 is not valid JSON"),
        ("[mcp_servers.a]\ncommand = hunter2", None, "line 2 is not valid TOML"),
        (r#"{"servers": "hunter2"}"#, None, "no server"),
        (r#"{"mcpServers": {"a": {"command": "x"}, "b": {"command": "x"}}}"#, None, "several servers"),
        (r#"{"mcpServers": {"a": {}}}"#, Some("b"), "no server `b`"),
        (r#"{"mcpServers": {"a": {"type": "sse", "url": "hunter2"}}}"#, None, "only Streamable HTTP"),
        (r#"{"mcpServers": {"a": {"command": "x", "args": "hunter2"}}}"#, None, "`args` must be a list"),
        (
            r#"{"mcpServers": {"a": {"command": "x", "args": ["hunter2${CAPY_UNSET}"]}}}"#,
            None,
            "`CAPY_UNSET` is not set",
        ),
        (r#"{"mcpServers": {"a": {"command": "x", "env": {"K": ["hunter2"]}}}}"#, None, "`env.K` must be a string"),
    ] {
        let error = Server::from_config(&Source::new("client.json", config), name).err().unwrap().to_string();
        assert!(error.contains(reason) && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn secrets_are_told_from_settings() {
    let settings = "HEADLESS=true AUTH_ENABLED=false MODE=production REGION=us-east-1 TZ=Europe/Zurich PORT=8080 \
        DB=/tmp/a1b2c3d4/x.db MODEL=gpt-4o GIT_AUTHOR_NAME=Annabel API=https://example.com/v1";
    let secrets = "API_KEY=word GH_PAT=word X=hunter2 DB=postgres://me:word@db/x URL=https://example.com/?token=word";
    for (pairs, is_secret) in [(settings, false), (secrets, true)] {
        for (name, value) in pairs.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
            assert_eq!(capy::adapter::is_secret(name, value), is_secret, "{name}");
        }
    }
}
