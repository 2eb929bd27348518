# Both targets set up a virtual environment in .venv, at the versions in constraints.txt.
PYTHON ?= python3
BIN = .venv/bin
SOURCES = pyproject.toml constraints.txt \
	$(shell find api analysis annotate data ensemble submodels -type f -not -path '*/__pycache__/*')

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/arglink link examples/story.txt

test: .venv/installed
	$(BIN)/pytest

# mypy and import-linter need a regular install: they cannot follow an editable one's folder mapping.
lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p arglink
	$(BIN)/mypy tests/api/public_types.py
	$(BIN)/lint-imports

.venv/installed: $(SOURCES)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	rm -rf build
	$(BIN)/pip install --quiet --constraint constraints.txt '.[dev]'
	touch $@
