"""The step softmax(scale * q k + mask) v, whose scores never leave a core. Its kernel side is attention.h."""

import math

from oplib.arrays import Array, broadcast_shapes
from oplib.attention_tiles import AttentionSpace
from oplib.stamp import StampPlan
from oplib.step import Shape, Step, broadcast_axes, readable
from oplib.strided import float_bits
from oplib.views import regrouped

HEAD_AXIS = -3
# No sequence is this long, and sums with it stay within int32.
NO_DIAGONAL = 1 << 30


def heads_in(shape: Shape) -> int:
    return shape[HEAD_AXIS] if len(shape) >= -HEAD_AXIS else 1


def in_groups(array: Array, batch: Shape, groups: int) -> Array:
    """With the leading axes `batch`, of which the last, the heads, is cut into so many groups."""
    *outer, heads = batch or [1]
    whole = array.broadcast_to([*outer, heads, *array.shape[-2:]])
    *strides, head, row, column = whole.strides
    steps = [heads // groups * head, head] if heads_in(array.shape) == heads else [head, 0]
    shape = [*outer, groups, heads // groups, *array.shape[-2:]]
    return Array(array.storage, shape, [*strides, *steps, row, column], array.offset)


class Attention(Step):
    """Reads q [..., queries, size], k [..., size, keys], v [..., keys, any size], and a mask if `masked`.

    Leading axes broadcast, and neighbouring heads of q may share one of k and v. `scale` is by default one
    over the root of the size. With `cap`, scaled scores become cap * tanh(score / cap). With `causal`, query
    i sees the keys up to i, and as many more as a last operand, the past, has rows; the others score
    `later_score`. `mask_ends_keys` hides the keys that the mask is too short for. A row that sees no key is
    NaN, or 0 with `zeroes_empty_rows`.
    """

    def __init__(
        self,
        function: str,
        *,
        reads: list[int],
        element: str = "bfloat16",
        scale: float | None = None,
        cap: float = 0,
        masked: int = 0,
        causal: int = 0,
        later_score: float = -math.inf,
        mask_ends_keys: int = 0,
        zeroes_empty_rows: int = 0,
    ) -> None:
        super().__init__(function, reads=reads, element=element)
        self.scale = scale
        self.cap = cap
        self.causal = causal
        self.later_score = later_score
        self.mask_ends_keys = mask_ends_keys
        self.zeroes_empty_rows = zeroes_empty_rows
        # The operands whose values it reads.
        self.used = 4 if masked else 3

    def result_shape(self, shapes: list[Shape]) -> Shape:
        query, key, value, *masks = shapes[: self.used]
        heads = heads_in(query)
        shared = [
            [*shape[:HEAD_AXIS], heads] if len(shape) > 2 and heads % heads_in(shape) == 0 else shape[:-2]
            for shape in (key, value)
        ]
        rows = broadcast_shapes([query[:-1], *([*batch, 1] for batch in shared), *(m[:-1] for m in masks)])
        lengths = {key[-1], *(mask[-1] for mask in masks if mask and not self.mask_ends_keys)}
        groups = {heads_in(key), heads_in(value)} - {1, heads_in([*rows, 1])}
        if query[-1] != key[-2] or lengths - {1, value[-2]} or len(groups) > 1:
            raise ValueError(f"attention cannot take the shapes {shapes[: self.used]}")
        return [*rows, value[-1]]

    def operand_axes(self, axis: int, shapes: list[Shape], result: Shape) -> list[int | None] | None:
        axes = broadcast_axes(axis, shapes)
        if axis == -2 and not self.causal:
            return [axes[0], None, None, *axes[3:]]
        is_alike = all(
            each is None or shape[axis] == result[axis] for each, shape in zip(axes, shapes, strict=True)
        )
        return axes if axis <= HEAD_AXIS and is_alike else None

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        query, key, value, *masks = operands[: self.used]
        *batch, query_count, _ = shape
        head_size, key_count = query.shape[-1], value.shape[-2]
        if self.mask_ends_keys and masks[0].shape and masks[0].shape[-1] < key_count:
            key_count = masks[0].shape[-1]
            key, value = key.sliced(-1, 0, key_count), value.sliced(-2, 0, key_count)

        def with_rows(array: Array, rows: int, length: int) -> Array:
            whole = array.broadcast_to([*array.shape[:-2], rows, length])
            return readable(stamp, whole, len(whole.shape) - 1, spreads=True)

        rank = len(key.shape)
        keys_are_contiguous = key.strides[-1] == 1 and key.can_read(rank - 1)
        if keys_are_contiguous:
            key = with_rows(key, head_size, key_count)
        else:
            key = with_rows(key.transposed([*range(rank - 2), rank - 1, rank - 2]), key_count, head_size)
        result = stamp.place(target, shape, self.element, len(shape) - 1)
        arrays = [
            with_rows(query, query_count, head_size),
            key,
            with_rows(value, key_count, shape[-1]),
            *(with_rows(mask, query_count, key_count) for mask in masks),
            result,
        ]
        groups = min({heads_in(key.shape), heads_in(value.shape)} - {1}, default=1)
        space = AttentionSpace(
            stamp, [in_groups(each, batch, groups) for each in arrays], keys_are_contiguous
        )

        scale = head_size**-0.5 if self.scale is None else self.scale
        scale /= self.cap or 1
        past = operands[self.used].shape[-2] if len(operands) > self.used else 0
        diagonal = past if self.causal else NO_DIAGONAL
        settings = [float_bits(scale), float_bits(self.cap), diagonal, float_bits(self.later_score)]
        space.run(self.function, [*settings, self.zeroes_empty_rows])
        return result


class RepeatHeads(Step):
    """Each head of the first operand as often as it takes to have those of the second."""

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return [*shapes[0][:HEAD_AXIS], heads_in(shapes[1]), *shapes[0][-2:]]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        source = operands[0]
        return regrouped(stamp, in_groups(source, shape[:-2], heads_in(source.shape)), shape, target)
