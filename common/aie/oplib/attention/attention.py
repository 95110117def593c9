"""The step softmax(scale * q k + mask) v, whose scores never leave a core. Its kernel side is attention.h."""

import math

from oplib.arrays import Array, broadcast_shapes
from oplib.attention_space import AttentionSpace
from oplib.attention_ways import run_after_past, run_attention
from oplib.slices import concatenated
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


def swapped(array: Array) -> Array:
    rank = len(array.shape)
    return array.transposed([*range(rank - 2), rank - 1, rank - 2])


def with_rows(stamp: StampPlan, array: Array, rows: int, length: int) -> Array:
    whole = array.broadcast_to([*array.shape[:-2], rows, length])
    return readable(stamp, whole, len(whole.shape) - 1, spreads=True)


class Attention(Step):
    """Reads q [..., queries, size], k [..., size, keys], v [..., keys, any size], and a mask if `masked`.

    Leading axes broadcast, and neighbouring heads of q may share one of k and v. `scale` is by default one
    over the root of the size. With `cap`, scaled scores become cap * tanh(score / cap). With `causal`, query
    i sees the keys up to i, and as many more as a next operand, the past, has rows; the others score
    `later_score`. `mask_ends_keys` hides the keys that the mask is too short for. A row that sees no key is
    NaN, or 0 with `zeroes_empty_rows`.

    If `cached`, two last operands have the keys and values that come before k and v, and all keys are rows.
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
        cached: int = 0,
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
        self.cached = cached
        if cached:
            self.passes_on = [*reads[-2:], *reads[1:3]]

    def result_shape(self, shapes: list[Shape]) -> Shape:
        query, key, value, *masks = shapes[: self.used]
        if self.cached:
            key = [*key[:-2], key[-1], shapes[-2][-2] + key[-2]]
            value = [*value[:-2], shapes[-1][-2] + value[-2], value[-1]]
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
            return [axes[0], None, None, *axes[3 : self.used], *(None for _ in axes[self.used :])]
        is_alike = all(
            each is None or shape[axis] == result[axis] for each, shape in zip(axes, shapes, strict=True)
        )
        return axes if axis <= HEAD_AXIS and is_alike else None

    def run_passing_on(
        self,
        stamp: StampPlan,
        operands: list[Array],
        shape: Shape,
        target: Array | None,
        places: list[Array | None],
    ) -> tuple[Array, bool]:
        query, key, value, *masks = operands[: self.used]
        *batch, query_count, _ = shape
        head_size = query.shape[-1]
        groups = min({heads_in(key.shape), heads_in(value.shape)} - {1}, default=1)
        pieces = [operands[-2:], [key, value]] if self.cached else [[key, value]]
        key_count = all_keys = sum(values.shape[-2] for _, values in pieces)
        if self.mask_ends_keys and masks[0].shape:
            key_count = min(key_count, masks[0].shape[-1])

        settings = self.settings(head_size, operands[self.used : len(operands) - 2 * self.cached])
        query = with_rows(stamp, query, query_count, head_size)
        masks = [with_rows(stamp, mask, query_count, key_count) for mask in masks]
        result = stamp.place(target, shape, self.element, len(shape) - 1)

        def space_of(piece: list[Array], keys_are_contiguous: bool = False) -> AttentionSpace:
            arrays = [query, *(with_rows(stamp, each, *each.shape[-2:]) for each in piece), *masks, result]
            grouped = [in_groups(each, batch, groups) for each in arrays]
            return AttentionSpace(stamp, grouped, keys_are_contiguous, settings)

        if self.cached:
            if key_count == all_keys and all(
                0 < keys.shape[-2] == values.shape[-2] for keys, values in pieces
            ):
                past, fresh = map(space_of, pieces)
                fresh.first_key = past.key_count
                copies = [
                    in_groups(place, batch, groups)
                    for place in places
                    if place and place.can_write(len(place.shape) - 1)
                ]
                if len(copies) == len(places):
                    past.copies, fresh.copies = copies[:2], copies[2:]
                if run_after_past(self.function, past, fresh):
                    return result, bool(past.copies)
            key, value = (concatenated(stamp, list(both), -2, None) for both in zip(*pieces, strict=True))
            key = swapped(key)

        key, value = key.sliced(-1, 0, key_count), value.sliced(-2, 0, key_count)
        keys_are_contiguous = key.strides[-1] == 1 and key.can_read(len(key.shape) - 1)
        run_attention(
            self.function,
            space_of([key if keys_are_contiguous else swapped(key), value], keys_are_contiguous),
        )
        return result, False

    def settings(self, head_size: int, pasts: list[Array]) -> list[int]:
        """The kernel's parameters from the scale on that no tiling changes."""
        scale = head_size**-0.5 if self.scale is None else self.scale
        diagonal = sum(past.shape[-2] for past in pasts) if self.causal else NO_DIAGONAL
        floats = [float_bits(scale / (self.cap or 1)), float_bits(self.cap)]
        return [*floats, diagonal, float_bits(self.later_score), self.zeroes_empty_rows]


class RepeatHeads(Step):
    """Each head of the first operand as often as it takes to have those of the second."""

    def result_shape(self, shapes: list[Shape]) -> Shape:
        return [*shapes[0][:HEAD_AXIS], heads_in(shapes[1]), *shapes[0][-2:]]

    def run(self, stamp: StampPlan, operands: list[Array], shape: Shape, target: Array | None) -> Array:
        source = operands[0]
        return regrouped(stamp, in_groups(source, shape[:-2], heads_in(source.shape)), shape, target)
