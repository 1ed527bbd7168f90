PYTHON ?= python3
DIR ?= .
PORT ?= 8001
BIN := $(CURDIR)/.venv/bin
PIP := "$(BIN)/python" -m pip --quiet
export PATH := $(BIN):$(PATH)

.PHONY: demo test lint bench lock install

# Index DIR and serve it. By default that is this repository, so there is a history to see.
demo: install
	"$(BIN)/sourcette" index "$(DIR)" --db index.db
	@echo "Open http://127.0.0.1:$(PORT)/index/-/overview"
	"$(BIN)/datasette" serve index.db --port $(PORT)

# The pages are tested twice: on the stable Datasette, then on the 1.0 alpha.
test: lint .venv/datasette1
	@sh .ci/install-program chromium chromium
	"$(BIN)/pytest" -q -n auto --dist worksteal
	PYTHONPATH="$(CURDIR)/.venv/datasette1" "$(BIN)/pytest" -q -n auto --dist loadfile tests/plugin

lint: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"
	"$(BIN)/sourcette" check --db .venv/check.db

# One script of tests/benchmarks/, as in `make bench BENCH=commands ARGS=path/to/checkouts`.
bench: install
	@test -n "$(BENCH)" || { echo "Give BENCH, one of:"; ls tests/benchmarks | sed -n 's/^bench_\(.*\)\.py/  \1/p'; exit 2; }
	@sh .ci/install-program csearch codesearch
	"$(BIN)/python" tests/benchmarks/bench_$(BENCH).py $(ARGS)

install: .venv/installed
	@sh .ci/install-program rg ripgrep
	@"$(BIN)/python" -m compileall -q indexer datasette_plugins

# Move every pinned version to the newest that pyproject.toml allows.
lock: install
	$(PIP) install --upgrade --upgrade-strategy eager --editable ".[dev]"
	"$(BIN)/python" -m pip freeze --exclude-editable > requirements.lock

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(PIP) install --upgrade pip
	$(PIP) install $(PINS) --editable ".[dev]"
	touch $@

# The lock is for Python 3.11; on another, pip chooses versions.
PINS = $(shell $(PYTHON) -c 'import sys; print("--constraint requirements.lock" * (sys.version_info[:2] == (3, 11)))')

.venv/datasette1: .venv/installed
	$(PIP) install --upgrade --target $@ "datasette>=1.0a41"
	touch $@
