# What builds the conda package. ci/package turns it into build/packaging.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build=0.63
