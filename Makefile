PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-live lint benchmark

demo: .venv/.runs
	mkdir -p demo
	cp examples/spec.md demo/spec.md
	$(BIN)/docedit process demo/spec.md --model local --yes

test: .venv/.tests
	$(BIN)/pytest -q -n auto

# Downloads a small model, and needs llama.cpp's llama-server on PATH.
test-live: .venv/.tests
	$(BIN)/pytest -q -m live tests/live

lint: .venv/.tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.tests
	$(BIN)/python -m benchmarks.process

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runs: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/.tests: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@ .venv/.runs
