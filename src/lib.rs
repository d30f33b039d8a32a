//! Capy turns scripts in a language that a library defines into code, config or markup.
//!
//! ```
//! let library = capy::Library::new("extension html\nfunction button\n  arg capture label any\n  write `<button>${label}</button>`\nend")?;
//! assert_eq!(library.run(r#"button "Save & exit""#)?, "<button>Save &amp; exit</button>");
//! # Ok::<(), capy::Error>(())
//! ```
//!
//! A library goes through `syntax` and `check` once, and becomes a `program`. Each script then goes through `matcher`
//! and `expand`. None of these does any IO: files and the environment arrive through a [`Host`]. The command line, the
//! MCP servers and the language server are edges over [`Library`] and [`Job`].

#[cfg(feature = "mcp")]
pub mod adapter;
mod analysis;
mod bytes;
pub mod catalog;
mod check;
#[cfg(feature = "cli")]
pub mod cli;
mod describe;
mod diagnostic;
pub mod disk;
mod expand;
mod format;
mod helpers;
mod host;
mod job;
mod library;
mod limits;
#[cfg(feature = "cli")]
mod lsp;
mod matcher;
#[cfg(feature = "mcp")]
pub mod mcp;
pub mod outline;
mod output;
mod program;
mod script;
mod source;
mod syntax;
mod value;

pub use analysis::OpenHole;
pub use describe::{Description, FunctionInfo, InputInfo, InputKind, Report, Role, TypeInfo};
pub use diagnostic::{Code, Diagnostic, Error, Label, Position, Severity, Style};
pub use format::format;
pub use host::{Fact, Host, HostFile, Refusal, Reply, Request, SystemHost};
pub use job::Job;
pub use library::{Builder, Library};
pub use limits::{Cancel, Limits};
pub use output::{Output, OutputFile, OutputPath};
pub use source::Source;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingPage;
