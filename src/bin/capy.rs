//! The `capy` command.

fn main() -> std::process::ExitCode {
    capy::cli::main(std::env::args_os().skip(1))
}
