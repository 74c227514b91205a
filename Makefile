# Each target makes the virtual environment first, from the pinned versions in requirements.txt.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint wheel-check lowest-check docs

demo: $(READY)
	$(BIN)/hedona demo

# Two test processes fill two cores, and idle BLAS and OpenMP threads would spin in their way.
test: $(READY)
	OPENBLAS_NUM_THREADS=1 OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: $(READY)
	PYTHON=$(BIN)/python .ci/check-wheel

lowest-check: $(READY)
	PYTHON=$(BIN)/python .ci/check-lowest

docs: $(READY)
	$(BIN)/python -m tools.manual
	$(BIN)/mkdocs build

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt --editable ".[all,dev]"
	touch $@
