# The real PyTorch and Quark that `make test-models` holds opsmith against. It becomes build/torch-env.
name: opsmith-torch
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu=2.13.0
  - numpy=2
  - pytest
  - pip
  - pip:
      - amd-quark==0.13
      - onnxruntime==1.24.2
