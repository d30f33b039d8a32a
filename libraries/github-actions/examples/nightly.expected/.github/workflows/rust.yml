name: rust

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Install Rust
        run: |
          rustup toolchain install "$TOOLCHAIN" --profile minimal --component clippy,rustfmt --no-self-update
          rustup override set "$TOOLCHAIN"
        env:
          TOOLCHAIN: stable
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked
