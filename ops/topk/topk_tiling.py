"""The tiler of topk, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=topk` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.pointwise_step import Pointwise
from oplib.slices import Concat
from oplib.take import TakeAlong
from oplib.tiles import TILE_KNOBS
from oplib.top_k import TopK
from oplib.views import Reshape

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    TopK("topk_part1", reads=[0], element="int32", axis=-1, k=5, key_bytes=4, largest=1),  # 1
    TakeAlong("topk_part2", reads=[0, 1], axis=-1),  # 2
    Reshape(reads=[2], shape=[-1]),  # 3
    Reshape(reads=[1], shape=[-1]),  # 4
    Pointwise("topk_part3", reads=[4]),  # 5
    Pointwise("topk_part4", reads=[4]),  # 6
    Pointwise("topk_part5", reads=[4]),  # 7
    Pointwise("topk", reads=[4]),  # 8
    Concat(reads=[3, 5, 6, 7, 8], axis=0),  # 9
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "topk.cpp", STEPS)
