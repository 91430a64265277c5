PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo lint quick test floors

demo: .venv/core-installed
	$(BIN)/backburn run backburn/Wildfire-Hard-v1 --seed 32 --out out/demo

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

quick: lint
	$(BIN)/pytest -m "not slow"

test: lint
	$(BIN)/pytest

# The oldest release of each core dependency that pyproject.toml allows. Tests of the extras skip.
floors: .venv-floors/installed
	.venv-floors/bin/pytest

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/core-installed

.venv-floors/installed: pyproject.toml
	$(PYTHON) -m venv --clear .venv-floors
	sed -n '/^dependencies/,/^]/s/.*"\(.*\)>=\([0-9.]*\).*/\1==\2/p' $< > .venv-floors/floors.txt
	.venv-floors/bin/python -m pip install --quiet --editable . -r .venv-floors/floors.txt \
		hypothesis pytest scipy
	touch $@
