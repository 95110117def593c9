"""The library's schedules on the real tensor_expr module, with no compiler and no child process."""

import itertools
import json
import math
import re

import numpy as np
import pytest
import tensor_expr

from oplib.arrays import ELEMENTS, Storage, broadcast_shapes, dense_array
from oplib.attention import Attention
from oplib.chain import schedule_chain
from oplib.convolution import Convolution
from oplib.matmul import Matmul
from oplib.pointwise import Stage, schedule_pointwise
from oplib.pointwise_step import Pointwise
from oplib.pools import MaxPool
from oplib.rowwise import Rowwise
from oplib.slices import Concat
from oplib.stack import Stack
from oplib.views import Transpose


def operand(shape):
    padded = [*shape[:-1], shape[-1] + shape[-1] % 2]
    layout = {"axes": [], "vector_axis": -1, "vector_size": 1}
    model = {"dtype": "float32", "shape": shape}
    return {"model": model, "dtype": "bfloat16", "shape": shape, "padded_shape": padded, "layout": layout}


def plan_of(steps, *shapes, stamps=1, overlay="aie2_6x4x4.yaml", **knobs):
    """The plan of stages or steps for float tensors of these shapes, the result's last."""
    operands = [operand(shape) for shape in shapes]
    *inputs, output = (each["model"] for each in operands)
    attributes = {f"tune_{name}": {"int": value} for name, value in knobs.items()}
    start = {
        "format": 1,
        "device": {"architecture": "aie2ps", "overlay": overlay, "stamps": stamps, "converts_to_bf16": True},
        "instance": {"inputs": inputs, "output": output, "attributes": attributes},
        "operands": operands,
        "buffers": [],
        "stamps": [],
    }
    operator, tiling = tensor_expr._start_plan(json.dumps(start))
    schedule = schedule_pointwise if isinstance(steps[0], Stage) else schedule_chain
    schedule(operator, tiling, "kernel.cpp", steps)
    return json.loads(tensor_expr._finish_plan(tiling))


def phases_of(plan):
    return [phase for stamp in plan["stamps"] for phase in stamp["phases"]]


def functions_of(plan):
    return [name for name, _ in itertools.groupby(phase["kernel"]["function"] for phase in phases_of(plan))]


def touches(plan, number):
    """How often the DDR transfers read or write each element of an operand."""
    counts = np.zeros(math.prod(plan["operands"][number]["padded_shape"]), int)
    for phase in phases_of(plan):
        for leg in (leg for transfer in phase["transfers"] for leg in transfer["legs"]):
            for buffer, offset, dims, *_ in leg[:2]:
                if plan["buffers"][buffer].get("operand") == number:
                    steps = [
                        np.arange(size) * stride for size, stride in zip(dims[::2], dims[1::2], strict=True)
                    ]
                    np.add.at(counts, offset + sum(np.ix_(*steps)), 1)
    return counts


def values_of(array):
    """Where in its storage each value of a view lies."""
    return array.offset + np.tensordot(array.strides, np.indices(array.shape), 1)


ADD = [Stage("add", inputs=[0, 1])]


@pytest.mark.parametrize("stamps", [1, 6])
@pytest.mark.parametrize(
    "shapes",
    [([1], [1]), ([33], [1]), ([100003], [100003]), ([211, 997], [997]), ([4099, 3], [4099, 1])],
    ids=str,
)
def test_stages_write_each_result_once_and_never_need_a_copy(shapes, stamps):
    stages = [Stage("first", inputs=[1]), Stage("second", inputs=[0], partials=[0])]
    plan = plan_of(stages, *shapes, shapes[0], stamps=stamps)
    assert functions_of(plan) == ["first", "second"] * len(plan["stamps"])
    assert (touches(plan, 2) == 1).all() and (touches(plan, 0) == 1).all()


