//! Work for a client that may have to ask it something on the way, and tells it of progress.
//!
//! A legacy client is simply asked. A modern one takes no requests: it gets the question as its result, and the work
//! waits here until the client sends its request again with the answer. So no call of a script is made twice.

use std::future::pending;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use lru::LruCache;
use rmcp::model::{InputRequiredResult, InputResponses, ProgressNotificationParam};
use rmcp::service::RequestContext;
use rmcp::transport::common::server_side_http::session_id;
use rmcp::{ErrorData, Peer, RoleServer, ServiceError};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::hub::{Hub, passed_on};
use crate::edges::adapter::link::{Caller, Question};

/// Past this many, the errand that has waited longest for its answer is dropped.
const MAX_WAITING: NonZeroUsize = NonZeroUsize::new(64).unwrap();
/// The TypeScript clients take a notice for an error if it arrives in one read with the result, so the result waits.
const SETTLE: Duration = Duration::from_millis(5);
const QUESTION_KEY: &str = "question";

struct Errand<T> {
    work: BoxFuture<'static, Result<T, ErrorData>>,
    cancel: CancellationToken,
    questions: mpsc::UnboundedReceiver<Question>,
    progress: mpsc::Receiver<ProgressNotificationParam>,
}

type AnswerSender = oneshot::Sender<Result<Value, ErrorData>>;

/// The errands of one kind that wait for an answer, by their `requestState`, which nobody can guess.
pub(super) struct Errands<T>(Mutex<LruCache<String, (Errand<T>, AnswerSender)>>);

impl<T: From<InputRequiredResult> + Send + 'static> Errands<T> {
    pub fn new() -> Self {
        Self(Mutex::new(LruCache::new(MAX_WAITING)))
    }

    /// Starts `work`, or goes on with the errand that a request's `state` names and `responses` answer.
    pub async fn run<F: Future<Output = Result<T, ErrorData>> + Send + 'static>(
        &self,
        hub: &Hub,
        context: &RequestContext<RoleServer>,
        (state, responses): (Option<String>, Option<InputResponses>),
        work: impl FnOnce(Caller, CancellationToken) -> F,
    ) -> Result<T, ErrorData> {
        let waiting = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut errand = match state {
            None => start(hub, context, work),
            Some(state) => {
                let gone = || ErrorData::invalid_params("nothing waits for this `requestState` any more", None);
                let (errand, answer) = waiting().pop(&state).ok_or_else(gone)?;
                let response = responses.and_then(|mut responses| responses.remove(QUESTION_KEY));
                let _ = answer.send(response.ok_or_else(|| ErrorData::invalid_params("the answer is missing", None)));
                errand
            }
        };
        let (mut last_progress, mut settled) = (f64::NEG_INFINITY, None);
        loop {
            let question = tokio::select! {
                biased;
                Some(mut notice) = errand.progress.recv() => {
                    if let Some(token) = context.meta.get_progress_token().filter(|_| notice.progress > last_progress) {
                        (notice.progress_token, last_progress) = (token, notice.progress);
                        let _ = context.peer.notify_progress(notice).await;
                        settled = Some(Instant::now() + SETTLE);
                    }
                    continue;
                }
                // Before the work, so that a server has the roots that it asked for at its start.
                Some(question) = stray_question(hub), if is_modern(context) => question,
                Some(question) = errand.questions.recv() => question,
                result = &mut errand.work => {
                    // The last notices may have come with the result.
                    if !errand.progress.is_empty() {
                        errand.work = async { result }.boxed();
                        continue;
                    }
                    if let Some(settled) = settled {
                        sleep_until(settled).await;
                    }
                    return result;
                }
                () = context.ct.cancelled(), if !errand.cancel.is_cancelled() => {
                    errand.cancel.cancel();
                    continue;
                }
            };
            if !is_modern(context) {
                tokio::spawn(ask_legacy(context.peer.clone(), question, hub.shutdown.drain.clone()));
            } else if let Ok(requests) = serde_json::from_value(json!({QUESTION_KEY: question.request})) {
                let state = session_id().to_string();
                waiting().put(state.clone(), (errand, question.answer));
                return Ok(InputRequiredResult::new(Some(requests), Some(state)).into());
            }
        }
    }
}

fn start<T, F: Future<Output = Result<T, ErrorData>> + Send + 'static>(
    hub: &Hub,
    context: &RequestContext<RoleServer>,
    work: impl FnOnce(Caller, CancellationToken) -> F,
) -> Errand<T> {
    let ((asking, questions), (telling, progress)) = (mpsc::unbounded_channel(), mpsc::channel(256));
    let mut meta = context.meta.clone();
    meta.retain(|key, _| key != "progressToken" && !key.starts_with("io.modelcontextprotocol/"));
    // Over HTTP no session holds a legacy client's stream, so it cannot be asked.
    let can_be_asked = is_modern(context) || hub.questions.is_some();
    let caller = Caller {
        capabilities: context.client_capabilities().filter(|_| can_be_asked).map(passed_on).unwrap_or_default(),
        questions: can_be_asked.then_some(asking),
        progress: Some(Arc::new(move |notice| drop(telling.try_send(notice)))),
        meta,
        patience: None,
    };
    let cancel = CancellationToken::new();
    Errand { work: work(caller, cancel.clone()).boxed(), cancel, questions, progress }
}

pub(super) fn is_modern(context: &RequestContext<RoleServer>) -> bool {
    context.meta.protocol_version().is_some_and(|version| !version.has_initialize())
}

/// The next question that belongs to no call.
pub(super) async fn stray_question(hub: &Hub) -> Option<Question> {
    match &hub.questions {
        Some(questions) => questions.lock().await.recv().await,
        None => pending().await,
    }
}

/// A client that has `left` will never answer.
pub(super) async fn ask_legacy(
    client: Peer<RoleServer>,
    Question { request, answer }: Question,
    left: CancellationToken,
) {
    let _ = match left.run_until_cancelled(client.send_request(request)).await {
        Some(Ok(result)) => answer.send(Ok(json!(result))),
        Some(Err(ServiceError::McpError(error))) => answer.send(Err(error)),
        _ => return,
    };
}
