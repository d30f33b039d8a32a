//! `capy mcp` as a program of its own, for clients that are set up with a bare command.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    capy::cli::main(std::iter::once("mcp".into()).chain(std::env::args_os().skip(1)))
}
