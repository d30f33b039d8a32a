//! Every integration test, in one binary so that it links once.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]

mod adapter;
#[cfg(unix)]
mod cli;
mod conformance;
#[cfg(unix)]
mod docs;
mod documents;
#[cfg(unix)]
mod editing;
mod engine;
mod escaping;
#[cfg(unix)]
mod http;
mod mcp;
mod released;
mod review;
mod skills;
mod support;
