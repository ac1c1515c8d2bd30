name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2022, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Build the command
        run: |
          cargo install --locked --path trainer --root staged
          cp README.md LICENSE-* staged/bin
          mkdir dist
          tar -czf "dist/tinytwin-${{ matrix.target }}.tar.gz" -C staged/bin .
      # On Linux this builds in a container with an old C library, so that the wheel suits most systems.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --release --manifest-path python/Cargo.toml --out dist
          manylinux: auto
          rust-toolchain: "1.95"
      - name: Try the wheel
        run: |
          pip install dist/*.whl
          cd "$RUNNER_TEMP"
          tinytwin demo
          python -c "import tinytwin; print(tinytwin.load('demo.model').inspect())"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" ./*.whl ./*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
