"""The tiler of argmax, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=argmax` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.rowwise import Rowwise
from oplib.tiles import TILE_KNOBS
from oplib.views import Squeeze

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    Rowwise(
        "argmax",
        reads=[0],
        element="int64",
        axes=[-1],
        reductions=["float", "int32"],
        shaped_by=[]),  # 1
    Squeeze(reads=[1], axes=[-1]),  # 2
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "argmax.cpp", STEPS)
