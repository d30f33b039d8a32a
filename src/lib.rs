//! Capy turns scripts in a language that a library defines into code, config or markup.

#[cfg(feature = "mcp")]
pub mod adapter;
#[cfg(feature = "mcp")]
pub mod mcp;
