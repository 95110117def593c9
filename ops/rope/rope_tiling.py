"""The tiler of rope, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=rope` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.pointwise_knobs import POINTWISE_KNOBS
from oplib.pointwise_step import Pointwise
from oplib.slices import Concat, SplitPart
from oplib.views import Unsqueeze

# What `make tune` may try.
KNOBS = POINTWISE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    Unsqueeze(reads=[2], axes=[-3]),  # 3
    Unsqueeze(reads=[1], axes=[-3]),  # 4
    SplitPart(reads=[0], axis=-1, count=2, index=0),  # 5
    SplitPart(reads=[0], axis=-1, count=2, index=1),  # 6
    Pointwise("rope_part1", reads=[3, 4, 5, 6]),  # 7
    Pointwise("rope", reads=[3, 4, 5, 6]),  # 8
    Concat(reads=[7, 8], axis=-1),  # 9
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "rope.cpp", STEPS)
