name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      # Clippy's lints and rustdoc's JSON change between toolchains.
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Make room for the builds and the images
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - if: github.event_name == 'push' || github.event_name == 'pull_request'
        run: .ci/run --without-records
      - if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
        run: .ci/run --without-records --all
