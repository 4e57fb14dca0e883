PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The tests run as one process a core, so BLAS threads would only get in each other's way.
PYTEST := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/python -m pytest -q -n auto --dist worksteal

.PHONY: help demo test test-deep mutate lint bench docs links figures

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-10s %s\n", $$1, $$2}' Makefile

demo: $(VENV)/.fast ## Compare every model on the wine data, in both twins
	$(BIN)/twinlearn compare wine --twin both

test: lint ## Run ruff, mypy, the tests and the doctests
	$(PYTEST) $(ARGS)

test-deep: $(VENV)/.dev ## Compare the twins on over 100,000 generated inputs
	$(PYTEST) tests/differential --deep $(ARGS)

mutate: $(VENV)/.mutate ## Plant bugs in the mathematics, and count those that the tests catch
	$(BIN)/python -m tests.mutation $(ARGS)

lint: $(VENV)/.dev ## Run ruff and mypy only
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.dev ## Time both twins and scikit-learn (ARGS=--help for options)
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m tests.bench $(ARGS)

docs: $(VENV)/.docs ## Build the site into build/site
	rm -rf build/site build/doctrees
	$(BIN)/python -m sphinx -q --fail-on-warning -c docs/site -d build/doctrees . build/site
	@echo "Open build/site/index.html"

links: $(VENV)/.fast ## Rewrite the chapters' links to the code, and their index
	$(BIN)/python docs/site/links.py

figures: $(VENV)/.dev ## Redraw the chapters' figures
	$(BIN)/python docs/figures/draw.py

$(VENV)/.fast: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q "pip>=25.1" -e ".[fast]"
	@touch $@

$(VENV)/.docs: $(VENV)/.fast
	$(BIN)/python -m pip install -q --group docs
	@touch $@

$(VENV)/.mutate: $(VENV)/.dev
	$(BIN)/python -m pip install -q --group mutate
	@touch $@

$(VENV)/.dev: $(VENV)/.fast
	$(BIN)/python -m pip install -q -e ".[plot]" --group dev
	@touch $@
