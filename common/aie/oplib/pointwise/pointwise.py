"""Stages: a shorter way to write a chain of Pointwise steps on bfloat16. The kernel side is pointwise.h."""

import tensor_expr

from oplib.arrays import Array
from oplib.chain import schedule_chain
from oplib.pointwise_phase import MOST_OPERANDS
from oplib.pointwise_step import Pointwise
from oplib.stack import Stack
from oplib.step import Step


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


class PointwiseAlongRows(Pointwise):
    """Needs no copy of a dense operand, as a kernel file of stages has no function that makes one."""

    def vector_axis(self, operands: list[Array], target: Array | None) -> int | None:
        shape = operands[0].shape
        return len(shape) - 1 if shape and shape[-1] > 1 else None


def output_stages(stages: list[Stage], result_shape: list[int]) -> list[int]:
    """The index of the stage that writes each plane of a stacked result. Empty if it is not stacked."""
    written = sorted((stage.output, index) for index, stage in enumerate(stages) if stage.output is not None)
    planes = [plane for plane, _ in written]
    if planes and (len(result_shape) < 2 or planes != list(range(result_shape[0]))):
        raise ValueError(
            f"the stages write the outputs {planes}, and the result {result_shape} is not "
            "their stack: give each output one stage, and set `packing: stack` in op.yaml"
        )
    return [index for _, index in written]


def schedule_pointwise(
    operator: tensor_expr.OperatorInfo, tiling: tensor_expr.AieConfig, kernel_file: str, stages: list[Stage]
) -> None:
    """Runs `stages` in order. The node's attributes may set the knobs of pointwise_knobs.py."""
    for tensor in operator:
        if tensor.getDType() != tensor_expr.OperandType.BFloat16:
            raise ValueError(f"tensors must be bfloat16, or float32 converted to it, not {tensor.getDType()}")
    first = operator.getNumOperands()
    check_stages(stages, first)
    stacked = output_stages(stages, operator.getResultInfo().getShape())

    steps: list[Step] = [
        PointwiseAlongRows(
            stage.function,
            reads=stage.inputs + [first + partial for partial in stage.partials],
            element="bfloat16" if index in (stacked or [len(stages) - 1]) else "float",
        )
        for index, stage in enumerate(stages)
    ]
    if stacked:
        steps.append(Stack(reads=[first + index for index in stacked]))
    schedule_chain(operator, tiling, kernel_file, steps)
