"""The tiler of dynamic_quant, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=dynamic_quant` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.pointwise_step import Pointwise
from oplib.rowwise import Rowwise
from oplib.slices import Concat
from oplib.tiles import TILE_KNOBS
from oplib.views import Reshape, Squeeze, Unsqueeze

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    Rowwise(
        "dynamic_quant_part1",
        reads=[0],
        element="float",
        axes=[-1],
        reductions=["float"],
        shaped_by=[]),  # 1
    Squeeze(reads=[1], axes=[-1]),  # 2
    Pointwise("dynamic_quant_part2", reads=[2], element="float"),  # 3
    Unsqueeze(reads=[3], axes=[-1]),  # 4
    Pointwise("dynamic_quant_part3", reads=[0, 4], element="int8"),  # 5
    Reshape(reads=[5], shape=[-1]),  # 6
    Pointwise("dynamic_quant_part4", reads=[6]),  # 7
    Pointwise("dynamic_quant", reads=[2]),  # 8
    Reshape(reads=[8], shape=[-1]),  # 9
    Concat(reads=[7, 9], axis=0),  # 10
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "dynamic_quant.cpp", STEPS)
