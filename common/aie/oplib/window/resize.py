"""ONNX's Resize. Its kernel side is resize.h.

Which line is the nearest, or outside the image, hangs on the last bit of a coordinate. So those are worked
out in float32, step by step as ONNX Runtime does.
"""

import math
import struct
from collections.abc import Callable

from oplib.step import Shape
from oplib.strided import float_bits
from oplib.window import Window
from oplib.window_order import LAST_AXIS_FIRST, ROW_MAJOR
from oplib.window_taps import ANY_INDEX, EDGE_BORDER, SKIP_BORDER, Taps, fill_words
from oplib.window_tiles import SEPARABLE

CROPPING = "tf_crop_and_resize"

# What a fine kernel divides by the total weight, as resize.h numbers it, and the setting that says so.
OF_SUM, ANTIALIASED, OF_WEIGHTS, OF_PRODUCTS = range(4)
NORMALIZATION_SETTING = 3


def nearest_float32(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


class Coordinates:
    """Where each output of one axis lies in the source."""

    def __init__(self, mode: str, length: int, outputs: int, scale: float, roi: tuple[float, float]) -> None:
        self.mode = mode
        self.length = length
        self.outputs = outputs
        self.scale = scale
        self.roi = roi

    def symmetric_offset(self) -> float:
        share = nearest_float32(self.outputs / nearest_float32(self.scale * self.length))
        return nearest_float32(self.length / 2 * nearest_float32(1 - share))

    def at(self, output: int, rounded: Callable[[float], float] = nearest_float32) -> float:
        last, steps = self.length - 1, self.outputs - 1
        if self.mode == "asymmetric":
            return rounded(output / self.scale)
        if self.mode == "align_corners":
            return rounded(rounded(output * last) / steps) if steps else 0
        if self.mode == CROPPING:
            start, end = self.roi
            if not steps:
                return rounded(0.5 * rounded(start + end) * last)
            travelled = rounded(rounded(rounded(output * rounded(end - start)) * last) / steps)
            return rounded(rounded(start * last) + travelled)
        if self.mode == "half_pixel_symmetric":
            return rounded(self.symmetric_offset() + (output + 0.5) / self.scale - 0.5)
        if self.mode == "pytorch_half_pixel" and not steps:
            return 0
        centre = rounded((output + 0.5) / self.scale)
        return centre if self.mode == "tf_half_pixel_for_nn" else rounded(centre - 0.5)

    def float_steps(self) -> list[float]:
        """The same as resize_coordinates.h takes it: (output + centre) * span * length / divisor + start."""
        last, steps = self.length - 1, self.outputs - 1
        if self.mode == "half_pixel_symmetric":
            return [0.5, 1, 1, self.scale, self.symmetric_offset()]
        if self.mode in ("align_corners", CROPPING):
            span = self.roi[1] - self.roi[0] if self.mode == CROPPING else 1
            return [0, span, last, max(1, steps), self.at(0)]
        if self.mode == "asymmetric" or not steps:
            return [0, 1, 1, self.scale, self.at(0)]
        return [0.5, 1, 1, self.scale, 0 if self.mode == "tf_half_pixel_for_nn" else -0.5]

    def taps(self, count: int) -> Taps:
        """With as many on each side of an output's position. One tap is for `indices` to place."""
        start = self.at(0, float)
        stride = (self.at(self.outputs - 1, float) - start) / max(1, self.outputs - 1)
        first_tap = (self.length - 1 - start if stride < 0 else start) - (count - 1) // 2
        taps = Taps(self.length, self.outputs, start=first_tap, stride=abs(stride), count=count)
        taps.is_mirrored = stride < 0
        taps.border = EDGE_BORDER
        if self.mode == CROPPING:
            inside = [output for output in range(self.outputs) if 0 <= self.at(output) <= self.length - 1]
            taps.computed = range(inside[0], inside[-1] + 1) if inside else range(0)
        return taps


class Resize(Window):
    """`axes` count from the end, and have `scales` or else `sizes`. The rest are ONNX's attributes."""

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        element: str = "bfloat16",
        axes: list[int],
        scales: list[float] | None = None,
        sizes: list[int] | None = None,
        coordinates: str,
        roi: list[float] | None = None,
        extrapolation: float = 0,
        aspect_ratio: str = "stretch",
        mode: str,
        cubic_coefficient: float = 0,
        antialias: int = 0,
        exclude_outside: int = 0,
        order: str = "",
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.axes = axes
        self.scales = [nearest_float32(scale) for scale in scales or []]
        self.sizes = sizes or []
        self.coordinates = coordinates
        self.roi = [nearest_float32(bound) for bound in roi or [0] * len(axes) + [1] * len(axes)]
        self.extrapolation = extrapolation
        self.aspect_ratio = aspect_ratio
        self.mode = mode
        self.cubic_coefficient = cubic_coefficient
        self.antialias = antialias
        self.exclude_outside = exclude_outside
        self.order = order

    def taps_at(self, coordinates: Coordinates) -> Taps:
        raise NotImplementedError

    def scales_for(self, source: Shape, sizes: list[int]) -> list[float]:
        if self.scales:
            return self.scales
        ratios = [nearest_float32(size / source[axis]) for axis, size in zip(self.axes, sizes, strict=True)]
        if self.aspect_ratio == "stretch":
            return ratios
        return [min(ratios) if self.aspect_ratio == "not_larger" else max(ratios)] * len(ratios)

    def result_shape(self, shapes: list[Shape]) -> Shape:
        shape = list(shapes[0])
        for place, (axis, scale) in enumerate(
            zip(self.axes, self.scales_for(shape, self.sizes), strict=True)
        ):
            exact = nearest_float32(scale * shape[axis])
            stretched = self.sizes[place] if self.sizes else int(exact)
            shape[axis] = stretched if self.scales or self.aspect_ratio == "stretch" else int(exact + 0.5)
        return shape

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        sets_the_scale = self.aspect_ratio != "stretch" and axis in self.axes
        return None if sets_the_scale else super().operand_axes(axis, shapes, result)

    def fill_bits(self) -> int:
        return fill_words(self.extrapolation)

    def taps(self, source: Shape, result: Shape) -> dict[int, Taps]:
        sizes = [result[axis] for axis in self.axes] if self.aspect_ratio == "stretch" else self.sizes
        rois = zip(self.roi, self.roi[len(self.axes) :], strict=False)
        taps = {}
        for axis, scale, roi in zip(self.axes, self.scales_for(source, sizes), rois, strict=True):
            coordinates = Coordinates(self.coordinates, source[axis], result[axis], scale, roi)
            if scale != 1 and source != result:
                taps[axis] = self.taps_at(coordinates)
        return taps


class ResizeNearest(Resize):
    """`mode` is ONNX's nearest_mode, or "legacy" for the opsets that had none."""

    copies = True

    def taps_at(self, coordinates: Coordinates) -> Taps:
        taps = coordinates.taps(1)
        rounds_up = self.mode == "ceil" or (self.mode == "legacy" and coordinates.scale < 1)
        shift = {"round_prefer_floor": -0.5, "round_prefer_ceil": 0.5}.get(self.mode, 0)
        whole = math.ceil if rounds_up or shift < 0 else math.floor
        indices = [whole(coordinates.at(output) + shift) for output in range(coordinates.outputs)]
        taps.indices = [taps.length - 1 - index for index in indices] if taps.is_mirrored else indices
        return taps


class Interpolate(Resize):
    """`mode` is "linear" or "cubic".

    With an `order`, "row_major" or "last_axis_first", a fine kernel rounds as ONNX Runtime does.
    """

    def tap_order(self, source: Shape) -> int:
        return {"": SEPARABLE, "row_major": ROW_MAJOR, "last_axis_first": LAST_AXIS_FIRST}[self.order]

    def taps(self, source: Shape, result: Shape) -> dict[int, Taps]:
        taps = super().taps(source, result)
        if -2 in taps and self.exclude_outside and not self.antialias:
            taps[-2].settings[NORMALIZATION_SETTING] = OF_PRODUCTS
        if self.order != "row_major" or not taps:
            return taps
        # ONNX Runtime interpolates along all these axes, which changes how their last lines round.
        channels_last = len(source) == 4 and -3 in taps
        axes = {-3, -2} if channels_last else set(range(-3 if len(source) % 2 else -2, 0))
        for axis in axes - set(taps) if len(source) > 1 and axes >= set(taps) else ():
            taps[axis] = self.taps_at(Coordinates("asymmetric", source[axis], source[axis], 1, (0, 1)))
        return taps

    def taps_at(self, coordinates: Coordinates) -> Taps:
        is_cubic = self.mode == "cubic"
        stretch = min(coordinates.scale, 1) if self.antialias else 1
        taps = coordinates.taps(2 * math.ceil((2 if is_cubic else 1) / stretch))
        # Rounded several times, a float32 coordinate can end up on the other side of a line.
        taps.slack = int(self.order == "row_major" and coordinates.mode in ("align_corners", CROPPING))
        normalization = ANTIALIASED if self.antialias else OF_WEIGHTS if self.exclude_outside else OF_SUM
        taps.settings = [int(is_cubic), float_bits(stretch), float_bits(self.cubic_coefficient)]
        taps.settings += [normalization, taps.length - 1, int(taps.is_mirrored)]
        taps.settings.append(int(coordinates.mode == "half_pixel_symmetric"))
        taps.settings += map(float_bits, coordinates.float_steps())
        if self.exclude_outside:
            taps.border, taps.counted = SKIP_BORDER, range(coordinates.length)
        elif stretch < 1:
            taps.counted = ANY_INDEX
        return taps
