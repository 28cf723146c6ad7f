name: Build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - run: rustup default 1.95
      - run: cargo test --workspace --locked
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: earprint-${{ matrix.os }}
          path: target/earprint-*.zip
          if-no-files-found: error
