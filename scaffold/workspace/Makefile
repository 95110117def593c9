# The verbs come from the opsmith on PATH, so this file outlives an upgrade or a move. `make help` lists them.
include $(or $(shell opsmith rules),$(error opsmith is not on PATH))
