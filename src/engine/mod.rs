//! The engine, in layers: `ground`, `reading`, `running`, `describing`. Each uses only those before it.
//!
//! The layers are private, so the edges can reach only what this file exports. docs/architecture.md explains the words
//! that the comments use, such as capture, hole, sealed and brief.

// clippy.toml lists the ways to do IO.
#![warn(clippy::disallowed_methods, clippy::disallowed_types, clippy::print_stderr, clippy::print_stdout)]

mod arguments;
mod describing;
#[cfg(feature = "mcp")]
mod destination;
mod ground;
mod job;
mod library;
pub mod procedure;
mod reading;
#[cfg(feature = "cli")]
mod rehearsal;
mod running;

pub use describing::analysis::OpenHole;
pub use describing::describe::{Description, FunctionInfo, InputInfo, InputKind, Report, RiskInfo, Role, TypeInfo};
pub use describing::grammar::GrammarFormat;
pub use describing::import::Import;
pub use describing::learn::{Learned, LearnedExample, LearnedFile, LearnedStatement, learn};
pub use describing::outline;
pub use ground::diagnostic::{Code, Diagnostic, Error, Label, Position, Severity, Style, wording};
pub use ground::host::{Fact, Host, HostFile, Refusal, Reply, Request};
pub use ground::limits::{Cancel, Limits};
pub use ground::output::{FileMarks, Output, OutputFile, OutputPath};
pub use ground::source::Source;
pub use job::Job;
pub use library::{Builder, Library};
pub use reading::format::format;

/// What the edges share with the engine so as not to write it twice. It is no part of the public API.
#[cfg(not(target_family = "wasm"))]
pub(crate) mod plumbing {
    pub(crate) use super::ground::{decoding::decode, host::bundled, limits::Limit};
    #[cfg(feature = "cli")]
    pub(crate) use super::{
        describing::describe::markdown,
        ground::{diagnostic::visible, limits::name_limits_by_option},
    };
    #[cfg(feature = "mcp")]
    pub(crate) use super::{describing::learn::secrets::is_in_text as has_secret, destination::hold_same_data};
}
