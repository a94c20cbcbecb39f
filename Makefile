PYTHON ?= python3
BIN := .venv/bin
CORE := $(wildcard $(addprefix bots/grabuge_bots/core/*.,c h npz))

.PHONY: league test test-quick lint

league: .venv/installed
	$(BIN)/grabuge-arena run league.yaml

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist worksteal

test-quick: .venv/installed-dev
	$(BIN)/pytest -n auto --dist worksteal -m 'quick or not slow' --quiet --durations 3

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Grabuge needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml $(CORE) | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt $(CORE) | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/installed
