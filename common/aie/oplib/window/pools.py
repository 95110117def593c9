"""Pools, with ONNX's settings. Their kernel side is pools.h."""

from oplib.sliding import Sliding
from oplib.step import Shape
from oplib.strided import ceil_div
from oplib.window import Window
from oplib.window_taps import Taps


class Pool(Window, Sliding):
    """Along the last axes, one for each extent of `kernel`."""

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        element: str = "bfloat16",
        kernel: list[int],
        strides: list[int] | None = None,
        dilations: list[int] | None = None,
        pads: list[int] | None = None,
        auto_pad: str = "NOTSET",
        ceil_mode: int = 0,
        count_include_pad: int = 0,
        storage_order: int = 0,
    ) -> None:
        Window.__init__(self, function, reads=reads, element=element)
        Sliding.__init__(self, kernel, strides, dilations, pads, auto_pad)
        self.ceil_mode = ceil_mode
        self.count_include_pad = count_include_pad
        self.storage_order = storage_order

    def outputs(self, axis: int, length: int) -> int:
        before, after = self.padding(axis, length)
        room, stride = before + length + after - self.span(axis), self.strides[axis]
        if not self.ceil_mode:
            # As ONNX's shape inference, which rounds towards zero when the window exceeds the axis.
            return 1 + (room // stride if room >= 0 else -(-room // stride))
        # A window may reach past the end, but not start there.
        steps = ceil_div(room, stride)
        return steps + (steps * stride < before + length)

    def result_shape(self, shapes: list[Shape]) -> Shape:
        shape = list(shapes[0])
        for axis in range(-len(self.kernel), 0):
            shape[axis] = self.outputs(axis, shape[axis])
        return shape

    def taps(self, source: Shape, result: Shape) -> dict[int, Taps]:
        return {
            axis: Taps(
                source[axis],
                result[axis],
                start=-self.padding(axis, source[axis])[0],
                stride=self.strides[axis],
                count=self.kernel[axis],
                dilation=self.dilations[axis],
            )
            for axis in range(-len(self.kernel), 0)
        }


class MaxPool(Pool):
    pass


class SumPool(Pool):
    pass


class AveragePool(Pool):
    def taps(self, source: Shape, result: Shape) -> dict[int, Taps]:
        taps = super().taps(source, result)
        for axis, along in taps.items():
            before, after = self.padding(axis, source[axis]) if self.count_include_pad else (0, 0)
            along.counted = range(-before, source[axis] + after)
        return taps
