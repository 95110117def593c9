"""Each operator of the checkout passes all its cases, on each of its targets."""

import subprocess

import pytest
import yaml
from support import OPSMITH, ROOT

SIDES = [
    (config.parent.name, target)
    for config in sorted(ROOT.glob("ops/*/op.yaml"))
    for target in yaml.safe_load(config.read_text()).get("targets", ["aie"])
]


@pytest.mark.parametrize(("name", "target"), SIDES)
def test_the_operator_passes(name, target):
    command = [OPSMITH, "-C", ROOT, "validate", name, "--target", target]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
