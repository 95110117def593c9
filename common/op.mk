# Included by each ops/<name>/Makefile, so that the verbs work on that operator: `make -C ops/gelu validate`.

RULES := $(dir $(lastword $(MAKEFILE_LIST)))
ROOT := $(abspath $(RULES)..)
WORKSPACE := ../..
DEFAULT_OP := "$$(basename "$$PWD")"

.DEFAULT_GOAL := validate
include $(RULES)build.mk $(RULES)verbs.mk
