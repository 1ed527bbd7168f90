PYTHON ?= python3
DIR ?= data
PORT ?= 8001
BIN := $(CURDIR)/.venv/bin
PIP := "$(BIN)/python" -m pip --quiet
export PATH := $(BIN):$(PATH)

.PHONY: demo test lint bench lock install

# Index DIR and serve it.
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

# Every figure in docs/performance.md and docs/accuracy.md. BENCH=search runs one script.
bench: install
	@sh .ci/install-program csearch codesearch
	set -e; for script in tests/benchmarks/bench_$(or $(BENCH),*).py; do "$(BIN)/python" $$script; done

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
