//! Hosts that note every answer and give it again. The notes tell when a library is stale, and make a call replayable.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::lock;
use crate::{Host, HostFile, Refusal, Reply, Request};

/// One question to the host, and its answer.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Read {
    pub request: Request,
    #[serde(flatten)]
    pub answer: TapedAnswer,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TapedAnswer {
    Reply(Reply),
    Refusal(Refusal),
}

impl Read {
    /// Whether `host` would still give this answer.
    pub fn holds(&self, host: &dyn Host) -> bool {
        TapedAnswer::from(host.answer(&self.request)) == self.answer
    }

    pub fn file_mut(&mut self) -> Option<&mut HostFile> {
        match &mut self.answer {
            TapedAnswer::Reply(Reply::File(file)) => Some(file),
            _ => None,
        }
    }

    /// The file that was asked for, whether or not it is there.
    pub fn path(&self) -> Option<PathBuf> {
        match (&self.request, &self.answer) {
            (Request::Library { .. }, TapedAnswer::Reply(Reply::File(file))) => {
                Some(file.path.clone()).filter(|path| path.is_absolute())
            }
            (Request::Source { folder, path, .. }, _) => Some(folder.clone().unwrap_or_default().join(path)),
            _ => None,
        }
    }
}

impl From<Result<Reply, Refusal>> for TapedAnswer {
    fn from(answer: Result<Reply, Refusal>) -> Self {
        answer.map_or_else(Self::Refusal, Self::Reply)
    }
}

/// Passes requests on to another host and keeps them, until it is finished.
pub(super) struct Recorder {
    host: Arc<dyn Host>,
    tape: Mutex<Option<Tape>>,
}

struct Tape {
    reads: Vec<Read>,
    bytes_left: usize,
}

impl Recorder {
    pub fn new(host: Arc<dyn Host>, max_bytes: usize) -> Arc<Self> {
        Arc::new(Self { host, tape: Mutex::new(Some(Tape { reads: Vec::new(), bytes_left: max_bytes })) })
    }

    pub fn finish(&self) -> Vec<Read> {
        lock(&self.tape).take().map(|tape| tape.reads).unwrap_or_default()
    }
}

impl Host for Recorder {
    fn answer(&self, request: &Request) -> Result<Reply, Refusal> {
        let mut answer = self.host.answer(request);
        let Some(tape) = &mut *lock(&self.tape) else { return answer };
        let text = match &answer {
            Ok(Reply::File(file)) => &file.text,
            Ok(Reply::Text(text)) => text,
            Err(refusal) => &refusal.message,
        };
        match tape.bytes_left.checked_sub(size_of::<Read>() + subject(request).len() + text.len()) {
            Some(bytes_left) => tape.bytes_left = bytes_left,
            None => {
                let message = "the call has read more from the host than can be kept".into();
                answer = Err(Refusal { message, help: Some("--max-memory sets this limit".into()) });
            }
        }
        tape.reads.push(Read { request: request.clone(), answer: answer.clone().into() });
        answer
    }
}

/// Answers from a recording alone.
pub(super) struct Player(Mutex<HashMap<String, VecDeque<TapedAnswer>>>);

impl Player {
    pub fn new(reads: Vec<Read>) -> Arc<Self> {
        let mut answers = HashMap::<_, VecDeque<_>>::new();
        for read in reads {
            answers.entry(subject(&read.request)).or_default().push_back(read.answer);
        }
        Arc::new(Self(Mutex::new(answers)))
    }
}

impl Host for Player {
    fn answer(&self, request: &Request) -> Result<Reply, Refusal> {
        let subject = subject(request);
        match lock(&self.0).get_mut(&subject).and_then(VecDeque::pop_front) {
            Some(TapedAnswer::Reply(reply)) => Ok(reply),
            Some(TapedAnswer::Refusal(refusal)) => Err(refusal),
            None => Err(Refusal { message: format!("the recorded call did not read {subject}"), help: None }),
        }
    }
}

/// What a request asks for, whatever budget came with it.
fn subject(request: &Request) -> String {
    match request {
        Request::Source { folder, path, .. } => {
            format!("the source {:?}", folder.clone().unwrap_or_default().join(path))
        }
        Request::Library { folder, path, .. } => format!("the library {path:?}, from {folder:?}"),
        Request::File { folder, path, .. } => format!("the file {:?}", folder.clone().unwrap_or_default().join(path)),
        Request::Env { name } => format!("the variable {name:?}"),
        Request::System { fact } => format!("the system's {fact:?}"),
    }
}
