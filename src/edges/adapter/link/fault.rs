//! What can go wrong with a server, and how it is told without giving away a secret.

use std::time::Duration;

use rmcp::service::ClientInitializeError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;
use rmcp::{ErrorData, ServiceError};

use super::process::Process;
use crate::edges::adapter::secrets::Secrets;
use crate::engine::plumbing::Limit;
use crate::wording::clip;
use crate::{Code, Diagnostic};

/// How much of a server's message an error quotes.
const MESSAGE_CHARACTERS: usize = 4000;

/// Why a request got no good answer.
pub(super) enum Fault {
    /// The connection is lost, for this reason.
    Gone(String),
    Silent(Duration),
    /// The server answered with an error.
    Refused(ErrorData),
    /// The server wants a login, with this `WWW-Authenticate` header.
    Challenged(String),
    /// The server does not keep to the protocol.
    Broken(String),
    TooLarge {
        subject: &'static str,
        limit: usize,
        option: Limit,
    },
}

/// A fault in words, with the server's own error if it sent one.
pub struct Failure {
    pub diagnostic: Box<Diagnostic>,
    pub refusal: Option<Box<ErrorData>>,
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic: Box::new(diagnostic), refusal: None }
    }
}

impl Fault {
    pub fn of_handshake(error: ClientInitializeError) -> Self {
        if let Some(challenge) = error.auth_challenge() {
            return Self::Challenged(challenge.to_owned());
        }
        match error {
            ClientInitializeError::LegacyFallbackFailed { fallback, .. } => Self::of_handshake(*fallback),
            ClientInitializeError::ConnectionClosed(_) => Self::closed(),
            ClientInitializeError::TransportError { error, .. } => Self::of_transport(&error),
            ClientInitializeError::ResponseTooLarge { max_line_length } => Self::long_line(max_line_length),
            error => Self::Broken(error.to_string()),
        }
    }

    /// The innermost cause says most, as in "Connection refused".
    fn of_transport(error: &DynamicTransportError) -> Self {
        // rmcp does not give the HTTP client's error as a source.
        let outer: &dyn std::error::Error = match error.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
            Some(StreamableHttpError::Client(inner)) => inner,
            _ => error.error.as_ref(),
        };
        let cause = std::iter::successors(Some(outer), |error| error.source()).last().unwrap_or(outer);
        Self::Gone(cause.to_string())
    }

    fn closed() -> Self {
        Self::Gone("the server has closed the connection".to_owned())
    }

    fn long_line(limit: usize) -> Self {
        Self::TooLarge { subject: "the server's answer", limit, option: Limit::Script }
    }

    /// Words the fault of an `attempt`, with the end of stderr if the server is a `process` that misbehaved.
    pub async fn explain(self, attempt: &str, process: Option<&Process>, secrets: &Secrets) -> Failure {
        let error = |code, reason: &str| {
            Diagnostic::error(code, format!("{attempt}: {}", clip(&secrets.prose(reason), MESSAGE_CHARACTERS)))
        };
        let reason = match (self, process) {
            (Self::Refused(mut refusal), _) => {
                // The data may be what the user needs, such as the address of a login page.
                let data = refusal.data.as_ref().map(|data| format!(" {data}")).unwrap_or_default();
                let diagnostic = Box::new(error(Code::Run, &format!("{}{data}", refusal.message)));
                refusal.message = secrets.hide(&refusal.message).into();
                return Failure { diagnostic, refusal: Some(Box::new(refusal)) };
            }
            (Self::TooLarge { subject, limit, option }, _) => {
                let error = error(Code::Limit, &format!("{subject} is larger than the limit of {limit} bytes"));
                return error.with_help(format!("{option} sets this limit")).into();
            }
            (Self::Challenged(_), _) => "the server wants a login, or does not accept the credentials".to_owned(),
            (Self::Silent(patience), _) => format!("the server gave no answer within the --timeout of {patience:?}"),
            (Self::Gone(_), Some(process)) => match process.stop().await {
                Some(status) => format!("the server has ended ({status})"),
                None => "the server has closed its output".to_owned(),
            },
            (Self::Gone(reason) | Self::Broken(reason), _) => reason,
        };
        let help = process.map(Process::stderr).filter(|stderr| !stderr.is_empty());
        Diagnostic { help: help.map(|stderr| format!("the end of its stderr:\n{stderr}")), ..error(Code::Io, &reason) }
            .into()
    }
}

impl From<ServiceError> for Fault {
    fn from(error: ServiceError) -> Self {
        if let Some(challenge) = error.auth_challenge() {
            return Self::Challenged(challenge.to_owned());
        }
        match error {
            ServiceError::TransportClosed => Self::closed(),
            ServiceError::TransportSend(error) => Self::of_transport(&error),
            ServiceError::ResponseTooLarge { max_line_length } => Self::long_line(max_line_length),
            ServiceError::McpError(error) => Self::Refused(error),
            error => Self::Broken(error.to_string()),
        }
    }
}
