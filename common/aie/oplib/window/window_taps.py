"""Which source lines the outputs along one axis combine. Its kernel side is window_taps.h."""

import math

from oplib.strided import float_bits

# Positions are fixed-point numbers.
POSITION_BITS = 32
POSITION_ONE = 1 << POSITION_BITS

# What a tap outside the source reads, as the kernel numbers it.
SKIP_BORDER, EDGE_BORDER, REFLECT_BORDER, WRAP_BORDER = range(4)
ANY_INDEX = range(-(1 << 30), 1 << 30)
MOST_SETTINGS = 12
LARGEST_BFLOAT = 255 * 2.0**120


class Ramp:
    """The first tap of each output `o` in `outputs` is at the whole part of origin + o * slope."""

    def __init__(self, outputs: range, origin: int, slope: int) -> None:
        self.outputs = outputs
        self.origin = origin
        self.slope = slope

    def index(self, output: int) -> int:
        return (self.origin + output * self.slope) >> POSITION_BITS


class Taps:
    """Each of `outputs` combines `count` of the source's `length` lines, `dilation` apart."""

    def __init__(
        self,
        length: int,
        outputs: int,
        *,
        start: float = 0,
        stride: float = 1,
        count: int = 1,
        dilation: int = 1,
    ) -> None:
        self.length = length
        self.outputs = outputs
        self.ramp = Ramp(range(outputs), round(start * POSITION_ONE), round(stride * POSITION_ONE))
        self.count = count
        self.dilation = dilation
        self.border = SKIP_BORDER
        # The outputs that are not filled with a constant.
        self.computed = range(outputs)
        # If set, an output is divided by the total weight of its taps at these indices.
        self.counted: range | None = None
        # Each output's first tap, where no single ramp is known to give them.
        self.indices: list[int] | None = None
        # Whether all this is of the source backwards, since a DMA's windows can only advance.
        self.is_mirrored = False
        # How many lines the kernel may place its taps before or after those of the ramp.
        self.slack = 0
        # Words for the kernel's way to combine taps.
        self.settings = [0]

    def is_identity(self) -> bool:
        in_place = (self.ramp.origin, self.ramp.slope, self.indices) == (0, POSITION_ONE, None)
        return (
            in_place
            and not self.is_mirrored
            and self.count == 1
            and self.length == self.outputs == len(self.computed)
        )

    def ramps(self, unit: int) -> list[Ramp] | None:
        """As few as give every first tap, each starting at a multiple of `unit`, if that can be."""
        if self.indices is None:
            return [self.ramp]
        ramps: list[Ramp] = []
        start = 0
        while start < self.outputs:
            end = self.ramp_end(self.indices, start)
            end -= 0 if end == self.outputs else end % unit
            if end == start:
                return None
            origin = max(self.indices[at] * POSITION_ONE - at * self.ramp.slope for at in range(start, end))
            ramps.append(Ramp(range(start, end), origin, self.ramp.slope))
            start = end
        return ramps

    def ramp_end(self, indices: list[int], start: int) -> int:
        """The first output that no origin serves together with all from `start` on."""
        lowest, highest = math.inf, -math.inf
        for output in range(start, self.outputs):
            least_origin = indices[output] * POSITION_ONE - output * self.ramp.slope
            lowest, highest = min(lowest, least_origin), max(highest, least_origin)
            if highest - lowest >= POSITION_ONE:
                return output
        return self.outputs

    def reach(self, ramp: Ramp, outputs: range, taps: int) -> tuple[int, int]:
        """The lowest and the highest index of the first `taps` taps, as if there were no border."""
        return ramp.index(outputs[0]), ramp.index(outputs[-1]) + (taps - 1) * self.dilation

    def needed(self, ramp: Ramp, outputs: range) -> tuple[int, int]:
        """The lowest and the highest source line that the outputs read."""
        low, high = self.reach(ramp, outputs, self.count)
        low, high = low - self.slack, high + self.slack
        if self.border in (REFLECT_BORDER, WRAP_BORDER) and not 0 <= low <= high < self.length:
            period = self.length if self.border == WRAP_BORDER else 2 * (self.length - 1)
            phases = [index % period for index in range(low, high + 1)]
            lines = [phase if phase < self.length else period - phase for phase in phases]
            return min(lines), max(lines)
        return min(max(low, 0), self.length - 1), min(max(high, 0), self.length - 1)

    def params(self, ramp: Ramp, outputs: int, window: int, taps_per_step: int) -> list[int]:
        """As window_taps.h reads them, for tiles of these sizes."""
        # A step's window may not hold the edge, so streamed taps find its copies in the source's margins.
        has_margins = taps_per_step < self.count and self.border == EDGE_BORDER
        ranges = [ANY_INDEX if has_margins else range(self.length), self.counted or ANY_INDEX, self.computed]
        return [
            *(outputs, window, self.count, taps_per_step, self.dilation),
            *(ramp.origin, ramp.origin >> POSITION_BITS, ramp.slope, ramp.slope >> POSITION_BITS),
            self.border,
            *(bound for each in ranges for bound in (each.start, each.stop)),
            int(self.counted is not None),
            *self.settings,
            *[0] * (MOST_SETTINGS - len(self.settings)),
        ]


def fill_words(value: float) -> int:
    """An int as it is, and a float as fp32. A finite one stays so in bfloat16, as every constant does."""
    if isinstance(value, int):
        return value
    return float_bits(
        math.copysign(min(abs(value), LARGEST_BFLOAT), value) if math.isfinite(value) else value
    )
