//! Talks to one server, in either protocol era, over a process's pipes or over HTTP.

mod audience;
mod fault;
#[cfg(unix)]
mod groups;
mod listener;
mod login;
mod process;
mod remote;
mod session;
mod upstream;

pub(super) use audience::{Audience, Caller, Question};
pub(super) use fault::Failure;
pub(super) use upstream::Upstream;
