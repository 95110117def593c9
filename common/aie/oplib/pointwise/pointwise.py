"""Operators that are only Pointwise steps on bfloat16, written as stages. The kernel side is pointwise.h."""

import tensor_expr

from oplib.arrays import Array, Storage, operand_storage
from oplib.broadcast import Space, broadcast_space, share_among_stamps
from oplib.pointwise_knobs import PointwiseKnobs
from oplib.pointwise_phase import MOST_OPERANDS
from oplib.pointwise_step import Pointwise
from oplib.stamp import StampPlan


class Stage:
    """A kernel function and the one to four tensors that it reads.

    Its operands are the operator's `inputs`, as Narrow, then `partials`, the results of the earlier stages
    with those indices, as Wide. The last stage's result is the operator's; the others' are Wide.

    An operator with K outputs has the result [K, ...S]. There, a stage with `output=k` writes plane k, as
    Narrow, and those without are the Wide ones.
    """

    def __init__(
        self,
        function: str,
        inputs: list[int] | None = None,
        partials: list[int] | None = None,
        output: int | None = None,
    ) -> None:
        self.function = function
        self.inputs = inputs or []
        self.partials = partials or []
        self.output = output


def check_stages(stages: list[Stage], input_count: int) -> None:
    for index, stage in enumerate(stages):
        if not 1 <= len(stage.inputs) + len(stage.partials) <= MOST_OPERANDS:
            raise ValueError(f"the stage {stage.function} must read 1 to {MOST_OPERANDS} tensors")
        if not all(0 <= tensor < input_count for tensor in stage.inputs):
            raise ValueError(f"the stage {stage.function} reads inputs {stage.inputs} of only {input_count}")
        if not all(0 <= partial < index and stages[partial].output is None for partial in stage.partials):
            raise ValueError(f"the stage {stage.function} can read only the Wide results of earlier stages")


def planes_written(stages: list[Stage], result_shape: list[int]) -> dict[int, int]:
    """For the index of each stage that writes to the result, the plane that it writes."""
    planes = {index: stage.output for index, stage in enumerate(stages) if stage.output is not None}
    if not planes:
        return {len(stages) - 1: 0}
    if len(result_shape) < 2 or sorted(planes.values()) != list(range(result_shape[0])):
        raise ValueError(
            f"the stages write the outputs {sorted(planes.values())}, and the result {result_shape} is not "
            "their stack: give each output one stage, and set `packing: stack` in op.yaml"
        )
    return planes


def array_in(space: Space, tensor: int, storage: Storage, start: int = 0) -> Array:
    """A tensor's part of the space. Its rows are whole words, so a Pointwise step never has to copy it."""
    strides = [axis.strides[tensor] for axis in space.axes]
    return Array(storage, [axis.size for axis in space.axes], strides, start + space.offsets[tensor])


def schedule_pointwise(
    operator: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig, kernel_file: str, stages: list[Stage]
) -> None:
    """Runs `stages` in order. The node's attributes may set the knobs of pointwise_knobs.py."""
    result = operator.getNumOperands()
    check_stages(stages, result)
    knobs = PointwiseKnobs(operator)

    planes = planes_written(stages, operator.getResultInfo().getShape())
    space = broadcast_space(operator, stacked=any(stage.output is not None for stage in stages))
    storages = [operand_storage(tensor) for tensor in operator]
    plane_size = storages[result].flat.getShape()[0] // len(planes)
    steps: list[Pointwise] = []
    for number, stage in enumerate(stages):
        reads = stage.inputs + [result + partial for partial in stage.partials]
        steps.append(
            Pointwise(stage.function, reads=reads, element="bfloat16" if number in planes else "float")
        )
    partials = {
        number: Storage(
            tiling.create_l3_scratch(shape=[2 * plane_size], type=step.element.carrier),
            step.element,
            plane_size,
        )
        for number, step in enumerate(steps)
        if number not in planes
    }

    # A stamp takes the same elements through all stages, so it reads only scratch that it wrote.
    for place, share in enumerate(share_among_stamps(space, len(tiling), knobs.stamps)):
        stamp = StampPlan(tiling, place, kernel_file, knobs)
        arrays = [array_in(share, tensor, storages[tensor]) for tensor in range(result)]
        for number, step in enumerate(steps):
            # Scratch has the shape of a plane.
            storage = partials.get(number, storages[result])
            target = array_in(share, result, storage, planes.get(number, 0) * plane_size)
            arrays.append(step.run(stamp, [arrays[tensor] for tensor in step.reads], target.shape, target))
