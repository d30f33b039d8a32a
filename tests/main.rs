//! Every integration test, in one binary so that it links once.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]

#[cfg(unix)]
mod cli;
mod conformance;
#[cfg(unix)]
mod docs;
mod documents;
mod engine;
mod escaping;
#[cfg(unix)]
mod http;
#[cfg(unix)]
mod language_server;
mod mcp;
mod reference_and_lints;
mod released;
mod skills;
mod support;
mod wrapping;
