//! Whatever bytes a client sends, the server writes only whole JSON-RPC messages.
#![no_main]

use std::sync::LazyLock;

use capy::Limits;
use capy::mcp::{Config, Server, stdio};

static SERVER: LazyLock<Server> = LazyLock::new(|| {
    let limits = Limits { steps: 50_000, memory_bytes: 1 << 20, ..Limits::default() };
    Server::new(Config { limits, ..Config::default() }).expect("the default server starts")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let written = stdio::answer_line(&SERVER, bytes).expect("a session over memory cannot fail");
    let text = String::from_utf8(written).expect("replies are UTF-8");
    assert!(text.is_empty() || text.ends_with('\n'));
    assert!(text.lines().all(|line| line.contains("\"jsonrpc\":\"2.0\"")), "{text}");
});
