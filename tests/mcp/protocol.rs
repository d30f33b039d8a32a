//! The two eras, and lines that are not what they should be.

use capy::mcp::{Config, Server, stdio};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::BUTTON;
use super::client::{Client, command, request};
use crate::support::{Ran, Sandbox};

const PING: &str = r#"{"jsonrpc":"2.0","id":"last","method":"ping"}"#;

fn parsed(output: &[u8]) -> Vec<Value> {
    str::from_utf8(output).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn piped(input: impl AsRef<[u8]>) -> Vec<Value> {
    parsed(Ran::of(&mut command(&Sandbox::new(), ""), input).succeeds().as_bytes())
}

#[test]
fn a_bare_handshake_is_answered() {
    let [reply] = piped("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"initialize\",\"params\":{}}\n").try_into().unwrap();
    assert_eq!(reply["result"]["protocolVersion"], "2024-11-05");
    assert!(reply["result"]["capabilities"]["tools"].is_object());
    assert_eq!(reply["result"]["serverInfo"]["name"], "capy");
    assert!(piped("").is_empty());
}

#[test]
fn a_piped_session_is_answered_in_order_whatever_its_line_ends() {
    let call = json!({"name": "capy_run", "arguments": {"library": BUTTON, "script": "button 1"}});
    let [a, b, c] =
        [request(1, "initialize", json!({})), request(2, "tools/list", json!({})), request(3, "tools/call", call)];
    let replies = piped(format!("\u{feff}{a}\r\n\r\n  {b}\n{c}"));
    assert_eq!(Vec::from_iter(replies.iter().map(|reply| reply["id"].clone())), [1, 2, 3]);
    assert_eq!(
        replies[2]["result"],
        json!({"content": [{"type": "text", "text": "<button>1</button>\n"}], "isError": false})
    );
}

#[test]
fn the_era_is_chosen_for_each_request() {
    let sandbox = Sandbox::new();
    let mut client = Client::modern(&mut command(&sandbox, ""));
    let discovered = client.ask("server/discover", json!({}))["result"].clone();
    assert!(discovered["supportedVersions"].as_array().unwrap().contains(&json!("2026-07-28")));
    assert_eq!(client.ask("tools/list", json!({}))["result"]["ttlMs"], 0);
    assert_eq!(client.run(BUTTON, "").0["result"]["resultType"], "complete");

    for (asked, agreed) in [("2025-06-18", "2025-06-18"), ("2026-07-28", "2025-11-25"), ("1999-01-01", "2025-11-25")] {
        client.send(request(100, "initialize", json!({"protocolVersion": asked})));
        assert_eq!(client.reply(100)["result"]["protocolVersion"], agreed);
        client.send(request(101, "tools/list", json!({})));
        assert!(client.reply(101)["result"].get("resultType").is_none());
    }
    client.send(request(
        102,
        "tools/list",
        json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2999-01-01"}}),
    ));
    assert_eq!(client.reply(102)["error"]["code"], -32022);
}

#[test]
fn a_bad_line_gets_an_error_and_the_server_lives() {
    let with_params =
        |params: &str| format!(r#"{{"jsonrpc":"2.0","method":"tools/call","params":{params},"id":7}}"#).into_bytes();
    let cases: [(Vec<u8>, i32, Option<u64>); 13] = [
        (b"garbage".into(), -32700, None),
        (b"\xff\xfe{\0".into(), -32700, None),
        (br#"{"jsonrpc":"2.0","id":7,"method":"tools/ca"#.into(), -32700, Some(7)),
        (with_params(r#"{"name":"\ud800"}"#), -32700, Some(7)),
        (with_params(&("[".repeat(50_000) + &"]".repeat(50_000))), -32700, Some(7)),
        (b"42".into(), -32600, None),
        (format!("[{PING}]").into(), -32600, None),
        (br#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#.into(), -32600, None),
        (br#"{"id":7,"method":"ping"}"#.into(), -32600, Some(7)),
        (with_params(&format!("[{}0]", "0,".repeat(300_000))), -32600, Some(7)),
        (with_params(&format!("\"{}\"", "x".repeat(18 << 20))), -32600, Some(7)),
        (request(7, "no/such", json!({})).to_string().into(), -32601, Some(7)),
        (with_params(r#"{"name":"capy_run","arguments":[]}"#), -32602, Some(7)),
    ];
    for (line, code, id) in cases {
        let [refusal, pong] = piped([&line, &b"\n"[..], PING.as_bytes()].concat()).try_into().unwrap();
        let shown = String::from_utf8_lossy(&line[..line.len().min(80)]);
        assert_eq!(
            (&refusal["error"]["code"], refusal.get("id")),
            (&json!(code), id.map(Value::from).as_ref()),
            "{shown}"
        );
        assert_eq!(pong["id"], "last");
    }
}

/// What follows the reply to a handshake in this revision.
fn piped_in(revision: &str, line: impl std::fmt::Display) -> Vec<Value> {
    let mut replies = piped(format!("{}\n{line}", request(0, "initialize", json!({"protocolVersion": revision}))));
    replies.retain(|reply| reply["id"] != 0);
    replies
}

#[test]
fn a_batch_gets_one_line_in_the_revision_that_has_batches() {
    let call = |id| {
        request(
            id,
            "tools/call",
            json!({"name": "capy_run", "arguments": {"library": BUTTON, "script": format!("button {id}")}}),
        )
    };
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let others = [notice.clone(), json!(42), request(99, "initialize", json!({}))];
    let batch = Value::from_iter((1..=60).map(call).chain(others));
    let [Value::Array(replies)] = &piped_in("2025-03-26", &batch)[..] else { panic!("one array is due") };
    let reply = |id: Value| replies.iter().find(|reply| reply.get("id") == Some(&id)).unwrap();
    assert_eq!(replies.len(), 62);
    for id in 1..=60 {
        assert_eq!(reply(id.into())["result"]["content"][0]["text"], format!("<button>{id}</button>\n"));
    }
    assert_eq!([&reply(Value::Null)["error"]["code"], &reply(99.into())["error"]["code"]], [-32600; 2]);

    assert!(piped_in("2025-03-26", json!([notice])).is_empty());
    for (revision, batch) in
        [("2025-06-18", batch), ("2025-03-26", json!([])), ("2025-03-26", (1..=65).map(call).collect())]
    {
        assert_eq!(piped_in(revision, batch)[0]["error"]["code"], -32600);
    }
}

#[test]
fn an_unreadable_id_is_null_or_left_out_as_the_revision_says() {
    for (revision, is_null) in [("2024-11-05", true), ("2025-03-26", true), ("2025-06-18", true), ("2025-11-25", false)]
    {
        assert_eq!(piped_in(revision, "garbage")[0].get("id"), is_null.then_some(&Value::Null), "{revision}");
    }
}

#[test]
fn notifications_and_responses_get_no_reply() {
    let lines = [
        r#"{"jsonrpc":"2.0","method":"notifications/unheard-of"}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":99}}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/cancelled"}"#,
        r#"{"jsonrpc":"2.0","id":5,"result":{}}"#,
        PING,
    ];
    assert_eq!(piped(lines.join("\n")), [json!({"jsonrpc": "2.0", "id": "last", "result": {}})]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_call_gets_at_most_one_reply(damage in prop::collection::vec((any::<prop::sample::Index>(), 11u8..), 1..4)) {
        let call = json!({"name": "capy_run", "arguments": {"library": BUTTON, "script": "button 1"}});
        let mut line = request(1, "tools/call", call).to_string().into_bytes();
        for (place, byte) in damage {
            *place.get_mut(&mut line) = byte;
        }
        let is_notification = serde_json::from_slice::<Value>(&line).is_ok_and(|message| message.get("id").is_none());
        let replies = parsed(&stdio::answer_line(&Server::new(Config::default()).unwrap(), &line).unwrap());
        prop_assert!(replies.len() == 1 || is_notification && replies.is_empty());
        prop_assert!(replies.iter().all(|reply| reply["error"]["code"] != -32603));
    }
}

#[test]
fn a_number_that_would_arrive_rounded_is_refused() {
    let sandbox = Sandbox::new().with("lib.capy", "export function f v:any\n write v\nend");
    let reply = |number: &str| {
        let call = format!(
            r#"{{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{{"name":"f","arguments":{{"v":{number}}}}}}}"#
        );
        let input = format!("{}\n{call}\n", request(1, "initialize", json!({})));
        let replies = parsed(Ran::of(&mut command(&sandbox, "lib.capy"), input).succeeds().as_bytes());
        replies.into_iter().find(|reply| reply["id"] == 2).unwrap()
    };
    for number in ["1.123456789012345678", "[0.5,0.1000000000000000000001]", "1000000000000000000001"] {
        assert!(reply(number)["error"]["message"].as_str().unwrap().contains("would be rounded"), "{number}");
    }
    for given in ["0.30000000000000004", "0.21291890726713458", "\"1.123456789012345678\""] {
        assert_eq!(reply(given)["result"]["content"][0]["text"], given.trim_matches('"'));
    }
}

#[test]
fn a_number_that_would_arrive_rounded_fails_only_its_own_request() {
    let sandbox = Sandbox::new().with("lib.capy", "export function f v:any\n write v\nend");
    let call = |id: u32, number: &str, meta: &str| {
        let params = format!(r#"{{"name":"f","arguments":{{"v":{number}}},"_meta":{{"at":{meta}}}}}"#);
        format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{params}}}"#)
    };
    let long = "0.50000000000000000000001";
    let handshake = request(1, "initialize", json!({"protocolVersion": "2025-03-26"}));
    let answers = |line: &str, number: &str| {
        let input = format!("{handshake}\n[{}, {}, {PING}]\n", call(2, number, "0"), call(3, "1.5", number));
        let batch = parsed(sandbox.run_with_input(line, &input).succeeds().as_bytes()).pop().unwrap();
        assert_eq!(batch.as_array().unwrap().len(), 3, "{batch}");
        [2, 3].map(|id| {
            let reply = batch.as_array().unwrap().iter().find(|reply| reply["id"] == id).unwrap();
            reply["error"]["message"].as_str().or(reply["result"]["content"][0]["text"].as_str()).unwrap().to_owned()
        })
    };
    let wrapped = "mcp --wrap --direct -- capy-mcp lib.capy";
    for [refused, answered] in [answers("mcp lib.capy", long), answers(wrapped, "123456789012345678901234567")] {
        assert!(refused.contains("would be rounded") && answered == "1.5", "{refused} {answered}");
    }
    assert_eq!(answers(wrapped, long), ["0.5", "1.5"]);
}
