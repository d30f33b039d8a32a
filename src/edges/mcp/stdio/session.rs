//! The life of each request: admitted, given its turn, answered or cancelled.

use std::collections::HashMap;
use std::io::BufRead;
use std::mem;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, GetExtensions, GetMeta, RequestId, ServerJsonRpcMessage, ServerResult,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, Peer, RoleServer, ServerHandler, Service};
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::line::{Admission, Framed, Incoming, decode_line, read_line};
use super::outbox::{Outbox, Outgoing};
use super::replies::{Batch, ReplyTo};
use super::{Options, Revision, Shutdown, Workers};
use crate::edges::mcp::lock;

/// Unanswered lines are charged in units of this many bytes, at least one each.
const BACKLOG_UNIT: usize = 32 << 10;
/// So at most 1,024 lines or 32 MiB are read ahead.
const BACKLOG_UNITS: u32 = 1024;
const MAX_OPEN_QUERIES: usize = 16;
const MAX_OPEN_BATCHES: usize = 2;
const MAX_SUBSCRIPTIONS: usize = 64;

pub(super) struct Session<H> {
    handler: Arc<H>,
    peer: Peer<RoleServer>,
    notices: mpsc::Sender<ClientJsonRpcMessage>,
    outbox: Outbox,
    shutdown: Shutdown,
    runtime: Handle,
    workers: Option<Arc<Workers>>,
    admission: Admission,
    tasks: TaskTracker,
    /// The requests in flight, by their order of arrival: a careless client may use one id twice.
    open: Mutex<HashMap<u64, (RequestId, CancellationToken)>>,
    backlog: Arc<Semaphore>,
    // Each kind of request has its own turns, so that slow calls never hold up a ping.
    calls: Arc<Semaphore>,
    queries: Arc<Semaphore>,
    subscriptions: Arc<Semaphore>,
    batches: Arc<Semaphore>,
}

/// What the reading thread knows of the messages so far.
#[derive(Default)]
struct SeenSoFar {
    revision: Revision,
    requests: u64,
    last_query: Option<u64>,
}

impl<H: ServerHandler> Session<H> {
    pub fn new(
        handler: Arc<H>,
        peer: Peer<RoleServer>,
        notices: mpsc::Sender<ClientJsonRpcMessage>,
        outbox: Outbox,
        shutdown: Shutdown,
        options: &Options,
    ) -> Arc<Self> {
        let turns = |count: usize| Arc::new(Semaphore::new(count.clamp(1, Semaphore::MAX_PERMITS)));
        Arc::new(Self {
            handler,
            peer,
            notices,
            outbox,
            shutdown,
            runtime: Handle::current(),
            workers: options.workers.clone(),
            admission: options.admission(),
            tasks: TaskTracker::new(),
            open: Mutex::default(),
            backlog: turns(BACKLOG_UNITS as usize),
            calls: turns(options.max_open_calls),
            queries: turns(MAX_OPEN_QUERIES),
            subscriptions: turns(MAX_SUBSCRIPTIONS),
            batches: turns(MAX_OPEN_BATCHES),
        })
    }

    /// Reads `input` to its end, then starts the drain. It blocks, so it needs a thread of its own.
    pub fn read(self: Arc<Self>, mut input: impl BufRead) {
        let _drain_at_end = self.shutdown.drain.clone().drop_guard();
        let (mut line, mut reader) = (Vec::new(), SeenSoFar::default());
        while read_line(&mut input, &mut line, self.admission.max_bytes).unwrap_or(false) {
            match decode_line(&line, self.admission, reader.revision) {
                Framed::One(message) => self.take(message, &mut reader, || ReplyTo::Line(self.admit(line.len()))),
                Framed::Batch(messages) => {
                    let turn = self.runtime.block_on(self.batches.clone().acquire_owned()).ok();
                    let batch = Batch::new(self.outbox.clone(), [self.admit(line.len()), turn]);
                    for message in messages {
                        self.take(message, &mut reader, || ReplyTo::Batch(batch.clone()));
                    }
                }
            }
        }
    }

    fn take(self: &Arc<Self>, message: Incoming, reader: &mut SeenSoFar, reply_to: impl FnOnce() -> ReplyTo) {
        match message {
            Incoming::Ignored => {}
            Incoming::Refused(id, error) => {
                reply_to().send(Outgoing::Json(reader.revision.refusal(id, error)), None, &self.outbox);
            }
            Incoming::Request(id, request) => {
                reader.requests += 1;
                if let ClientRequest::InitializeRequest(handshake) = &*request {
                    reader.revision = Revision::named(handshake.params.protocol_version.as_str());
                }
                if !is_call(&request) {
                    reader.last_query = Some(reader.requests);
                } else if reader.last_query.take().is_some_and(|query| lock(&self.open).contains_key(&query)) {
                    // A call must not overtake the handshake that was piped in before it.
                    let _ = self.runtime.block_on(self.runtime.spawn(async {}));
                }
                self.start(reader.requests, id, request, reply_to());
            }
            Incoming::Cancel(id) => self.cancel(&id),
            Incoming::Notice(message) => drop(self.notices.blocking_send(*message)),
        }
    }

