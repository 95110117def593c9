# The user's verbs, each one call of opsmith. The including Makefile sets WORKSPACE, and ROOT or OPSMITH.
# The recipes use exec, since a shell would not pass on the signal that stops Make.

OPSMITH = "$(ROOT)/build/bin/opsmith"

# Values reach opsmith through the environment, unexpanded, so that a node's name may hold any character.
# Only those on make's command line count: a shell may export NAME or MODEL for reasons of its own.
VARIABLES := NAME OP MODEL NODES SPEC EXPR FROM BY_HAND DOMAIN CONFIG DIMS RUNNER TARGET OUTPUT INPUT CASE MEMCHECK \
  FORCE TRACE JSON OPS FUSE RENAME_INSTANCES ARCHIVE RELEASE SHIP_INPUTS
VARIABLES += ABSORB_LAYOUT ABSORB_QDQ TAKE_ALL TUNE SUPPORT ALL REF TEST FIX REFERENCE MODEL_NAME
VARIABLES += VITIS_ENV VITIS_JOBS VITIS_CACHE PROBE DRY_RUN COMPILER_LOG MEASURED
VARIABLES += TYPE VENDOR_NAME COMPUTE_UNIT INTO
GIVEN := $(foreach name,$(VARIABLES),$(if $(filter command,$(origin $(name))),$(if $(value $(name)),$(name))))
$(foreach name,$(GIVEN),$(eval export OPSMITH_$(name) := $$(value $(name))))
unexport $(VARIABLES)
MAKEOVERRIDES :=

option = $(if $(filter $1,$(GIVEN)),$2 "$$OPSMITH_$1")
switch = $(if $(filter $1,$(GIVEN)),$(if $(filter 0,$(value $1)),$3,$2))
needed = $(if $(filter $1,$(GIVEN)),"$$OPSMITH_$1",$(or $2,$(error `make $@` needs $1=)))

# ARGS adds any other option of opsmith.
COMMON = -C "$(WORKSPACE)" $(call option,CONFIG,--vitisai-config) $(call option,DIMS,--dim) \
  $(call option,VITIS_ENV,--vitis-env) $(call option,VITIS_CACHE,--vitis-cache) $(call switch,DRY_RUN,--dry-run) \
  $(call option,VITIS_JOBS,--vitis-jobs) $(call option,RUNNER,--runner) $(call option,TARGET,--target) \
  $(call option,FIX,--fix) $(call option,REFERENCE,--reference) \
  $(call option,MODEL_NAME,--model-name) $(call switch,JSON,--json) $(ARGS)
THE_OP = $(call needed,OP,$(DEFAULT_OP))
THE_MODEL = --model $(call needed,MODEL) $(call option,INPUT,--input-dir)
MEMORY = $(call switch,MEMCHECK,--memcheck,--no-memcheck)
FORCING = $(call switch,FORCE,--force)
CANN = $(call option,TYPE,--type) $(call option,VENDOR_NAME,--vendor-name) $(call option,COMPUTE_UNIT,--compute-unit)
ABSORB = $(call switch,ABSORB_LAYOUT,--absorb-layout) $(call switch,ABSORB_QDQ,--absorb-qdq)

.PHONY: new-op generate compile validate profile tune docs review status release offload check run

new-op: build
	@exec $(OPSMITH) new-op $(call needed,NAME) $(call option,MODEL,--model) $(call option,NODES,--nodes) \
	  $(call option,SPEC,--spec) $(call option,EXPR,--expr) $(call option,FROM,--from) \
	  $(call switch,BY_HAND,--by-hand) $(call option,DOMAIN,--domain) $(ABSORB) $(COMMON)

generate: build
	@exec $(OPSMITH) generate $(THE_OP) $(FORCING) $(COMMON)

compile: build
	@exec $(OPSMITH) compile $(THE_OP) $(FORCING) $(CANN) $(COMMON)

docs review: build
	@exec $(OPSMITH) $@ $(THE_OP) $(COMMON)

status: build
	@exec $(OPSMITH) status $(call needed,OP,$(or $(DEFAULT_OP),all)) $(COMMON)

validate: build
	@exec $(OPSMITH) validate $(THE_OP) $(call option,CASE,--case) $(FORCING) $(MEMORY) $(COMMON)

profile: build
	@exec $(OPSMITH) profile $(THE_OP) $(call option,CASE,--case) $(call option,TRACE,--trace) \
	  $(call option,MEASURED,--measured) $(FORCING) $(COMMON)

tune: build
	@exec $(OPSMITH) tune $(THE_OP) $(call option,CASE,--case) $(COMMON)

RELEASING = $(THE_MODEL) $(call option,OPS,--ops) $(call option,OUTPUT,--output) \
  $(call switch,RENAME_INSTANCES,--rename-instances) $(call switch,ARCHIVE,--archive) \
  $(call switch,SHIP_INPUTS,--ship-inputs) $(FORCING) $(MEMORY)

release: build
	@exec $(OPSMITH) release $(RELEASING) $(CANN) $(COMMON)

.PHONY: export-op
export-op: build
	@exec $(OPSMITH) export-op $(THE_OP) $(call option,INTO,--into) $(FORCING) $(CANN) $(COMMON)

.PHONY: verify
verify: build
	@exec $(OPSMITH) verify $(call needed,RELEASE) $(FORCING) $(MEMORY) $(COMMON)

offload: build
	@exec $(OPSMITH) offload $(RELEASING) $(call switch,FUSE,--fuse) $(call option,DOMAIN,--domain) \
	  $(call switch,TAKE_ALL,--take-all) $(call switch,TUNE,,--no-tune) $(call option,SUPPORT,--support) $(ABSORB) $(COMMON)

check: build
	@exec $(OPSMITH) check $(THE_MODEL) $(FORCING) $(MEMORY) $(COMMON)

run: build
	@exec $(OPSMITH) run $(THE_MODEL) $(call option,OUTPUT,--output-dir) $(FORCING) $(MEMORY) $(COMMON)

.PHONY: doctor

doctor: build
	@exec $(OPSMITH) doctor $(call switch,PROBE,--probe) $(COMMON)

.PHONY: scan rewrite cut stitch compare

scan: build
	@exec $(OPSMITH) scan --model $(call needed,MODEL) $(call option,SUPPORT,--support) $(call switch,ALL,--all) \
	  $(call option,COMPILER_LOG,--compiler-log) $(COMMON)

rewrite: build
	@exec $(OPSMITH) rewrite $(THE_MODEL) --output $(call needed,OUTPUT) $(call option,SUPPORT,--support) \
	  $(FORCING) $(COMMON)

cut: build
	@exec $(OPSMITH) cut --model $(call needed,MODEL) --nodes $(call needed,NODES) --output $(call needed,OUTPUT) \
	  $(FORCING) $(ABSORB) $(COMMON)

stitch: build
	@exec $(OPSMITH) stitch --model $(call needed,MODEL) $(call option,NODES,--nodes) --output $(call needed,OUTPUT) \
	  $(call option,NAME,--name) $(call option,OP,--op) $(call option,DOMAIN,--domain) $(FORCING) $(ABSORB) $(COMMON)

compare: build
	@exec $(OPSMITH) compare $(call needed,REF) $(call needed,TEST) $(COMMON)
