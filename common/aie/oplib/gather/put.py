"""Steps that write values to places that are data. Their kernel side is put.h.

The DMA has no indirect addressing, so all updates stream past each tile of the result.
"""

import math

from oplib.arrays import ELEMENTS, Array
from oplib.put_tiles import PutSpace
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, broadcast_axes, readable
from oplib.stretches import issue_cheapest
from oplib.views import regrouped

FLOAT_ELEMENTS = [ELEMENTS[name] for name in ("bfloat16", "float", "float16")]
MOST_FLOAT_PLACES = 1 << 24
LEAST_COLUMNS = 8


def first_value_of(array: Array, shape: Shape) -> Array:
    return Array(array.storage, shape, [0] * len(shape), array.offset)


class Put(Step):
    """Reads data, places and updates, as ONNX's ScatterElements does. The places broadcast to the updates."""

    is_read_in_place = True

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        axis: int,
        reduction: str = "none",
        element: str = "bfloat16",
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.axis = axis
        # A reduction has its totals apart from the result, and those of floats in fp32.
        total = ELEMENTS["float"] if self.element in FLOAT_ELEMENTS else self.element
        self.total_bytes = 0 if reduction == "none" else total.size

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return shapes[0]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        is_shared = axis != self.axis and shapes[-1][axis] == result[axis]
        return broadcast_axes(axis, shapes) if is_shared else None

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        data, places, updates = operands
        return self.scattered(stamp, data, places, updates, shape, target)

    def readable_places(self, stamp: StampPlan, places: Array, inner: int) -> Array:
        """With runs along that axis, and with no other broadcast undone."""
        distinct = places.without_repeats().shape
        distinct[inner] = places.shape[inner]
        spread = readable(
            stamp, Array(places.storage, distinct, places.strides, places.offset), inner, spreads=True
        )
        return spread.broadcast_to(places.shape)

    def scattered(
        self,
        stamp: StampPlan,
        data: Array | None,
        places: Array,
        updates: Array,
        shape: Shape,
        target: Array | None,
        row_places: int = 0,
    ) -> Array:
        axis = self.axis % len(shape)
        if places.element is ELEMENTS["float"] and shape[axis] > MOST_FLOAT_PLACES:
            raise ValueError(f"a scatter has at most {MOST_FLOAT_PLACES} places, not {shape[axis]}")
        places = places.broadcast_to(updates.shape)
        last = max(along for along in range(axis, len(shape)) if along == axis or shape[along] > 1)
        # Columns that have places of their own would otherwise leave most lanes of a vector empty.
        is_worthwhile = not places.strides[last] or shape[last] >= LEAST_COLUMNS
        has_columns = last > axis and updates.shape[last] == shape[last] and is_worthwhile
        inner = last if has_columns else axis
        if data:
            data = readable(stamp, data, inner, spreads=True)
        updates = readable(stamp, updates, inner, spreads=True)
        places = self.readable_places(stamp, places, inner if places.strides[inner] else axis)
        result = stamp.place(target, shape, self.element, inner)

        def cover(arrays: list[Array | None], has_updates: bool) -> None:
            space = PutSpace(
                arrays,
                axis,
                has_columns=has_columns,
                has_updates=has_updates,
                total_bytes=self.total_bytes,
                row_places=row_places,
            )
            issue_cheapest(self.function, space.ways(stamp))

        # Where the updates are fewer than the data along another axis, the rest passes with none.
        part_of_data, part = data, result
        for along, size in enumerate(updates.shape):
            if along == axis or size == shape[along] or not part_of_data:
                continue
            rest = [each.sliced(along, size, shape[along] - size) for each in (part_of_data, part)]
            unread = [1 if each == axis else extent for each, extent in enumerate(rest[0].shape)]
            cover([*(first_value_of(each, unread) for each in (places, updates)), *rest], False)
            part_of_data, part = (each.sliced(along, 0, size) for each in (part_of_data, part))
        cover([places, updates, part_of_data, part], True)
        return result


class PutRows(Put):
    """The same, where the updates along `axis` go to the places from a given one on."""

    def readable_places(self, stamp: StampPlan, places: Array, inner: int) -> Array:
        return places


class Scatter(Put):
    """The same with a result that need not have the data's type."""

    is_read_in_place = False


class SumByPlace(Put):
    """Reads updates and places, and adds the updates up in `length` places along `axis`."""

    is_read_in_place = False

    def __init__(
        self, function: str, *, reads: list[int], axis: int, length: int, element: str = "bfloat16"
    ) -> None:
        super().__init__(function, reads=reads, axis=axis, reduction="add", element=element)
        self.length = length

    def result_shape(self, shapes: list[Shape]) -> Shape:
        shape = list(shapes[0])
        shape[self.axis] = self.length
        return shape

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        return None if axis == self.axis else broadcast_axes(axis, shapes)

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        updates, places = operands
        return self.scattered(stamp, None, places, updates, shape, target)


class MaxUnpool(Put):
    """Reads values and a MaxPool's indices. A plane of n values grows to `strides` x n + `margins`."""

    is_read_in_place = False

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        strides: list[int],
        margins: list[int],
        element: str = "bfloat16",
    ) -> None:
        super().__init__(function, reads=reads, axis=-1, element=element)
        self.strides = strides
        self.margins = margins

    def result_shape(self, shapes: list[Shape]) -> Shape:
        batch, channels, *plane = shapes[0]
        grown = zip(plane, self.strides, self.margins, strict=True)
        return [batch, channels, *(stride * size + margin for size, stride, margin in grown)]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        # The indices count from the first plane of all.
        return None

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        planes, length = math.prod(shape[:2]), math.prod(shape[2:])
        values, indices = (
            regrouped(stamp, each, [planes, math.prod(each.shape[2:])], None) for each in operands
        )
        flat = target.reshaped([planes, length]) if target else None
        result = self.scattered(stamp, None, indices, values, [planes, length], flat, row_places=length)
        return regrouped(stamp, result, shape, target)
