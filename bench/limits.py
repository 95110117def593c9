"""The slowest verb's time for each refusal in tests/robustness/*_limits_test.py, under a cap of 2 GiB."""

import shutil
import sys
from collections.abc import Iterator
from functools import partial

from figures import ROOT, Figure, scratch_workspace, seconds

sys.path += [str(ROOT / "tests/robustness"), str(ROOT / "tests/support")]
import file_limits_test
from model_limits_test import OVER_LIMIT
from support import refusal_under_cap


def timed(name: str, file: str, write, commands: list[str]) -> Figure:
    with scratch_workspace() as workspace:
        shutil.copytree(ROOT / "ops/negate", workspace / "ops/negate")
        (workspace / file).parent.mkdir(parents=True, exist_ok=True)
        write(workspace / file)
        slowest, command = max(
            (seconds(partial(refusal_under_cap, workspace, each)), each) for each in commands
        )
    return Figure(f"refusal past a limit: {name}", slowest, "s", 2, command.split()[0])


def run() -> Iterator[Figure]:
    for name, (make, commands, *_) in OVER_LIMIT.items():
        yield timed(name, "m.onnx", lambda path, make=make: path.write_bytes(make()), commands)
    for name, (file, write, command, _) in file_limits_test.OVER_LIMIT.items():
        yield timed(name, file, write, [command])
