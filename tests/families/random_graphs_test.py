"""Any subgraph of the generator's operators becomes an operator that passes. OPSMITH_GRAPHS tries more."""

import os

import onnx.printer
import pytest
from random_graphs import random_graph
from trials import run_trial, stage_trial


@pytest.mark.parametrize("seed", range(int(os.environ.get("OPSMITH_GRAPHS", "5"))))
def test_a_random_subgraph_passes_the_gate_and_the_memory_check(workspace, seed):
    model, inputs = random_graph(seed)
    stage_trial(workspace / "graph", model, inputs)
    outcome = run_trial(workspace.root, workspace / "graph")
    assert outcome.name == "passed", f"{outcome.reason}\n{onnx.printer.to_text(model)}"
