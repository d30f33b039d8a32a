//! Wraps other MCP servers, so that one script can make many calls.
//!
//! A [`Server`] says what to start or reach, and a [`Connection`] talks to one or more. Its [`Toolset`] has the engine
//! check a script into a [`Plan`], which the connection carries out. A [`Gateway`] serves all that to an agent. Nothing
//! here parses or evaluates a script: that is [`procedure`](crate::procedure).
//!
//! ```no_run
//! use capy::adapter::{CancellationToken, Server};
//!
//! # async fn copy() -> Result<(), capy::Error> {
//! let connection = Server::new("mcp-server-filesystem").args(["notes"]).name("files").connect().await?;
//! let toolset = connection.toolset();
//! println!("{}", toolset.manifest().declarations);
//!
//! let reply = connection.call("list_allowed_directories", Default::default()).await?;
//! println!("{}", reply.text());
//!
//! let plan = toolset.plan("note = read_text_file \"a.txt\"\nwrite_file \"b.txt\" note")?;
//! connection.execute(&plan, &CancellationToken::new(), |reply| Ok(println!("{}", reply.text()))).await?;
//! connection.close().await;
//! # Ok(())
//! # }
//! ```

mod config;
mod connection;
mod emit;
mod execute;
mod gateway;
mod link;
mod plan;
mod python;
mod reply;
mod secrets;
mod server;
mod tools;

pub use config::Placeholders;
pub use connection::Connection;
pub use emit::Manifest;
pub use gateway::{Gateway, GatewayOptions};
pub use plan::Plan;
pub use reply::Reply;
pub use rmcp::model::{ContentBlock, JsonObject, Tool};
pub use secrets::is_secret;
pub use server::Server;
pub use tokio_util::sync::CancellationToken;
pub use tools::{Grants, Toolset};
