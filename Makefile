# opsmith's verbs. Each sets up build/env and builds what it needs.

ROOT := $(CURDIR)
WORKSPACE := .

.DEFAULT_GOAL := help
include common/build.mk common/verbs.mk common/help.mk

.PHONY: demo install package test test-env torch-env test-robustness test-families test-sanitizers test-models conformance fuzz lint format bench

PYTEST = pytest --quiet --numprocesses $(JOBS) --dist loadfile --no-loadscope-reorder
ROBUSTNESS_TESTS = tests/hardware tests/robustness

define HELP
make demo                            the whole flow on a spatial transformer
$(VERB_HELP)
make install PREFIX=, make package   install opsmith; build its conda package
make test, test-robustness, test-families, test-sanitizers, test-models, conformance, fuzz, lint, format, bench
docs/reference/commands.md has every verb and variable.
endef

demo: build
	@scripts/demo.sh $(FORCING)

install: build
	@scripts/install.sh "$(or $(PREFIX),$(error `make install` needs PREFIX=))" $(FORCING)

package: build
	@ci/package

test: build-tests test-env
	@ctest --test-dir build/cmake --output-on-failure --parallel $(JOBS) --no-tests=error
	@$(PYTEST) -m 'not models' $(addprefix --ignore=,$(ROBUSTNESS_TESTS) tests/families) tests

test-robustness: build-tests test-env
	@$(PYTEST) $(ROBUSTNESS_TESTS)

test-families: build-tests
	@$(PYTEST) --dist worksteal tests/families

test-sanitizers: build
	@ci/sanitize $(JOBS)

test-env torch-env: %-env: env
	@flock build/.lock sh -c 'cmp -s scripts/$*-environment.yml build/$@/environment.yml || \
	  { scripts/setup.sh "$$PWD/build/$@" scripts/$*-environment.yml && \
	    cp scripts/$*-environment.yml build/$@/environment.yml; }'

test-models: build torch-env
	@$(PYTEST) --dist worksteal -m models tests

conformance: configure
	@$(MAKE) --no-print-directory build TARGETS="tools opsmith-trial"
	@python tests/support/conformance.py --jobs $(JOBS) $(call option,TARGET,--target) $(addprefix --part=,$(PART)) \
	  $(addprefix --seed=,$(SEED)) "$(ONLY)"

fuzz: env
	@JOBS=$(JOBS) ci/fuzz "$(or $(SECONDS),600)" $(ONLY)

lint: configure
	@ci/lint "$(ONLY)"

format: env
	@ci/format

bench: build
	@python bench/run.py $(ONLY)
