"""The schedule of elementwise operators, for any shapes that broadcast. Its kernel side is pointwise.h."""

import math
from pathlib import Path

import tensor_expr

from oplib.broadcast import broadcast_space, share_among_stamps
from oplib.pointwise_phase import BF16, MOST_OPERANDS, set_up_phase
from oplib.pointwise_sweeps import cover


class Stage:
    """A kernel function and the one to four tensors that it reads.

    Its operands are the operator's `inputs`, as Narrow, then `partials`, the results of the earlier stages
    with those indices, as Wide. The last stage's result is the operator's; the others' are Wide.
    """

    def __init__(
        self, function: str, inputs: list[int] | None = None, partials: list[int] | None = None
    ) -> None:
        self.function = function
        self.inputs = inputs or []
        self.partials = partials or []


def check_stages(stages: list[Stage], input_count: int) -> None:
    for index, stage in enumerate(stages):
        if not 1 <= len(stage.inputs) + len(stage.partials) <= MOST_OPERANDS:
            raise ValueError(f"the stage {stage.function} must read 1 to {MOST_OPERANDS} tensors")
        if not all(0 <= tensor < input_count for tensor in stage.inputs):
            raise ValueError(f"the stage {stage.function} reads inputs {stage.inputs} of only {input_count}")
        if not all(0 <= partial < index for partial in stage.partials):
            raise ValueError(f"the stage {stage.function} can read only the results of earlier stages")


def schedule_pointwise(
    operator: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig, kernel_file: str, stages: list[Stage]
) -> None:
    """Runs `stages` in order. The attribute `tune_tile` sets the most values that a core does per call."""
    result = operator.getNumOperands()
    check_stages(stages, result)
    tuned_tile = operator.attributes.get("tune_tile")
    if tuned_tile is not None and (not isinstance(tuned_tile, int) or tuned_tile < 1):
        raise ValueError(f"tune_tile must be a positive integer, not {tuned_tile!r}")

    space = broadcast_space(operator)
    tensors = [tensor.getTensorVar().Reshape([math.prod(tensor.getPaddedShape())]) for tensor in operator]
    partials: list[tensor_expr.TensorExpr] = []
    for _ in stages[:-1]:
        partial = tiling.create_l3_scratch(shape=[2 * tensors[result].getShape()[0]], type=BF16)
        partials.append(partial)

    # A stamp takes the same elements through all stages, so it reads only scratch that it wrote.
    for stamp, share in zip(tiling, share_among_stamps(space, len(tiling)), strict=False):
        unused_phases = [stamp[0]]
        for stage, target in zip(stages, [*partials, tensors[result]], strict=True):
            ddr = [tensors[index] for index in stage.inputs] + [partials[index] for index in stage.partials]
            widths = (
                [1] * len(stage.inputs) + [2] * len(stage.partials) + [1 if target is tensors[result] else 2]
            )
            # Scratch has the result's shape.
            stage_space = share.of_tensors(stage.inputs + [result] * (len(stage.partials) + 1))
            for sweep in cover(stage_space, widths, tuned_tile):
                phase = unused_phases.pop() if unused_phases else stamp.create_phase()
                set_up_phase(phase, sweep, [*ddr, target])
                phase.set_kernel_function_name(stage.function)
                phase.set_kernel_impl(Path(kernel_file))
