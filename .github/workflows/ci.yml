name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        # The others each build everything again, so they run beside the first.
        script: [.ci/run, scripts/miri, scripts/other-systems, scripts/lint host, benches/costs]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      # The budgets for instructions and code size were measured with this compiler.
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.script }}
          cache-directories: ~/.cache/miri
      - run: ${{ matrix.script }}
