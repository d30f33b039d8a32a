//! A small editor: starts `capy lsp`, and shows its answers as text.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};
use url::Url;

use crate::support::Sandbox;

/// Marks the cursor in a text.
const CURSOR: char = '‸';

pub struct Editor {
    pub sandbox: Sandbox,
    server: Child,
    messages: Receiver<Message>,
    texts: BTreeMap<String, String>,
    versions: BTreeMap<String, i32>,
    legend: Value,
    count: i32,
}

impl Editor {
    /// A server that has been told nothing.
    pub fn spawn(sandbox: Sandbox) -> Self {
        let mut server = sandbox.capy(["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).unwrap()).try_for_each(|it| sender.send(it).ok())
        });
        Self {
            sandbox,
            server,
            messages,
            texts: BTreeMap::new(),
            versions: BTreeMap::new(),
            legend: Value::Null,
            count: 0,
        }
    }

    pub fn start(sandbox: Sandbox) -> Self {
        let mut editor = Self::spawn(sandbox);
        let result = editor.request("initialize", json!({ "capabilities": {} })).unwrap();
        editor.legend = result["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"].clone();
        editor.notify("initialized", json!({}));
        editor
    }

    /// `file` is a path in the sandbox, or else a URI already.
    pub fn uri(&self, file: &str) -> String {
        if file.contains(':') { file.into() } else { Url::from_file_path(self.sandbox.path(file)).unwrap().into() }
    }

    pub fn send_raw(&mut self, payload: &str) {
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{payload}", payload.len()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_raw(&json!(Notification::new(method.into(), params)).to_string());
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.count += 1;
        self.send_raw(&json!(Request::new(self.count.into(), method.into(), params)).to_string());
        self.wait_for(|message| if let Message::Response(it) = message { Some(it.response_result) } else { None })
    }

    pub fn wait_for<T>(&self, pick: impl FnMut(Message) -> Option<T>) -> T {
        let next = || self.messages.recv_timeout(Duration::from_secs(60)).expect("the server has stopped answering");
        std::iter::repeat_with(next).find_map(pick).unwrap()
    }

