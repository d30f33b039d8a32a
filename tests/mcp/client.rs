//! A client that speaks the protocol line by line, so that a test can send and see anything.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{CAPY_MCP, Sandbox};

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: Receiver<String>,
    stderr: Receiver<String>,
    /// What has arrived and has not been asked for yet.
    pub unclaimed: Vec<Value>,
    /// The `_meta` of each request.
    meta: Option<Value>,
    last_id: u64,
}

/// `capy-mcp` with the blank-separated words of `arguments` and all its streams piped.
pub fn command(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.command(CAPY_MCP);
    command.args(arguments.split_whitespace()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn request(id: u64, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

impl Client {
    pub fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        Self::legacy(&mut command(sandbox, arguments))
    }

    pub fn legacy(command: &mut Command) -> Self {
        let mut client = Self::silent(command);
        let info = json!({"name": "test", "version": "1"});
        client.ask("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info}));
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    pub fn modern(command: &mut Command) -> Self {
        let mut client = Self::silent(command);
        client.meta = Some(json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }));
        client
    }

    /// A client that has sent nothing yet.
    pub fn silent(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let (stdout, stderr) = (lines(child.stdout.take().unwrap()), lines(child.stderr.take().unwrap()));
        Self { stdin: child.stdin.take(), child, stdout, stderr, unclaimed: Vec::new(), meta: None, last_id: 0 }
    }

    pub fn send(&mut self, message: Value) {
        self.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    /// Sends a request and gives its id.
    pub fn begin(&mut self, method: &str, mut params: Value) -> u64 {
        for (key, value) in self.meta.iter().filter_map(Value::as_object).flatten() {
            params["_meta"][key] = value.clone();
        }
        self.last_id += 1;
        self.send(request(self.last_id, method, params));
        self.last_id
    }

    /// Begins a call and waits for its first progress notice, which shows that it is running.
    pub fn begin_running(&mut self, tool: &str, arguments: Value) -> u64 {
        let token = self.last_id + 1;
        let id =
            self.begin("tools/call", json!({"name": tool, "arguments": arguments, "_meta": {"progressToken": token}}));
        self.wait_for(|message| message["params"]["progressToken"] == token && message["params"]["progress"] != 0.0);
        id
    }

    pub fn cancel(&mut self, id: u64) {
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}));
    }

    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unclaimed.iter().position(&is_wanted) {
                return self.unclaimed.remove(index);
            }
            let line = self.stdout.recv_timeout(PATIENCE).expect("the server sends the message");
            self.unclaimed.push(serde_json::from_str(&line).unwrap());
        }
    }

    pub fn reply(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id)
    }

    pub fn notice(&mut self, method: &str) -> Value {
        self.wait_for(|message| message["method"] == method)
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.reply(id)
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.ask("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
    }

    pub fn tool_names(&mut self) -> Vec<String> {
        self.tools().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Called {
        Called(self.ask("tools/call", json!({"name": tool, "arguments": arguments})))
    }

    pub fn run(&mut self, library: &str, script: &str) -> Called {
        self.call("capy_run", json!({"library": library, "script": script}))
    }

    pub fn check(&mut self, library: &str) -> Value {
        serde_json::from_str(&self.call("capy_check", json!({"library": library})).text()).unwrap()
    }

    /// Reads standard error up to a line that holds `text`, and gives all that it read.
    pub fn complaint(&mut self, text: &str) -> String {
        let mut read = String::new();
        while !read.contains(text) {
            read += &self.stderr.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no {text:?} in {read:?}"));
            read.push('\n');
        }
        read
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn close_input(&mut self) {
        self.stdin = None;
    }

    /// Asserts that the server exits with status 0, and gives the messages that are left.
    pub fn exits(mut self) -> Vec<Value> {
        assert_exits(&mut self.child);
        self.unclaimed.drain(..).chain(self.stdout.iter().map(|line| serde_json::from_str(&line).unwrap())).collect()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub fn assert_exits(child: &mut Child) {
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(5));
    }
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

fn lines(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    receiver
}

/// The reply to a tool call.
pub struct Called(pub Value);

impl Called {
    /// Asserts whether the call failed, and gives its text blocks.
    #[track_caller]
    pub fn blocks(&self, is_error: bool) -> Vec<String> {
        assert_eq!(self.0["result"]["isError"], is_error, "{:#}", self.0);
        let blocks = self.0["result"]["content"].as_array().unwrap();
        blocks.iter().map(|block| block["text"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub fn text(&self) -> String {
        let [text] = self.blocks(false).try_into().unwrap();
        text
    }

    #[track_caller]
    pub fn first_line(&self) -> String {
        self.text().lines().next().unwrap().to_owned()
    }

    /// Asserts a failure whose message holds each of `parts`, and gives the message.
    #[track_caller]
    pub fn fails_with(&self, parts: &[&str]) -> String {
        let [text] = self.blocks(true).try_into().unwrap();
        assert!(parts.iter().all(|part| text.contains(part)), "not all of {parts:?} in:\n{text}");
        text
    }
}
