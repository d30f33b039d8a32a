//! Concurrency, progress, cancellation and the ways in which a server stops.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::SLOW;
use super::client::{Called, Client, assert_exits, command, request};
use crate::support::Sandbox;

const ENDLESS: &str = "slow.capy --max-steps 1000000000000";
const LONG: &str = "slow.capy --max-steps 5000000";

fn sandbox() -> Sandbox {
    Sandbox::new().with("slow.capy", SLOW)
}

fn say(text: &str) -> Value {
    json!({"name": "slow", "arguments": {"script": format!("say {text}")}})
}

#[test]
fn a_long_call_holds_up_nothing_and_gets_no_reply_once_cancelled() {
    let sandbox = sandbox();
    for start in [Client::legacy, Client::modern] {
        let mut client = start(&mut command(&sandbox, ENDLESS));
        let long = client.begin_running("spin", json!({}));
        assert_eq!(Called(client.ask("tools/call", say("quick"))).text(), "quick");
        client.cancel(long);
        client.close_input();
        assert!(client.exits().iter().all(|message| message.get("id").is_none()));
    }
}

#[test]
fn calls_past_the_bound_wait_their_turn_but_a_ping_does_not() {
    let sandbox = sandbox();
    let mut client = Client::start(&sandbox, &format!("{ENDLESS} --max-calls 1"));
    let running = client.begin_running("spin", json!({}));
    let [dropped, waiting] = [json!({"name": "spin"}), say("next")].map(|call| client.begin("tools/call", call));
    assert_eq!(client.ask("ping", json!({}))["result"], json!({}));
    assert!(client.ask("resources/list", json!({}))["result"].is_object());
    assert!(client.unclaimed.iter().all(|message| message.get("id").is_none()));
    client.cancel(dropped);
    client.cancel(running);
    assert_eq!(Called(client.reply(waiting)).text(), "next");
}

#[test]
fn pipelined_replies_are_neither_lost_nor_crossed() {
    let sandbox = sandbox();
    let mut client = Client::start(&sandbox, "slow.capy");
    let ids: Vec<_> = (2..3000).map(|id| client.begin("tools/call", say(&id.to_string()))).collect();
    client.close_input();
    let mut replies = client.exits();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    let texts: Vec<u64> = replies.into_iter().map(|reply| Called(reply).text().parse().unwrap()).collect();
    assert_eq!(texts, ids);
}

#[test]
fn progress_rises_does_not_flood_and_ends_before_the_result() {
    let sandbox = sandbox();
    let mut client = Client::start(&sandbox, LONG);
    for mut call in [say("quick"), json!({"name": "spin"})] {
        call["_meta"] = json!({"progressToken": "mine"});
        let start = Instant::now();
        client.ask("tools/call", call);
        let notices: Vec<_> = client.unclaimed.drain(..).map(|notice| notice["params"].clone()).collect();
        assert!((1..=1 + start.elapsed().as_millis() as usize / 100).contains(&notices.len()), "{notices:?}");
        assert!(notices.iter().all(|notice| notice["progressToken"] == "mine"));
        assert!(notices.is_sorted_by(|a, b| a["progress"].as_f64() < b["progress"].as_f64()), "{notices:?}");
    }
    client.ask("tools/call", say("no token"));
    client.close_input();
    assert_eq!(client.exits(), [Value::Null; 0]);
}

#[test]
fn closed_input_waits_for_the_calls_in_flight() {
    let sandbox = sandbox();
    let mut client = Client::start(&sandbox, LONG);
    let id = client.begin("tools/call", json!({"name": "spin"}));
    client.close_input();
    Called(client.reply(id)).fails_with(&["--max-steps"]);
    client.exits();
}

#[cfg(unix)]
#[test]
fn one_signal_drains_and_a_second_cancels() {
    use rustix::process::Signal;

    let sandbox = sandbox();
    for signal in [Signal::INT, Signal::TERM] {
        let mut client = Client::start(&sandbox, LONG);
        let id = client.begin("tools/call", json!({"name": "spin"}));
        client.ask("ping", json!({}));
        client.signal(signal);
        Called(client.reply(id)).fails_with(&["--max-steps"]);
        client.exits();

        let mut client = Client::start(&sandbox, ENDLESS);
        let id = client.begin_running("spin", json!({}));
        client.signal(signal);
        while client.ask("ping", json!({})).get("result").is_some() {}
        client.signal(signal);
        Called(client.reply(id)).fails_with(&["cancelled"]);
        client.exits();
    }
}

#[test]
fn a_client_that_vanishes_ends_the_server_and_its_calls() {
    let sandbox = sandbox();
    let mut server = command(&sandbox, ENDLESS).spawn().unwrap();
    drop(server.stdout.take());
    let (call, ping) = (request(1, "tools/call", json!({"name": "spin"})), request(2, "ping", json!({})));
    server.stdin.as_mut().unwrap().write_all(format!("{call}\n{ping}\n").as_bytes()).unwrap();
    assert_exits(&mut server);
}

#[test]
fn a_client_that_stops_reading_stops_being_read_and_loses_nothing() {
    const CALLS: usize = 4000;
    let sandbox = sandbox();
    let mut server = command(&sandbox, "slow.capy").spawn().unwrap();
    let (mut stdin, sent) = (server.stdin.take().unwrap(), &AtomicUsize::new(0));
    let line = format!("{}\n", request(1, "tools/call", say(&"x".repeat(1000))));
    let output = thread::scope(|scope| {
        scope.spawn(move || {
            for _ in 0..CALLS {
                stdin.write_all(line.as_bytes()).unwrap();
                sent.fetch_add(1, Ordering::Relaxed);
            }
        });
        let mut seen = 0;
        while seen < 1000 || seen != sent.load(Ordering::Relaxed) {
            seen = sent.load(Ordering::Relaxed);
            thread::sleep(Duration::from_millis(300));
        }
        let output = server.wait_with_output().unwrap();
        assert!(seen < CALLS / 2, "{seen} lines were read ahead");
        output
    });
    assert_eq!(output.stdout.iter().filter(|&&byte| byte == b'\n').count(), CALLS);
}
