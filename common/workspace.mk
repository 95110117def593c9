# The last of the files that `opsmith rules` names, for a workspace outside the checkout and for its operators.

OPSMITH = opsmith

ifeq ($(wildcard op.yaml),)
WORKSPACE := .
.DEFAULT_GOAL := help
else
WORKSPACE := ../..
DEFAULT_OP := "$$(basename "$$PWD")"
.DEFAULT_GOAL := validate
endif

# Every verb asks for this, and an installed opsmith has nothing to build.
.PHONY: build
build: ;
