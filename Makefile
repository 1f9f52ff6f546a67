PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup run test lint rehearse-space rehearse-wheel rehearse-git

setup: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt -e ".[dev]"
	touch $@

run: setup
	$(BIN)/workbench serve

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Each builds a new environment, which takes minutes. See docs/hosting.md.
rehearse-space rehearse-wheel rehearse-git: setup
	$(BIN)/python scripts/rehearse.py $(@:rehearse-%=%) --python $(PYTHON)
