PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test check bench

run: .venv/installed
	$(BIN)/python run.py demo $(ARGS)

test: .venv/installed-dev
	$(BIN)/python -m pytest -n auto $(ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev .venv/potato/bin/potato
	@# pip compiled Potato when it installed it.
	$(BIN)/python -m compileall -q annotator
	$(BIN)/python -m benchmarks .venv/potato/bin/potato

.venv/potato/bin/potato: | $(BIN)/python
	$(PYTHON) -m venv .venv/potato
	.venv/potato/bin/python -m pip install --quiet potato-annotation==2.12.1

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "annotator needs Python 3.14 or newer: make PYTHON=python3.14")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
