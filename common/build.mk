# Sets up build/env and builds the tools, for any Makefile that has set ROOT to the checkout.

JOBS ?= $(shell nproc)
export PATH := $(ROOT)/build/env/bin:$(PATH)
# Paths relative to the checkout let several checkouts share one compiler cache.
export CCACHE_BASEDIR := $(ROOT)
export CCACHE_NOHASHDIR := 1
# Without this, nothing that uses a precompiled header is cached.
export CCACHE_SLOPPINESS := pch_defines,time_macros

.PHONY: env configure build build-tests

# The copy of environment.yml records what the environment was made from.
env:
	$(if $(word 2,$(ROOT)),$(error the compiler cannot work in "$(ROOT)": move the checkout to a path without spaces; \
	  a workspace may have them))
	@cd "$(ROOT)" && mkdir -p build && flock build/.lock sh -c \
	  'cmp -s scripts/environment.yml build/env/environment.yml || \
	   { scripts/setup.sh "$$PWD/build/env" && cp scripts/environment.yml build/env/; }'

configure: env
	@cd "$(ROOT)" && flock build/.lock sh -c \
	  'test -f build/cmake/build.ninja || \
	   { echo "Configuring the build" && cmake -S common --preset default --log-level=WARNING; }' >&2

build: configure
	@cd "$(ROOT)" && flock build/.lock scripts/ninja.sh -j $(JOBS) $(or $(TARGETS),tools)

build-tests: configure
	@cd "$(ROOT)" && flock build/.lock scripts/ninja.sh -j $(JOBS) all
