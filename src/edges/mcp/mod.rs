//! Serves libraries over the Model Context Protocol.
//!
//! [`Server`] is the handler, and [`stdio`] and [`http`] the ways to reach it. `dispatch` takes a tool call through
//! four steps: the `general` or the `locked` tools turn its inputs into a `ToolCall`, the engine performs it, `delivery`
//! returns the output or `writing` puts it on disk, and `record` keeps it if the operator asked for that.

mod cache;
mod call;
mod changes;
mod config;
mod delivery;
mod dispatch;
mod general;
pub mod http;
mod loaded;
mod locked;
mod progress;
mod prompts;
mod record;
mod reload;
mod replay;
mod resources;
pub(crate) mod rounding;
mod script_tool;
mod server;
mod shutdown;
pub mod stdio;
mod tape;
pub mod tool;
mod typed;
pub(crate) mod watch;
mod workers;
mod writing;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use changes::ListChanges;
pub use config::{Config, Reporter};
pub use replay::{Difference, replay};
pub use server::Server;
pub use shutdown::Shutdown;
pub(crate) use workers::Workers;

/// No lock here guards anything that a panic could leave half changed, so a poisoned one is as good as any.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
