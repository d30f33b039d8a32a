//! `/mcp`: rmcp's stateless Streamable HTTP, and the two things for which a legacy client expects a session.
//!
//! Such a client cancels a call by a second request, and hears of changes on a stream that it opens with GET. The
//! session id that it gets only tells its calls from those of others: nothing is stored under it, and any id will do.

use std::convert::Infallible;
use std::future::{pending, ready};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{ALLOW, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, GetMeta, InitializeResultMethod, ProtocolVersion, RequestId};
use rmcp::transport::common::http_header::{EVENT_STREAM_MIME_TYPE, HEADER_MCP_PROTOCOL_VERSION, JSON_MIME_TYPE};
use rmcp::transport::common::server_side_http::session_id;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, ServerHandler};
use serde_json::json;
use tokio::sync::broadcast::{self, error::RecvError};

use super::intake::{Intake, Rejection, Turn};
use crate::edges::mcp::ListChanges;
use crate::edges::mcp::stdio::{Framed, Incoming, Revision, decode_line};

pub(super) const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
/// Asks nginx to pass each event on as it comes.
const UNBUFFERED: (&str, &str) = ("x-accel-buffering", "no");
const CHANGES: [&str; 2] = ["notifications/tools/list_changed", "notifications/resources/list_changed"];

struct Endpoint<H> {
    /// `None` if the lists never change.
    changes: Option<ListChanges>,
    intake: Intake,
    protocol: StreamableHttpService<H, NeverSessionManager>,
    /// Each call in flight listens here for its own [`call_key`].
    cancellations: broadcast::Sender<blake3::Hash>,
}

pub(super) fn routes<H: ServerHandler + Clone>(handler: H, changes: Option<ListChanges>, intake: Intake) -> Router {
    // `access` and `intake` make these checks, for the playground as well.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_max_request_body_bytes(usize::MAX)
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let protocol = StreamableHttpService::new(move || Ok(handler.clone()), Arc::default(), config);
    let endpoint = Endpoint { changes, intake, protocol, cancellations: broadcast::Sender::new(4096) };
    Router::new().route("/mcp", post(receive).get(tell_changes)).with_state(Arc::new(endpoint))
}

/// A body is read as a line on stdio is, so that both transports take and refuse the same messages.
async fn receive<H: ServerHandler>(
    State(endpoint): State<Arc<Endpoint<H>>>,
    request: Request,
) -> Result<Response, Rejection> {
    let (head, body) = request.into_parts();
    let (bytes, turn) = endpoint.intake.read(body).await?;
    // The header came in after 2025-03-26, so a client that sends none speaks that revision, or has not yet begun.
    let named = head.headers.get(HEADER_MCP_PROTOCOL_VERSION).and_then(|version| version.to_str().ok());
    let revision = Revision::named(named.unwrap_or(ProtocolVersion::V_2025_03_26.as_str()));
    let framed = decode_line(&bytes, endpoint.intake.admission, revision);
    drop(bytes);
    match framed {
        Framed::One(Incoming::Ignored) => {
            Err(Rejection::new(StatusCode::BAD_REQUEST, "the body is not a JSON-RPC message"))
        }
        Framed::One(message) => Ok(endpoint.take(head, message, revision, turn).await),
        Framed::Batch(messages) => Ok(endpoint.take_batch(head, messages, revision, turn).await),
    }
}

impl<H: ServerHandler> Endpoint<H> {
    async fn take(&self, head: Parts, message: Incoming, revision: Revision, turn: Turn) -> Response {
        match message {
            Incoming::Ignored => StatusCode::ACCEPTED.into_response(),
            Incoming::Refused(id, error) => {
                (StatusCode::BAD_REQUEST, Json(revision.refusal(id, error))).into_response()
            }
            Incoming::Notice(message) => self.forward(head, *message).await,
            Incoming::Request(id, request) => self.answer(head, id, *request, turn).await,
            Incoming::Cancel(id) => {
                if let Some(key) = call_key(&head.headers, &id) {
                    let _ = self.cancellations.send(key);
                }
                StatusCode::ACCEPTED.into_response()
            }
        }
    }

