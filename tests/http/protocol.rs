use serde_json::json;

use super::client::Served;
use crate::mcp::client::{Called, Client, request};
use crate::mcp::{BUTTON, saying};
use crate::support::Sandbox;

#[test]
fn both_eras_get_what_stdio_gives() {
    let sandbox = Sandbox::new();
    let (served, mut stdio) = (Served::start(&sandbox, ""), Client::start(&sandbox, ""));
    for script in ["button \"Sävé 保存\"", "buton 1"] {
        let inputs = json!({"library": BUTTON, "script": script});
        let expected = &stdio.call("capy_run", inputs.clone()).0["result"];
        let legacy = served.legacy(&[], "tools/call", json!({"name": "capy_run", "arguments": inputs}));
        assert_eq!(legacy.reply().json()["result"], *expected);
        let modern = &served.call("capy_run", inputs).0["result"];
        assert_eq!((&modern["content"], &modern["resultType"]), (&expected["content"], &json!("complete")));
    }
    assert_eq!(served.send("GET /healthz", &[], "").reply().text(), "ok\n");
}

#[test]
fn a_session_begun_on_one_replica_goes_on_at_another() {
    let sandbox = Sandbox::new().with("words.capy", saying("hello"));
    let [first, second] = [(); 2].map(|()| Served::start(&sandbox, "words.capy"));
    let begin = || first.legacy(&[], "initialize", json!({})).reply().headers["mcp-session-id"].clone();
    let session = begin();
    assert_ne!(session, begin());
    let call = json!({"name": "words", "arguments": {"script": "say"}});
    let reply = second.legacy(&[("mcp-session-id", &session)], "tools/call", call).reply();
    assert_eq!(Called(reply.json()).text(), "hello");
}

#[test]
fn no_file_is_read_without_a_workspace() {
    let sandbox = Sandbox::new().with("words.capy", saying("secret")).with("a.words", "say");
    let files = json!({"library_path": "words.capy", "script_path": "a.words"});
    let closed = Served::start(&sandbox, "");
    closed.call("capy_run_file", files.clone()).fails_with(&["--workspace"]);
    for library in ["words.capy", "import \"words.capy\"\n"] {
        let inputs = json!({"library": library, "script": "say"});
        closed.call("capy_run", inputs.clone()).fails_with(&["--workspace"]);
        assert_eq!(closed.ask("run", inputs)["failed"], "library");
    }
    assert_eq!(Served::start(&sandbox, "--workspace .").call("capy_run_file", files).text(), "secret");
}

#[test]
fn a_bad_message_gets_an_error_and_the_server_goes_on() {
    let served = Served::start(&Sandbox::new(), "");
    let many_values =
        format!(r#"{{"jsonrpc":"2.0","id":1,"method":"ping","params":{{"a":[{}0]}}}}"#, "0,".repeat(300_000));
    let bodies =
        [("", "not a JSON-RPC"), ("{", "invalid JSON"), ("[]", "batches"), ("{}", "jsonrpc"), (&many_values, "values")];
    for (body, part) in bodies.into_iter().chain([("[".repeat(100_000).as_str(), "recursion")]) {
        served.send("POST /mcp", &[], body).reply().refuses(400, part);
    }
    assert_eq!(served.send_bytes(b"\xff\x00 nonsense\r\n\r\n").reply().status, 400);
    served.send("GET /mcp", &[], "").reply().refuses(405, "POST");
    for method in ["no/such", "initialize"] {
        assert_eq!(served.modern(method, json!({})).reply().status, 404);
    }
    assert_eq!(served.ping(&[("content-type", "text/plain")]).status, 415);
    assert_eq!(served.ping(&[]).json()["result"], json!({}));
}

#[test]
fn a_batch_and_an_unreadable_id_are_answered_as_the_revision_says() {
    let served = Served::start(&Sandbox::new(), "");
    let call = json!({"name": "capy_run", "arguments": {"library": BUTTON, "script": "button 1"}, "_meta": {"progressToken": 1}});
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let batch = json!([request(1, "tools/call", call), notice, 42, request(2, "ping", json!({}))]).to_string();
    let post = |revision, body: &str| served.send("POST /mcp", &[("mcp-protocol-version", revision)], body).reply();

    let replies = post("2025-03-26", &batch).json();
    assert_eq!(replies[0]["result"]["content"][0]["text"], "<button>1</button>\n");
    assert_eq!((&replies[1]["error"]["code"], &replies[2]["id"]), (&json!(-32600), &json!(2)));
    assert_eq!(served.send("POST /mcp", &[], &batch).reply().json(), replies);
    assert_eq!(post("2025-03-26", &json!([notice]).to_string()).status, 202);
    post("2025-06-18", &batch).refuses(400, "batches");

    assert_eq!(post("2025-06-18", "{").json().get("id"), Some(&json!(null)));
    assert_eq!(post("2025-11-25", "{").json().get("id"), None);
}

#[test]
fn a_fault_at_the_start_is_told_before_anything_is_served() {
    let sandbox = Sandbox::new().with("bad.capy", "function");
    let told = sandbox.run("serve bad.capy --port 0").fails();
    assert!(told.contains("bad.capy") && !told.contains("http://"), "{told}");
    let served = Served::start(&sandbox, "");
    let port = served.address.rsplit(':').next().unwrap();
    assert!(sandbox.run(&format!("serve --port {port}")).fails().contains("cannot listen on"));
}
