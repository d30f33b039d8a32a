//! The real server on a free loopback port, and a client that can send it any bytes.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::mcp::client::{Called, assert_exits, request};
use crate::support::Sandbox;

pub type Headers<'a> = &'a [(&'a str, &'a str)];

pub struct Served {
    child: Child,
    pub address: String,
}

pub fn command(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.capy("serve --port 0".split(' ').chain(arguments.split_whitespace()));
    command.env_remove("CAPY_TOKEN");
    command
}

impl Served {
    pub fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        Self::spawn(&mut command(sandbox, arguments))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        let address = lines.find_map(|line| Some(line.split_once("http://")?.1.strip_suffix("/mcp")?.to_owned()));
        Self { address: address.expect("the server prints its URL"), child }
    }

    pub fn send_bytes(&self, bytes: &[u8]) -> Pending {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.write_all(bytes).unwrap();
        Pending(BufReader::new(stream))
    }

    /// Sends a request such as `GET /`. Each of `headers` replaces the usual one of its name.
    pub fn send(&self, target: &str, headers: Headers, body: &str) -> Pending {
        let length = body.len().to_string();
        let usual = [
            ("host", self.address.as_str()),
            ("accept", "application/json, text/event-stream"),
            ("content-type", "application/json"),
            ("content-length", &length),
        ];
        let usual = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name));
        let head: String = usual.chain(headers).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        self.send_bytes(format!("{target} HTTP/1.1\r\n{head}\r\n{body}").as_bytes())
    }

    /// Sends a legacy request with the id 1.
    pub fn legacy(&self, headers: Headers, method: &str, params: Value) -> Pending {
        self.send("POST /mcp", headers, &request(1, method, params).to_string())
    }

    pub fn modern(&self, method: &str, mut params: Value) -> Pending {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
        let name = params["name"].as_str().map(str::to_owned);
        let mut headers = vec![("mcp-protocol-version", "2026-07-28"), ("mcp-method", method)];
        headers.extend(name.as_deref().map(|name| ("mcp-name", name)));
        self.legacy(&headers, method, params)
    }

    pub fn ping(&self, headers: Headers) -> Reply {
        self.legacy(headers, "ping", json!({})).reply()
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Called {
        Called(self.modern("tools/call", json!({"name": tool, "arguments": arguments})).reply().json())
    }

    /// Asks one of the playground's questions.
    pub fn ask(&self, question: &str, details: Value) -> Value {
        self.send(&format!("POST /api/{question}"), &[], &details.to_string()).reply().json()
    }

    #[cfg(target_os = "linux")]
    pub fn unnamed_files(&self) -> usize {
        let open = std::fs::read_dir(format!("/proc/{}/fd", self.child.id())).unwrap();
        let targets = open.filter_map(|entry| std::fs::read_link(entry.ok()?.path()).ok());
        targets.filter(|target| target.to_string_lossy().ends_with("(deleted)")).count()
    }

    pub fn signal(&self) {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
    }

    pub fn exits(mut self) {
        assert_exits(&mut self.child);
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// A connection whose reply has not been read. Dropping it closes it.
pub struct Pending(pub BufReader<TcpStream>);

impl Pending {
    pub fn reply(mut self) -> Reply {
        let mut lines = self.0.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let status = lines.next().expect("a reply").split(' ').nth(1).unwrap().parse().unwrap();
        let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_owned(), value.to_owned()));
        let headers = lines.filter_map(header).collect();
        Reply { status, headers, body: self.0 }
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: HashMap<String, String>,
    body: BufReader<TcpStream>,
}

impl Reply {
    #[cfg(target_os = "linux")]
    pub fn await_body(&mut self) {
        self.body.fill_buf().unwrap();
    }

    pub fn text(self) -> String {
        let Some(length) = self.headers.get("content-length") else {
            // Chunks of JSON hold no line break, so sizes and chunks take turns.
            let mut lines = self.body.lines().map(Result::unwrap);
            return std::iter::from_fn(|| lines.next().filter(|size| size != "0").and_then(|_| lines.next())).collect();
        };
        std::io::read_to_string(self.body.take(length.parse().unwrap())).unwrap()
    }

    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// The next message of an event stream, or `None` at its end. The server sends each event in one chunk.
    pub fn event(&mut self) -> Option<Value> {
        let mut lines = self.body.by_ref().lines().map_while(Result::ok).take_while(|line| line != "0");
        // Comments keep an idle stream alive, so the socket's timeout would never end the wait.
        let start = std::time::Instant::now();
        lines
            .by_ref()
            .inspect(|_| assert!(start.elapsed().as_secs() < 120, "no event came"))
            .find_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok())
    }

    /// Asserts a refusal whose message holds `part`.
    #[track_caller]
    pub fn refuses(self, status: u16, part: &str) {
        assert_eq!(self.status, status);
        let message = self.json()["error"]["message"].to_string();
        assert!(message.contains(part), "no {part:?} in {message}");
    }
}
