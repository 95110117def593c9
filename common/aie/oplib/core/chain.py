"""Runs an operator's steps as phases, joined by DDR scratch, on as many stamps as help."""

import math
from collections.abc import Sequence

import tensor_expr

from oplib.arrays import Array, broadcasts_to, operand_arrays
from oplib.broadcast import coalesced
from oplib.cores import LANES
from oplib.layouts import declared_layouts, laid_out
from oplib.pointwise_knobs import PointwiseKnobs
from oplib.reorder import reorder
from oplib.stack import Stack, plane_of
from oplib.stamp import StampPlan
from oplib.step import Shape, Step
from oplib.strided import ceil_div, round_up

LEAST_STAMP_ELEMENTS = 16384  # With less to do, a stamp's start-up outweighs its work.

# For each tensor, the axis along which the stamps share it, counted from the end; None if each needs it all.
Sharing = list[int | None]


def shapes_of_tensors(inputs: list[Array], steps: Sequence[Step]) -> list[Shape]:
    shapes = [array.shape for array in inputs]
    for step in steps:
        if not all(0 <= tensor < len(shapes) for tensor in step.reads):
            raise ValueError(
                f"a step reads the tensors {step.reads}, where only {len(shapes)} come before it"
            )
        shapes.append(step.result_shape([shapes[tensor] for tensor in step.reads]))
    return shapes


def numbered(steps: Sequence[Step], shapes: list[Shape]) -> list[tuple[int, Step]]:
    """Each step with the number of its result."""
    return list(enumerate(steps, start=len(shapes) - len(steps)))


def sharing_along(axis: int, steps: Sequence[Step], shapes: list[Shape]) -> Sharing | None:
    """None unless each slice of the result along `axis` can be computed on its own."""
    axes: dict[int, int | None] = {len(shapes) - 1: axis}
    for result, step in reversed(numbered(steps, shapes)):
        needed: Sharing | None = [None] * len(step.reads)
        if (shared := axes.get(result)) is not None:
            needed = step.operand_axes(shared, [shapes[tensor] for tensor in step.reads], shapes[result])
        if needed is None:
            return None
        for position, (tensor, operand_axis) in enumerate(zip(step.reads, needed, strict=True)):
            needs_values = step.needs_values and position not in step.shape_only
            if needs_values and axes.setdefault(tensor, operand_axis) != operand_axis:
                return None
    return [axes.get(tensor) for tensor in range(len(shapes))]


def best_sharing(
    steps: Sequence[Step], shapes: list[Shape], result: Array, stamps: int
) -> tuple[Sharing, int, int]:
    """The sharing that leaves the busiest stamp the least, the length of its axis, and one stamp's part."""
    choices: list[tuple[Sharing, int, int]] = [([None] * len(shapes), 1, 1)]
    for axis in range(-len(shapes[-1]), 0):
        length = shapes[-1][axis]
        if stamps > 1 and length > 1 and (sharing := sharing_along(axis, steps, shapes)):
            # Stamps share a row in whole vectors.
            part = round_up(
                ceil_div(length, stamps), LANES if -1 in sharing or result.strides[axis] == 1 else 1
            )
            choices.append((sharing, length, min(part, length)))
    return min(choices, key=lambda choice: choice[2] / choice[1])


def wanted_places(
    stamp: StampPlan, steps: Sequence[Step], shapes: list[Shape], result: Array
) -> dict[int, Array]:
    """Where tensors should be written, so that the steps which read them need no copy."""
    reads = [tensor for step in steps for tensor in step.reads if tensor not in step.passes_on]
    in_place = {number for number, step in numbered(steps, shapes) if step.is_read_in_place}
    places = {len(shapes) - 1: result}
    for number, step in reversed(numbered(steps, shapes)):
        operands = [shapes[tensor] for tensor in step.reads]
        targets = step.operand_scratch(stamp, operands)
        if number in places and not any(targets):
            targets = step.operand_targets(places[number], operands)
        for tensor, target in zip(step.reads, targets, strict=True):
            if target and (reads.count(tensor) == 1 or tensor in in_place):
                places[tensor] = target
    return places


