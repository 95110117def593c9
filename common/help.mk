# `make help`. A Makefile with more verbs sets HELP after it includes this.

define VERB_HELP
make scan MODEL=                     predict which nodes fall off the NPU, and what is worth fusing
make rewrite MODEL= OUTPUT= [FIX=]   an equivalent standard model, with more of it on the NPU
make new-op NAME= MODEL= NODES=      an operator from nodes of a model (or SPEC= or EXPR=; none gives an identity)
make validate OP=                    simulate an operator, or all, and compare it with its spec
make profile OP=                     estimate its time on the device, with advice and pictures
make tune OP=                        search its knobs, and store the fastest that pass
make status [OP=]                    which stages are done, stale or missing, and what to run next
make generate, docs, review OP=      regenerate; refresh the documents; run the static checks
make release MODEL= [OPS=]           stitch the model's operators in, verify and package
make verify RELEASE=                 check a release, or the tarball of ARCHIVE=1, and replay its case
make export-op OP= [INTO=]           write Ascend operators as CANN and PyTorch projects
make offload MODEL= [OPS=] [FUSE=1]  scan, rewrite, new-op, tune and release in one go
make check MODEL= [CONFIG=]          find the faults of custom operators that you already have
make run MODEL= [INPUT=] [OUTPUT=]   run a model, custom nodes included
make ... TARGET=ascend               new-op, generate and the rest for an Ascend 910B instead of the AIE
make doctor [PROBE=1]                look for Vitis AI and a board (for RUNNER=x86sim or RUNNER=board), and CANN
endef

define HELP
$(VERB_HELP)
`opsmith manual commands` has every verb and variable.
endef

.PHONY: help
help:
	@$(info $(HELP)):
