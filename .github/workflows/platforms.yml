# Every platform must give the snapshots in snapshots/, in debug and in release.
name: platforms

on: [push, pull_request]

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95 && rustup component add clippy rustfmt
      - run: cargo fmt --all --check
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      - run: cargo test --locked
      - run: cargo run --locked --release -- check --format github
      - uses: actions/upload-artifact@v4
        with:
          name: floodmark-${{ matrix.os }}
          path: |
            target/release/floodmark
            target/release/floodmark.exe
          if-no-files-found: error
