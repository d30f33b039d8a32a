//! The engine through its Rust API.

mod api;
mod as_typed;
mod data;
mod diagnostics;
mod hostile;
mod loading;
mod matching;
mod properties;
