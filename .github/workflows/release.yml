name: Release

# A tag such as v0.1.0 makes a release. A run by hand only builds the archives.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  REPOSITORY: ${{ github.server_url }}/${{ github.repository }}

jobs:
  archive:
    strategy:
      matrix:
        # Each is built on its own platform, since the program writes its completions and man page.
        include:
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {runner: macos-15-intel, target: x86_64-apple-darwin}
          - {runner: macos-15, target: aarch64-apple-darwin}
          - {runner: windows-2025, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: "1.95"
      # So that Windows needs no Visual C++ runtime installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update
      - run: scripts/package --target "$TARGET" --repository "$REPOSITORY" --out dist
      - name: Try the archive
        run: cd dist && tar -xzf ./*.tar.gz --strip-components 1 && ./crashloop when 10 --run 5s
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: dist/*.tar.gz*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v6
        with:
          path: dist
          merge-multiple: true
      - name: Write the krew manifest, which fails unless the tag is the program's version
        run: scripts/krew-manifest "$REPOSITORY" "$GITHUB_REF_NAME" dist/*.tar.gz >dist/crashloop.yaml
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
