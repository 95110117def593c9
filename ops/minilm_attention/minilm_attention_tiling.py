"""The tiler of minilm_attention, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=minilm_attention` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.attention import Attention
from oplib.chain import schedule_chain
from oplib.tiles import TILE_KNOBS
from oplib.views import Reshape, Transpose

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    Reshape(reads=[2], shape=[1, 128, 12, 32]),  # 4
    Transpose(reads=[4], order=[0, 2, 1, 3]),  # 5
    Reshape(reads=[0], shape=[1, 128, 12, 32]),  # 6
    Transpose(reads=[6], order=[0, 2, 3, 1]),  # 7
    Reshape(reads=[1], shape=[1, 128, 12, 32]),  # 8
    Transpose(reads=[8], order=[0, 2, 1, 3]),  # 9
    Attention("minilm_attention", reads=[5, 7, 9, 3], masked=1, scale=0.1767766922712326),  # 10
    Transpose(reads=[10], order=[0, 2, 1, 3]),  # 11
    Reshape(reads=[11], shape=[1, 128, 384]),  # 12
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "minilm_attention.cpp", STEPS)
