use std::io::{self, BufRead};
use std::thread;
use std::time::Duration;

use serde_json::json;

use super::client::Served;
use crate::mcp::client::request;
use crate::support::Sandbox;

#[test]
fn a_body_past_the_limit_is_refused_however_it_is_sent() {
    let served = Served::start(&Sandbox::new(), "");
    let body = " ".repeat((16 << 20) + 1);
    served.send("POST /mcp", &[("content-length", "99999999999")], "").reply().refuses(413, "--max-script");
    served.send("POST /api/run", &[], &body).reply().refuses(413, "--max-script");
    let head = "POST /mcp HTTP/1.1\r\nhost: localhost\r\ntransfer-encoding: chunked\r\n\r\n";
    let chunked = format!("{head}{:x}\r\n{body}\r\n0\r\n\r\n", body.len());
    served.send_bytes(chunked.as_bytes()).reply().refuses(413, "--max-script");
    assert_eq!(served.ping(&[("padding", &body[..200_000].replace(' ', "x"))]).status, 431);
    let longest = request(1, "ping", json!({})).to_string() + &body[100..];
    assert_eq!(served.send("POST /mcp", &[], &longest).reply().status, 200);
}

#[test]
fn a_slow_request_is_dropped() {
    let served = Served::start(&Sandbox::new(), "--client-timeout 1");
    let (silent, half_a_head) = (served.send_bytes(b""), served.send_bytes(b"POST /mcp HTTP/1.1\r\nhost"));
    served.send("POST /mcp", &[("content-length", "10")], "{").reply().refuses(408, "--client-timeout");
    for mut connection in [silent, half_a_head] {
        io::copy(&mut connection.0, &mut io::sink()).expect("the server closes the connection");
    }
}

#[test]
fn a_client_that_stops_reading_loses_its_place() {
    let library = "function big\n    write (indent 30000000 \".\")\nend\n";
    let sandbox = Sandbox::new().with("big.capy", library);
    let served = Served::start(&sandbox, "big.capy --max-result 64MiB --client-timeout 1 --max-connections 1");
    let mut stalled = served.legacy(&[], "tools/call", json!({"name": "big", "arguments": {"script": "big"}}));
    stalled.0.fill_buf().unwrap();
    wait_for_a_place(&served);
    assert!((1000..30_000_000).contains(&io::copy(&mut stalled.0, &mut io::sink()).unwrap()));
}

#[test]
#[cfg(target_os = "linux")]
fn replies_past_the_bound_wait_in_files_and_arrive_whole() {
    let library = "function big\n    write (indent 12000000 \".\")\nend\n";
    let sandbox = Sandbox::new().with("big.capy", library);
    let served = Served::start(&sandbox, "big.capy --max-result 16MiB --client-timeout 600");
    let ask = || {
        let mut pending = served.legacy(&[], "tools/call", json!({"name": "big", "arguments": {"script": "big"}}));
        pending.0.fill_buf().unwrap();
        pending
    };
    let before = served.unnamed_files();
    let _held = [ask(), ask()];
    assert_eq!(served.unnamed_files(), before);
    let mut third = ask().reply();
    third.await_body();
    assert_eq!(served.unnamed_files(), before + 1);
    assert!(third.text().contains(&(" ".repeat(12_000_000) + ".")));
}

#[test]
fn a_connection_past_the_limit_is_told_so() {
    let served = Served::start(&Sandbox::new(), "--max-connections 2");
    let open = [served.ping(&[]), served.ping(&[])];
    served.ping(&[]).refuses(503, "--max-connections");
    drop(open);
    wait_for_a_place(&served);
}

fn wait_for_a_place(served: &Served) {
    let is_served = |_| {
        thread::sleep(Duration::from_millis(100));
        served.ping(&[]).status == 200
    };
    assert!((0..600).any(is_served));
}
