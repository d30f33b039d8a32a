//! What can go wrong with a server, and how it is told without giving away a secret.

use rmcp::ServiceError;
use rmcp::service::ClientInitializeError;

use super::Server;
use super::process::Process;
use super::secrets::Secrets;
use crate::engine::ground::diagnostic::clip;
use crate::{Code, Diagnostic};

/// How much of a server's message an error quotes.
const MESSAGE_CHARACTERS: usize = 4000;

/// Why a request got no good answer.
pub(super) enum Fault {
    Gone,
    Silent,
    /// The server turned a call down, with this message.
    Refused(String),
    /// The server does not keep to the protocol.
    Broken(String),
    TooLarge {
        subject: &'static str,
        limit: usize,
        option: &'static str,
    },
}

impl Fault {
    pub fn of_handshake(error: ClientInitializeError) -> Self {
        match error {
            ClientInitializeError::LegacyFallbackFailed { fallback, .. } => Self::of_handshake(*fallback),
            ClientInitializeError::ConnectionClosed(_) | ClientInitializeError::TransportError { .. } => Self::Gone,
            ClientInitializeError::ResponseTooLarge { max_line_length } => Self::long_line(max_line_length),
            error => Self::Broken(error.to_string()),
        }
    }

    fn long_line(limit: usize) -> Self {
        Self::TooLarge { subject: "the server's answer", limit, option: "--max-script" }
    }
}

impl From<ServiceError> for Fault {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::TransportClosed | ServiceError::TransportSend(_) => Self::Gone,
            ServiceError::ResponseTooLarge { max_line_length } => Self::long_line(max_line_length),
            ServiceError::McpError(error) => Self::Broken(error.message.into_owned()),
            error => Self::Broken(error.to_string()),
        }
    }
}

/// A server's process, with what it takes to word its faults.
pub(super) struct Child {
    pub process: Process,
    pub server: Server,
    pub secrets: Secrets,
}

impl Child {
    pub async fn explain(&self, attempt: &str, fault: Fault) -> Diagnostic {
        let error = |code, reason: &str| {
            Diagnostic::error(code, format!("{attempt}: {}", clip(&self.secrets.prose(reason), MESSAGE_CHARACTERS)))
        };
        let reason = match fault {
            Fault::Refused(message) if message.is_empty() => return error(Code::Run, "the server gave no reason"),
            Fault::Refused(message) => return error(Code::Run, &message),
            Fault::TooLarge { subject, limit, option } => {
                return error(Code::Limit, &format!("{subject} is larger than the limit of {limit} bytes"))
                    .with_help(format!("{option} sets this limit"));
            }
            Fault::Broken(message) => message,
            Fault::Silent => format!("the server gave no answer within the --timeout of {:?}", self.server.timeout),
            Fault::Gone => match self.process.stop().await {
                Some(status) => format!("the server has ended ({status})"),
                None => "the server has closed its output".to_owned(),
            },
        };
        match self.process.stderr() {
            stderr if stderr.is_empty() => error(Code::Io, &reason),
            stderr => error(Code::Io, &reason).with_help(format!("the end of its stderr:\n{stderr}")),
        }
    }
}

/// Only the program is named, since its arguments may hold secrets.
pub(super) fn unstartable(server: &Server, secrets: &Secrets, error: &std::io::Error) -> Diagnostic {
    let place = server.folder.as_ref().map(|folder| format!(" in `{}`", folder.display())).unwrap_or_default();
    let message = format!("cannot start `{}`{place}: {error}", server.command.display());
    Diagnostic::error(Code::Io, secrets.hide(&message))
}
