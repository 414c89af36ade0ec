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
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, container: quay.io/pypa/manylinux_2_28_x86_64 }
          - { os: ubuntu-24.04-arm, container: quay.io/pypa/manylinux_2_28_aarch64 }
          - { os: macos-15 }
          - { os: windows-2025, features: --features static-dxc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # Built in an old Linux, a wheel runs on a cluster's.
      - if: matrix.container
        run: |
          docker run --rm --volume "$PWD:/source" --workdir /source ${{ matrix.container }} bash -ec '
            curl --proto =https --silent --fail https://sh.rustup.rs | sh -s -- -y --profile minimal
            . ~/.cargo/env
            pipx run maturin build --release --strip --compatibility manylinux_2_28 --out wheels'
      - if: ${{ !matrix.container }}
        run: |
          rustup toolchain install stable --profile minimal
          pipx run maturin build --release --strip --out wheels ${{ matrix.features }}
      - name: Install the wheel, and record and watch a script with it
        run: |
          python -m pip install wheels/*.whl torch numpy psutil
          cd "$RUNNER_TEMP"
          loaderlab record --no-trials -- python "$GITHUB_WORKSPACE/tests/python/job.py" --wait-ms 10 2>&1 | tee said
          grep loader-bound said
          loaderlab watch -- python "$GITHUB_WORKSPACE/tests/python/long_job.py" on_a_gpu 2>&1 | tee said
          grep loader-bound said
          python -c "import loaderlab; loaderlab.watch"
      - uses: actions/upload-artifact@v6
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
