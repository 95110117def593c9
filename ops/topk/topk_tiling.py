"""The tiler of topk, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=topk` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.tiles import TILE_KNOBS
from oplib.top_k import TopKPlanes
from oplib.views import Reshape

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    TopKPlanes("topk", reads=[0], axis=-1, k=5, key_bytes=4, largest=1),  # 1
    Reshape(reads=[1], shape=[-1]),  # 2
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "topk.cpp", STEPS)
