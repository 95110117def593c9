"""The tiler of scale_shift, for any shapes that broadcast.

Generated from scaffold/aie/pointwise/tiler.py.inja. Edit it as you like;
`make generate OP=scale_shift` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.pointwise import Stage, schedule_pointwise
from oplib.pointwise_knobs import POINTWISE_KNOBS

# What `make tune` may try.
KNOBS = POINTWISE_KNOBS

STAGES = [
    Stage("scale_shift", inputs=[0, 1]),
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_pointwise(opInterface, tiling, "scale_shift.cpp", STAGES)
