# opsmith's verbs. `make help` lists them.

ROOT := $(CURDIR)
include common/build.mk

.PHONY: lint format test

lint: configure
	@ci/lint $(ONLY)

format: env
	@ci/format

test: build-tests
	@ctest --test-dir build/cmake --output-on-failure --parallel $(JOBS)
