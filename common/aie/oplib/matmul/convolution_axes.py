"""One spatial axis of a convolution, and how a tiling cuts it."""

import copy
import itertools
import math

from oplib.grid import Loop
from oplib.sliding import Sliding
from oplib.strided import Overlap, round_up


class ConvolvedAxis:
    """Tap k of output o is at the place `start + o * stride + k * dilation`.

    Source value i is at the place `i * spread`, and every other place holds zero. A DMA moves `word` source
    values at a time.
    """

    def __init__(
        self,
        length: int = 1,
        outputs: int = 1,
        taps: int = 1,
        stride: int = 1,
        dilation: int = 1,
        start: int = 0,
        spread: int = 1,
    ) -> None:
        self.length = length
        self.outputs = outputs
        self.taps = taps
        self.stride = stride
        self.dilation = dilation
        self.start = start
        self.spread = spread
        self.word = 1
        # As many as the spread, if the kernel skips the zeros by taking each place between two values alone.
        self.places = 1

    def period(self, step: int) -> int:
        """How many steps of this many places make a distance that a DMA can follow."""
        return math.lcm(step, self.spread * self.word) // step

    def first_source(self) -> int:
        # A kernel that skips the zeros needs nothing before the first value that a tap meets.
        return (self.start + self.places - 1) // (self.spread * self.word) * self.word

    def lead(self) -> int:
        """The places from the first source value that is fetched to the first tap."""
        return self.start - self.first_source() * self.spread

    def window(self, outputs: int, taps: int) -> int:
        """The source values that are fetched for this many."""
        last = self.lead() + (outputs - 1) * self.stride + (taps - 1) * self.dilation
        return round_up(last // self.spread + 1, self.word)


def convolved_axis(sliding: Sliding, axis: int, length: int) -> ConvolvedAxis:
    """Of a convolution that is not transposed. `axis` counts from the end."""
    before, after = sliding.padding(axis, length)
    stride = sliding.strides[axis]
    outputs = (before + length + after - sliding.span(axis)) // stride + 1
    return ConvolvedAxis(length, outputs, sliding.kernel[axis], stride, sliding.dilations[axis], -before)


class AxisCut:
    """`per_core` outputs for each of `shares` rows of cores, which get one window, in each of `columns`."""

    def __init__(
        self, axis: ConvolvedAxis, per_core: int, shares: int, columns: int, result_word: int
    ) -> None:
        self.axis = axis
        self.per_core = per_core
        self.shares = shares
        self.columns = columns
        self.per_column = per_core * shares
        self.per_round = self.per_column * columns
        period = axis.period(axis.stride)
        self.rounds = equal_rounds(axis.outputs, self.per_round, math.lcm(period, result_word))
        # A round writes whole words, so it must also get the last word's other outputs right.
        self.written = round_up(self.rounds.length, result_word)
        self.is_legal = self.rounds.length <= self.per_round and (
            columns == 1 or self.per_column % period == 0
        )

    def sources(self, outputs: int) -> int:
        """How far this many outputs move the window."""
        return outputs * self.axis.stride // self.axis.spread

    def column_step(self) -> int:
        return self.sources(self.per_column) if self.columns > 1 else 0

    def room(self, held: int) -> int:
        """What L2 keeps along the axis for this many rounds, margins and the last cores' excess included."""
        outputs = (held - 1) * self.rounds.stride + self.per_round
        return self.axis.window(outputs, self.axis.taps)

    def bands(self, held: int) -> list["Band"]:
        """The slots of L2, of this many rounds each. Those that the source's ends clip alike are a band."""
        axis, step = self.axis, self.sources(held * self.rounds.stride)
        window = axis.window((held - 1) * self.rounds.stride + self.written, axis.taps)
        end = round_up(axis.length, axis.word)

        def clipping(slot: int) -> tuple[int, int]:
            start = axis.first_source() + slot * step
            return max(0, -start), max(0, min(start + window, end) - max(start, 0))

        bands = []
        for (margin, valid), group in itertools.groupby(range(self.rounds.count // held), clipping):
            first, *others = group
            bands.append(Band(self, held, first, 1 + len(others), margin if valid else 0, valid))
        return bands


class Band:
    """`slots` slots of L2 along an axis from number `first` on, each with `valid` values after a `margin`."""

    def __init__(self, cut: AxisCut, held: int, first: int, slots: int, margin: int, valid: int) -> None:
        self.fill_loop, self.held_loop = Loop(slots), Loop(held)
        self.output_steps = {self.fill_loop: held * cut.rounds.stride, self.held_loop: cut.rounds.stride}
        self.first_output = first * held * cut.rounds.stride
        self.origin = cut.axis.first_source() + cut.sources(self.first_output)
        self.margin = margin
        # A window that is all padding fetches any word, since a transfer cannot be empty.
        self.fetched = valid or cut.axis.word
        self.first_fetched = self.origin + margin if valid else 0
        self.fetch_step = cut.sources(held * cut.rounds.stride) if valid else 0
        self.is_empty = not valid
        self.room = cut.room(held)
        # For both_ends: how far apart the two pieces are in the source, and the two windows in L2.
        self.pieces_apart = self.windows_apart = 0


def both_ends(first: Band, last: Band) -> Band | None:
    """The single slots at the ends of an axis as one, side by side in L2, which spares a phase."""
    if any(band.fill_loop.size > 1 or band.is_empty for band in (first, last)) or last.margin:
        return None
    both = copy.copy(first)
    both.fill_loop = Loop(2)
    both.output_steps = {
        both.fill_loop: last.first_output - first.first_output,
        both.held_loop: first.output_steps[first.held_loop],
    }
    # One transfer fetches both pieces, so the shorter takes in more of the axis.
    both.fetched, both.fetch_step = max(first.fetched, last.fetched), 0
    both.pieces_apart = last.first_fetched + last.fetched - both.fetched - first.first_fetched
    both.windows_apart = first.margin + 2 * both.fetched - last.fetched
    both.room = both.windows_apart + last.room
    return both if both.pieces_apart > 0 else None


def equal_rounds(total: int, most: int, unit: int) -> Overlap:
    """As Overlap, which leaves two units whole even if that is more than `most`."""
    rounds = Overlap(total, most, unit)
    if total == 2 * unit > most:
        rounds.count, rounds.stride, rounds.length = 2, unit, unit
    return rounds