    /// Answers the messages one after another, each once the reply before it has been sent, so that only one is held.
    async fn take_batch(
        self: Arc<Self>,
        head: Parts,
        messages: Vec<Incoming>,
        revision: Revision,
        turn: Turn,
    ) -> Response {
        let replies = stream::iter(messages).then(move |mut message| {
            let (endpoint, head, _turn) = (self.clone(), head.clone(), &turn);
            if let Incoming::Request(_, request) = &mut message {
                // Progress would turn the reply into a stream of events.
                request.get_meta_mut().remove("progressToken");
            }
            async move { endpoint.take(head, message, revision, None).await }
        });
        let is_json =
            |reply: &Response| ready(reply.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == JSON_MIME_TYPE));
        let mut replies = Box::pin(replies.filter(is_json));
        let Some(first) = replies.next().await else { return StatusCode::ACCEPTED.into_response() };
        let parts = stream::iter([Body::from("["), first.into_body()])
            .chain(replies.flat_map(|reply| stream::iter([Body::from(","), reply.into_body()])))
            .chain(stream::iter([Body::from("]")]));
        ([(CONTENT_TYPE, JSON_MIME_TYPE)], Body::from_stream(parts.flat_map(Body::into_data_stream))).into_response()
    }

    /// Dropping rmcp's future, or its stream, is what stops the work.
    async fn answer(&self, mut head: Parts, id: RequestId, request: ClientRequest, turn: Turn) -> Response {
        let is_handshake = matches!(request, ClientRequest::InitializeRequest(_));
        if is_handshake {
            if request.get_meta().protocol_version().is_some_and(|version| !version.has_initialize()) {
                let error = Box::new(ErrorData::method_not_found::<InitializeResultMethod>());
                return Rejection { status: StatusCode::NOT_FOUND, id: Some(id), error }.into_response();
            }
            // Decoding has settled the version, and the header may still name the one that was asked for.
            head.headers.remove(HEADER_MCP_PROTOCOL_VERSION);
        }
        let mut cancelled = Box::pin(self.cancellation(call_key(&head.headers, &id)));
        let mut response = tokio::select! {
            response = self.forward(head, ClientJsonRpcMessage::request(request, id)) => response,
            () = &mut cancelled => return ([(CONTENT_TYPE, EVENT_STREAM_MIME_TYPE)], ()).into_response(),
        };
        if is_handshake && response.status().is_success() {
            response.headers_mut().extend(HeaderValue::from_str(&session_id()).map(|id| (SESSION_ID, id)));
        }
        if response.headers().get(CONTENT_TYPE).is_none_or(|kind| kind != EVENT_STREAM_MIME_TYPE) {
            return response;
        }
        let until_cancelled = async move {
            cancelled.await;
            drop(turn);
        };
        let response = response.map(|body| Body::from_stream(body.into_data_stream().take_until(until_cancelled)));
        ([UNBUFFERED], response).into_response()
    }

    async fn forward(&self, head: Parts, message: ClientJsonRpcMessage) -> Response {
        let body = Body::from(serde_json::to_vec(&message).unwrap_or_default());
        drop(message);
        self.protocol.handle(Request::from_parts(head, body)).await.into_response()
    }

    /// Completes when the call with this key is cancelled.
    fn cancellation(&self, key: Option<blake3::Hash>) -> impl Future<Output = ()> + use<H> {
        let listening = key.map(|key| (key, self.cancellations.subscribe()));
        async move {
            let Some((key, mut cancellations)) = listening else { return pending().await };
            loop {
                match cancellations.recv().await {
                    Ok(cancelled) if cancelled == key => return,
                    Ok(_) | Err(RecvError::Lagged(_)) => {}
                    Err(RecvError::Closed) => return pending().await,
                }
            }
        }
    }
}

/// Every client numbers its requests from the same start, so without a session an id names nobody's call.
fn call_key(headers: &HeaderMap, id: &RequestId) -> Option<blake3::Hash> {
    Some(blake3::hash(json!([headers.get(SESSION_ID)?.to_str().ok()?, id]).to_string().as_bytes()))
}

async fn tell_changes<H>(State(endpoint): State<Arc<Endpoint<H>>>, headers: HeaderMap) -> Response {
    let has_handshake = |version: &HeaderValue| {
        ProtocolVersion::KNOWN_VERSIONS.iter().any(|known| known.has_initialize() && version == known.as_str())
    };
    let is_legacy =
        headers.contains_key(SESSION_ID) && headers.get(HEADER_MCP_PROTOCOL_VERSION).is_none_or(has_handshake);
    let Some(changes) = endpoint.changes.as_ref().filter(|_| is_legacy) else {
        let refusal = Rejection::new(StatusCode::METHOD_NOT_ALLOWED, "this is an MCP endpoint; send requests by POST");
        return ([(ALLOW, "POST")], refusal).into_response();
    };
    let notice = |method| Event::default().data(json!({"jsonrpc": "2.0", "method": method}).to_string());
    let notices = changes.stream().flat_map(move |()| stream::iter(CHANGES.map(notice)));
    // Some proxies hold the head of a reply back until its body begins.
    let events = stream::iter([Event::default().comment("listening")]).chain(notices).map(Ok::<_, Infallible>);
    ([UNBUFFERED], Sse::new(events).keep_alive(KeepAlive::default())).into_response()
}
