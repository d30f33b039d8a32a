//! Who hears what a server says besides its answers: questions, progress and notices.

use std::sync::Arc;
use std::time::Duration;

use rmcp::ErrorData;
use rmcp::model::{
    ClientCapabilities, ProgressNotificationParam, RequestMetaObject, ServerNotification, ServerRequest,
};
use serde_json::Value;
use tokio::sync::{broadcast, mpsc, oneshot, watch};

/// A server's request for roots, for the user's input or for a model's.
pub struct Question {
    pub request: ServerRequest,
    pub answer: oneshot::Sender<Result<Value, ErrorData>>,
}

/// The client behind a whole connection. By default there is none, and the servers are offered nothing.
#[derive(Clone, Default)]
pub struct Audience {
    pub capabilities: ClientCapabilities,
    /// Whether it has shaken hands. A server is then tried in that era first, where it behaves as it would unwrapped.
    pub is_legacy: bool,
    /// For the questions of a legacy server, which belong to no call.
    pub questions: Option<mpsc::UnboundedSender<Question>>,
    /// Changes to resources and prompts, if anyone follows them.
    pub notices: Option<broadcast::Sender<ServerNotification>>,
    /// Marked when a server's tools may have changed.
    pub tool_changes: watch::Sender<()>,
}

/// The client behind one request.
#[derive(Clone, Default)]
pub struct Caller {
    pub capabilities: ClientCapabilities,
    pub questions: Option<mpsc::UnboundedSender<Question>>,
    pub progress: Option<Arc<dyn Fn(ProgressNotificationParam) + Send + Sync>>,
    /// The client's own `_meta`, without the protocol's keys.
    pub meta: RequestMetaObject,
    /// How long the server may stay silent. `None` leaves it to the client to give up.
    pub patience: Option<Duration>,
}

pub(super) async fn ask(
    questions: Option<&mpsc::UnboundedSender<Question>>,
    request: ServerRequest,
) -> Result<Value, ErrorData> {
    let nobody = |request: &ServerRequest| {
        let message =
            format!("the server asks for input, and nobody is here to give it: {}", serde_json::json!(request));
        ErrorData::invalid_request(message, None)
    };
    let (answer, answered) = oneshot::channel();
    let Some(questions) = questions else { return Err(nobody(&request)) };
    questions.send(Question { request, answer }).map_err(|unsent| nobody(&unsent.0.request))?;
    answered.await.unwrap_or_else(|_| Err(ErrorData::internal_error("the client gave no answer", None)))
}
