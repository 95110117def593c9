"""One step of an operator: it reads a few tensors and gives one."""

from oplib.arrays import ELEMENTS, Array
from oplib.reorder import reorder
from oplib.stamp import StampPlan

Shape = list[int]


class Step:
    """`reads` numbers tensors: first the operator's inputs, then the steps' results.

    `function` is the kernel's, if the step has one, and `element` names the type of its result.
    """

    # False if it takes only shapes from its operands.
    needs_values = True
    # The positions of the operands of which it takes only the shape, beside others.
    shape_only: tuple[int, ...] = ()
    # True if it treats all axes alike, so that they may be merged.
    is_elementwise = False
    # True if its result is too large to copy, so that all steps read it where one of them wants it.
    is_read_in_place = False

    def __init__(self, function: str = "", *, reads: list[int], element: str = "bfloat16") -> None:
        self.function = function
        self.reads = reads
        self.element = ELEMENTS[element]
        # The tensors that it can copy as it reads them, for the one other step that needs them elsewhere.
        self.passes_on: list[int] = []

    def result_shape(self, shapes: list[Shape]) -> Shape:
        raise NotImplementedError

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        """If any slice of the result along `axis` needs only the same slice of each operand: their axes.

        Axes count from the end. An operand that is needed whole has None.
        """
        return None

    def takes_groups(self, axis: int) -> bool:
        """Whether the step stays the same if `axis`, counted from the end, becomes two in every tensor."""
        return self.is_elementwise

    def operand_targets(self, target: Array, shapes: list[Shape]) -> list[Array | None]:
        """Where the operands would have to lie for the result to be at `target` with no work."""
        return [None] * len(shapes)

    def operand_scratch(self, stamp: StampPlan, shapes: list[Shape]) -> list[Array | None]:
        """Scratch of the step's own making, from which it could read operands with no copy."""
        return [None] * len(shapes)

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        """Adds the phases, and returns where the result is. Using `target` spares a copy.

        `shape` is the result's. On one of several stamps, it and the operands are slices.
        """
        raise NotImplementedError

    def run_passing_on(
        self,
        stamp: StampPlan,
        operands: list[Array],
        shape: Shape,
        target: Array | None,
        places: list[Array | None],
    ) -> tuple[Array, bool]:
        """`run`, and whether it has also copied the tensors of `passes_on` to these places."""
        return self.run(stamp, operands, shape, target), False


def broadcast_axes(axis: int, shapes: list[Shape]) -> list[int | None]:
    """Step.operand_axes for operands that broadcast."""
    return [axis if -axis <= len(shape) and shape[axis] > 1 else None for shape in shapes]


def readable(stamp: StampPlan, array: Array, axis: int | None, spreads: bool = False) -> Array:
    """The array, or a copy if a DMA cannot read runs along `axis`. `spreads` undoes a broadcast."""
    repeats = spreads and axis is not None and array.shape[axis] > 1 and not array.strides[axis]
    if array.can_read(axis) and not repeats:
        return array
    distinct = array if repeats else array.without_repeats()
    copy = stamp.scratch(distinct.shape, array.element, axis)
    reorder(stamp, distinct, copy)
    return copy.broadcast_to(array.shape)
