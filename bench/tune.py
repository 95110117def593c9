"""The whole `opsmith tune` process on one shape, with the kernels compiled; median of three runs."""

import json
import shutil
import time
from statistics import median

from figures import ROOT, Figure, opsmith, scratch_workspace

RUNS = 3


def measure(name: str, case: str) -> list[Figure]:
    times, rates = [], []
    with scratch_workspace() as workspace:
        shutil.copytree(ROOT / "ops" / name, workspace / "ops" / name)
        opsmith(workspace, "validate", name, "--case", "typical")
        opsmith(workspace, "profile", name, "--case", "typical")
        for _ in range(RUNS):
            # No run may find another's result or plans.
            (workspace / "ops" / name / "tuning.yaml").unlink(missing_ok=True)
            shutil.rmtree(workspace / "build/cache/plans")
            start = time.perf_counter()
            [shape] = json.loads(opsmith(workspace, "tune", name, "--case", case, "--json"))["cases"]
            times.append(time.perf_counter() - start)
            rates.append(shape["candidates"] / shape["search_seconds"])
    where = f"{name} {shape['input_shapes'][0]}"
    gain = f"estimate {shape['before_us']:.1f} -> {shape['after_us']:.1f} us"
    plans = f"{shape['candidates']} plans"
    return [
        Figure(f"candidate plans, {where}", median(rates), "/s", 200, plans, higher_is_better=True),
        Figure(f"tune one shape, {where}", median(times), "s", 5, gain),
    ]


def run() -> list[Figure]:
    return measure("gelu", "tokens") + measure("mul", "large")
