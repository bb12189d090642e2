PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint docs bench

demo: .venv/installed
	mkdir -p build
	$(BIN)/graphoid simulate farm --output build/simulated-farm.csv
	$(BIN)/graphoid learn build/simulated-farm.csv --bootstrap 100 --output build/report.html
	@echo "The table is simulated. The report is $(CURDIR)/build/report.html"

# Compiling first saves each of the two workers from compiling every kernel itself.
test: .venv/group-test
	$(BIN)/graphoid compile
	$(BIN)/pytest -q -n 2

test-slow: .venv/group-test .venv/group-peers
	$(BIN)/pytest -q -n 2 -m slow

lint: .venv/group-test .venv/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/group-docs
	$(BIN)/mkdocs build --strict

bench: .venv/group-peers
	$(BIN)/python benchmarks/side_by_side.py $(ARGS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet 'pip>=25.1'
	$(BIN)/pip install --quiet --editable .
	touch $@

.PRECIOUS: .venv/group-%
.venv/group-%: .venv/installed
	$(BIN)/pip install --quiet --group $*
	touch $@
