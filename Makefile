PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow docs bench test-gpu bench-gpu

demo: .venv/installed
	$(BIN)/cellsteer reproduce --seed 0 --out report

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto -m "not slow"

test-slow: .venv/installed-test
	$(BIN)/pytest -n auto -m slow

docs: .venv/installed-docs
	$(BIN)/mkdocs build --strict --quiet

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks $(ONLY)

# These two install nothing: they use the source tree, and the CuPy that $(PYTHON) already has.
FROM_SOURCE := PYTHONPATH=src CELLSTEER_CACHE=.kernel_cache $(PYTHON)

test-gpu:
	$(FROM_SOURCE) -c "from cellsteer.engines.cuda.gpu import connect; connect()"
	$(FROM_SOURCE) -m pytest tests/gpu -k "not emulated"

bench-gpu:
	$(FROM_SOURCE) -m benchmarks $(or $(ONLY),gpu)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
