"""The tiler of swiglu, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=swiglu` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.pointwise_knobs import POINTWISE_KNOBS
from oplib.pointwise_step import Pointwise
from oplib.slices import SplitPart

# What `make tune` may try.
KNOBS = POINTWISE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    SplitPart(reads=[0], axis=-1, count=2, index=0),  # 1
    SplitPart(reads=[0], axis=-1, count=2, index=1),  # 2
    Pointwise("swiglu", reads=[1, 2]),  # 3
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "swiglu.cpp", STEPS)
