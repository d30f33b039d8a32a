use serde_json::{Value, json};

use super::client::{Reply, Served};
use crate::mcp::{SLOW, saying};
use crate::support::Sandbox;

const UNLIMITED: &str = "slow.capy --max-steps 1000000000000";

fn slow() -> Sandbox {
    Sandbox::new().with("slow.capy", SLOW)
}

fn spin() -> Value {
    json!({"name": "spin", "_meta": {"progressToken": "p"}})
}

/// Reads notices until one shows that the call is at work, and gives its progress.
fn progress(stream: &mut Reply) -> f64 {
    let mut told = std::iter::from_fn(|| stream.event()?["params"]["progress"].as_f64());
    told.find(|progress| *progress > 0.0).expect("the call is running")
}

/// With `--max-calls 1` this returns only if no `spin` is left running.
fn assert_free(served: &Served) {
    assert_eq!(served.call("slow", json!({"script": "say free"})).text(), "free");
}

#[test]
fn progress_rises_and_closing_the_stream_cancels() {
    let sandbox = slow();
    let served = Served::start(&sandbox, &format!("{UNLIMITED} --max-calls 1"));
    let mut stream = served.modern("tools/call", spin()).reply();
    assert!(progress(&mut stream) < progress(&mut stream));
    assert_eq!(served.ping(&[]).status, 200);
    let silent = served.modern("tools/call", json!({"name": "spin"}));
    let trial = served.send("POST /api/run", &[], r#"{"library": "slow", "script": "spin"}"#);
    drop(stream);
    std::thread::sleep(std::time::Duration::from_millis(200));
    drop((silent, trial));
    assert_free(&served);
}

#[test]
fn a_legacy_client_cancels_its_own_call_and_no_other() {
    let sandbox = slow();
    let served = Served::start(&sandbox, &format!("{UNLIMITED} --max-calls 1"));
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}).to_string();
    let cancel = |session| served.send("POST /mcp", &[("mcp-session-id", session)], &notice).reply().status;
    let mut stream = served.legacy(&[("mcp-session-id", "mine")], "tools/call", spin()).reply();
    assert_eq!(cancel("theirs"), 202);
    (0..3).for_each(|_| assert!(progress(&mut stream) > 0.0));
    assert_eq!(cancel("mine"), 202);
    assert!(std::iter::from_fn(|| stream.event()).all(|message| message["id"].is_null()));
    assert_free(&served);
}

#[test]
fn both_eras_hear_of_a_save_and_a_signal_ends_their_streams() {
    let sandbox = Sandbox::new().with("words.capy", saying("old"));
    let served = Served::start(&sandbox, "words.capy");
    let mut legacy = served.send("GET /mcp", &[("mcp-session-id", "any")], "").reply();
    let mut modern =
        served.modern("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}})).reply();
    assert_eq!(modern.event().unwrap()["method"], "notifications/subscriptions/acknowledged");
    sandbox.write("words.capy", saying("new"));
    for stream in [&mut legacy, &mut modern] {
        assert_eq!(stream.event().unwrap()["method"], "notifications/tools/list_changed");
    }
    assert_eq!(served.call("words", json!({"script": "say"})).text(), "new");
    let _idle = (served.ping(&[]), served.send_bytes(b""));
    served.signal();
    assert_eq!(modern.event().unwrap()["result"]["resultType"], "complete");
    served.exits();
}

#[test]
fn a_signal_lets_a_call_finish() {
    let sandbox = slow();
    let served = Served::start(&sandbox, "slow.capy --max-steps 5000000");
    let mut stream = served.modern("tools/call", spin()).reply();
    served.signal();
    let last = std::iter::from_fn(|| stream.event()).last().unwrap();
    assert!(last["result"]["content"][0]["text"].as_str().unwrap().contains("--max-steps"), "{last}");
    served.exits();
}

#[test]
fn a_second_signal_cancels_it() {
    let sandbox = slow();
    let served = Served::start(&sandbox, UNLIMITED);
    let mut stream = served.modern("tools/call", spin()).reply();
    served.signal();
    (0..3).for_each(|_| assert!(progress(&mut stream) > 0.0));
    served.signal();
    served.exits();
}

#[test]
fn calls_are_recorded_for_replay() {
    let sandbox = Sandbox::new().with("words.capy", saying("kept"));
    Served::start(&sandbox, "words.capy --record=runs").call("words", json!({"script": "say"})).text();
    let record = sandbox.tree("runs").into_keys().find(|path| !path.contains('/') && path.ends_with(".json")).unwrap();
    assert!(sandbox.run(&format!("replay runs/{record}")).succeeds().starts_with("identical"));
}
