//! `capy serve`, driven over loopback.

mod access;
mod bounds;
mod client;
mod life;
mod playground;
mod protocol;
