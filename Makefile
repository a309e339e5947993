PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(PYTHON) scripts/install.py
PINS := pyproject.toml constraints.txt

.PHONY: run install init learner radio test docs

run: .venv/ready
	@$(BIN)/ajar run

install: .venv/ready

# The set-up needs no llama.cpp, so it does not wait for the compiler.
init: .venv/packages
	@$(BIN)/ajar init

learner radio:
	@$(INSTALL) $@

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

docs: .venv/packages
	$(BIN)/python scripts/reference.py

.venv/packages: $(PINS)
	@$(INSTALL) --no-llama
	@touch $@

.venv/ready: $(PINS)
	@$(INSTALL) --model
	@touch $@ .venv/packages

.venv/installed: $(PINS)
	@$(INSTALL) learner radio dev
	@touch $@ .venv/ready .venv/packages
