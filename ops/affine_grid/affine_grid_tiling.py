"""The tiler of affine_grid, for any shapes that its spec takes.

Generated from scaffold/aie/generated/tiler.py.inja. Edit it as you like;
`make generate OP=affine_grid` renders it again and keeps an edited file.
"""

import tensor_expr

from oplib.chain import schedule_chain
from oplib.iota import Iota
from oplib.pointwise_step import Pointwise
from oplib.slices import Slice
from oplib.tiles import TILE_KNOBS
from oplib.views import Transpose, Unsqueeze

# What `make tune` may try.
KNOBS = TILE_KNOBS

# A step reads tensors by number: the inputs from 0 on, then the results, as noted beside each step.
STEPS = [
    Slice(reads=[0], axes=[-1], ends=[3], starts=[2], steps=[1]),  # 1
    Unsqueeze(reads=[1], axes=[-1]),  # 2
    Iota("affine_grid_part1", reads=[0], element="int32", count=224, trailing=1),  # 3
    Slice(reads=[0], axes=[-1], ends=[2], starts=[1], steps=[1]),  # 4
    Unsqueeze(reads=[4], axes=[-1]),  # 5
    Pointwise("affine_grid_part2", reads=[2, 3, 5], element="float"),  # 6
    Iota("affine_grid_part3", reads=[0], element="int32", count=224, trailing=0),  # 7
    Slice(reads=[0], axes=[-1], ends=[1], starts=[0], steps=[1]),  # 8
    Unsqueeze(reads=[8], axes=[-1]),  # 9
    Pointwise("affine_grid", reads=[6, 7, 9]),  # 10
    Transpose(reads=[10], order=[0, 2, 3, 1]),  # 11
]


def getTiling(opInterface: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig) -> None:
    schedule_chain(opInterface, tiling, "affine_grid.cpp", STEPS)
