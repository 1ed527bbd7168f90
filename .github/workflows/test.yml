name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  # Linters, and the tests on the versions in requirements.lock.
  locked:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: .ci/run

  # The tests on the newest versions, which is what a user installs.
  newest:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.14", ripgrep: sudo apt-get update && sudo apt-get install -y ripgrep }
          - { os: macos-latest, python: "3.13", ripgrep: brew install ripgrep }
          - { os: windows-latest, python: "3.12", ripgrep: choco install -y ripgrep }
    name: newest (${{ matrix.os }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: ${{ matrix.ripgrep }}
      - run: python -m pip install --editable ".[dev]"
      - name: Run the main job from a wheel
        run: python .ci/try_install.py wheel
      - run: python -m pytest -q -n auto --dist worksteal
        env:
          PYTHONUTF8: "1"

  lowest:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install -y ripgrep
      - run: python -m pip install uv
      - run: python .ci/try_install.py lowest git
