//! Serves any rmcp handler on standard input and output.
//!
//! One thread reads and decodes lines, the runtime runs the handler, and another thread encodes and writes.
//! Requests go straight to the handler, because rmcp's own loop neither bounds them nor waits for slow ones at the end
//! of input; that loop carries the notifications. A request holds its share of memory until its reply is written, so a
//! client that stops reading stops the reader.

mod line;
mod outbox;
mod replies;
mod revision;
mod session;

use std::io::{self, BufReader, Read, Write};
use std::sync::{Arc, Mutex};
use std::{mem, thread};

use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServerHandler};
use tokio::sync::mpsc;

pub(super) use line::{Admission, Framed, Incoming, decode_line};
use outbox::Outbox;
pub(super) use revision::Revision;
use session::Session;

use super::shutdown::ABORT_GRACE;
use super::{ListChanges, Server, Shutdown, Workers, lock};

/// The settings of [`serve`].
#[derive(Clone, Debug)]
pub struct Options {
    /// The longest line that is read, in bytes.
    pub max_message: usize,
    /// How many tool calls may be between the handler and the client at once. Further ones wait their turn.
    pub max_open_calls: usize,
    /// The handler's changes, to be passed on to a legacy client.
    pub changes: ListChanges,
    /// Whether to refuse a fraction that parsing rounds, as a whole number always is. Other servers round it too.
    pub(crate) minds_fractions: bool,
    /// The threads on which the handler does the work of a call. Given them, a whole call runs there.
    pub(crate) workers: Option<Arc<Workers>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_message: 16 << 20,
            max_open_calls: 32,
            changes: ListChanges::default(),
            minds_fractions: false,
            workers: None,
        }
    }
}

impl Options {
    pub(super) fn admission(&self) -> Admission {
        Admission { max_bytes: self.max_message, minds_fractions: self.minds_fractions }
    }
}

/// Runs `work` on the kind of runtime that suits [`serve`], and leaves without waiting for blocked threads.
pub fn block_on<T>(work: impl Future<Output = T>) -> io::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    Ok(result)
}

/// Serves until input ends or `shutdown` drains, and every request in flight has its reply.
///
/// A request's `context.ct` is cancelled when the client cancels it, `shutdown` aborts or standard output breaks. The
/// handler should then return soon; its answer is dropped if the client cancelled.
pub async fn serve<H: ServerHandler>(handler: H, options: Options, shutdown: Shutdown) -> io::Result<()> {
    serve_on(io::stdin(), io::stdout(), handler, options, shutdown).await
}

/// [`serve`] on any pair of streams.
pub async fn serve_on<H: ServerHandler>(
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
    handler: H,
    options: Options,
    shutdown: Shutdown,
) -> io::Result<()> {
    let handler = Arc::new(handler);
    let outbox = Outbox::open(output, shutdown.abort.clone())?;
    let (notices, received) = mpsc::channel(16);
    let service = rmcp::service::serve_directly(handler.clone(), Notices { received, outbox: outbox.clone() }, None);

    let has_resources = handler.get_info().capabilities.resources.is_some();
    let legacy = tokio::spawn(options.changes.clone().tell_legacy(service.peer().clone(), has_resources));

    let session = Session::new(handler, service.peer().clone(), notices, outbox.clone(), shutdown.clone(), &options);
    let reader = session.clone();
    thread::Builder::new()
        .name("mcp-reader".into())
        .spawn(move || reader.read(BufReader::with_capacity(64 << 10, input)))?;

    shutdown.drain.cancelled().await;
    tokio::select! {
        () = async { session.drained().await; outbox.flushed().await } => {}
        () = async { shutdown.abort.cancelled().await; tokio::time::sleep(ABORT_GRACE).await } => {}
    }
    legacy.abort();
    Ok(())
}

/// All that `server` writes in answer to one protocol line, or to several. It takes any bytes, for a fuzzer.
#[doc(hidden)]
pub fn answer_line(server: &Server, line: &[u8]) -> io::Result<Vec<u8>> {
    #[derive(Clone, Default)]
    struct SharedBytes(Arc<Mutex<Vec<u8>>>);

    impl Write for SharedBytes {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            lock(&self.0).write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let (input, output) = (io::Cursor::new(line.to_vec()), SharedBytes::default());
    block_on(serve_on(input, output.clone(), server.clone(), server.stdio_options(), Shutdown::default()))??;
    Ok(mem::take(&mut *lock(&output.0)))
}

/// What rmcp's loop sees of the connection: everything but the client's requests and their replies.
struct Notices {
    received: mpsc::Receiver<ClientJsonRpcMessage>,
    outbox: Outbox,
}

impl Transport<RoleServer> for Notices {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.outbox.clone().notify(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.received.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
