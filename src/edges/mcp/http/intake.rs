//! Reads request bodies within bounds on size, time and number, and words the refusals.

use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use futures_util::TryStreamExt;
use rmcp::ErrorData;
use rmcp::model::{RequestId, ServerJsonRpcMessage};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::edges::mcp::stdio;

/// The limit on connections bounds bodies up to this size well enough, so a ping never waits behind large calls.
const SMALL_BODY: u64 = 32 << 10;

#[derive(Clone)]
pub(super) struct Intake {
    pub admission: stdio::Admission,
    timeout: Duration,
    large_bodies: Arc<Semaphore>,
}

/// A large body's share of memory, to be held until its request is answered.
pub(super) type Turn = Option<OwnedSemaphorePermit>;

impl Intake {
    pub fn new(bounds: &stdio::Options, timeout: Duration) -> Self {
        let large_bodies = Arc::new(Semaphore::new(bounds.max_open_calls));
        Self { admission: bounds.admission(), timeout, large_bodies }
    }

    pub async fn read(&self, body: Body) -> Result<(Vec<u8>, Turn), Rejection> {
        let announced = body.size_hint();
        self.check_size(usize::try_from(announced.lower()).unwrap_or(usize::MAX))?;
        let turn = match announced.upper() {
            Some(..=SMALL_BODY) => None,
            _ => self.large_bodies.clone().acquire_owned().await.ok(),
        };
        let broken = |error| Rejection::new(StatusCode::BAD_REQUEST, format!("cannot read the request: {error}"));
        let reading = body.into_data_stream().map_err(broken).try_fold(Vec::new(), |mut bytes, chunk| {
            bytes.extend_from_slice(&chunk);
            ready(self.check_size(bytes.len()).map(|()| bytes))
        });
        let bytes = tokio::time::timeout(self.timeout, reading).await.map_err(|_| {
            let message = format!("the request took more than {:?} to arrive (--client-timeout)", self.timeout);
            Rejection::new(StatusCode::REQUEST_TIMEOUT, message)
        })??;
        Ok((bytes, turn))
    }

    fn check_size(&self, bytes: usize) -> Result<(), Rejection> {
        let max_bytes = self.admission.max_bytes;
        if bytes <= max_bytes {
            return Ok(());
        }
        let message = format!("the message is longer than the limit of {max_bytes} bytes (--max-script)");
        Err(Rejection::new(StatusCode::PAYLOAD_TOO_LARGE, message))
    }
}

/// A request that is not served. Its reply is a JSON-RPC error, which every MCP client can show.
pub(super) struct Rejection {
    pub status: StatusCode,
    pub id: Option<RequestId>,
    pub error: Box<ErrorData>,
}

impl Rejection {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, id: None, error: Box::new(ErrorData::invalid_request(message.into(), None)) }
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        (self.status, Json(ServerJsonRpcMessage::error(*self.error, self.id))).into_response()
    }
}
