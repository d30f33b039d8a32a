//! The language server: an edge that keeps an editor's texts, has the engine read them, and translates the answers.
//!
//! This file speaks the protocol's life cycle; `documents` keeps the texts and `answers` serves the requests.

mod answers;
mod diagnostics;
mod documents;
mod files;
mod language;
mod library;
mod navigation;
mod script;
mod text;
mod uri;

use std::io::{self, BufWriter, ErrorKind};
use std::sync::mpsc::{self, Receiver};

use lsp_server::{ErrorCode, Message, Notification, Request, Response, ResponseError};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{self as lsp};
use serde_json::{Value, json};

use crate::{Code, Error, Limits, SystemHost};
use documents::OpenDocuments;

/// How the server reads libraries and scripts.
#[derive(Clone)]
pub(crate) struct EditorSettings {
    pub classic: bool,
    pub limits: Limits,
    /// Its workspace grows by the editor's folders, and by those of a script and its library.
    pub host: SystemHost,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    New,
    Serving,
    ShutDown,
}

/// Serves one editor on standard input and output, and tells whether it shut the server down before it left.
pub(crate) fn serve(settings: EditorSettings) -> Result<bool, Error> {
    let mut server = LanguageServer { documents: OpenDocuments::new(settings), stage: Stage::New, can_watch: false };
    match server.run(&listen()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(Code::Io, format!("cannot talk to the editor: {error}")))
        }
        _ => Ok(server.stage == Stage::ShutDown),
    }
}

/// Reads on a thread of its own, so that the server can tell when nothing is waiting.
fn listen() -> Receiver<io::Result<Message>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(message) = Message::read(&mut input).transpose() {
            let is_last = message.as_ref().is_err_and(|error| error.kind() != ErrorKind::InvalidData);
            if sender.send(message).is_err() || is_last {
                break;
            }
        }
    });
    receiver
}

fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut BufWriter::new(io::stdout().lock()))
}

fn notify<N: notification::Notification>(params: N::Params) -> io::Result<()> {
    send(Notification::new(N::METHOD.to_owned(), params))
}

fn refusal(code: ErrorCode, message: impl Into<String>) -> ResponseError {
    ResponseError { code: code as i32, message: message.into(), data: None }
}

struct LanguageServer {
    documents: OpenDocuments,
    stage: Stage,
    /// Whether the editor can be asked to tell of changes on disk.
    can_watch: bool,
}

impl LanguageServer {
    fn run(&mut self, messages: &Receiver<io::Result<Message>>) -> io::Result<()> {
        loop {
            // Diagnostics wait for a pause, so that a burst of edits is read once.
            let waiting = messages.try_recv().ok();
            if waiting.is_none()
                && self.stage == Stage::Serving
                && let Some(diagnostics) = self.documents.next_diagnostics()
            {
                notify::<notification::PublishDiagnostics>(diagnostics)?;
                continue;
            }
            match waiting.or_else(|| messages.recv().ok()) {
                Some(Ok(Message::Request(Request { id, method, params }))) => {
                    send(Response { id, response_result: self.request(&method, uri::mended(params)) })?;
                }
                Some(Ok(Message::Notification(it))) if it.method == notification::Exit::METHOD => return Ok(()),
                Some(Ok(Message::Notification(it))) if self.stage == Stage::Serving => self.notification(it)?,
                Some(Ok(_)) => {}
                Some(Err(error)) if error.kind() == ErrorKind::InvalidData => self.pass_over(&error)?,
                Some(Err(error)) => return Err(error),
                None => return Ok(()),
            }
        }
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        match (self.stage, method) {
            (Stage::New, request::Initialize::METHOD) => Ok(self.initialize(&params)),
            (Stage::New, _) => Err(refusal(ErrorCode::ServerNotInitialized, "`initialize` must come first")),
            (Stage::ShutDown, _) => Err(refusal(ErrorCode::InvalidRequest, "the server has been shut down")),
            (_, request::Initialize::METHOD) => Err(refusal(ErrorCode::InvalidRequest, "`initialize` came twice")),
            (_, request::Shutdown::METHOD) => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            _ => answers::answer(&mut self.documents, method, params),
        }
    }

    /// Reads only what it needs, so that no capability of a newer editor can make it fail.
    fn initialize(&mut self, params: &Value) -> Value {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let roots = folders.chain([&params["rootUri"]]).filter_map(|uri| uri::path_of(uri.as_str()?));
        let host = &mut self.documents.files.settings.host;
        *host = roots.fold(std::mem::take(host), SystemHost::workspace);
        self.can_watch = params["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true;
        self.stage = Stage::Serving;
        json!(lsp::InitializeResult {
            capabilities: answers::capabilities(),
            server_info: Some(lsp::ServerInfo { name: "capy".into(), version: Some(env!("CARGO_PKG_VERSION").into()) }),
        })
    }

    fn notification(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let (documents, params) = (&mut self.documents, uri::mended(params));
        let handled = match method.as_str() {
            notification::DidOpenTextDocument::METHOD => serde_json::from_value(params).map(|it| documents.open(it)),
            notification::DidChangeTextDocument::METHOD => {
                serde_json::from_value(params).map(|it| documents.change(it))
            }
            notification::DidCloseTextDocument::METHOD => serde_json::from_value(params).map(|it| documents.close(it)),
            notification::DidSaveTextDocument::METHOD | notification::DidChangeWatchedFiles::METHOD => {
                documents.forget_all();
                Ok(())
            }
            notification::Initialized::METHOD if std::mem::take(&mut self.can_watch) => return watch_libraries(),
            _ => Ok(()),
        };
        handled.or_else(|error| self.pass_over(&error))
    }

    fn pass_over(&mut self, error: &dyn std::error::Error) -> io::Result<()> {
        self.documents.doubt_all();
        let message = format!("capy cannot read a message: {:.200}", error.to_string());
        notify::<notification::LogMessage>(lsp::LogMessageParams { typ: lsp::MessageType::ERROR, message })
    }
}

fn watch_libraries() -> io::Result<()> {
    let registration = lsp::Registration {
        id: "libraries".to_owned(),
        method: notification::DidChangeWatchedFiles::METHOD.to_owned(),
        register_options: Some(json!({ "watchers": [{ "globPattern": "**/*.capy" }] })),
    };
    let params = lsp::RegistrationParams { registrations: vec![registration] };
    send(Request::new(0.into(), request::RegisterCapability::METHOD.to_owned(), params))
}