def run_steps(
    stamp: StampPlan, steps: Sequence[Step], shapes: list[Shape], inputs: list[Array], result: Array
) -> None:
    stamp.result = result.storage
    places = wanted_places(stamp, steps, shapes, result)
    arrays = list(inputs)
    for number, step in numbered(steps, shapes):
        operands = [arrays[tensor] for tensor in step.reads]
        shape = shapes[number]
        if not all(shape):
            # A slice may leave nothing, and a Concat then goes without it.
            arrays.append(Array(result.storage, shape, [0] * len(shape)))
            continue
        wanted = [places.get(tensor) for tensor in step.passes_on]
        array, has_copied = step.run_passing_on(stamp, operands, shape, places.get(number), wanted)
        arrays.append(array)
        for tensor in step.passes_on if has_copied else []:
            arrays[tensor] = places[tensor]
    # A view of an input, or a result that had to go to scratch.
    if not arrays[-1].is_same(result):
        reorder(stamp, arrays[-1], result)


def check_result(steps: Sequence[Step], given: Shape, result: Shape) -> None:
    is_elementwise = all(step.is_elementwise for step in steps)
    stacks = [step for step in steps if isinstance(step, Stack)]
    if stacks and not (is_elementwise and stacks == [steps[-1]]):
        raise ValueError("a Stack must be the last step, and follow only Pointwise steps")
    # Elementwise steps also fill a result to which theirs broadcasts.
    kept = 1 if stacks else 0
    fills = is_elementwise and given[:kept] == result[:kept] and broadcasts_to(given[kept:], result[kept:])
    if given != result and not fills:
        raise ValueError(f"the steps give the shape {given}, but the node's result is {result}")


def with_merged_axes(steps: Sequence[Step], inputs: list[Array], result: Array) -> tuple[list[Array], Array]:
    """The operands of an elementwise chain in fewer, longer axes, which fill vectors and stamps better."""
    plane = plane_of(result, 0) if isinstance(steps[-1], Stack) else result
    used = {tensor: inputs[tensor] for step in steps for tensor in step.reads if tensor < len(inputs)}
    if not all(plane.shape) or not all(
        array.element.size == result.element.size and broadcasts_to(array.shape, plane.shape)
        for array in used.values()
    ):
        return inputs, result
    *merged, merged_plane = coalesced([*used.values(), plane], plane.shape)
    used = {tensor: array.without_repeats() for tensor, array in zip(used, merged, strict=True)}
    kept = len(result.shape) - len(plane.shape)
    shape, strides = result.shape[:kept] + merged_plane.shape, result.strides[:kept] + merged_plane.strides
    return [used.get(tensor, array) for tensor, array in enumerate(inputs)], Array(
        result.storage, shape, strides
    )


def schedule_chain(
    operator: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig, kernel_file: str, steps: Sequence[Step]
) -> None:
    """Runs `steps` in order. The last one's result is the operator's."""
    knobs = PointwiseKnobs(operator)
    *inputs, result = operand_arrays(operator)
    check_result(steps, shapes_of_tensors(inputs, steps)[-1], result.shape)
    if any(layouts := declared_layouts(operator)):
        *inputs, result = laid_out(steps, [*inputs, result], layouts)
    if all(step.is_elementwise for step in steps):
        inputs, result = with_merged_axes(steps, inputs, result)
    shapes = [*shapes_of_tensors(inputs, steps)[:-1], result.shape]

    worthwhile = max(map(math.prod, shapes)) // LEAST_STAMP_ELEMENTS
    sharing, length, part = best_sharing(steps, shapes, result, min(len(tiling), knobs.stamps or worthwhile))
    stamps = []
    for index, start in enumerate(range(0, length, part)):
        count = min(part, length - start)
        own_shapes = [list(shape) for shape in shapes]
        for shape, axis in zip(own_shapes, sharing, strict=True):
            if axis is not None:
                shape[axis] = count
        *own_inputs, own_result = (
            array if axis is None else array.sliced(axis, start, count)
            for array, axis in zip([*inputs, result], [*sharing[: len(inputs)], sharing[-1]], strict=True)
        )
        stamps.append(StampPlan(tiling, index, kernel_file, knobs))
        run_steps(stamps[-1], steps, own_shapes, own_inputs, own_result)
    for stamp in stamps:
        for drain in stamp.drains:
            drain()
