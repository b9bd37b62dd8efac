PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
# The tests start hundreds of processes, and each would compile every module again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help run test test-slow lint format types docs site bench bench-quick chaos redis

help: ## List the tasks
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# `exec`, so that a signal to make reaches the supervisor itself.
run: redis ## Start the whole service; ARGS="--port 9000" passes options
	@exec $(BIN)/eonlog serve $(ARGS)

test: redis ## Run the quick tests
	$(BIN)/pytest -q -n auto --maxprocesses 8 -m "not slow" $(ARGS)

test-slow: redis node_modules ## Run the tests that take long: installs, kills, browsers
	$(BIN)/pytest -q -n 2 -m slow $(ARGS)

lint: $(READY) node_modules ## Check style, types and the direction of imports; needs Node
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

format: $(READY) ## Format the code, and fix what ruff can
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

types: $(READY) node_modules ## Write the npm package's types anew from the OpenAPI file
	$(BIN)/python clients/js/write_types.py

docs: $(READY) ## Write the manual's generated tables anew from the code
	$(BIN)/cog -r -I . --verbosity=1 docs/reference/*.md

site: .venv/site-ready ## Build the manual into build/site, and check its links and anchors
	rm -rf build/site-source && mkdir -p build/site-source
	cp -R README.md CHANGELOG.md docs build/site-source
	$(BIN)/zensical build --clean --strict

bench: redis benchmarks/node/node_modules ## Measure speed; ARGS=--help lists the measures
	$(BIN)/python -m benchmarks $(ARGS)

bench-quick: redis benchmarks/node/node_modules ## In a minute, an action's CPU beside a saved commit's, or COMMIT=...'s
	$(BIN)/python -m benchmarks quick --rounds 3 --seconds 1.5 $(if $(COMMIT),--release $(COMMIT))

chaos: redis ## Play through kills, freezes and failovers, and check that nothing was lost
	$(BIN)/python -m tests.chaos $(ARGS)

node_modules: package.json
benchmarks/node/node_modules: benchmarks/node/package.json
node_modules benchmarks/node/node_modules:
	cd $(@D) && npm install --silent --no-package-lock --no-audit --no-fund
	@touch $@

redis: $(READY)
	@$(BIN)/python -m eonlog.runtime.redis_program

.venv/site-ready: $(READY)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[docs]'
	@touch $@

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Eonlog needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	@touch $@
