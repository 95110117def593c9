"""The backend node tests that ship in the onnx package, as trials."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from onnx.reference import ReferenceEvaluator
from support import to_bf16
from trials import Outcome, run_trial, save_tensors, stage_trial

NODE_TESTS = Path(onnx.__file__).parent / "backend/test/data/node"

AS_ONNX_RUNTIME = "against ONNX Runtime, which disagrees with the expected output"

DTYPES_IN_SCOPE = {"FLOAT", "FLOAT16", "BFLOAT16", "BOOL"} | {
    f"{sign}INT{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)
}

# The operands that say how to compute rather than on what, by position. A model has them as constants.
SHAPE_LIKE = {
    "AffineGrid": [1],
    "CenterCropPad": [1],
    "Col2Im": [1, 2],
    "ConstantOfShape": [0],
    "CumProd": [1],
    "CumSum": [1],
    "DFT": [1, 2],
    "Expand": [1],
    "Loop": [0, 1],
    "MaxUnpool": [2],
    "OneHot": [1],
    "Pad": [1, 3],
    "Reduce": [1],
    "Reshape": [1],
    "Resize": [1, 2, 3],
    "STFT": [1, 3],
    "Slice": [1, 2, 3, 4],
    "Split": [1],
    "Squeeze": [1],
    "Tile": [1],
    "TopK": [1],
    "Trilu": [1],
    "Unsqueeze": [1],
    "Upsample": [1],
}

# The operands that hold indices or a condition. For ascend, all other inputs must be floats.
SELECTING = {
    "Compress": [1],
    "Gather": [1],
    "GatherElements": [1],
    "GatherND": [1],
    "MaxUnpool": [1, 2],
    "NegativeLogLikelihoodLoss": [1],
    "RoiAlign": [2],
    "Scatter": [1],
    "ScatterElements": [1],
    "ScatterND": [1],
    "SoftmaxCrossEntropyLoss": [1],
    "Where": [0],
}


@dataclass
class NodeTest:
    name: str
    # For a test that spells out its operator's function body, the node that the body stands for.
    node: onnx.NodeProto

    @property
    def is_expanded(self):
        return "_expanded" in self.name


def node_tests():
    def single_node(name):
        return onnx.load(NODE_TESTS / re.sub("_expanded(_ver[0-9]+)?$", "", name) / "model.onnx").graph.node[
            0
        ]

    return [NodeTest(folder.name, single_node(folder.name)) for folder in sorted(NODE_TESTS.iterdir())]


def dtype_out_of_scope(graph):
    for value in [*graph.input, *graph.output]:
        if not value.type.HasField("tensor_type"):
            return value.type.WhichOneof("value")
        dtype = TensorProto.DataType.Name(value.type.tensor_type.elem_type)
        if dtype not in DTYPES_IN_SCOPE:
            return dtype.lower()
    return None


def read_tensors(test, kind, values):
    folder = NODE_TESTS / test.name / "test_data_set_0"
    return {
        value.name: numpy_helper.to_array(onnx.load_tensor(folder / f"{kind}_{position}.pb"))
        for position, value in enumerate(values)
    }


def bind_shape_like_inputs(graph, node, inputs):
    """Moves them from `inputs` into the graph."""
    positions = SHAPE_LIKE.get("Reduce" if node.op_type.startswith("Reduce") else node.op_type, [])
    for position, name in enumerate(node.input):
        if position in positions and name in inputs:
            graph.initializer.append(numpy_helper.from_array(inputs.pop(name), name))
            graph.input.remove(next(value for value in graph.input if value.name == name))


def has_empty(*tensors):
    return any(values.size == 0 for named in tensors for values in named.values())


def spec_of(test):
    """The test's model as `new-op --spec` takes it, or None if it is out of scope."""
    model = onnx.load(NODE_TESTS / test.name / "model.onnx")
    if dtype_out_of_scope(model.graph):
        return None
    inputs = read_tensors(test, "input", model.graph.input)
    bind_shape_like_inputs(model.graph, test.node, inputs)
    return None if has_empty(inputs, read_tensors(test, "output", model.graph.output)) else model


def has_float_inputs(graph, node):
    selecting = [name for place, name in enumerate(node.input) if place in SELECTING.get(node.op_type, [])]
    data = [value for value in graph.input if value.name not in selecting]
    dtypes = {TensorProto.DataType.Name(value.type.tensor_type.elem_type) for value in data}
    return bool(dtypes) and dtypes <= {"FLOAT", "FLOAT16", "BFLOAT16"}


def stand_in_golden(model, inputs, expected):
    """For a test that the oracle cannot do: the golden, and where it is from."""

    def evaluate(tensors):
        return dict(zip(expected, ReferenceEvaluator(model).run(None, tensors), strict=True))

    def agrees(actual, wanted):
        return actual.shape == wanted.shape and np.allclose(actual, wanted, 1e-3, 1e-7, equal_nan=True)

    try:
        reproduces = all(agrees(actual, expected[name]) for name, actual in evaluate(inputs).items())
    except (NotImplementedError, RuntimeError, TypeError, ValueError):
        reproduces = False
    if not reproduces:
        return expected, "the expected output"
    rounded = {name: to_bf16(each) if each.dtype == np.float32 else each for name, each in inputs.items()}
    return evaluate(rounded), "onnx.reference"


def run_node_test(test, workspace, folder, target="aie"):
    model = onnx.load(NODE_TESTS / test.name / "model.onnx")
    if dtype := dtype_out_of_scope(model.graph):
        return Outcome("out of scope", dtype)
    inputs = read_tensors(test, "input", model.graph.input)
    expected = read_tensors(test, "output", model.graph.output)
    bind_shape_like_inputs(model.graph, test.node, inputs)
    if has_empty(inputs, expected):
        return Outcome("out of scope", "empty tensor")
    if target == "ascend" and not has_float_inputs(model.graph, test.node):
        return Outcome("out of scope", "inputs that are not floats")

    stage_trial(folder, model, inputs)
    save_tensors(folder / "expected.npz", expected)
    outcome = run_trial(workspace, folder, target)
    if outcome.name != "no golden":
        return outcome
    if test.node.op_type in ("MaxUnpool", "Resize") and "disagrees" in outcome.reason:
        # Users compare with ONNX Runtime, so the kernel follows it.
        (folder / "expected.npz").unlink()
        judged = run_trial(workspace, folder, target)
        return Outcome(judged.name, judged.reason or AS_ONNX_RUNTIME)
    # Only the AIE rounds a test's inputs, which makes its expected output inexact.
    golden, source = (
        stand_in_golden(model, inputs, expected) if target == "aie" else (expected, "the expected output")
    )
    save_tensors(folder / "golden.npz", golden)
    judged = run_trial(workspace, folder, target)
    return Outcome(judged.name, f"{judged.reason}against {source}, since: {outcome.reason}")
