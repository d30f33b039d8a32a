//! The life of each socket: admitted or turned away, timed out if it stalls, and closed in good order.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncWriteExt, copy, sink};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutWriter;
use tokio_util::task::TaskTracker;

use super::Options;
use super::intake::Rejection;
use crate::edges::mcp::Shutdown;

const MAX_HEAD: usize = 64 << 10;
/// How many connections past the limit are told so at once. Further ones are just closed.
const MAX_TURNED_AWAY: usize = 64;
const BRIEFLY: Duration = Duration::from_secs(2);

/// Accepts connections until `shutdown` drains, and gives those that are still open.
pub(super) async fn accept(
    mut socket: TcpListener,
    routes: Router,
    options: &Options,
    shutdown: &Shutdown,
) -> TaskTracker {
    let limit = options.max_connections.get();
    let message = format!("{limit} connections are open, which is the limit (--max-connections)");
    let busy = async move || ([(RETRY_AFTER, "1")], Rejection::new(StatusCode::SERVICE_UNAVAILABLE, message));
    let lanes = [
        Lane::new(routes, limit, options.client_timeout, true),
        Lane::new(Router::new().fallback(busy), MAX_TURNED_AWAY, BRIEFLY, false),
    ];
    let open = TaskTracker::new();
    // axum's `accept` waits out errors, such as having no file descriptor left.
    while let Some((stream, _)) = shutdown.drain.run_until_cancelled(Listener::accept(&mut socket)).await {
        let Some((lane, place)) =
            lanes.iter().find_map(|lane| Some((lane, lane.places.clone().try_acquire_owned().ok()?)))
        else {
            continue;
        };
        let (lane, shutdown) = (lane.clone(), shutdown.clone());
        open.spawn(async move {
            shutdown.abort.run_until_cancelled(lane.serve(stream, &shutdown)).await;
            drop(place);
        });
    }
    open.close();
    open
}

/// One way of treating connections, for a bounded number of them.
struct Lane {
    routes: Router,
    places: Arc<Semaphore>,
    timeout: Duration,
    protocol: http1::Builder,
}

impl Lane {
    fn new(routes: Router, places: usize, timeout: Duration, keep_alive: bool) -> Arc<Self> {
        let mut protocol = http1::Builder::new();
        protocol.timer(TokioTimer::new()).header_read_timeout(timeout).max_buf_size(MAX_HEAD).keep_alive(keep_alive);
        let places = Arc::new(Semaphore::new(places.min(Semaphore::MAX_PERMITS)));
        Arc::new(Self { routes, places, timeout, protocol })
    }

    /// A client that goes away drops its request, and that cancels the call.
    async fn serve(&self, mut stream: TcpStream, shutdown: &Shutdown) {
        let _ = stream.set_nodelay(true);
        {
            let mut timed = pin!(TimeoutWriter::new(&mut stream));
            timed.as_mut().set_timeout_pinned(Some(self.timeout));
            let service = TowerToHyperService::new(self.routes.clone());
            let mut connection = pin!(self.protocol.serve_connection(TokioIo::new(timed), service));
            if shutdown.drain.run_until_cancelled(connection.as_mut()).await.is_none() {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        }
        // Closing with input unread resets the connection, and the client might never see why it was refused.
        let _ = stream.shutdown().await;
        let discard = async { tokio::time::timeout(BRIEFLY, copy(&mut stream, &mut sink())).await };
        shutdown.drain.run_until_cancelled(discard).await;
    }
}
