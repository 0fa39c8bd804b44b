# Needs only Python 3.11+ and make. Each target sets up .venv first.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: report quick test lint baseline experiments bench gallery

report: $(READY)
	$(BIN)/verify run

quick: $(READY)
	$(BIN)/pytest tests -m "not slow" --numprocesses=auto --maxprocesses=4

# `make test BASELINE=reports/baseline.json` also fails on a regression.
test: $(READY)
	$(BIN)/pytest tests --numprocesses=auto --maxprocesses=4
	$(BIN)/pytest identities --verify-fresh $(if $(BASELINE),--baseline $(BASELINE))

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

baseline: $(READY)
	$(BIN)/verify run --update-baseline

experiments: $(READY)
	$(BIN)/python -m experiments

gallery: $(READY)
	$(BIN)/python -m gallery update

bench: $(READY)
	$(BIN)/pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks

$(READY): pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
