PYTHON ?= python3
PYTHONS ?= python3.11 python3.12 python3.13
BIN := .venv/bin

.PHONY: demo test lint bench installs

demo: .venv/installed
	$(BIN)/evosynth solve examples/fuel.csv --seed 1
	$(BIN)/evosynth solve examples/prices.jsonl --seed 1

test: .venv/installed
	$(BIN)/pytest -q

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python benchmarks/speed.py $(ONLY:%='%')

installs:
	$(PYTHON) scripts/check_installs.py $(PYTHONS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
