"""The edit loop: the whole `opsmith validate` process, median of five runs."""

import shutil
from statistics import median

from figures import ROOT, Figure, opsmith, scratch_workspace, seconds

RUNS = 5


def measure(name: str) -> list[Figure]:
    with scratch_workspace() as workspace:
        shutil.copytree(ROOT / "ops" / name, workspace / "ops" / name)
        kernel = workspace / "ops" / name / f"{name}.cpp"

        def validate() -> str:
            return opsmith(workspace, "validate", name)

        cold = seconds(validate)
        unchanged = median(seconds(validate) for _ in range(RUNS))
        edited = []
        for edit in range(RUNS):
            kernel.write_text(kernel.read_text() + f"int edit_{edit} = {edit};\n")
            edited.append(seconds(validate))
    return [
        Figure(f"validate {name}, nothing changed", unchanged, "s", 1),
        Figure(
            f"validate {name}, after a kernel edit",
            median(edited),
            "s",
            4,
            f"{cold:.1f} s with an empty cache",
        ),
    ]


def run() -> list[Figure]:
    return measure("gelu") + measure("mul")
