"""The tensors of attention over one run of keys, and how those keys come to the cores."""

import copy

from oplib.arrays import Array
from oplib.stamp import StampPlan
from oplib.strided import Overlap


class AttentionSpace:
    """`arrays` are queries, keys, values, perhaps a mask, and the result, all with the same leading axes.

    Each has contiguous rows. So the keys have a row for each key, or else one for each index of the head.
    The last leading axis has the heads of a group. `settings` are the kernel's parameters from the scale on
    that no tiling changes.
    """

    def __init__(
        self, stamp: StampPlan, arrays: list[Array], keys_are_contiguous: bool, settings: list[int]
    ) -> None:
        self.stamp = stamp
        self.query, self.key, self.value, *self.masks, self.result = arrays
        self.keys_are_contiguous = keys_are_contiguous
        self.settings = settings
        *self.batch, self.query_count, self.head_size = self.query.shape
        self.key_count, self.value_size = self.value.shape[-2:]
        # The place of its first key in the sequence, and so in the mask.
        self.first_key = 0
        # Where the keys and the values are to be copied as they pass, if anywhere.
        self.copies: list[Array] = []
        # The partial results that it takes in, or that it writes in place of the result. A first axis of
        # their own counts the parts of the keys.
        self.taken: Array | None = None
        self.written: Array | None = None
        # A DMA steps along a mask, or along contiguous keys, in whole words.
        self.key_unit = 2 if self.masks or keys_are_contiguous else 1

    def groups(self) -> list[int]:
        """How many heads may be the rows of one block: each on its own, or all that share keys and values."""
        shares = self.batch[-1] > 1 and not self.key.strides[-3] and not self.value.strides[-3]
        return [1, self.batch[-1]] if shares else [1]

    def with_keys(self, start: int, count: int) -> "AttentionSpace":
        part = copy.copy(self)
        part.key = self.key.sliced(-1 if self.keys_are_contiguous else -2, start, count)
        part.value = self.value.sliced(-2, start, count)
        part.first_key, part.key_count = self.first_key + start, count
        return part

    def with_value_columns(self, start: int, count: int) -> "AttentionSpace":
        part = copy.copy(self)
        part.value, part.result = (each.sliced(-1, start, count) for each in (self.value, self.result))
        part.value_size = count
        return part

    def with_partials(self, taken: Array | None = None, written: Array | None = None) -> "AttentionSpace":
        part = copy.copy(self)
        part.taken, part.written = taken, written
        return part


class KeyCut:
    """`steps` calls, `stride` keys apart. Each brings `length` keys to each of `parts` cores.

    Those are `part_stride` apart. Where pieces overlap, a key belongs to the later one.
    """

    def __init__(self, steps: int, stride: int, length: int, parts: int = 1, part_stride: int = 0) -> None:
        self.steps = steps
        self.stride = stride
        self.length = length
        self.parts = parts
        self.part_stride = part_stride
        self.span = (parts - 1) * part_stride + length


def whole_keys(count: int, most: int, unit: int) -> KeyCut:
    """A core gets all keys, at most so many at a time."""
    pieces = Overlap(count, most, unit)
    return KeyCut(pieces.count, pieces.stride, pieces.length)


def keys_in_steps(count: int, steps: int, unit: int) -> KeyCut:
    """A core gets all keys, in exactly so many steps. If they are few, each step brings them all."""
    stride = count // steps // unit * unit
    return KeyCut(steps, stride, count - (steps - 1) * stride)


def shared_keys(count: int, parts: int, length: int, unit: int) -> KeyCut | None:
    """So many cores share the keys of each step, in the fewest steps that end with the last key."""
    part_stride = length // unit * unit
    span = (parts - 1) * part_stride + length
    strides = range(span // unit * unit, span // 2, -unit)
    stride = next((stride for stride in strides if (count - span) % stride == 0), None)
    if stride is None or count < span:
        return None
    return KeyCut((count - span) // stride + 1, stride, length, parts, part_stride)
