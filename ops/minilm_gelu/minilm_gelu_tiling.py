"""The tiler of minilm_gelu, for any shapes that broadcast.

Generated from scaffold/aie/pointwise/tiler.py.inja. Edit it as you like;
`make generate OP=minilm_gelu` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.pointwise import Stage, schedule_pointwise
from oplib.pointwise_knobs import POINTWISE_KNOBS

# What `make tune` may try.
KNOBS = POINTWISE_KNOBS

STAGES = [
    Stage("minilm_gelu", inputs=[0]),
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_pointwise(opInterface, tiling, "minilm_gelu.cpp", STAGES)
