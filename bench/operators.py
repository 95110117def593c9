"""Each spec of operators/ must validate at its own shapes, and its estimate goes into the manual's table."""

import json
import math
from pathlib import Path

from figures import Figure, opsmith, scratch_workspace, write_table

# Estimate over floor. The others have no target.
TARGETS = dict.fromkeys(
    [
        "affine_grid",
        "conv_transpose",
        "depthwise_convolution",
        "grid_sample",
        "patch_convolution",
        "short_softmax",
        "tensor_scatter",
        "top_k",
    ],
    2.0,
)


def measure(workspace: Path, spec: Path) -> tuple[Figure, list[str]]:
    name = spec.stem
    opsmith(workspace, "new-op", name, "--spec", spec)
    # A spec that leaves no extent open has no other shapes.
    has_others = "name: model," in (workspace / "ops" / name / "test/cases.yaml").read_text()
    own = ["--case", "model" if has_others else "typical"]
    opsmith(workspace, "validate", name, *own, "--no-memcheck")
    (case,) = json.loads(opsmith(workspace, "profile", name, *own, "--json"))["cases"]
    estimate, floor = case["estimate_us"], case["floor_us"]
    shapes = " ".join(json.dumps(shape, separators=(",", ":")) for shape in case["input_shapes"])
    detail = f"{estimate:.1f} us against {floor:.1f} us, at {shapes}"
    figure = Figure(f"{name}: estimate / floor", estimate / floor, "x", TARGETS.get(name, math.inf), detail)
    return figure, [f"`{name}`", shapes, f"{estimate:,.0f}", f"{figure.value:.2f}"]


def run() -> list[Figure]:
    with scratch_workspace() as workspace:
        results = [measure(workspace, spec) for spec in sorted(Path(__file__).with_suffix("").iterdir())]
    write_table(
        "operators", ["Spec", "Inputs", "Estimate, µs", "Over the floor"], [row for _, row in results]
    )
    return [figure for figure, _ in results]
