//! Tells clients of both protocol eras that the tools, and the resources beside them, have changed.

use std::pin::pin;
use std::sync::{Arc, Mutex};

use futures_util::{Stream, StreamExt, stream};
use rmcp::model::SubscriptionFilter;
use rmcp::service::SubscriptionContext;
use rmcp::{ErrorData, Peer, RoleServer};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::lock;

/// A signal that the lists have changed. Clones share it, and changes that a slow client has not yet heard of merge.
///
/// A handler forwards `accepted_subscription_filter` and `listen` to it for modern clients;
/// [`stdio::serve`](super::stdio::serve) uses it for a legacy one.
#[derive(Clone, Debug, Default)]
pub struct ListChanges {
    signal: watch::Sender<()>,
    /// The changes since the latest subscription was asked for. rmcp acknowledges one before it calls `listen`.
    since_asked: Arc<Mutex<Option<watch::Receiver<()>>>>,
    ended: CancellationToken,
}

impl ListChanges {
    /// Announces a change. It never blocks and needs no runtime.
    pub fn announce(&self) {
        self.signal.send_replace(());
    }

    /// Ends every subscription, for a server that is stopping.
    pub(super) fn end(&self) {
        self.ended.cancel();
    }

    /// The changes from now on.
    pub(super) fn stream(&self) -> impl Stream<Item = ()> + use<> {
        self.stream_of(self.signal.subscribe())
    }

    fn stream_of(&self, changes: watch::Receiver<()>) -> impl Stream<Item = ()> + use<> {
        let next = |mut changes: watch::Receiver<()>| async move { Some((changes.changed().await.ok()?, changes)) };
        stream::unfold(changes, next).take_until(self.ended.clone().cancelled_owned())
    }

    /// The answer to `ServerHandler::accepted_subscription_filter`; rmcp narrows it to the server's capabilities.
    pub fn filter(&self) -> Option<SubscriptionFilter> {
        *lock(&self.since_asked) = Some(self.signal.subscribe());
        Some(SubscriptionFilter::builder().tools_list_changed().resources_list_changed().build())
    }

    /// The body of `ServerHandler::listen`: passes on each change until the subscription ends.
    pub async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let since_asked = lock(&self.since_asked).clone().unwrap_or_else(|| self.signal.subscribe());
        let mut changes = pin!(self.stream_of(since_asked));
        let forward = async {
            while changes.next().await.is_some() {
                // The sink refuses a kind that the client did not ask for.
                let _ = subscription.sink().notify_tool_list_changed().await;
                let _ = subscription.sink().notify_resource_list_changed().await;
            }
        };
        subscription.request_context().ct.run_until_cancelled(forward).await;
        Ok(())
    }

    /// Passes each change on to `peer` once it has shaken hands, which only a legacy client does.
    pub(super) async fn tell_legacy(self, peer: Peer<RoleServer>, has_resources: bool) {
        let mut changes = pin!(self.stream());
        while changes.next().await.is_some() {
            if peer.peer_info().is_some() {
                let _ = peer.notify_tool_list_changed().await;
                if has_resources {
                    let _ = peer.notify_resource_list_changed().await;
                }
            }
        }
    }
}
