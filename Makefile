# opsmith's verbs. Each sets up build/env and builds what it needs.

ROOT := $(CURDIR)
WORKSPACE := .

.DEFAULT_GOAL := help
include common/build.mk common/verbs.mk

.PHONY: help demo test test-env test-models conformance lint format bench

PYTEST = pytest --quiet --numprocesses $(JOBS) --dist loadfile

define HELP
make demo                            the whole flow on a spatial transformer
make scan MODEL=                     predict which nodes fall off the NPU, and what is worth fusing
make new-op NAME= MODEL= NODES=      an operator from nodes of a model (or SPEC= or EXPR=; none gives an identity)
make validate OP=                    simulate an operator, or all, and compare it with its spec
make profile OP=                     estimate its time on the device, with advice and pictures
make tune OP=                        search its tiler's knobs, and store the fastest that pass
make status [OP=]                    which stages are done, stale or missing, and what to run next
make generate, docs, review OP=      render again; refresh the documents; find red lines
make release MODEL= [OPS=]           stitch the model's operators in, verify and package
make offload MODEL= [OPS=] [FUSE=1]  all of the above in one go
make check MODEL= [CONFIG=]          find the faults of custom operators that you already have
make run MODEL= [INPUT=] [OUTPUT=]   run a model, custom nodes included
make doctor                          look for Vitis AI and a board, for RUNNER=x86sim or RUNNER=board
make test, test-models, conformance, lint, format, bench
docs/commands.md has every verb and variable.
endef

help:
	@$(info $(HELP)):

demo: build
	@scripts/demo.sh

test: build-tests test-env
	@ctest --test-dir build/cmake --output-on-failure --parallel $(JOBS) --no-tests=error
	@$(PYTEST) -m 'not models' tests
	@$(OPSMITH) validate all

test-env: env
	@flock build/.lock sh -c 'cmp -s scripts/test-environment.yml build/test-env/environment.yml || \
	  { scripts/setup.sh "$$PWD/build/test-env" scripts/test-environment.yml && \
	    cp scripts/test-environment.yml build/test-env/environment.yml; }'

test-models: build
	@$(PYTEST) -m models tests

conformance: configure
	@$(MAKE) --no-print-directory build TARGETS=opsmith-trial
	@python tests/conformance.py --jobs $(JOBS) "$(ONLY)"

lint: configure
	@ci/lint "$(ONLY)"

format: env
	@ci/format

bench: build
	@python bench/run.py $(ONLY)
