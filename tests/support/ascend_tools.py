"""The stand-ins for CANN and torch_npu, and Ascend operators that were written by hand."""

import os
import subprocess
import sys
from pathlib import Path

from support import ROOT

STAND_IN = ROOT / "tests/ascend/stand_in"
TOOLS = {
    "ASCEND_HOME_PATH": str(STAND_IN / "cann"),
    "OPSMITH_PREFIX": str(ROOT / "build"),
    "OPSMITH_PASS_ENV": "OPSMITH_PREFIX",
    "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    "PYTHONPATH": str(STAND_IN / "python"),
    "PYTHONDONTWRITEBYTECODE": "1",
}
ASCEND = ("--target", "ascend")


def run(folder, *command, **variables):
    environment = {**os.environ, **TOOLS, **variables}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def add_operator_by_hand(workspace):
    folder = ROOT / "tests/ascend/by_hand"
    workspace.ok("new-op", "head", "--spec", folder / "spec.onnxtxt", "--from", folder, *ASCEND)
    workspace.edit("ops/head/op.yaml", "domain:", "attributes: {gain: 2.0}\ndomain:")
    workspace.write_cases("head", {"name": "small", "shapes": [[3, 70]]})


def add_operator_in_parts(workspace):
    folder = ROOT / "tests/ascend/in_parts"
    workspace.ok("new-op", "multiple", "--expr", "y = 2 * x", "--from", folder, *ASCEND)
    workspace.write_cases("multiple", {"name": "small", "shapes": [[3, 70]]})
