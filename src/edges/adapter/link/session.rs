//! One life of a server: from the handshake until it ends or the connection is lost.

use std::ffi::OsStr;
use std::pin::pin;
use std::time::Duration;

use rmcp::model::{
    CancelledNotificationParam, ClientRequest, InputRequest, InputRequiredResult, InputResponses, ProtocolVersion,
    RequestId, ServerRequest, ServerResult, SubscriptionFilter,
};
use rmcp::service::{PeerRequestOptions, RunningService};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::{StreamableHttpClient, StreamableHttpClientTransportConfig};
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use rmcp::{ClientCacheConfig, ClientLifecycleMode, ClientServiceExt, Peer, RoleClient};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::audience::{Audience, Caller, ask};
use super::fault::{Failure, Fault};
use super::listener::ClientHandler;
use super::process::Process;
use super::{login, remote};
use crate::edges::adapter::secrets::Secrets;
use crate::edges::adapter::server::{Address, Server};
use crate::{Code, Diagnostic};

/// How often one request may come back unfinished. A server that only says "ask again" is asked ever more slowly.
const MAX_ROUNDS: u32 = 100;
const ROUND_PAUSE: Duration = Duration::from_millis(20);
const CONNECTING: &str = "cannot connect";

type Service = RunningService<RoleClient, ClientHandler>;

pub(super) struct UpstreamSession {
    pub service: Service,
    pub process: Option<Process>,
}

impl UpstreamSession {
    pub async fn open(server: &Server, secrets: &Secrets, audience: &Audience) -> Result<Self, Failure> {
        match &server.address {
            Address::Program(program) => Self::start(program, server, secrets, audience).await,
            Address::Url(url) => match Self::reach(url, server, audience).await {
                Ok(service) => Ok(Self { service, process: None }),
                Err(fault) => Err(fault.explain(CONNECTING, None, secrets).await),
            },
        }
    }

    async fn start(program: &OsStr, server: &Server, secrets: &Secrets, audience: &Audience) -> Result<Self, Failure> {
        let (mut probing, mut may_retry) = (!server.legacy && !audience.is_legacy, !server.legacy);
        loop {
            let (process, output, input) = Process::spawn(program, server, secrets).map_err(|error| {
                // Only the program is named, since its arguments may hold secrets.
                let place = server.folder.as_ref().map(|folder| format!(" in `{}`", folder.display()));
                let message = format!("cannot start `{}`{}: {error}", program.display(), place.unwrap_or_default());
                Diagnostic::error(Code::Io, secrets.hide(&message))
            })?;
            let pipes = AsyncRwTransport::new(output, input).with_max_line_length(server.limits.script_bytes.max(1));
            let fault = match shake_hands(pipes, probing, server, audience).await {
                Ok(service) => return Ok(Self { service, process: Some(process) }),
                Err(fault) => fault,
            };
            process.stop().await;
            // Some old servers exit on `server/discover`, and some new ones refuse `initialize`.
            let is_of_other_era = matches!((&fault, probing), (Fault::Gone(_), true) | (Fault::Broken(_), false));
            if !(std::mem::take(&mut may_retry) && is_of_other_era) {
                return Err(fault.explain(CONNECTING, Some(&process), secrets).await);
            }
            probing = !probing;
        }
    }

    async fn reach(url: &str, server: &Server, audience: &Audience) -> Result<Service, Fault> {
        let (client, config) = remote::prepare(url, server).map_err(Fault::Broken)?;
        let has_own_login = server.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization"));
        let challenge = match greet_remote(client.clone(), &config, server, audience).await {
            Err(Fault::Challenged(challenge)) if !has_own_login => challenge,
            outcome => return outcome,
        };
        let cannot_log_in = |reason| Fault::Broken(format!("cannot log in: {reason}"));
        if let Some(saved) = login::saved(url, client.clone()).await.map_err(cannot_log_in)? {
            match greet_remote(saved, &config, server, audience).await {
                Err(Fault::Challenged(_)) => {}
                outcome => return outcome,
            }
        }
        let fresh = login::ask_user(url, &challenge, client, server.log.as_ref()).await.map_err(cannot_log_in)?;
        greet_remote(fresh, &config, server, audience).await
    }

    pub fn is_modern(&self) -> bool {
        self.service.peer_info().is_some_and(|info| !info.protocol_version.has_initialize())
    }

    pub fn has_ended(&self) -> bool {
        self.service.is_closed() || self.service.is_transport_closed() || self.process.iter().any(Process::has_ended)
    }

    /// Sends `request` until its result is whole, with the caller's answers to what the server asks on the way.
    pub async fn request(&self, mut request: ClientRequest, caller: &Caller) -> Result<ServerResult, Fault> {
        for round in 0..MAX_ROUNDS {
            // Only a modern server can ask for another round.
            if !self.is_modern() {
                return self.exchange(request, caller).await;
            }
            let unfinished = match self.exchange(request.clone(), caller).await? {
                ServerResult::InputRequiredResult(unfinished) => unfinished,
                result => return Ok(result),
            };
            let InputRequiredResult { input_requests, request_state, .. } = unfinished;
            let mut answers = InputResponses::new();
            for (key, question) in input_requests.unwrap_or_default() {
                let answer = ask(caller.questions.as_ref(), as_request(question)?).await;
                answers.insert(key, answer.map_err(Fault::Refused)?);
            }
            if answers.is_empty() {
                sleep(ROUND_PAUSE * round).await;
            }
            let (responses, state) = match &mut request {
                ClientRequest::CallToolRequest(it) => (&mut it.params.input_responses, &mut it.params.request_state),
                ClientRequest::GetPromptRequest(it) => (&mut it.params.input_responses, &mut it.params.request_state),
                ClientRequest::ReadResourceRequest(it) => {
                    (&mut it.params.input_responses, &mut it.params.request_state)
                }
                _ => break,
            };
            (*responses, *state) = (Some(answers).filter(|answers| !answers.is_empty()), request_state);
        }
        Err(Fault::Broken("the server asks for input without end".to_owned()))
    }