@pytest.mark.parametrize("stamps", [1, 6])
@pytest.mark.parametrize("shapes", [([100003], [1]), ([211, 768], [768]), ([70, 33, 65], [33, 1])], ids=str)
def test_a_stage_is_a_pointwise_step(shapes, stamps):
    assert phases_of(plan_of(ADD, *shapes, shapes[0], stamps=stamps)) == phases_of(
        plan_of([Pointwise("add", reads=[0, 1])], *shapes, shapes[0], stamps=stamps)
    )


def test_short_rows_of_an_odd_length_merge_across_fp32_scratch():
    steps = [Pointwise("first", reads=[0], element="float"), Pointwise("second", reads=[0, 1])]

    def kernels(shape):
        calls = (phase["kernel"] for phase in phases_of(plan_of(steps, shape, shape)))
        return [(call["function"], call["calls"], call["params"]) for call in calls]

    assert kernels([8192, 3]) == kernels([8192 * 4])


BROADCASTS = [[1], [2], [3], [4099, 1], [4099, 3], [1, 66], [5, 1, 1], [5, 4099, 1], [5, 1, 3]]


@pytest.mark.parametrize("stamps", [1, 6])
def test_a_stack_of_bfloat16_steps_needs_no_copy_however_its_planes_broadcast(stamps):
    """The generator leaves the function that copies out of such a kernel."""
    steps = [Pointwise("own", reads=[0]), Pointwise("both", reads=[0, 1]), Stack(reads=[2, 3])]
    for left, right in itertools.product(BROADCASTS, repeat=2):
        if 1 in (left[-1], right[-1]) or left[-1] == right[-1]:
            plan = plan_of(steps, left, right, [2, *np.broadcast_shapes(left, right)], stamps=stamps)
            assert set(functions_of(plan)) == {"own", "both"}, (left, right)
            assert (touches(plan, 2) == 1).all(), (left, right)


def test_only_a_tile_kernel_holds_its_output():
    def ratios(plan):
        return {each.get("ratio") for each in phases_of(plan)[0]["transfers"] if each["route"] == "L1-L2"}

    step, *shapes = FAMILIES["rowwise"]
    assert ratios(plan_of([step], *shapes)) == {1}
    assert ratios(plan_of(ADD, [64], [64], [64])) == {None}