    /// Opens the file or changes its text, and gives the position of the cursor.
    pub fn set(&mut self, file: &str, marked: &str) -> Value {
        let (text, before) = (marked.replace(CURSOR, ""), marked.split(CURSOR).next().unwrap());
        self.count += 1;
        self.versions.insert(file.to_owned(), self.count);
        let document = json!({ "uri": self.uri(file), "version": self.count, "languageId": "capy", "text": text });
        match self.texts.insert(file.to_owned(), text.clone()) {
            None => self.notify("textDocument/didOpen", json!({ "textDocument": document })),
            Some(_) => self.notify(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
            ),
        }
        let line = before.rsplit('\n').next().unwrap();
        json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() })
    }

    pub fn close(&mut self, file: &str) {
        self.texts.remove(file);
        self.versions.remove(file);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(file) } }));
    }

    pub fn ask(&mut self, method: &str, file: &str, position: Value) -> Value {
        let params = json!({
            "textDocument": { "uri": self.uri(file) },
            "position": position,
            "options": { "tabSize": 4, "insertSpaces": true },
            "context": { "includeDeclaration": true, "triggerKind": 1 },
        });
        self.request(&format!("textDocument/{method}"), params).unwrap()
    }

    pub fn ask_at(&mut self, method: &str, file: &str, marked: &str) -> Value {
        let position = self.set(file, marked);
        self.ask(method, file, position)
    }

    /// The next diagnostics that are published for the file's latest text, each on its own lines.
    pub fn diagnostics(&self, file: &str) -> String {
        let is_current = |it: &Value| it["uri"] == self.uri(file) && it["version"] == json!(self.versions.get(file));
        let published = self.wait_for(|message| match message {
            Message::Notification(it) if is_current(&it.params) => Some(it.params),
            _ => None,
        });
        let show = |it: &Value| {
            let related = list(&it["relatedInformation"]).map(|it| format!("  see {}\n", self.place(&it["location"])));
            let head = format!("{} {} {}: {}\n", range(&it["range"]), it["severity"], it["code"], text(&it["message"]));
            head + &related.collect::<String>()
        };
        let shown: String = list(&published["diagnostics"]).map(show).collect();
        shown.replace(&format!("{}/", self.sandbox.root().display()), "")
    }

    /// Sends one of Capy's own requests.
    pub fn about(&mut self, method: &str, file: &str) -> Value {
        self.request(&format!("capy/{method}"), json!({ "textDocument": { "uri": self.uri(file) } })).unwrap()
    }

    /// Each reference to what stands at the cursor.
    pub fn references(&mut self, file: &str, marked: &str) -> Vec<String> {
        let answer = self.ask_at("references", file, marked);
        list(&answer).map(|location| self.place(location)).collect()
    }

    /// The texts that renaming gives, by file, or why it is refused.
    pub fn rename(&mut self, file: &str, marked: &str, name: &str) -> Result<BTreeMap<String, String>, String> {
        let position = self.set(file, marked);
        let params = json!({ "textDocument": { "uri": self.uri(file) }, "position": position, "newName": name });
        self.request("textDocument/rename", params).map(|edit| self.applied(&edit)).map_err(|error| error.message)
    }

    /// The text after each quick fix that is offered anywhere in it.
    pub fn fixed(&mut self, file: &str, text: &str) -> Vec<String> {
        let range = json!({ "start": { "line": 0, "character": 0 }, "end": self.set(file, text) });
        let params =
            json!({ "textDocument": { "uri": self.uri(file) }, "range": range, "context": { "diagnostics": [] } });
        let actions = self.request("textDocument/codeAction", params).unwrap();
        list(&actions).map(|action| self.applied(&action["edit"]).remove(file).unwrap()).collect()
    }

    fn applied(&self, edit: &Value) -> BTreeMap<String, String> {
        let apply = |(uri, edits): (&String, &Value)| {
            let path = Url::parse(uri).unwrap().to_file_path().unwrap();
            let file = path.strip_prefix(self.sandbox.root()).unwrap().display().to_string();
            let old = self.texts.get(&file).cloned().unwrap_or_else(|| std::fs::read_to_string(&path).unwrap());
            let mut lines: Vec<Vec<u16>> = old.split('\n').map(|line| line.encode_utf16().collect()).collect();
            for edit in edits.as_array().unwrap().iter().rev() {
                let at = |end: &str, part: &str| edit["range"][end][part].as_u64().unwrap() as usize;
                let units = at("start", "character")..at("end", "character");
                lines[at("start", "line")].splice(units, text(&edit["newText"]).encode_utf16());
            }
            (file, String::from_utf16(&lines.join(&u16::from(b'\n'))).unwrap())
        };
        edit["changes"].as_object().unwrap().iter().map(apply).collect()
    }

    /// The labels, with a blank between them.
    pub fn completions(&mut self, file: &str, marked: &str) -> String {
        let answer = self.ask_at("completion", file, marked);
        list(&answer["items"]).map(|item| text(&item["label"])).collect::<Vec<_>>().join(" ")
    }

    /// The hover and the definition of the first place at which each of `words` stands in the open file.
    pub fn explain(&mut self, file: &str, words: &[&str]) -> String {
        let whole = self.texts[file].clone();
        let explain = |marked: &&str| {
            let edited = whole.replacen(&marked.replace(CURSOR, ""), marked, 1);
            let (hover, definition) = (self.ask_at("hover", file, &edited), self.ask_at("definition", file, &edited));
            format!("== {marked} -> {}\n{}\n", self.place(&definition), text(&hover["contents"]["value"]))
        };
        words.iter().map(explain).collect()
    }

    /// The open file's lines, each with its tokens as `text/type`.
    pub fn tokens(&mut self, file: &str) -> String {
        let answer = self.ask("semanticTokens/full", file, Value::Null);
        let numbers: Vec<usize> = serde_json::from_value(answer["data"].clone()).unwrap();
        let lines: Vec<Vec<u16>> = self.texts[file].lines().map(|line| line.encode_utf16().collect()).collect();
        let (mut shown, mut line, mut column) = (String::new(), 0, 0);
        for token in numbers.chunks(5) {
            (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
            let typed = String::from_utf16(&lines[line][column..column + token[2]]).unwrap();
            let (gap, mark) = (if token[0] == 0 { " " } else { "\n" }, if token[4] == 1 { "*" } else { "" });
            shown += &format!("{gap}{typed}/{}{mark}", text(&self.legend[token[3]]));
        }
        shown.trim_start().to_owned()
    }

    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    fn place(&self, location: &Value) -> String {
        let Some(uri) = location["uri"].as_str() else { return "nowhere".into() };
        format!("{} {}", uri.trim_start_matches(&self.uri("")).trim_start_matches('/'), range(&location["range"]))
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // Waiting closes its input, at which it ends.
        self.server.wait().unwrap();
    }
}

pub fn range(range: &Value) -> String {
    let [start, end] = [&range["start"], &range["end"]].map(|at| format!("{}:{}", at["line"], at["character"]));
    format!("{start}-{end}")
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
