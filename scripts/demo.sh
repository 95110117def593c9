#!/usr/bin/env bash
# The whole flow on models/demo, in a workspace of its own under build/.
set -euo pipefail
cd "$(dirname "$0")/.."

workspace=build/demo
rm -rf $workspace/{ops,models,build/release}
mkdir -p $workspace/models
cp -r models/demo $workspace/models/

step() {
  printf '\n== %s\n$ opsmith %s\n' "$1" "${*:2}"
  build/bin/opsmith -C $workspace "${@:2}"
}

step "1/3 Turn the five nodes of a GELU into an NPU operator" \
  new-op demo_gelu --model demo --nodes div_1,erf_1,add_1,mul_1,half_1 | grep -v '^Next'
step "2/3 Prove it on the simulator" validate demo_gelu | grep -v '^  '
step "3/3 Stitch it into the model and verify the result" release --model demo

cat <<EOF

The kernel is $workspace/ops/demo_gelu/demo_gelu.cpp; the report is $workspace/build/release/demo/report.html.
For a model of your own, start with \`make help\`.
EOF
