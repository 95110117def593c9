"""A convolution whose windows tile the image, as a matmul. The kernel side is patch_convolution.h."""

import math

from oplib.arrays import Array, Element, Storage
from oplib.convolution import Convolution
from oplib.matmul import Matmul
from oplib.stamp import StampPlan
from oplib.step import Shape
from oplib.views import regrouped


def as_elements(array: Array, element: Element) -> Array:
    """The same bytes as values of another size, of which the rows are a whole number."""

    def scaled(count: int) -> int:
        return count * array.element.size // element.size

    storage = Storage(array.storage.flat, element, scaled(array.storage.pitch))
    shape = [*array.shape[:-1], scaled(array.shape[-1])]
    return Array(storage, shape, [*map(scaled, array.strides[:-1]), 1], scaled(array.offset))


class PatchConvolution(Convolution):
    """One of floats in one group, whose strides are its kernel, without pads or dilations."""

    def patches(self, stamp: StampPlan, source: Array, counts: Shape) -> Array:
        """[image, patch, depth], which takes a copy unless the source lies so."""
        (images, channels, *_), (image_stride, channel_stride, *strides) = source.shape, source.strides
        steps = [taps * stride for taps, stride in zip(self.kernel, strides, strict=True)]
        view = Array(
            source.storage,
            [images, *counts, channels, *self.kernel],
            [image_stride, *steps, channel_stride, *strides],
            source.offset,
        )
        rows, word = [images, math.prod(counts), channels * math.prod(self.kernel)], source.element.per_word
        if self.kernel[-1] % word or strides[-1] != 1 or not view.can_read(len(view.shape) - 1):
            return regrouped(stamp, view, rows, None)
        # A core copies short rows much faster as words.
        words = as_elements(view, Element(source.element.carrier, word * source.element.width))
        return as_elements(regrouped(stamp, words, [*rows[:-1], rows[-1] // word], None), source.element)

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        source, filters, *extras = operands
        images, channels, *counts = shape
        flat = [images, channels, math.prod(counts)]
        as_rows = []
        for extra in (each.broadcast_to(shape) for each in extras):
            strides = [extra.strides[0], 0, extra.strides[1]]
            as_rows.append(Array(extra.storage, [images, 1, channels], strides, extra.offset))
        result = stamp.place(target and target.reshaped(flat), flat, self.element, 2)

        product = Matmul(self.function, reads=self.reads)
        product.element = self.element
        factors = [self.patches(stamp, source, counts), filters]
        by_patch = result.transposed([0, 2, 1])
        written = product.run(stamp, factors + as_rows, by_patch.shape, by_patch)
        return regrouped(stamp, written.transposed([0, 2, 1]), shape, target)
