//! The bounded pool of threads on which the engine runs.

use std::cell::Cell;
use std::io;
use std::num::NonZeroUsize;
use std::sync::Arc;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::{Code, Error};

/// Work is queued ahead, so that a busy thread goes from one call to the next without sleeping.
const QUEUED_PER_THREAD: usize = 4;
const MAX_THREADS: usize = 4096;

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// The threads of a [`Server`](super::Server). Their number bounds how many calls run at once.
#[derive(Debug)]
pub(crate) struct Workers {
    /// Never driven: only its pool of blocking threads is used, whatever runtime the server itself is on.
    runtime: Option<Runtime>,
    pool: Handle,
    places: Arc<Semaphore>,
    capacity: usize,
}

impl Workers {
    pub(super) fn new(threads: NonZeroUsize) -> io::Result<Self> {
        let threads = threads.get().min(MAX_THREADS);
        let runtime = Builder::new_current_thread()
            .max_blocking_threads(threads)
            .thread_name("capy-call")
            .on_thread_start(|| IS_WORKER.set(true))
            .build()?;
        let capacity = threads * QUEUED_PER_THREAD;
        let places = Arc::new(Semaphore::new(capacity));
        Ok(Self { pool: runtime.handle().clone(), runtime: Some(runtime), places, capacity })
    }

    /// How many pieces of work can be running or queued.
    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    /// Runs `work` when a thread is free, unless `stop` is cancelled first. Dropping the future cancels `stop`.
    pub async fn run<T: Send + 'static>(
        &self,
        stop: &CancellationToken,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        if IS_WORKER.get() {
            return Ok(work());
        }
        let place = self.places.clone().acquire_owned().await;
        let (stop_on_drop, stop) = (stop.clone().drop_guard(), stop.clone());
        let running = self.pool.spawn_blocking(move || {
            let _place = place;
            if stop.is_cancelled() { Err(cancelled()) } else { Ok(work()) }
        });
        let outcome = running.await;
        stop_on_drop.disarm();
        outcome.unwrap_or_else(|_| Err(Error::new(Code::Io, "the call ended in an internal error")))
    }

    /// Runs a whole request on one of the threads, so that its [`run`](Self::run) finds itself in place.
    /// Waking a thread costs more than a short script does, and this spares two wakings.
    pub(super) fn drive(&self, runtime: Handle, request: impl Future<Output = ()> + Send + 'static) {
        self.pool.spawn_blocking(move || runtime.block_on(request));
    }

    /// Waits until all that was given to [`run`](Self::run) is over, cancelled work included.
    pub async fn idle(&self) {
        let _ = self.places.acquire_many(self.capacity as u32).await;
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        // A plain drop would block, which tokio forbids inside another runtime.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

pub(super) fn cancelled() -> Error {
    Error::new(Code::Cancelled, "the call was cancelled")
}
