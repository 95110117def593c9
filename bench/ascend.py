"""How far generated Ascend operators are from their floor, untuned. These are estimates."""

import json
from pathlib import Path

from figures import ROOT, Figure, opsmith, scratch_workspace

# Operators of ops/, at a language model's sizes.
SHAPES = {"add_rms_norm": [[[16384, 128], [16384, 128], [128]], [[512, 4096], [512, 4096], [4096]]]}


def measure(workspace: Path, name: str) -> list[Figure]:
    opsmith(workspace, "new-op", name, "--spec", ROOT / "ops" / name / "spec.onnxtxt", "--target", "ascend")
    cases = {f"shapes_{index}": each for index, each in enumerate(SHAPES[name])}
    listed = [{"name": case, "shapes": each} for case, each in cases.items()]
    (workspace / "ops" / name / "test/cases.yaml").write_text(json.dumps({"cases": listed}))
    profiled = json.loads(opsmith(workspace, "profile", name, "--json", "--case", *cases))["cases"]
    return [
        Figure(
            f"{name}, {case['input_shapes'][0]}: estimate / floor",
            case["estimate_us"] / case["floor_us"],
            "x",
            1.5,
            f"{case['estimate_us']:.1f} us against {case['floor_us']:.1f} us, in float16",
        )
        for case in profiled
        if case["dtype"] == "float16"
    ]


def run() -> list[Figure]:
    with scratch_workspace() as workspace:
        return [figure for name in SHAPES for figure in measure(workspace, name)]
