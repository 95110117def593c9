"""ONNX's Pad. Its kernel side is pad.h."""

from oplib.arrays import Array
from oplib.stamp import StampPlan
from oplib.step import Shape
from oplib.window import Window
from oplib.window_taps import EDGE_BORDER, REFLECT_BORDER, SKIP_BORDER, WRAP_BORDER, Taps, fill_words

PAD_BORDERS = {"constant": SKIP_BORDER, "edge": EDGE_BORDER, "reflect": REFLECT_BORDER, "wrap": WRAP_BORDER}


class Pad(Window):
    """`axes` count from the end. A negative pad cuts, before anything is added."""

    copies = True

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        element: str = "bfloat16",
        axes: list[int],
        pads: list[int],
        mode: str,
        value: float = 0,
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.pads = dict(zip(axes, zip(pads, pads[len(axes) :], strict=False), strict=True))
        self.border = PAD_BORDERS[mode]
        self.value = value

    def result_shape(self, shapes: list[Shape]) -> Shape:
        shape = list(shapes[0])
        for axis, pads in self.pads.items():
            shape[axis] += sum(pads)
        return shape

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return None if any(self.pads.get(axis, ())) else [axis, *[None] * (len(shapes) - 1)]

    def fill_bits(self) -> int:
        return fill_words(self.value)

    def taps(self, source: Shape, result: Shape) -> dict[int, Taps]:
        taps = {}
        for axis, (before, after) in self.pads.items():
            cut, added = max(0, -before), max(0, before)
            kept = source[axis] - cut - max(0, -after)
            if self.border == SKIP_BORDER:
                taps[axis] = Taps(source[axis], result[axis], start=-before)
                taps[axis].computed = range(added, added + kept)
            else:
                taps[axis] = Taps(source[axis], result[axis], start=-added)
                taps[axis].border = self.border if source[axis] > 1 else EDGE_BORDER
        return taps

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        source, *fill = operands
        # The other modes must not find what is cut.
        for axis, (before, after) in self.pads.items() if self.border != SKIP_BORDER else ():
            kept = source.shape[axis] + min(0, before) + min(0, after)
            if kept < 1:
                raise ValueError(f"the pads {before} and {after} leave nothing of axis {axis} to repeat")
            source = source.sliced(axis, max(0, -before), kept)
        return super().run(stamp, [source, *fill], shape, target)
