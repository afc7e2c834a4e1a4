PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: bench fuzz reports prove test soak lint installs

prove: $(VENV)/has-product
	$(BIN)/mlir-verify prove

reports: $(VENV)/has-product
	$(BIN)/python tools/write_reports.py

test: $(VENV)/has-test
	SOAK=1 SEED=0 $(BIN)/pytest -n 2 --dist worksteal -rs

# The seeded tests on many more inputs, and the hunt for false proofs. `make soak SEED=7` repeats a run.
SOAK ?= 20
MUTANTS ?= 20000
SEED := $(shell date +%s)
soak: $(VENV)/has-test
	SOAK=$(SOAK) SEED=$(SEED) $(BIN)/pytest -n 2 --dist worksteal -rs
	$(BIN)/python tools/mutate_targets.py --count $(MUTANTS) --seed $(SEED) --jobs 2 $(CORPORA)

# `make bench CORPORA=DIR` adds the pairs of DIR/mlir-tv.
bench: $(VENV)/has-product
	$(BIN)/python benchmarks/speed.py $(CORPORA)

FUZZ_SECONDS ?= 120
fuzz: $(VENV)/has-fuzz
	for reader in mlir rules drr pdll log lit; do \
		$(BIN)/python tools/fuzz_parsers.py $$reader -max_total_time=$(FUZZ_SECONDS) || exit; \
	done

lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs from a wheel and from git, as users do.
installs:
	PYTHON=$(PYTHON) tools/try_installs.sh

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# The product with one of its extras.
$(VENV)/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
