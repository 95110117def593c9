"""The tiler of conv2d, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=conv2d` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.convolution import Convolution
from oplib.tiles import TILE_KNOBS
from oplib.views import Unsqueeze

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    Unsqueeze(reads=[2], axes=[-2, -1]),  # 3
    Convolution("conv2d", reads=[0, 1, 3], kernel=[3, 3], pads=[1, 1, 1, 1]),  # 4
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "conv2d.cpp", STEPS)
