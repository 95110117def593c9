"""The tiler of attention, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=attention` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.attention import Attention
from oplib.chain import schedule_chain
from oplib.tiles import TILE_KNOBS
from oplib.views import Transpose

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    Transpose(reads=[1], order=[0, 1, 3, 2]),  # 4
    Attention("attention", reads=[0, 4, 2, 3], masked=1, scale=0.125),  # 5
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "attention.cpp", STEPS)
