//! The link between a running call and its client: progress one way, cancellation the other.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::{Cancel, Job};

const INTERVAL: Duration = Duration::from_millis(200);
/// The TypeScript clients take a notice for an error if it arrives in one read with the result, so the result waits.
const SETTLE: Duration = Duration::from_millis(5);

/// The call's end of the link.
#[derive(Default)]
pub(super) struct Pulse {
    pub stop: CancellationToken,
    steps: Arc<AtomicU64>,
    runtime: Option<Handle>,
}

impl Pulse {
    /// Makes `job` tell its steps, and stop when it is told to.
    pub fn attach<'a>(&self, job: Job<'a>) -> Job<'a> {
        let (cancel, stop, steps) = (Cancel::default(), self.stop.clone(), self.steps.clone());
        job.cancel(cancel.clone()).progress(move |so_far| {
            steps.fetch_max(so_far, Ordering::Relaxed);
            if stop.is_cancelled() {
                cancel.cancel();
            }
        })
    }

    /// Gives `work`, which tells no steps, a flag that is raised when it should stop. That costs a task.
    pub fn with_flag<T>(&self, work: impl FnOnce(Cancel) -> T) -> T {
        let cancel = Cancel::default();
        let (stop, flag) = (self.stop.clone(), cancel.clone());
        let raise = async move {
            stop.cancelled().await;
            flag.cancel();
        };
        let _raising = self.runtime.as_ref().map(|runtime| AbortOnDropHandle::new(runtime.spawn(raise)));
        work(cancel)
    }
}

/// Runs `call`, with notices if the client asked for them: one at once, and none after it has returned.
pub(super) async fn with_progress<F: Future>(
    context: &RequestContext<RoleServer>,
    call: impl FnOnce(Pulse) -> F,
) -> F::Output {
    let steps = Arc::new(AtomicU64::new(0));
    let pulse = Pulse { stop: context.ct.clone(), steps: steps.clone(), runtime: Some(Handle::current()) };
    let Some(token) = context.meta.get_progress_token() else { return call(pulse).await };

    let (peer, over) = (context.peer.clone(), context.ct.child_token());
    let is_over = over.clone();
    // A task of its own, because the call may block the thread that polls this future.
    let notices = AbortOnDropHandle::new(tokio::spawn(async move {
        let mut told = None;
        loop {
            let so_far = steps.load(Ordering::Relaxed);
            if told.replace(so_far) != Some(so_far) {
                let _ = peer.notify_progress(ProgressNotificationParam::new(token.clone(), so_far as f64)).await;
                tokio::time::sleep(SETTLE).await;
            }
            if is_over.run_until_cancelled(tokio::time::sleep(INTERVAL)).await.is_none() {
                break;
            }
        }
    }));
    let result = call(pulse).await;
    over.cancel();
    context.ct.run_until_cancelled(notices).await;
    result
}
