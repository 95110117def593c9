"""A release runs in the oldest ONNX Runtime that its manifest promises, as PyPI has it."""

import json
import os
import subprocess
import sys

import numpy as np
import onnx
import pytest
from support import ROOT, random_bf16, release_session

pytestmark = pytest.mark.models

# The operators have one and two inputs, and outputs of their inputs' type and of others.
MODEL = """<ir_version: 8, opset_import: ["" : 17]>
g (float[4,64] x, int8[4,64] q) => (float[4,64] y, int64[4] best) {
  [widen] f = Cast <to = 1> (q)
  [minus] d = Sub (x, f)
  y = Relu (d)
  [top] best = ArgMax <axis = 1, keepdims = 0> (x)
}"""
ATTRIBUTES = "attributes: {axis: -1, gain: 2.5, mode: linear, sizes: [2, 3], steps: [0.5, 1.0]}\n"
PROGRAM = """
import sys, numpy, onnxruntime
options = onnxruntime.SessionOptions()
options.register_custom_ops_library("lib/libopsmith_ops.so")
session = onnxruntime.InferenceSession("model.onnx", options)
numpy.savez(sys.argv[2], *session.run(None, dict(numpy.load(sys.argv[1]))))
print(onnxruntime.__version__)
"""


def installed(version):
    folder = ROOT / f"build/onnxruntime-{version}"
    if not (folder / "complete").exists():
        options = ["--quiet", "--upgrade", "--no-deps", "--only-binary", ":all:", "--target", folder]
        packages = [f"onnxruntime=={version}", "numpy<2"]
        subprocess.run([sys.executable, "-m", "pip", "install", *options, *packages], check=True)
        (folder / "complete").touch()
    return folder


def test_a_release_runs_in_the_oldest_onnx_runtime(workspace):
    workspace.write("m.onnxtxt", MODEL)
    for name, shapes in (("widen", [[4, 64]]), ("minus", [[4, 64]] * 2), ("top", [[4, 64]])):
        workspace.ok("new-op", name, "--model", "m.onnxtxt", "--nodes", name)
        workspace.write_cases(name, shapes)
    workspace.edit("ops/minus/op.yaml", "rank_free", ATTRIBUTES + "rank_free")
    workspace.ok("release", "--model", "m", "--no-memcheck", "--cosine", "0.5")
    release = workspace / "build/release/m"
    (node,) = [each for each in onnx.load(release / "model.onnx").graph.node if each.op_type == "minus"]
    assert len({each.type for each in node.attribute}) == 5

    inputs = {"x": random_bf16(4, 64), "q": np.arange(256).reshape(4, 64).astype(np.int8) // 64}
    np.savez(workspace / "in.npz", **inputs)
    version = json.loads((release / "manifest.json").read_text())["library"]["onnxruntime"] + ".0"
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, workspace / "in.npz", workspace / "out.npz"],
        cwd=release,
        env={**os.environ, "PYTHONPATH": str(installed(version))},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout.strip()) == (0, version), done.stderr
    y, best = np.load(workspace / "out.npz").values()
    np.testing.assert_allclose(y, np.maximum(inputs["x"] - inputs["q"], 0), rtol=2**-7)
    assert np.array_equal(best, inputs["x"].argmax(1))
    assert np.array_equal(y, release_session(release).run(None, inputs)[0])
