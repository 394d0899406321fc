PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-page test-page-quick test-firefox test-live test-neovim test-vscode test-sites lint page vsix docs benchmark

# The copy is a project of its own, with its own history.
demo: .venv/.runs
	git init -q demo
	cp examples/*.md demo
	cd demo && ../$(BIN)/docedit process spec.md --with . --model local --yes
	cd demo && ../$(BIN)/docedit process faq.md -i "fix the typos" --model local --yes
	cd demo && ../$(BIN)/docedit move faq.md help/questions.md
	cd demo && ../$(BIN)/docedit lint
	cd demo && ../$(BIN)/docedit undo spec.md

test: .venv/.tests
	$(BIN)/pytest -q -n auto

# Needs Chromium on PATH, and npm for axe-core. With PYTEST_REWRITE_DOCS=1 it also takes the manual's screenshot.
test-page: .venv/.tests web/node_modules/.package-lock.json
	$(BIN)/pytest -q -n auto -m browser tests/page

test-page-quick: .venv/.tests web/node_modules/.package-lock.json
	$(BIN)/pytest -q -n auto -m 'browser and quick' tests/page

# Needs firefox-esr or firefox on PATH.
test-firefox: .venv/.tests
	$(BIN)/python -m pip install -q -e '.[firefox]'
	$(BIN)/pytest -q -m firefox tests/page

# Downloads a small model, and needs llama.cpp's llama-server on PATH.
test-live: .venv/.tests
	$(BIN)/pytest -q -m live tests/live

# Needs Neovim 0.11 or later on PATH.
test-neovim: .venv/.tests
	$(BIN)/pytest -q -m editor tests/lsp/test_neovim.py

# Needs code-server and Chromium on PATH. With PYTEST_REWRITE_DOCS=1 it also takes the manual's screenshot.
test-vscode: .venv/.tests vsix
	$(BIN)/pytest -q -m editor tests/lsp/test_vscode.py

# Restructures copies of real sites, and builds each with its generator, which must be on PATH or in its node_modules.
# For example: make test-sites SITES="mkdocs=../pdm/docs mdbook=../mdBook/guide/src"
test-sites: .venv/.tests
	$(BIN)/python -m benchmarks.links.moves $(SITES)

lint: .venv/.tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/docedit lint README.md CHANGELOG.md docs benchmarks/README.md

# Generates the page's types from the server's, checks, lints and tests web/, and builds it into docedit/web/static,
# which is committed. Needs Node 20.19 or later.
page: .venv/.runs web/node_modules/.package-lock.json
	PYTHONPATH=. $(BIN)/python web/schema.py | (cd web && npm run --silent types)
	cd web && npm run --silent check && npm run --silent test && npm run --silent build

# Builds editors/vscode/docedit.vsix. Needs Node 20 or later.
vsix: editors/vscode/node_modules/.package-lock.json
	cd editors/vscode && npm run --silent build && npm run --silent package

# Rewrites docs/reference.md and the transcripts in docs/guide.md from what docedit prints.
docs: .venv/.tests
	PYTEST_REWRITE_DOCS=1 $(BIN)/pytest -q tests/docs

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

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --silent
