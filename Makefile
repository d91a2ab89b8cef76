PYTHON ?= python3
BIN := .venv/bin
# An older wheel of Z3 is better than compiling the newest.
export PIP_PREFER_BINARY := 1
# setuptools gives the same general advice on every editable install, as a warning.
INSTALL := PYTHONWARNINGS="ignore:Editable installation" $(BIN)/pip install --quiet --no-compile

.PHONY: demo test figures test-versions lint benchmarks

demo: .venv/installed
	$(BIN)/lexground solve examples/noisy.tsv --slack 1

test: .venv/installed-test
	$(BIN)/pytest -n auto --dist worksteal -rs

# The accuracy figures that the manual states. They need the real corpora.
figures: .venv/installed-test
	$(BIN)/pytest -m figures -n auto --dist worksteal -rs

# The oldest dependencies that pyproject.toml allows on the oldest Python, then the newest of both.
OLDEST_PYTHON ?= python3.11
NEWEST_PYTHON ?= python3.14
test-versions: | $(BIN)/pip
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(OLDEST_PYTHON) .venv/oldest
	$(BIN)/uv pip install --quiet --python .venv/oldest --resolution lowest-direct --editable ".[test,numba]"
	.venv/oldest/bin/pytest -n auto --dist worksteal
	$(BIN)/uv venv --quiet --clear --python $(NEWEST_PYTHON) .venv/newest
	$(BIN)/uv pip install --quiet --python .venv/newest --editable ".[test]"
	.venv/newest/bin/pytest -n auto --dist worksteal

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/installed-test
	$(BIN)/pip install --quiet --group benchmarks
	$(BIN)/python -m benchmarks

# Dependency groups need pip 25.1.
$(BIN)/pip:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"

.venv/installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

# Numba has no wheel for some systems. Its tests then skip.
.venv/installed-test: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable ".[test]"
	-$(INSTALL) --only-binary numba,llvmlite --editable ".[test,numba]"
	touch $@

.venv/installed-lint: .venv/installed-test
	$(INSTALL) --group lint
	touch $@
