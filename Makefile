PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The tests run as one process a core, so BLAS threads would only get in each other's way.
PYTEST := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/python -m pytest -q -n auto --dist worksteal

.PHONY: help demo test lint bench

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-10s %s\n", $$1, $$2}' Makefile

demo: $(VENV)/.fast ## Compare every model on the wine data, in both twins
	$(BIN)/twinlearn compare wine --twin both

test: lint ## Run ruff, mypy, the tests and the doctests
	$(PYTEST) $(ARGS)

lint: $(VENV)/.dev ## Run ruff and mypy only
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.dev ## Time both twins and scikit-learn (ARGS=--help for options)
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m tests.bench $(ARGS)

$(VENV)/.fast: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q "pip>=25.1" -e ".[fast]"
	@touch $@

$(VENV)/.dev: $(VENV)/.fast
	$(BIN)/python -m pip install -q -e ".[plot]" --group dev
	@touch $@
