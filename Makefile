PYTHON ?= python3
VENV ?= .venv
HOST ?= 127.0.0.1
PORT ?= 8000
UV ?= uv

BIN := $(VENV)/bin
LOCK := requirements.lock
# As constraints, the lock pins CUDA's libraries without forcing them on a CPU build of torch.
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint $(LOCK)

.PHONY: run test lint format lock

run: $(VENV)/.installed
	$(BIN)/microexpr serve --host $(HOST) --port $(PORT)

test: $(VENV)/.installed-dev
	$(BIN)/pytest

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Needs uv. It keeps the pins that still fit; `make lock UPGRADE=--upgrade` renews them all.
lock:
	$(UV) pip compile pyproject.toml --group dev --group dev-no-deps --universal \
		--python-version 3.11 --no-annotate --custom-compile-command "make lock" \
		--no-python-downloads --output-file $(LOCK) --quiet $(UPGRADE)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml $(LOCK) | $(BIN)/pip
	$(INSTALL) pip
	$(INSTALL) --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(INSTALL) --group dev
	$(INSTALL) --group dev-no-deps --no-deps
	touch $@
