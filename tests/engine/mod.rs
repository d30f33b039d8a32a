//! The engine through its Rust API.

mod api;
mod diagnostics;
mod hostile;
mod properties;
