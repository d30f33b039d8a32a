//! Wraps any MCP server as a library.
