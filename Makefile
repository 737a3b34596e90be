# Each target sets up what it needs in a virtual environment. The README has the plain commands.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run serve test test-all lint bench results

run: $(VENV)/.has-base
	$(BIN)/pursuit train --preset thesis

serve: $(VENV)/.has-base
	$(BIN)/pursuit serve

test: $(VENV)/.has-test
	$(BIN)/pytest -n auto --maxprocesses 4

test-all: $(VENV)/.has-test
	$(BIN)/pytest -n auto --maxprocesses 4 -m ""

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python

bench: $(VENV)/.has-bench
	$(BIN)/python benchmarks/speed.py

results: $(VENV)/.has-base
	$(BIN)/python benchmarks/results.py
	$(BIN)/python benchmarks/perfect_play.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter base,$*),,[$*])"
	touch $@
