"""The tiler of lstm, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=lstm` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.matmul import Matmul
from oplib.pointwise_step import Pointwise
from oplib.recurrent import Lstm
from oplib.slices import Slice, SplitPart
from oplib.tiles import TILE_KNOBS
from oplib.views import Squeeze, Transpose, Unsqueeze

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    Unsqueeze(reads=[0], axes=[0]),  # 4
    Unsqueeze(reads=[3], axes=[1, 2]),  # 5
    SplitPart(reads=[5], axis=-1, count=2, index=0),  # 6
    SplitPart(reads=[5], axis=-1, count=2, index=1),  # 7
    Matmul("lstm_part1", reads=[4, 1, 6, 7], element="float"),  # 8
    Lstm("lstm_part2", reads=[8, 2], element="float", direction="forward"),  # 9
    Slice(reads=[9], axes=[-5], ends=[1], starts=[0], steps=[1]),  # 10
    Squeeze(reads=[10], axes=[-5]),  # 11
    Pointwise("lstm", reads=[11]),  # 12
    Transpose(reads=[12], order=[1, 0, 2, 3]),  # 13
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "lstm.cpp", STEPS)
