//! Our side of the protocol: it hands what a server sends unasked to those who wait for it.

use rmcp::model::{
    ClientConfig, ClientResult, CustomResult, Implementation, ProgressNotificationParam, ProtocolVersion,
    ServerNotification, ServerRequest,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleClient, Service};
use tokio::sync::{broadcast, watch};

use super::audience::{Audience, ask};

#[derive(Clone)]
pub(super) struct ClientHandler {
    pub audience: Audience,
    /// The progress of all requests. Each picks out its own.
    pub progress: broadcast::Sender<ProgressNotificationParam>,
    /// How many of the server's questions wait for the client. Until none does, silence is not the server's fault.
    pub open_questions: watch::Sender<usize>,
}

impl ClientHandler {
    pub fn new(audience: Audience) -> Self {
        Self { audience, progress: broadcast::Sender::new(256), open_questions: watch::Sender::new(0) }
    }

    pub fn hear(&self, notice: ServerNotification) {
        match notice {
            ServerNotification::ProgressNotification(notice) => drop(self.progress.send(notice.params)),
            ServerNotification::ToolListChangedNotification(_) => self.audience.tool_changes.send_replace(()),
            ServerNotification::CancelledNotification(_)
            | ServerNotification::SubscriptionsAcknowledgedNotification(_) => {}
            notice => drop(self.audience.notices.as_ref().and_then(|notices| notices.send(notice).ok())),
        }
    }
}

impl Service<RoleClient> for ClientHandler {
    async fn handle_request(
        &self,
        request: ServerRequest,
        context: RequestContext<RoleClient>,
    ) -> Result<ClientResult, ErrorData> {
        if matches!(request, ServerRequest::PingRequest(_)) {
            return Ok(ClientResult::empty(()));
        }
        self.open_questions.send_modify(|open| *open += 1);
        let answer = context.ct.run_until_cancelled(ask(self.audience.questions.as_ref(), request)).await;
        self.open_questions.send_modify(|open| *open -= 1);
        let answer = answer.unwrap_or_else(|| Err(ErrorData::internal_error("cancelled", None)))?;
        Ok(ClientResult::CustomResult(CustomResult::new(answer)))
    }

    async fn handle_notification(
        &self,
        notice: ServerNotification,
        _: NotificationContext<RoleClient>,
    ) -> Result<(), ErrorData> {
        self.hear(notice);
        Ok(())
    }

    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(self.audience.capabilities.clone(), Implementation::new("capy", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }
}
