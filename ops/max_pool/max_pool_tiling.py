"""The tiler of max_pool, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=max_pool` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.pools import MaxPool
from oplib.tiles import TILE_KNOBS

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    MaxPool("max_pool", reads=[0], kernel=[3, 3], pads=[1, 1, 1, 1], strides=[2, 2]),  # 1
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "max_pool.cpp", STEPS)
