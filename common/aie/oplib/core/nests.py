"""Spreads loops over several phases where one buffer descriptor cannot follow them."""

import math
from collections.abc import Callable

from oplib.broadcast import Axis, advanced
from oplib.strided import DDR_ITERATIONS, ceil_div

# Loops, outermost first, each with the steps of it that one phase takes.
LoopNest = list[tuple[Axis, int]]


def phases_of(nest: LoopNest) -> int:
    return math.prod(ceil_div(loop.size, steps) for loop, steps in nest)


def fitting_nest(loops: list[Axis], fits: Callable[[list[Axis]], bool]) -> LoopNest | None:
    """An order of the loops in which what one phase takes of them `fits`, with few phases."""
    if not loops:
        return [] if fits([]) else None
    orders = [[first, *(loop for loop in loops if loop is not first)] for first in loops]
    for order in orders:
        if fits(order):
            return [(loop, loop.size) for loop in order]

    nests = [
        [(first, DDR_ITERATIONS), *((loop, loop.size) for loop in rest)]
        for first, *rest in orders
        if first.size > DDR_ITERATIONS and fits([Axis(DDR_ITERATIONS, first.strides), *rest])
    ]
    shortest, *others = min(orders, key=lambda order: order[0].size)
    inner = fitting_nest(others, fits)
    if inner is not None:
        nests.append([(shortest, 1), *inner])
    return min(nests, key=phases_of, default=None)


def unrolled(nest: LoopNest, offsets: list[int]) -> list[tuple[list[Axis], list[int]]]:
    """Each phase's loops, and where it starts."""
    parts: list[tuple[list[Axis], list[int]]] = [([], offsets)]
    for loop, steps in nest:
        parts = [
            ([*loops, Axis(min(steps, loop.size - start), loop.strides)], advanced(starts, loop, start))
            for loops, starts in parts
            for start in range(0, loop.size, steps)
        ]
    return parts
