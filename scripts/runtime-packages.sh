#!/usr/bin/env bash
# Prints what an installed opsmith needs, one conda spec a line, for `make install` and for the package.
set -euo pipefail
cd "$(dirname "$0")/.."

# Any version within the pin of environment.yml will do.
for name in huggingface_hub libarchive onnxruntime-cpp python sysroot_linux-64 yaml-cpp; do
  IFS='=' read -r _ version build < <(grep "^  - $name=" scripts/environment.yml)
  echo "$name $version.*${build:+ $build}"
done

# The binaries, and the compiler's specs that ship with them, fit only the version that they were built with.
for name in gxx libabseil libboost libonnx libprotobuf; do
  record=$(basename "$(ls build/env/conda-meta/"$name"-[0-9]*.json)")
  version=${record#"$name"-}
  echo "$name ==${version%-*}"
done
