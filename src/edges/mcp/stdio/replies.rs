//! Where the reply to a request goes: onto a line of its own, or into the one line that answers its batch.

use std::mem;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::sync::OwnedSemaphorePermit;

use super::outbox::{Outbox, Outgoing, Permits};
use crate::edges::mcp::lock;

pub(super) enum ReplyTo {
    /// With the room that the request's line takes.
    Line(Option<OwnedSemaphorePermit>),
    Batch(Arc<Batch>),
}

/// The replies to a batch so far. They are sent when its last request lets go of it.
pub(super) struct Batch {
    replies: Mutex<Vec<Value>>,
    outbox: Outbox,
    held: Permits,
}

impl ReplyTo {
    pub fn send(self, reply: Outgoing, turn: Option<OwnedSemaphorePermit>, outbox: &Outbox) {
        match self {
            Self::Line(room) => outbox.send(reply, [room, turn]),
            // The turn is given up, or a batch with more calls than there are turns would wait for itself.
            Self::Batch(batch) => lock(&batch.replies).push(json!(reply)),
        }
    }
}

impl Batch {
    pub fn new(outbox: Outbox, held: Permits) -> Arc<Self> {
        Arc::new(Self { replies: Mutex::default(), outbox, held })
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let replies = mem::take(&mut *lock(&self.replies));
        if !replies.is_empty() {
            self.outbox.send(Outgoing::Json(replies.into()), mem::take(&mut self.held));
        }
    }
}
