"""The schedule of elementwise operators, for any shapes that broadcast. Its kernel side is pointwise.h."""

import math

import tensor_expr

from oplib.arrays import ELEMENTS
from oplib.broadcast import broadcast_space, share_among_stamps
from oplib.pointwise_knobs import PointwiseKnobs
from oplib.pointwise_phase import MOST_OPERANDS, set_up_phase
from oplib.pointwise_sweeps import cover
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


def schedule_pointwise(
    operator: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig, kernel_file: str, stages: list[Stage]
) -> None:
    """Runs `stages` in order. The node's attributes may set the knobs of pointwise_knobs.py."""
    result = operator.getNumOperands()
    check_stages(stages, result)
    knobs = PointwiseKnobs(operator)

    planes = planes_written(stages, operator.getResultInfo().getShape())
    space = broadcast_space(operator, stacked=any(stage.output is not None for stage in stages))
    tensors = [tensor.getTensorVar().Reshape([math.prod(tensor.getPaddedShape())]) for tensor in operator]
    plane_size = tensors[result].getShape()[0] // len(planes)
    partials: dict[int, tensor_expr.TensorExpr] = {}
    for number in range(len(stages)):
        if number not in planes:
            partial = tiling.create_l3_scratch(shape=[2 * plane_size], type=ELEMENTS["float"].carrier)
            partials[number] = partial

    # A stamp takes the same elements through all stages, so it reads only scratch that it wrote.
    for place, share in enumerate(share_among_stamps(space, len(tiling), knobs.stamps)):
        stamp = StampPlan(tiling, place, kernel_file, knobs)
        for number, stage in enumerate(stages):
            ddr = [tensors[index] for index in stage.inputs] + [partials[index] for index in stage.partials]
            target = partials.get(number, tensors[result])
            kinds = ["bfloat16"] * len(stage.inputs) + ["float"] * len(stage.partials)
            elements = [ELEMENTS[kind] for kind in [*kinds, "bfloat16" if number in planes else "float"]]
            # Scratch has the shape of a plane.
            stage_space = share.of_tensors(stage.inputs + [result] * (len(stage.partials) + 1))
            stage_space.offsets[-1] += planes.get(number, 0) * plane_size
            for sweep in cover(stage_space, elements, knobs):
                set_up_phase(stamp.new_phase(stage.function), sweep, [*ddr, target], knobs)
