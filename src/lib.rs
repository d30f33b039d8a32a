//! Capy turns scripts in a language that a library defines into code, config or markup.
//!
//! ```
//! let library = capy::Library::new("extension html\nfunction button\n  arg capture label any\n  write `<button>${label}</button>`\nend")?;
//! assert_eq!(library.run(r#"button "Save & exit""#)?, "<button>Save &amp; exit</button>");
//! # Ok::<(), capy::Error>(())
//! ```
//!
//! The `engine` reads a library once and then runs scripts against it. It does no IO: files and the environment arrive
//! through a [`Host`]. The command line, the MCP servers and the language server are `edges` over [`Library`] and [`Job`].

// WebAssembly has no disk, and so no edges.
#[cfg(not(target_family = "wasm"))]
mod edges;
mod engine;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use edges::cli;
#[cfg(feature = "mcp")]
pub use edges::{adapter, mcp};
#[cfg(not(target_family = "wasm"))]
pub use edges::{catalog, disk, host::SystemHost};
pub use engine::*;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingPage;
