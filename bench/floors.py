"""How far generated operators are from their floor, untuned. These are estimates, the same on any machine."""

import json
from pathlib import Path

from figures import ROOT, Figure, opsmith, scratch_workspace

FORMULAS = {"mul": "y = a * b", "gelu": "y = Gelu(x)", "chain": "y = Relu(x * scale + shift)"}
PRIME = 1_000_003

# Per operator, input shapes of a million elements: round ones, and ones of primes.
ROUND = {
    "mul": [[[1 << 20], [1 << 20]]],
    "gelu": [[[1 << 20]]],
    "chain": [
        [[1024, 1024], [1024], [1024, 1]],
        [[1024, 1024], [1024], [1024]],
        [[4, 64, 64, 64], [64, 1, 1], [64, 1, 1]],
        [[1 << 20], [1], [1 << 20]],
    ],
}
PRIMES = {
    "mul": [[[PRIME], [PRIME]]],
    "gelu": [[[PRIME]]],
    "chain": [[[1009, 991], [991], [1009, 1]], [[PRIME], [1], [PRIME]], [[PRIME], [1], [1]]],
}


# Operators of ops/ at the sizes that they are tuned for, here without their tuning.
PRODUCTION = {
    "softmax": [[12, 512, 512]],
    "layer_norm": [[512, 768], [768], [768]],
    "resize": [[1, 64, 80, 80]],
    "max_pool": [[1, 64, 112, 112]],
    "hard_swish_int8": [[1, 64, 56, 56], [], [], [], []],
}
# A table look-up leaves the cores almost nothing to do.
TARGETS = {"hard_swish_int8": 1.2}


def write_config(workspace: Path, stamps: int) -> Path:
    settings = {"device": "ve2", "enable_f32_to_bf16_conversion": True, "tp_size": stamps}
    partition = {"name": "vaiml_partition", "plugin": "vaip-pass_vaiml_partition", "vaiml_config": settings}
    targets = [{"name": "VAIML", "pass": ["vaiml_partition"]}]
    path = workspace / "config.json"
    path.write_text(json.dumps({"passes": [partition], "target": "VAIML", "targets": targets}))
    return path


def worst_ratio(
    workspace: Path, name: str, label: str, shapes: list[list[list[int]]], stamps: int, target: float
) -> Figure:
    cases = {f"shapes_{index}": each for index, each in enumerate(shapes)}
    listed = [{"name": case, "shapes": each} for case, each in cases.items()]
    (workspace / "ops" / name / "test/cases.yaml").write_text(json.dumps({"cases": listed}))
    config = write_config(workspace, stamps)
    output = opsmith(workspace, "profile", name, "--vitisai-config", config, "--json", "--case", *cases)
    worst = max(json.loads(output)["cases"], key=lambda case: case["estimate_us"] / case["floor_us"])
    detail = f"{worst['estimate_us']:.1f} us against {worst['floor_us']:.1f} us, at {worst['input_shapes']}"
    return Figure(
        f"{name}, {label}: estimate / floor", worst["estimate_us"] / worst["floor_us"], "x", target, detail
    )


def measure(workspace: Path, name: str) -> list[Figure]:
    opsmith(workspace, "new-op", name, "--expr", FORMULAS[name])
    return [
        worst_ratio(workspace, name, "1M elements", ROUND[name], 1, 1.15),
        worst_ratio(workspace, name, "prime sizes", PRIMES[name], 1, 1.3),
        worst_ratio(workspace, name, "6 stamps", ROUND[name] + PRIMES[name], 6, 1.3),
    ]


def measure_production(workspace: Path, name: str) -> Figure:
    opsmith(workspace, "new-op", name, "--spec", ROOT / "ops" / name / "spec.onnxtxt")
    return worst_ratio(workspace, name, "production size", [PRODUCTION[name]], 1, TARGETS.get(name, 1.3))


def run() -> list[Figure]:
    with scratch_workspace() as workspace:
        pointwise = [figure for name in FORMULAS for figure in measure(workspace, name)]
        return pointwise + [measure_production(workspace, name) for name in PRODUCTION]
