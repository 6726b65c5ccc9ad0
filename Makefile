PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
ARCADELAB := $(BIN)/arcadelab
INSTALLED := $(VENV)/.installed
MARIO := $(VENV)/.mario
PIP_INSTALL := $(BIN)/python -m pip install -q -c constraints.txt
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal
ifdef RESULTS
BUILD_REPORT := $(ARCADELAB) report $(RESULTS) --out results/report
else
BUILD_REPORT := $(BIN)/python -m publication
endif

.PHONY: install mario test check lint format bench docs

install: $(INSTALLED) ## Create .venv and install arcadelab, without Mario

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(PIP_INSTALL) -e '.[cluster,dev]'
	@# Flappy Bird's peer in tests and benchmarks, without its dependencies, which conflict with ours.
	$(PIP_INSTALL) --no-deps flappy-bird-gymnasium
	@touch $@

mario: $(MARIO) ## Install Mario's emulator, and a package that carries Nintendo's ROM with no grant from its owner

$(MARIO): $(INSTALLED)
	@echo "Installing gym-super-mario-bros, which carries Nintendo's ROM with no grant from its owner."
	$(PIP_INSTALL) --only-binary stable-retro -e '.[mario]' \
		|| echo "stable-retro has no build for this machine, so Mario needs emulator: compiled."
	@# Without its dependencies, which conflict with ours.
	$(PIP_INSTALL) --no-deps gym-super-mario-bros
	@touch $@

test: lint $(MARIO) ## Lint, type-check and run every test (installs Mario)
	$(PYTEST)

check: lint $(MARIO) ## The same without the slow tests (installs Mario)
	$(PYTEST) -m "not slow"

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

format: $(INSTALLED) ## Format the code
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

bench: $(MARIO) ## Measure each speed beside its peer (installs Mario; ARGS=NAME for one benchmark)
	$(BIN)/python -m benchmarks $(ARGS)

docs: $(INSTALLED) ## Regenerate docs/settings.md from the settings models
	$(BIN)/python docs/make_settings.py

include src/arcadelab/study/project.mk
