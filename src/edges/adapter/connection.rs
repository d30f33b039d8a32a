//! A running server and the tools that it last listed.

use std::sync::Arc;

use rmcp::model::JsonObject;
use serde_json::Value;
use tokio::sync::watch;

use super::link::Link;
use super::{Reply, Server, Toolset};
use crate::Error;
use crate::engine::ground::source::Sources;

/// A running server and its tools. Dropping it ends the server; [`Connection::close`] also waits for that.
pub struct Connection {
    pub(super) link: Link,
    toolset: watch::Sender<Arc<Toolset>>,
}

impl Connection {
    pub(super) async fn open(server: &Server) -> Result<Self, Error> {
        let link = Link::open(server).await?;
        match link.toolset().await {
            Ok(toolset) => Ok(Self { link, toolset: watch::Sender::new(Arc::new(toolset)) }),
            Err(error) => {
                link.close().await;
                Err(error)
            }
        }
    }

    /// The tools as they were last listed.
    pub fn toolset(&self) -> Arc<Toolset> {
        self.toolset.borrow().clone()
    }

    /// Lists the tools again and tells whether they have changed. After an error the old ones stay.
    pub async fn refresh(&self) -> Result<bool, Error> {
        let toolset = self.link.toolset().await?;
        let changed = !toolset.tools().eq(self.toolset().tools());
        if changed {
            toolset.library()?;
            self.toolset.send_replace(Arc::new(toolset));
        }
        Ok(changed)
    }

    /// Checks `arguments` against the tool's schema and calls it once. A result with `isError` is an error.
    ///
    /// Dropping the future cancels the call.
    pub async fn call(&self, tool: &str, arguments: JsonObject) -> Result<Reply, Error> {
        let arguments = Value::Object(arguments);
        let toolset = self.toolset();
        toolset.signature(tool).map_err(|problem| problem.resolve(&Sources::default()))?.check(&arguments, &[])?;
        Ok(self.link.call(tool, arguments).await?)
    }

    /// Ends the server and its descendants: first by closing its input, then by SIGTERM, then by SIGKILL.
    pub async fn close(&self) {
        self.link.close().await;
    }
}
