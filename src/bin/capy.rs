//! The `capy` command.

fn main() {}
