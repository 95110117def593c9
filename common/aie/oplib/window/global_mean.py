"""The mean over whole axes, rounded as the global pool of ONNX Runtime's MLAS library does it on x86-64.

Value i goes to the running sum i % 4. Those are added as (0 + 2) + (1 + 3), and what fills no vector follows.
"""

import math

from oplib.arrays import ELEMENTS, Array
from oplib.reorder import reorder
from oplib.stamp import StampPlan
from oplib.strided import float_bits
from oplib.views import regrouped
from oplib.window import Window, WindowPasses
from oplib.window_taps import Taps

MLAS_LANES = 4


def global_mean(stamp: StampPlan, step: Window, source: Array, axes: int) -> Array:
    """Over the last `axes`, with the kernel of an average pool."""
    batch, count = source.shape[:-axes], math.prod(source.shape[-axes:])
    values = regrouped(stamp, source, [*batch, count], None)
    vectors, rest = divmod(count, MLAS_LANES)
    between = ELEMENTS["float"]

    def partial_sums(array: Array, taps: Taps, target: Array | None = None) -> Array:
        passes = WindowPasses(stamp, step, array, [], {-1: taps}, is_first=array is values, is_last=False)
        sums = passes.run(between, target)
        if target and not sums.is_same(target):
            reorder(stamp, sums, target)
        return sums

    terms = values
    if vectors:
        terms = stamp.scratch([*batch, 2 + rest], between, len(batch))
        lanes = partial_sums(values, Taps(count, MLAS_LANES, count=vectors, dilation=MLAS_LANES))
        partial_sums(lanes, Taps(MLAS_LANES, 2, count=2, dilation=2), terms.sliced(-1, 0, 2))
        if rest:
            partial_sums(values, Taps(count, rest, start=count - rest), terms.sliced(-1, 2, rest))

    total = Taps(terms.shape[-1], 1, count=terms.shape[-1])
    total.counted, total.settings = range(total.count), [float_bits(count - total.count)]
    means = WindowPasses(stamp, step, terms, [], {-1: total}, is_first=terms is values).run(
        step.element, None
    )
    return regrouped(stamp, means, batch + [1] * axes, None)