    /// Waits until every request has queued its reply.
    pub async fn drained(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// Blocks until there is room for a line of this length.
    fn admit(&self, bytes: usize) -> Option<OwnedSemaphorePermit> {
        // One huge line leaves room for the pings and cancellations behind it.
        let units = u32::try_from(bytes / BACKLOG_UNIT + 1).unwrap_or(u32::MAX).min(BACKLOG_UNITS * 3 / 4);
        self.runtime.block_on(self.backlog.clone().acquire_many_owned(units)).ok()
    }

    fn start(self: &Arc<Self>, number: u64, id: RequestId, request: Box<ClientRequest>, reply_to: ReplyTo) {
        if self.shutdown.drain.is_cancelled() {
            return reply_to.send(reply(id, Err(stopping())), None, &self.outbox);
        }
        let cancelled = match *request {
            // A subscription has no end of its own, so a drain could not wait for it.
            ClientRequest::SubscriptionsListenRequest(_) => self.shutdown.drain.child_token(),
            _ => self.shutdown.abort.child_token(),
        };
        lock(&self.open).insert(number, (id.clone(), cancelled.clone()));
        let workers = self.workers.as_ref().filter(|_| is_call(&request));
        let session = self.clone();
        let answer = async move {
            let (result, turn) = match session.turn(&request, &cancelled).await {
                Ok(turn) => (session.handle(id.clone(), request, cancelled).await, Some(turn)),
                Err(error) => (Err(error), None),
            };
            if lock(&session.open).remove(&number).is_some() {
                reply_to.send(reply(id, result), turn, &session.outbox);
            }
        };
        let answer = self.tasks.track_future(answer);
        match workers {
            Some(workers) => workers.drive(self.runtime.clone(), answer),
            None => drop(self.runtime.spawn(answer)),
        }
    }

    async fn turn(
        &self,
        request: &ClientRequest,
        cancelled: &CancellationToken,
    ) -> Result<OwnedSemaphorePermit, ErrorData> {
        let turns = match request {
            ClientRequest::SubscriptionsListenRequest(_) => {
                let too_many =
                    |_| ErrorData::invalid_request(format!("{MAX_SUBSCRIPTIONS} subscriptions are open"), None);
                return self.subscriptions.clone().try_acquire_owned().map_err(too_many);
            }
            ClientRequest::CallToolRequest(_) => &self.calls,
            _ => &self.queries,
        };
        cancelled.run_until_cancelled(turns.clone().acquire_owned()).await.and_then(Result::ok).ok_or_else(stopping)
    }

    async fn handle(
        &self,
        id: RequestId,
        mut request: Box<ClientRequest>,
        cancelled: CancellationToken,
    ) -> Result<ServerResult, ErrorData> {
        let mut context = RequestContext::new(id, self.peer.clone());
        context.ct = cancelled;
        context.meta = mem::take(request.get_meta_mut());
        context.extensions = mem::take(request.extensions_mut());
        // The handler's future is large, and a request that is still waiting for its turn need not hold it.
        let handled = Box::pin(self.handler.handle_request(*request, context));
        let outcome = AssertUnwindSafe(handled).catch_unwind().await;
        outcome.unwrap_or_else(|_| Err(ErrorData::internal_error("the request's handler panicked", None)))
    }

    /// Stops the request and forgets it, so that it gets no reply.
    fn cancel(&self, id: &RequestId) {
        for (_, (_, cancelled)) in lock(&self.open).extract_if(|_, (open, _)| open == id) {
            cancelled.cancel();
        }
    }
}

fn reply(id: RequestId, result: Result<ServerResult, ErrorData>) -> Outgoing {
    Outgoing::Message(Box::new(match result {
        Ok(result) => ServerJsonRpcMessage::response(result, id),
        Err(error) => ServerJsonRpcMessage::error(error, Some(id)),
    }))
}

fn is_call(request: &ClientRequest) -> bool {
    matches!(request, ClientRequest::CallToolRequest(_))
}

fn stopping() -> ErrorData {
    ErrorData::internal_error("the server is shutting down", None)
}
