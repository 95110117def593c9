"""The tiler of minilm_layer_norm, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=minilm_layer_norm` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.rowwise import Rowwise
from oplib.tiles import TILE_KNOBS

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    Rowwise(
        "minilm_layer_norm",
        reads=[0, 1, 2],
        axes=[-1],
        reductions=["float", "float", "float"],
        reduced=1),  # 3
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "minilm_layer_norm.cpp", STEPS)
