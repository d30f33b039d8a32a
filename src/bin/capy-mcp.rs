//! The `capy-mcp` command.

fn main() {}