def test_stages_fill_the_planes_that_they_name():
    plan = plan_of(
        [Stage("high", inputs=[0], output=1), Stage("low", inputs=[0], output=0)], [5, 33], [2, 5, 33]
    )
    assert (touches(plan, 1) == 1).all()
    del plan["stamps"][0]["phases"][1:]
    assert touches(plan, 1).reshape(2, -1).sum(axis=1).tolist() == [0, 5 * 34]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([Stage("f")], "must read 1 to 4 tensors"),
        ([Stage("f", inputs=[1])], "reads inputs [1] of only 1"),
        ([Stage("f", partials=[0])], "only the Wide results of earlier stages"),
        ([Stage("f", inputs=[0], output=0)], "is not their stack"),
        ([Pointwise("f", reads=[1])], "where only 1 come before it"),
        ([Stack(reads=[0]), Pointwise("f", reads=[1])], "a Stack must be the last step"),
        ([Stack(reads=[0, 0])], "give the shape [2, 4, 6]"),
        ([Transpose(reads=[0], order=[1, 0])], "give the shape [6, 4], but the node's result is [4, 6]"),
    ],
)
def test_a_schedule_says_what_is_wrong_with_its_steps(steps, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        plan_of(steps, [4, 6], [4, 6])


def test_knobs_set_the_slots_the_channels_and_what_stays_in_l2():
    def plan_with(**knobs):
        return plan_of(ADD, [512, 768], [768], [512, 768], **knobs)

    def channels(plan, route):
        return sum(transfer["route"] == route for transfer in phases_of(plan)[0]["transfers"])

    for slots in (1, 2):
        buffers = plan_with(buffers=slots)["buffers"]
        assert {len(buffer["slots"]) for buffer in buffers if buffer["level"] != "L3"} == {slots}
    assert [channels(plan_with(write_channels=count), "L2-L3") for count in (1, 2)] == [1, 2]
    assert [channels(plan_with(read_channels=count), "L3-L2") for count in (1, 2)] == [2, 4]
    assert touches(plan_with(), 1).max() < touches(plan_with(resident=0), 1).max()
    with pytest.raises(ValueError, match="tune_buffers must be an integer from 1 to 2"):
        plan_with(buffers=3)


FAMILIES = {
    "rowwise": (Rowwise("f", reads=[0], axes=[-1], reductions=["float"]), [131, 333], [131, 333]),
    "long rows": (Rowwise("f", reads=[0], axes=[-1], reductions=["float"]), [2, 70002], [2, 70002]),
    "transpose": (Transpose(reads=[0], order=[1, 0]), [131, 334], [334, 131]),
    "concat": (Concat(reads=[0, 1], axis=-1), [9, 33], [9, 7], [9, 40]),
    "pool": (MaxPool("f", reads=[0], kernel=[2, 2], strides=[2, 2]), [1, 3, 66, 70], [1, 3, 33, 35]),
    "matmul": (Matmul("f", reads=[0, 1]), [67, 130], [130, 258], [67, 258]),
    "convolution": (
        Convolution("f", reads=[0, 1], kernel=[3, 3]),
        [1, 4, 20, 20],
        [1, 36, 8],
        [1, 8, 18, 18],
    ),
    "attention": (
        Attention("f", reads=[0, 1, 2]),
        [1, 2, 70, 32],
        [1, 2, 32, 90],
        [1, 2, 90, 32],
        [1, 2, 70, 32],
    ),
}


@pytest.mark.parametrize("stamps", [1, 6])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_reads_all_its_inputs_and_writes_all_its_result(family, stamps):
    step, *shapes = FAMILIES[family]
    plan = plan_of([step], *shapes, stamps=stamps)
    for number, shape in enumerate(shapes):
        rows = touches(plan, number).reshape(math.prod(shape[:-1]), -1)
        assert rows[:, : shape[-1]].all(), number


def test_a_transpose_of_outer_axes_folds_into_the_next_step():
    steps = [Transpose(reads=[0], order=[1, 0, 2]), Pointwise("f", reads=[1])]
    assert functions_of(plan_of(steps, [5, 7, 64], [7, 5, 64])) == ["f"]


def test_views_agree_with_numpy():
    array = dense_array(Storage(None, ELEMENTS["bfloat16"], 6), [3, 4, 6], 2)
    places = np.arange(72).reshape(3, 4, 6)
    assert np.array_equal(values_of(array.transposed([2, 0, 1])), places.transpose(2, 0, 1))
    assert np.array_equal(values_of(array.sliced(1, 3, 2, -2)), places[:, 3::-2])
    assert np.array_equal(
        values_of(array.sliced(2, 2, 2).reshaped([2, 6, 2])), places[..., 2:4].reshape(2, 6, 2)
    )
    assert array.sliced(2, 2, 2).reshaped([24]) is None
    assert array.sliced(2, 2, 2).can_write(2) and not array.sliced(2, 2, 3).can_write(2)
    assert broadcast_shapes([[3, 1, 6], [4, 1], []]) == [3, 4, 6]


def test_stamps_share_merged_axes_evenly_and_only_if_each_has_enough_to_do():
    def written_by_each_stamp(shape):
        plan = plan_of(ADD, shape, shape, shape, stamps=6)
        return [int(touches({**plan, "stamps": [stamp]}, 2).sum()) for stamp in plan["stamps"]]

    # No single axis has six parts.
    assert written_by_each_stamp([3, *[4] * 8]) == [32768] * 6
    assert written_by_each_stamp([4100]) == [4100]
