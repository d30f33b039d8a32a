//! Serves libraries over the Model Context Protocol.

mod changes;
mod shutdown;
pub mod stdio;
pub mod tool;
#[allow(dead_code)]
pub(crate) mod watch;

pub use changes::ListChanges;
pub use shutdown::Shutdown;
