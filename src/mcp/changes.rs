//! Tells clients of both protocol eras that the tools, and the resources beside them, have changed.

use rmcp::model::SubscriptionFilter;
use rmcp::service::SubscriptionContext;
use rmcp::{ErrorData, Peer, RoleServer};
use tokio::sync::watch;

/// A signal that the lists have changed. Clones share it, and changes that a slow client has not yet heard of merge.
///
/// A handler forwards `accepted_subscription_filter` and `listen` to it for modern clients;
/// [`stdio::serve`](super::stdio::serve) uses it for a legacy one.
#[derive(Clone, Debug, Default)]
pub struct ListChanges(watch::Sender<()>);

impl ListChanges {
    /// Announces a change. It never blocks and needs no runtime.
    pub fn announce(&self) {
        self.0.send_replace(());
    }

    /// The answer to `ServerHandler::accepted_subscription_filter`; rmcp narrows it to the server's capabilities.
    pub fn filter(&self) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().resources_list_changed().build())
    }

    /// The body of `ServerHandler::listen`: passes on each change until the subscription ends.
    pub async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.0.subscribe();
        let forward = async {
            while changes.changed().await.is_ok() {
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
        let mut changes = self.0.subscribe();
        while changes.changed().await.is_ok() {
            if peer.peer_info().is_some() {
                let _ = peer.notify_tool_list_changed().await;
                if has_resources {
                    let _ = peer.notify_resource_list_changed().await;
                }
            }
        }
    }
}
