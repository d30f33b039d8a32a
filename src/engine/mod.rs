//! The engine, in layers: `ground`, `reading`, `running`, `describing`. Each uses only those before it.

pub(crate) mod describing;
pub(crate) mod ground;
pub(crate) mod job;
pub(crate) mod library;
pub mod procedure;
pub(crate) mod reading;
pub(crate) mod running;
