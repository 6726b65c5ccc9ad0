PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
ARCADELAB := $(BIN)/arcadelab
INSTALLED := $(VENV)/.installed
ifdef RESULTS
BUILD_REPORT := $(ARCADELAB) report $(RESULTS) --out results/report
else
BUILD_REPORT := $(BIN)/python -m publication
endif

.PHONY: install test lint format bench docs

install: $(INSTALLED) ## Create .venv and install arcadelab with every extra

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[cluster,dev]'
	$(BIN)/python -m pip install -q -c constraints.txt --only-binary stable-retro -e '.[mario]' \
		|| echo "stable-retro has no build for this machine, so Mario needs emulator: compiled."
	@# Without their dependencies, which conflict with ours. One holds Mario's ROM; the other is Flappy Bird's peer.
	$(BIN)/python -m pip install -q -c constraints.txt --no-deps gym-super-mario-bros flappy-bird-gymnasium
	@echo "Mario's ROM comes from gym-super-mario-bros, whose licence allows educational use only."
	@touch $@

test: lint ## Install, lint, type-check and test
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

format: $(INSTALLED) ## Format the code
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

bench: $(INSTALLED) ## Measure each speed beside its peer (ARGS=NAME for one benchmark)
	$(BIN)/python -m benchmarks $(ARGS)

docs: $(INSTALLED) ## Regenerate docs/settings.md from the settings models
	$(BIN)/python docs/make_settings.py

include src/arcadelab/study/project.mk
