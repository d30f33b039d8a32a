//! Where the engine meets disks, terminals, protocols and editors.

#[cfg(feature = "mcp")]
pub mod adapter;
pub mod catalog;
#[cfg(feature = "cli")]
pub mod cli;
pub mod disk;
pub mod host;
#[cfg(feature = "cli")]
mod lsp;
#[cfg(feature = "mcp")]
pub mod mcp;
mod pinned;
#[cfg(feature = "mcp")]
mod project;
#[cfg(feature = "mcp")]
mod skills;
