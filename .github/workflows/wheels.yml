# Builds a wheel on each platform, and runs the format's tests in it. pyproject.toml has cibuildwheel's settings.
name: Wheels

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      # Linux builds in a container, which sees this machine's files under /host.
      - if: runner.os == 'Linux'
        run: echo "CIBW_ENVIRONMENT_LINUX=PATH=/host$(go env GOROOT)/bin:\$PATH" >> "$GITHUB_ENV"
      - run: pipx run "cibuildwheel~=3.1"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: wheelhouse/*.whl
