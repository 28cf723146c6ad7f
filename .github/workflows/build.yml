name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - name: Install Rust
        run: |
          rustup toolchain install 1.95 --profile minimal
          rustup default 1.95
      - name: Install what the app is built with
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes pkg-config libasound2-dev
      - name: Install micromamba, which fetches the old glibc
        if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          printf '%s\n' 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"
      - run: cargo test --workspace --locked
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v7
        with:
          name: earprint-${{ runner.os }}
          path: |
            target/earprint-*.zip
            target/earprint-*-setup.exe
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_REPO: ${{ github.repository }}
      GH_TOKEN: ${{ github.token }}
      TAG: ${{ github.ref_name }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Check that the tag names the version that was built
        run: ls "earprint-${TAG#v}"-{linux,macos,windows}-*
      - run: sha256sum earprint-* > SHA256SUMS
      - name: Attach the files to the tag's release
        run: |
          files="$GITHUB_SERVER_URL/$GH_REPO/blob/$TAG"
          gh release view "$TAG" || gh release create "$TAG" --verify-tag --title "Earprint ${TAG#v}" \
            --notes "[How to install it]($files/docs/installing.md), and [what is new]($files/CHANGELOG.md)."
          gh release upload "$TAG" --clobber earprint-* SHA256SUMS
