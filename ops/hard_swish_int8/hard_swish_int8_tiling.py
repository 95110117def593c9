"""The tiler of hard_swish_int8, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=hard_swish_int8` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.lookup import Lookup
from oplib.pointwise_knobs import POINTWISE_KNOBS

# What `make tune` may try.
KNOBS = POINTWISE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    Lookup("hard_swish_int8", reads=[0, 1], element="int8"),  # 2
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "hard_swish_int8.cpp", STEPS)
