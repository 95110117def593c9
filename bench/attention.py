"""What fusing attention gains over its nodes run one by one. These are estimates, the same on any machine."""

import json
from pathlib import Path

from figures import ROOT, Figure, opsmith, scratch_workspace
from floors import write_config

UNMASKED = """<ir_version: 10, opset_import: ["" : 21]>
unmasked (float[1,12,512,64] q, float[1,12,64,512] k, float[1,12,512,64] v) => (float[1,12,512,64] y)
  <float scale = {0.125}> {
  products = MatMul (q, k)  scores = Mul (products, scale)  weights = Softmax (scores)
  y = MatMul (weights, v)
}"""


def speed_up(workspace: Path, name: str, spec: Path, shapes: list[list[int]]) -> Figure:
    opsmith(workspace, "new-op", name, "--spec", spec)
    cases = {"cases": [{"name": "model", "shapes": shapes}]}
    (workspace / "ops" / name / "test/cases.yaml").write_text(json.dumps(cases))
    output = opsmith(workspace, "profile", name, "--vitisai-config", write_config(workspace, 1), "--json")
    (case,) = json.loads(output)["cases"]
    detail = "{estimate_us:.0f} us against {nodes_us:.0f} us; the floor is {floor_us:.0f} us".format(**case)
    title = f"12 heads of 512x64, {name}: node by node / estimate"
    return Figure(title, case["speed_up"], "x", 5, detail, higher_is_better=True)


def run() -> list[Figure]:
    heads, columns = [1, 12, 512, 64], [1, 12, 64, 512]
    with scratch_workspace() as workspace:
        unmasked = workspace / "unmasked.onnxtxt"
        unmasked.write_text(UNMASKED)
        return [
            speed_up(
                workspace, "masked", ROOT / "ops/attention/spec.onnxtxt", [heads] * 3 + [[1, 1, 1, 512]]
            ),
            speed_up(workspace, "unmasked", unmasked, [heads, columns, heads]),
        ]
