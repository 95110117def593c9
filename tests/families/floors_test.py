"""How near their floor generated operators are without tuning."""

import sys

import pytest
from support import ROOT

sys.path.append(str(ROOT / "bench"))
import floors


@pytest.mark.parametrize("name", floors.FORMULAS)
def test_generated_operators_are_near_their_floor(workspace, name):
    figures = floors.measure(workspace.root, name)
    assert [figure for figure in figures if not figure.met or figure.value < 1] == []
