# Everything that building, testing and running opsmith needs. scripts/setup.sh turns it into build/env.
name: opsmith
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Models
  - libonnx=1.22
  - libprotobuf=7.35
  - onnxruntime-cpp=1.24.2=*cpu*
  - huggingface_hub=1.32
  # C++ libraries
  - catch2=3.16
  - indicators=2.3
  - inja=3.5
  - libarchive=3.8
  - libboost-devel=1.91
  - nlohmann_json=3.12
  - yaml-cpp=0.8
  # Tilers, and the Python peers of tests and benchmarks
  - python=3.11
  - pybind11=3.1
  - numpy=2.4
  - onnx=1.22
  - onnxruntime=1.24.2=*cpu*
  - pytest=9.1
  - pytest-xdist=3.8
  - pyyaml=6.0
  # Build. The sysroot is the oldest glibc that a release's lib/ runs on.
  - gxx=15
  - sysroot_linux-64=2.28
  - ccache=4.14
  - cmake=4.4
  - ninja=1.13
  # Lint. clang-tidy takes its built-in headers from the clang package.
  - clang-22=22.1
  - clang-tools=22.1
  - mypy=2.3
  - ruff=0.16
