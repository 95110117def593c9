# The conda package, made from files that are built already. ci/package lays them out in staged/, and
# completes the last list with scripts/runtime-packages.sh.
package:
  name: opsmith
  version: ${{ env.get("OPSMITH_VERSION") }}

about:
  summary: Turns the nodes of an ONNX model that an NPU cannot run into validated custom operators

build:
  script: cp -R "$RECIPE_DIR/../staged/." "$PREFIX"
  dynamic_linking:
    # The binaries find their libraries relative to themselves, and the one that releases copy needs none.
    binary_relocation: false

requirements:
  run:
    - __glibc >=2.28
