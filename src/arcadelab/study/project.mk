# A target for each file in experiments/ and tuning/. Pass flags as in: make quickstart ARGS="--set seeds=5"
ARCADELAB ?= arcadelab
RESULTS ?= results
BUILD_REPORT ?= $(ARCADELAB) report $(RESULTS) --out report
STUDIES := $(basename $(notdir $(wildcard experiments/*.yaml)))
SEARCHES := $(addprefix tune-,$(basename $(notdir $(wildcard tuning/*.yaml))))
quoted = '$(subst ','\'',$(1))'

.DEFAULT_GOAL := help
.PHONY: help report $(STUDIES) $(SEARCHES)

help: ## List the targets
	@grep -hE '^[a-z]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /|/' | awk -F'|' '{printf "make %-12s %s\n", $$1, $$2}'
	@printf '\nStudies:  %s\nSearches: %s\n' $(call quoted,$(STUDIES)) $(call quoted,$(SEARCHES))

$(STUDIES): $(INSTALLED)
	$(ARCADELAB) run $(call quoted,experiments/$@.yaml) $(ARGS)

$(SEARCHES): $(INSTALLED)
	$(ARCADELAB) tune $(call quoted,tuning/$(@:tune-%=%).yaml) $(ARGS)

report: $(INSTALLED) ## Build report/ from the stored runs, with no training
	$(BUILD_REPORT)
