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

// WebAssembly has no disk, and so no edges.
#[cfg(not(target_family = "wasm"))]
mod edges;
mod engine;

#[cfg(feature = "cli")]
pub use edges::cli;
#[cfg(feature = "mcp")]
pub use edges::{adapter, mcp};
#[cfg(not(target_family = "wasm"))]
pub use edges::{catalog, disk, host::SystemHost};
pub use engine::describing::analysis::OpenHole;
pub use engine::describing::describe::{
    Description, FunctionInfo, InputInfo, InputKind, Report, RiskInfo, Role, TypeInfo,
};
pub use engine::describing::grammar::GrammarFormat;
pub use engine::describing::import::Import;
pub use engine::describing::outline;
pub use engine::ground::diagnostic::{Code, Diagnostic, Error, Label, Position, Severity, Style, wording};
pub use engine::ground::host::{Fact, Host, HostFile, Refusal, Reply, Request};
pub use engine::ground::limits::{Cancel, Limits};
pub use engine::ground::output::{FileMarks, Output, OutputFile, OutputPath};
pub use engine::ground::source::Source;
pub use engine::job::Job;
pub use engine::library::{Builder, Library};
pub use engine::procedure;
pub use engine::reading::format::format;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingPage;
