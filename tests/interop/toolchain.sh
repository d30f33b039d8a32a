# shellcheck shell=bash
# Puts on PATH a Rust that has the standard libraries of WebAssembly, Windows and macOS. Needs micromamba.
toolchain=$INTEROP_CACHE/rust-1.96.0
if [ ! -x "$toolchain/bin/cargo" ]; then
    micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge rust=1.96.0 \
        rust-std-{wasm32-unknown-unknown,x86_64-pc-windows-msvc,aarch64-apple-darwin}=1.96.0
fi
export PATH=$toolchain/bin:$PATH CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
