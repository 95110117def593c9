"""Three nodes cut from a long and from a heavy model: whole processes, beside onnx.utils.extract_model."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from figures import OPSMITH, Figure, scratch_workspace, seconds
from onnx import TensorProto, helper, numpy_helper, save

PEER = """import sys, onnx.utils
onnx.utils.extract_model(sys.argv[1], sys.argv[2], [sys.argv[3]], [sys.argv[4]], check_model=False)"""

# A child's peak memory starts at its parent's, so a small parent has to start it.
PEAK = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss * 1024)
sys.exit(os.waitstatus_to_exitcode(status))"""


def write_chain(path: Path, length: int, width: int, weighted: bool) -> None:
    """Node n<i> turns t<i> into t<i+1>."""
    nodes, weights = [], []
    for i in range(length):
        if weighted:
            weights.append(numpy_helper.from_array(np.full((width, width), i, np.float32), f"w{i}"))
        kind, inputs = ("MatMul", [f"t{i}", f"w{i}"]) if weighted else (("Relu", "Tanh")[i % 2], [f"t{i}"])
        nodes.append(helper.make_node(kind, inputs, [f"t{i + 1}"], name=f"n{i}"))
    first, last = (helper.make_tensor_value_info(f"t{i}", TensorProto.FLOAT, [1, width]) for i in (0, length))
    graph = helper.make_graph(nodes, "chain", [first], [last], weights)
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10), path)


def cut_command(model: Path, first: int) -> list[str]:
    nodes = ",".join(f"n{first + i}" for i in range(3))
    return [str(OPSMITH), "cut", "--model", model.name, "--nodes", nodes, "--output", "ours.onnx"]


def output_of(command: list[str], folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def speedup(name: str, model: Path, first: int, target: float, rounds: int) -> Figure:
    peer = [sys.executable, "-c", PEER, model.name, "peer.onnx", f"t{first}", f"t{first + 3}"]
    ours, theirs = [], []
    for _ in range(rounds):
        ours.append(seconds(lambda: output_of(cut_command(model, first), model.parent)))
        theirs.append(seconds(lambda: output_of(peer, model.parent)))
    detail = f"{min(ours):.3f} s against {min(theirs):.3f} s, best of {rounds}"
    return Figure(name, min(theirs) / min(ours), "x", target, detail, higher_is_better=True)


def memory(model: Path, first: int) -> Figure:
    report = output_of([sys.executable, "-S", "-c", PEAK, *cut_command(model, first)], model.parent)
    peak, size = int(report.split()[-1]), model.stat().st_size
    detail = f"{peak / 1e6:.0f} MB for {size / 1e6:.0f} MB"
    return Figure("peak memory of that cut, over the file's size", peak / size, "x", 1.3, detail)


def run() -> list[Figure]:
    with scratch_workspace() as folder:
        long, heavy = folder / "long.onnx", folder / "heavy.onnx"
        write_chain(long, 50_000, width=8, weighted=False)
        write_chain(heavy, 100, width=1000, weighted=True)
        return [
            speedup("cut from a 50,000-node chain, speed over extract_model", long, 25_000, 3, rounds=7),
            speedup("cut from a 400 MB model, speed over extract_model", heavy, 50, 5, rounds=2),
            memory(heavy, 50),
        ]