    /// One request and its answer. Progress and open questions put the timeout off, and a drop cancels the request.
    async fn exchange(&self, request: ClientRequest, caller: &Caller) -> Result<ServerResult, Fault> {
        let listener = self.service.service();
        let (mut progress, mut questions) = (listener.progress.subscribe(), listener.open_questions.subscribe());
        let mut meta = caller.meta.clone();
        if self.is_modern() {
            meta.set_client_capabilities(caller.capabilities.clone());
        }
        let options = PeerRequestOptions::no_options().with_meta(meta);
        let handle = self.service.send_cancellable_request(request, options).await?;
        let (token, mut open) = (handle.progress_token.clone(), Unanswered(&self.service, Some(handle.id.clone())));
        let (mut response, mut last_sign) = (pin!(handle.await_response()), Instant::now());
        loop {
            let patience = caller.patience.filter(|_| *questions.borrow_and_update() == 0);
            let deadline = patience.and_then(|patience| last_sign.checked_add(patience));
            tokio::select! {
                biased;
                notice = progress.recv() => {
                    let Some(notice) = notice.ok().filter(|notice| notice.progress_token == token) else { continue };
                    caller.progress.iter().for_each(|report| report(notice.clone()));
                }
                result = &mut response => {
                    open.1 = None;
                    return Ok(result?);
                }
                _ = questions.changed() => {}
                () = sleep_until(deadline.unwrap_or(last_sign)), if deadline.is_some() => {
                    return Err(Fault::Silent(patience.unwrap_or_default()));
                }
            }
            last_sign = Instant::now();
        }
    }

    /// Asks a modern server for the notices in `filter`, until the session ends. A legacy one sends them unasked.
    pub fn listen(&self, filter: SubscriptionFilter) {
        let (peer, listener) = (self.service.peer().clone(), self.service.service().clone());
        tokio::spawn(async move {
            let has_tools = filter.tools_list_changed == Some(true);
            let Ok(mut notices) = peer.listen(filter).await else { return };
            if has_tools {
                // This covers a change between the listing and the subscription.
                listener.audience.tool_changes.send_replace(());
            }
            while let Ok(Some(notice)) = notices.next().await {
                listener.hear(notice);
            }
        });
    }

    pub async fn close(&self) {
        self.service.cancellation_token().cancel();
        if let Some(process) = &self.process {
            process.stop().await;
        }
    }
}

async fn greet_remote(
    client: impl StreamableHttpClient,
    config: &StreamableHttpClientTransportConfig,
    server: &Server,
    audience: &Audience,
) -> Result<Service, Fault> {
    let greet = |probing| {
        shake_hands(
            StreamableHttpClientTransport::with_client(client.clone(), config.clone()),
            probing,
            server,
            audience,
        )
    };
    let probing = !server.legacy && !audience.is_legacy;
    match greet(probing).await {
        Err(Fault::Broken(_) | Fault::Gone(_)) if !server.legacy => greet(!probing).await,
        outcome => outcome,
    }
}

async fn shake_hands<T, E, A>(
    transport: T,
    probing: bool,
    server: &Server,
    audience: &Audience,
) -> Result<Service, Fault>
where
    T: IntoTransport<RoleClient, E, A>,
    E: std::error::Error + Send + Sync + 'static,
{
    let lifecycle = if probing {
        ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::LATEST], legacy_version: None }
    } else {
        ClientLifecycleMode::Initialize
    };
    let handshake = Box::pin(ClientHandler::new(audience.clone()).serve_with_lifecycle(transport, lifecycle));
    let outcome = timeout(server.patience(), handshake).await.map_err(|_| Fault::Silent(server.patience()))?;
    let service = outcome.map_err(Fault::of_handshake)?;
    service.set_response_cache_config(ClientCacheConfig::disabled()).await;
    Ok(service)
}

fn as_request(question: InputRequest) -> Result<ServerRequest, Fault> {
    match question {
        InputRequest::Elicitation(request) => Ok(ServerRequest::ElicitRequest(request)),
        InputRequest::ListRoots(request) => Ok(ServerRequest::ListRootsRequest(request)),
        InputRequest::CreateMessage(request) => Ok(ServerRequest::CreateMessageRequest(request)),
        _ => Err(Fault::Broken("the server asks for an unknown kind of input".to_owned())),
    }
}

/// A request without an answer yet. Dropping it tells the server to stop.
struct Unanswered<'s>(&'s Peer<RoleClient>, Option<RequestId>);

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        if let (Some(id), Ok(runtime)) = (self.1.take(), tokio::runtime::Handle::try_current()) {
            let peer = self.0.clone();
            runtime.spawn(async move { peer.notify_cancelled(CancelledNotificationParam::new(Some(id), None)).await });
        }
    }
}
