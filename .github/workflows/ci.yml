# Tests every push and pull request, and publishes the site that passed on main to GitHub Pages.
# To turn that on, choose "GitHub Actions" as the source under the repository's Settings, Pages.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - name: Use the oldest Rust that the project supports
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile default
          rustup default "$version"
      # The runner has Chrome and Firefox. xtask installs system packages only as root.
      - name: Install a software Vulkan driver
        run: sudo apt-get update && sudo apt-get install --yes mesa-vulkan-drivers
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cache/loaderlab
            ~/.cargo/registry
            target
          key: ${{ runner.os }}-${{ hashFiles('Cargo.lock', 'Cargo.toml', 'xtask/src/*.rs') }}
          restore-keys: ${{ runner.os }}-
      - run: bash .ci/run
      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist

  # Their runners have a paravirtual Metal device and WARP, so the GPU's tests run too.
  native:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install stable --profile default
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings
      - run: cargo xtask test --native

  wheels:
    if: github.ref == 'refs/heads/main'
    strategy:
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --strip --out wheels
          manylinux: 2_28
      - uses: actions/upload-artifact@v5
        with:
          name: wheel-${{ matrix.os }}
          path: wheels

  publish:
    if: github.ref == 'refs/heads/main'
    needs: test
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
