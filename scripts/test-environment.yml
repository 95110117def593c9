# What only the tests need: a real sshd that plays the board, and zsh for its completion. `make test` turns it
# into build/test-env. It is apart from build/env, whose bin/ is on Make's PATH and would hide the user's own ssh.
name: opsmith-test
channels:
  - conda-forge
  - nodefaults
dependencies:
  - openssh=10
  - zsh=5
