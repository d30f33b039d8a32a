//! The two stages in which a server stops.

use std::io;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

/// How long aborted calls get to clean up and answer.
pub(super) const ABORT_GRACE: Duration = Duration::from_secs(1);

/// Tells a server to stop: first gently, then at once. Clones share their state.
#[derive(Clone, Debug)]
pub struct Shutdown {
    /// Cancelled when the server should take no new calls and finish those in flight.
    pub drain: CancellationToken,
    /// Cancelled when the calls in flight should stop too. Cancelling it also cancels `drain`.
    pub abort: CancellationToken,
}

impl Shutdown {
    /// Drains at the first SIGINT or SIGTERM and aborts at the second. Call it inside a tokio runtime.
    pub fn on_signals() -> io::Result<Self> {
        #[cfg(unix)]
        let (mut interrupt, mut terminate) = {
            use tokio::signal::unix::{SignalKind, signal};
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
        };
        #[cfg(windows)]
        let (mut interrupt, mut terminate) = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?);

        let shutdown = Self::default();
        let stages = [shutdown.drain.clone(), shutdown.abort.clone()];
        tokio::spawn(async move {
            for stage in stages {
                tokio::select! {
                    _ = interrupt.recv() => {}
                    _ = terminate.recv() => {}
                }
                stage.cancel();
            }
        });
        Ok(shutdown)
    }
}

impl Default for Shutdown {
    fn default() -> Self {
        let abort = CancellationToken::new();
        Self { drain: abort.child_token(), abort }
    }
}
