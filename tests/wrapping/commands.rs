//! The commands and the Rust API, with Capy's own server as the one that is wrapped.

use std::time::Duration;

use capy::Code;
use capy::adapter::{CancellationToken, Server};
use serde_json::json;

use crate::support::{CAPY_MCP, Ran, Sandbox};

const GREETER: &str = r#"checked = capy_check "function hi\n arg capture who ident\n write who\nend"
capy_run checked.id "hi Ann"
"#;

#[test]
fn call_passes_one_result_to_the_next_tool() {
    let sandbox = Sandbox::new().with("greet.calls", GREETER);
    assert_eq!(sandbox.run("call greet.calls -- capy-mcp").succeeds(), "Ann\n");
}

#[test]
fn a_dry_run_prints_the_output_of_the_wrapped_library() {
    let sandbox = Sandbox::new().with("greet.calls", GREETER);
    sandbox.write("wrapped.capy", sandbox.run("wrap -- capy-mcp").succeeds());
    let plan = sandbox.run("call greet.calls --dry-run -- capy-mcp").succeeds();
    assert_eq!(plan.lines().count(), 2);
    assert_eq!(sandbox.run("run wrapped.capy greet.calls").succeeds(), plan);
}

#[test]
fn a_failure_names_its_line_and_the_calls_that_had_run() {
    for (statement, reason) in
        [("capy_run checked.id \"bye\"", "`capy_run` failed"), ("capy_run checked.di \"\"", "has only")]
    {
        let script = format!("{GREETER}{statement}\ncapy_run checked.id \"hi Bob\"");
        let Ran { code, stdout, stderr } = Sandbox::new().run_with_input("call - -- capy-mcp", script);
        assert_eq!((code, stdout.as_str()), (Some(1), "Ann\n"), "{stderr}");
        for part in [reason, "<stdin>:3:1", "2 calls had already run: `capy_check` (line 1) and `capy_run` (line 2)"] {
            assert!(stderr.contains(part), "{stderr}");
        }
    }
}

#[test]
fn help_shows_one_tool() {
    let help = Sandbox::new().run_with_input("call - -- capy-mcp", "help capy_run_file").succeeds();
    assert!(help.starts_with("capy_run_file <") && help.contains("\n  script_path: string"), "{help}");
}

#[test]
fn wrong_usage_exits_with_2() {
    let sandbox = Sandbox::new();
    for line in [
        "wrap",
        "mcp --wrap",
        "mcp -- capy-mcp",
        "mcp --wrap lib.capy -- capy-mcp",
        "wrap --config client.json -- capy-mcp",
        "wrap --server a -- capy-mcp",
        "mcp --allow-tool all",
        "wrap --url http://127.0.0.1 --header hunter2",
        "wrap --emit ts-module -- capy-mcp --allow-env hunter2",
        "wrap --timeout 0 -- capy-mcp",
        "wrap --env =hunter2 -- capy-mcp",
        "wrap --env CAPY_LIBS -- capy-mcp",
    ] {
        let ran = sandbox.run(line);
        assert!(ran.code == Some(2) && !ran.stderr.contains("hunter2"), "{line}: {ran}");
    }
}

#[test]
fn a_server_that_cannot_start_or_exits_is_explained() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("wrap -- ./absent").fails().contains("cannot start `./absent`"));
    let stderr = sandbox.run("wrap --env TOKEN=hunter2 -- capy-mcp hunter2.capy").fails();
    assert!(stderr.contains("has ended") && stderr.contains("$TOKEN.capy") && !stderr.contains("hunter2"), "{stderr}");
}

#[tokio::test]
async fn the_api_lists_calls_and_closes() {
    let sandbox = Sandbox::new();
    let server = Server::new(CAPY_MCP).folder(sandbox.root()).name("own").timeout(Duration::from_secs(120));
    let connection = server.connect().await.unwrap();
    let toolset = connection.toolset();
    assert_eq!(
        toolset.tools().map(|tool| &*tool.name).collect::<Vec<_>>(),
        ["capy_check", "capy_run", "capy_run_file"]
    );
    assert_eq!(toolset.manifest().name, "own");

    let run = async |arguments| connection.call("capy_run", serde_json::from_value(arguments).unwrap()).await;
    let arguments = json!({"library": "function hi\n write 1\nend", "script": "hi"});
    assert_eq!(run(arguments.clone()).await.unwrap().text(), "1");
    assert!(run(json!({"script": "hi"})).await.unwrap_err().has(Code::Input));

    let cancel = CancellationToken::new();
    cancel.cancel();
    let cancelled = connection.execute(&toolset.plan(GREETER).unwrap(), &cancel, |_| Ok(())).await;
    assert!(cancelled.unwrap_err().is_cancelled());

    connection.close().await;
    assert!(run(arguments).await.unwrap_err().to_string().contains("has ended"));
}
