"""The tiler of affine_grid, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=affine_grid` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.iota import Iota
from oplib.pointwise_step import Pointwise
from oplib.rearrangements import Expand
from oplib.slices import Slice
from oplib.tiles import TILE_KNOBS
from oplib.views import Reshape, Transpose, Unsqueeze

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    Transpose(reads=[0], order=[0, 2, 1]),  # 1
    Unsqueeze(reads=[1], axes=[-2]),  # 2
    Expand(reads=[2], shape=[1, 1, 224, 1]),  # 3
    Reshape(reads=[3], shape=[0, 0, -1]),  # 4
    Slice(reads=[4], axes=[-2], ends=[1], starts=[0], steps=[1]),  # 5
    Iota("affine_grid_part1", reads=[0], element="float", count=448, trailing=0),  # 6
    Unsqueeze(reads=[6], axes=[-2]),  # 7
    Slice(reads=[4], axes=[-2], ends=[3], starts=[2], steps=[1]),  # 8
    Pointwise("affine_grid_part2", reads=[5, 7, 8], element="float"),  # 9
    Slice(reads=[4], axes=[-2], ends=[2], starts=[1], steps=[1]),  # 10
    Iota("affine_grid_part3", reads=[0], element="float", count=224, trailing=0),  # 11
    Unsqueeze(reads=[11], axes=[-1]),  # 12
    Pointwise("affine_grid", reads=[9, 10, 12]),  # 13
    Reshape(reads=[13], shape=[0, 0, -1, 2]),  # 14
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "affine_grid.cpp", STEPS)
