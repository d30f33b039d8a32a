//! The only writer of standard output.

use std::io::{self, BufWriter, Write};
use std::sync::{Arc, mpsc};
use std::thread;

use rmcp::model::ServerJsonRpcMessage;
use serde::Serialize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio_util::sync::CancellationToken;

const MAX_UNWRITTEN_NOTICES: usize = 64;

/// The permits that a message holds until it is written. They are what bounds the queue.
pub(super) type Permits = [Option<OwnedSemaphorePermit>; 2];

#[derive(Clone)]
pub(super) struct Outbox {
    queue: mpsc::Sender<Queued>,
    notices: Arc<Semaphore>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Outgoing {
    Message(Box<ServerJsonRpcMessage>),
    /// What rmcp has no type for: a batch, or an error whose id is null.
    Json(serde_json::Value),
}

enum Queued {
    Message(Outgoing, Permits),
    Flush(oneshot::Sender<()>),
}

impl Outbox {
    /// Starts the writing thread, which cancels `broken` when `output` fails.
    pub fn open(output: impl Write + Send + 'static, broken: CancellationToken) -> io::Result<Self> {
        let (queue, items) = mpsc::channel();
        thread::Builder::new().name("mcp-writer".into()).spawn(move || {
            if write_all(BufWriter::with_capacity(64 << 10, output), &items).is_err() {
                broken.cancel();
            }
        })?;
        Ok(Self { queue, notices: Arc::new(Semaphore::new(MAX_UNWRITTEN_NOTICES)) })
    }

    pub fn send(&self, message: Outgoing, held: Permits) {
        // This fails only once the client has gone.
        let _ = self.queue.send(Queued::Message(message, held));
    }

    pub async fn notify(self, message: ServerJsonRpcMessage) -> io::Result<()> {
        let room = self.notices.clone().acquire_owned().await.ok();
        self.send(Outgoing::Message(Box::new(message)), [room, None]);
        Ok(())
    }

    /// Waits until all that was queued is written, or can no longer be.
    pub async fn flushed(&self) {
        let (done, flushed) = oneshot::channel();
        let _ = self.queue.send(Queued::Flush(done));
        let _ = flushed.await;
    }
}

fn write_all(mut output: impl Write, items: &mpsc::Receiver<Queued>) -> io::Result<()> {
    while let Ok(first) = items.recv() {
        // Replies that are ready together share one system call.
        for item in [first].into_iter().chain(items.try_iter()) {
            match item {
                Queued::Message(message, _held) => {
                    serde_json::to_writer(&mut output, &message)?;
                    output.write_all(b"\n")?;
                }
                Queued::Flush(_done) => output.flush()?,
            }
        }
        output.flush()?;
    }
    Ok(())
}
