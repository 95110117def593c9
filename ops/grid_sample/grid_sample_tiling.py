"""The tiler of grid_sample, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=grid_sample` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.bilinear import BilinearSample
from oplib.chain import schedule_chain
from oplib.tiles import TILE_KNOBS

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    BilinearSample("grid_sample", reads=[1, 0], align_corners=0, padding="zeros"),  # 2
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "grid_sample.cpp", STEPS)
