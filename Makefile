PYTHON ?= python3
BIN := .venv/bin
EXAMPLE := src/genekin/knowledge/bundle/oligodendroglioma.h5ad

.PHONY: demo test lint docs

demo: .venv/installed
	$(BIN)/genekin demo -o genekin-demo --overwrite
	$(BIN)/genekin programs $(EXAMPLE) -o genekin-demo-programs --overwrite
	$(BIN)/genekin explain genekin-demo CX3CR1
	@echo "Open genekin-demo/report.html and genekin-demo-programs/report.html."

test: .venv/dev-installed
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/dev-installed
	$(BIN)/sphinx-build -q -W --keep-going docs docs/_build

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

# cafaeval is GPL, so it is no dependency of ours: one test runs it as a program, for a second opinion on Fmax.
.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[dev]" cafaeval
	touch $@ .venv/installed
