"""Copies what a DMA cannot follow: in one pass if that is possible, or else as several simpler copies."""

import math

from oplib.arrays import Array
from oplib.reorder_tiles import COPY_KERNEL_AXES, best_copy_pass
from oplib.stamp import StampPlan

# Beyond this many phases, and one more for each so many values, several passes are cheaper than one.
FEW_COPY_PHASES = 24
VALUES_PER_COPY_PHASE = 16384
# No DMA runs backwards, so a tile holds all of a reversed axis. One of this length always fits.
SHORT_REVERSAL = 16
LONG_ROW_REVERSAL = 256


def reorder(stamp: StampPlan, source: Array, target: Array) -> None:
    """Copies any view to one of the same shape that a DMA can write, along its inner axis or spread.

    The kernel function is the file's stem with `_reorder`.
    """
    if not target.can_write(target.inner_axis()):
        raise ValueError(f"a DMA cannot write the strides {target.strides} from value {target.offset} on")
    source, target = in_fewest_axes(source, target)
    best = best_copy_pass(stamp, source, target, len(source.shape) - 1)
    if not best or best.phases > FEW_COPY_PHASES + math.prod(source.shape) // VALUES_PER_COPY_PHASE:
        simplifications = (reverse_in_blocks, align_strides, reverse_separately, move_one_axis)
        if any(simplify(stamp, source, target) for simplify in simplifications):
            return
    if best:
        best.issue(f"{stamp.kernel_file.stem}_reorder")
    elif source.element.per_word > 1 and 1 in map(abs, source.strides[:-1]):
        # Neighbours in the source lie too far apart in the target for one tile.
        copy_by_residues(stamp, source, target, [abs(stride) for stride in source.strides].index(1))
    elif target.can_write(None):
        raise ValueError(
            f"no tiles copy {source.shape} from the strides {source.strides} to {target.strides}"
        )
    else:
        copy_through_spread(stamp, source, target)


def in_fewest_axes(source: Array, target: Array) -> tuple[Array, Array]:
    """The same copy with the axes in the target's order. The last has the target's runs, if of one value."""
    moving = [axis for axis in zip(source.shape, source.strides, target.strides, strict=True) if axis[0] > 1]
    axes: list[tuple[int, int, int]] = []
    for size, read, written in sorted(moving, key=lambda axis: -axis[2]):
        outer = axes.pop()[0] if axes and axes[-1][1:] == (size * read, size * written) else 1
        axes.append((outer * size, read, written))
    if not axes or axes[-1][2] != (target.element.per_word if target.can_write(None) else 1):
        axes.append((1, 0, 0))
    shape, reads, writes = map(list, zip(*axes, strict=True))
    return (
        Array(source.storage, shape, reads, source.offset),
        Array(target.storage, shape, writes, target.offset),
    )


def flipped(array: Array, axis: int) -> Array:
    return array.sliced(axis, array.shape[axis] - 1, array.shape[axis], -1)


def in_blocks(array: Array, axis: int, length: int) -> Array:
    """The axis as two, of which the inner has `length` values. What is left over is dropped."""
    shape, strides = list(array.shape), list(array.strides)
    shape[axis : axis + 1] = [shape[axis] // length, length]
    strides.insert(axis, length * strides[axis])
    return Array(array.storage, shape, strides, array.offset)


def copy_through_spread(stamp: StampPlan, source: Array, target: Array) -> None:
    middle = stamp.scratch(source.shape, source.element, None)
    reorder(stamp, source, middle)
    reorder(stamp, middle, target)


def copy_by_residues(stamp: StampPlan, source: Array, target: Array, axis: int) -> None:
    """Every second or fourth value along an axis of odd stride is a whole number of words from the last."""
    step = source.element.per_word // math.gcd(source.element.per_word, source.strides[axis])
    for start in range(min(step, source.shape[axis])):
        count = len(range(start, source.shape[axis], step))
        reorder(stamp, source.sliced(axis, start, count, step), target.sliced(axis, start, count, step))


def copy_then_reverse(stamp: StampPlan, source: Array, target: Array, axis: int) -> None:
    """Leaves the reversal of one axis to a second pass."""
    middle = stamp.scratch(source.shape, source.element, len(source.shape) - 1)
    reorder(stamp, flipped(source, axis), middle)
    reorder(stamp, flipped(middle, axis), target)


# Each of the following does the copy as simpler ones and returns True, or does nothing.


def reverse_in_blocks(stamp: StampPlan, source: Array, target: Array) -> bool:
    """A long reversal is that within each block, and then that of the blocks."""
    for axis, size in enumerate(source.shape):
        if source.strides[axis] >= 0 or size < 2 * SHORT_REVERSAL:
            continue
        is_long_row = source.strides[axis] == -1 and size >= 2 * LONG_ROW_REVERSAL
        length = LONG_ROW_REVERSAL if is_long_row else SHORT_REVERSAL
        copy_then_reverse(stamp, in_blocks(source, axis, length), in_blocks(target, axis, length), axis)
        if rest := size % length:
            reorder(stamp, source.sliced(axis, size - rest, rest), target.sliced(axis, size - rest, rest))
        return True
    return False


def align_strides(stamp: StampPlan, source: Array, target: Array) -> bool:
    word = source.element.per_word
    odd = [axis for axis, stride in enumerate(source.strides) if stride % word and abs(stride) > 1]
    if not odd:
        return False
    axis = max(odd, key=lambda axis: abs(source.strides[axis]))
    if target.strides[axis] == 1:
        copy_through_spread(stamp, source, target)
    else:
        copy_by_residues(stamp, source, target, axis)
    return True


def reverse_separately(stamp: StampPlan, source: Array, target: Array) -> bool:
    reversed_axes = [axis for axis, stride in enumerate(source.strides) if stride < 0]
    if len(reversed_axes) > 1:
        copy_then_reverse(stamp, source, target, reversed_axes[0])
    return len(reversed_axes) > 1


def move_one_axis(stamp: StampPlan, source: Array, target: Array) -> bool:
    """Of many axes, puts the first that is out of order in its place: a copy of at most four axes."""
    axes = [axis for axis, size in enumerate(source.shape) if size > 1]
    order = sorted(axes, key=lambda axis: -abs(source.strides[axis]) or -math.inf)
    misplaced = next((place for place, axis in enumerate(axes) if order[place] != axis), None)
    if misplaced is None or len(axes) <= COPY_KERNEL_AXES:
        return False
    order.remove(axes[misplaced])
    order.insert(misplaced, axes[misplaced])
    if order == axes:
        return False
    order += range(len(axes), len(source.shape))
    middle = stamp.ordered_scratch(source.shape, source.element, order, None)
    reorder(stamp, source, middle)
    reorder(stamp, middle, target)
    return True
