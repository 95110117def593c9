"""The tiler of resize, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=resize` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.resize import Interpolate
from oplib.tiles import TILE_KNOBS

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    Interpolate(
        "resize",
        reads=[0],
        axes=[-4, -3, -2, -1],
        coordinates="half_pixel",
        mode="linear",
        scales=[1.0, 1.0, 2.0, 2.0]),  # 1
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "resize.cpp", STEPS)
