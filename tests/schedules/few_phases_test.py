"""At the shapes of real models, an operator of one family stays within what AMD's examples show."""

import json
import math
import re
from pathlib import Path

import pytest
import tensor_expr
import yaml

from oplib.attention import Attention
from oplib.chain import schedule_chain
from oplib.convolution import Convolution
from oplib.depthwise_convolution import DepthwiseConvolution
from oplib.matmul import Matmul
from oplib.pad import Pad
from oplib.patch_convolution import PatchConvolution
from oplib.pointwise_step import Pointwise
from oplib.pools import MaxPool
from oplib.rearrangements import Expand
from oplib.rowwise import Rowwise
from oplib.running_sum import RunningSum
from oplib.slices import Concat, Slice
from oplib.take import Take, TakeAlong
from oplib.transposed_convolution import TransposedConvolution
from oplib.views import Reshape, Transpose, Unsqueeze

NODES = yaml.safe_load(Path(__file__).with_name("model_shapes.yaml").read_text())
CONVOLUTIONS = {"Conv": Convolution, "PatchConv": PatchConvolution, "ConvTranspose": TransposedConvolution}
PER_WORD = {"bfloat16": 2, "bool": 4, "int32": 1, "int64": 1}


def operand(dtype, shape):
    *outer, row = shape or [1]
    return {
        "model": {"dtype": dtype, "shape": shape},
        "dtype": "uint8" if dtype == "bool" else dtype,
        "shape": [*outer, row],
        "padded_shape": [*outer, row + -row % PER_WORD[dtype]],
        "layout": {"axes": [], "vector_axis": -1, "vector_size": 1},
    }


def steps_of(kind, settings, shapes, element):
    """As the generator writes them."""
    count = len(shapes)
    reads = list(range(count))
    common = {"function": "f", "reads": reads, "element": element}
    match kind:
        case "Softmax":
            return [Rowwise(**common, axes=[-1], reductions=["float"] * 2, keeps=True)]
        case "LayerNormalization" | "RMSNormalization":
            sums = 3 if kind == "LayerNormalization" else 1
            return [Rowwise(**common, axes=[-1], reductions=["float"] * sums, reduced=1)]
        case "InstanceNormalization":
            views = [Unsqueeze(reads=[tensor], axes=[-1]) for tensor in (1, 2)]
            return [*views, Rowwise("f", reads=[0, 3, 4], axes=[-1], reductions=["float"] * 3, reduced=1)]
        case "Reduce":
            total = "float" if element == "bfloat16" else element
            return [Rowwise(**common, **settings, reductions=[total], shaped_by=[])]
        case "Conv" | "PatchConv" | "ConvTranspose" if count == 3:
            bias = Unsqueeze(reads=[2], axes=list(range(2 - len(shapes[0]), 0)))
            return [bias, CONVOLUTIONS[kind]("f", reads=[0, 1, 3], **settings)]
        case "Attention":
            keys, mask = Transpose(reads=[1], order=[0, 1, 3, 2]), Pointwise("mask", reads=[3])
            return [keys, mask, Attention("f", reads=[0, 4, 2, 5], masked=1)]
        case "Pad":
            return [Pad(**common, **settings, mode="constant")]
        case "CumSum":
            return [RunningSum(**common, **settings, exclusive=0, reverse=0, total="float")]
    views = {view.__name__: view for view in (Concat, Expand, Reshape, Slice, Transpose)}
    if kind in views:
        return [views[kind](reads=reads, **settings)]
    classes = {"Pointwise": Pointwise, "Gather": Take, "GatherElements": TakeAlong, "MaxPool": MaxPool}
    classes |= {"MatMul": Matmul, "Linear": Matmul, "DepthwiseConv": DepthwiseConvolution, **CONVOLUTIONS}
    return [classes[kind](**common, **settings)]


def plan_of(kind, settings, tensors, element, stamps):
    found = re.findall(r"(\w*)(\[.*?\])", tensors)
    dtypes, shapes = [dtype or "bfloat16" for dtype, _ in found], [json.loads(shape) for _, shape in found]
    settings = dict(settings)
    if kind == "DepthwiseConv":
        settings["kernel"] = shapes[1][2:]
    if kind in CONVOLUTIONS:
        groups, (outputs, inputs, *kernel) = settings.pop("group", 1), shapes[1]
        settings["kernel"] = kernel
        if kind == "ConvTranspose":
            settings["transposed"], outputs, inputs = 1, inputs, outputs
        shapes[1] = [groups, inputs * math.prod(kernel), outputs // groups]
    steps = steps_of(kind, settings, shapes, element)
    known = list(shapes)
    for step in steps:
        known.append(step.result_shape([known[tensor] for tensor in step.reads]))
    attributes = {}
    if kind in ("Linear", *CONVOLUTIONS):
        # Weights are in panels of 8 columns.
        *batch, depth, columns = shapes[1]
        shapes[1], attributes = [*batch, -(-columns // 8), depth, 8], {"columns_1": {"int": columns}}
    operands = list(map(operand, [*dtypes[: len(shapes)], element], [*shapes, known[-1]]))
    *inputs, output = (each["model"] for each in operands)
    start = {
        "format": 1,
        "device": {
            "architecture": "aie2ps",
            "overlay": "aie2_6x4x4.yaml",
            "stamps": stamps,
            "converts_to_bf16": True,
        },
        "instance": {"inputs": inputs, "output": output, "attributes": attributes},
        "operands": operands,
        "buffers": [],
        "stamps": [],
    }
    operator, tiling = tensor_expr._start_plan(json.dumps(start))
    schedule_chain(operator, tiling, "kernel.cpp", steps)
    return json.loads(tensor_expr._finish_plan(tiling))


def scratch_of(plan, stamp):
    legs = (leg for phase in stamp["phases"] for transfer in phase["transfers"] for leg in transfer["legs"])
    buffers = {number: plan["buffers"][number] for leg in legs for number, *_ in leg[:2]}
    return [
        number for number, each in buffers.items() if each["level"] == "L3" and each.get("operand") is None
    ]


@pytest.mark.parametrize("stamps", [1, 6])
@pytest.mark.parametrize("kind", sorted({node["kind"] for node in NODES}))
def test_a_stamp_has_at_most_two_phases_and_one_scratch_tensor(kind, stamps):
    # A DMA cannot fetch single 16-bit values, so the scale and the bias are each spread to words first.
    phases, scratch = (3, 2) if kind == "InstanceNormalization" else (2, 1)
    for node in (node for node in NODES if node["kind"] == kind):
        for inputs in node["inputs"]:
            plan = plan_of(kind, node.get("settings", {}), inputs, node.get("element", "bfloat16"), stamps)
            for stamp in plan["stamps"]:
                assert len(stamp["phases"]) <= phases, inputs
                assert len(scratch_of(plan, stamp)) <= scratch, inputs
