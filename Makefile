PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# An editable install compiles nothing, and not every machine lets Python do so on import.
COMPILE := $(BIN)/python -m compileall -q seoaudit spiders pipelines middlewares

.PHONY: install test lint pins

install: .venv/installed

test: .venv/developing
	@sh tests/system-packages.sh
	$(BIN)/python -m pytest -n auto --dist loadfile

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Moves every pin to the newest version that pyproject.toml allows.
pins: $(BIN)/python
	$(PIP) uv
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras pyproject.toml -o constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "seoaudit needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -c constraints.txt -e '.[web]'
	@$(COMPILE)
	@touch $@

.venv/developing: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -c constraints.txt -e '.[dev]'
	@$(COMPILE)
	@touch $@ .venv/installed
