//! What the revisions of the protocol disagree on at the level of JSON-RPC.

use rmcp::ErrorData;
use rmcp::model::{ProtocolVersion, RequestId, ServerJsonRpcMessage};
use serde_json::{Value, json};

/// The revision that a client speaks, as far as it has said.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::edges::mcp) struct Revision {
    /// Only 2025-03-26 has batches.
    pub has_batches: bool,
    /// Up to 2025-06-18 an error always has an id, which is null if the request's cannot be read. Later it is left out.
    has_null_ids: bool,
}

impl Revision {
    pub fn named(version: &str) -> Self {
        let with_null_ids =
            [ProtocolVersion::V_2024_11_05, ProtocolVersion::V_2025_03_26, ProtocolVersion::V_2025_06_18];
        Self {
            has_batches: version == ProtocolVersion::V_2025_03_26.as_str(),
            has_null_ids: with_null_ids.iter().any(|known| known.as_str() == version),
        }
    }

    /// The reply to a message that is refused.
    pub fn refusal(self, id: Option<RequestId>, error: ErrorData) -> Value {
        let mut reply = json!(ServerJsonRpcMessage::error(error, id));
        if let Some(members) = reply.as_object_mut().filter(|_| self.has_null_ids) {
            members.entry("id").or_insert(Value::Null);
        }
        reply
    }
}
