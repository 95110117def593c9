"""The tiler of add_rms_norm, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=add_rms_norm` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.pointwise_step import Pointwise
from oplib.rowwise import Rowwise
from oplib.slices import Concat
from oplib.tiles import TILE_KNOBS
from oplib.views import Reshape

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    Rowwise("add_rms_norm_part1", reads=[0, 1, 2], axes=[-1], reductions=["float"], reduced=2),  # 3
    Reshape(reads=[3], shape=[-1]),  # 4
    Pointwise("add_rms_norm", reads=[0, 1]),  # 5
    Reshape(reads=[5], shape=[-1]),  # 6
    Concat(reads=[4, 6], axis=0),  # 7
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "add_rms_norm.cpp", STEPS)
