//! Wraps any stdio MCP server as a library.
//!
//! A [`Server`] says what to start and a [`Connection`] talks to it. Its [`Toolset`] turns the tools into a library and
//! into TypeScript declarations. The engine runs a script through that library, which writes the [`Plan`] as JSON
//! Lines, and the connection carries the plan out. Nothing here parses a script.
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
mod execute;
mod fault;
#[cfg(unix)]
mod groups;
mod library;
mod link;
mod names;
mod plan;
mod process;
mod reference;
mod reply;
mod secrets;
mod serve;
mod server;
mod shape;
mod signature;
mod toolset;
mod types;
mod typescript;

pub use connection::Connection;
pub use plan::Plan;
pub use reply::Reply;
pub use rmcp::model::{ContentBlock, JsonObject, Tool};
pub use server::Server;
pub use tokio_util::sync::CancellationToken;
pub use toolset::{Manifest, Toolset};
