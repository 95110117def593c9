"""Chooses what the cores of an attention divide: the queries, the heads, or the keys.

Cores that divide the keys each write a partial result. A second phase merges those, and takes the last keys.
"""

import math
from collections.abc import Iterator

from oplib.arrays import WORD_BYTES, Array, Element, Storage, dense_array
from oplib.attention_space import AttentionSpace, KeyCut, keys_in_steps, shared_keys, whole_keys
from oplib.attention_tiles import ATTENTION_SIDE, AttentionTiles, partial_length
from oplib.broadcast import Axis
from oplib.cores import CORES, LANES, ranking_cycles
from oplib.stretches import Stretch, ways_to_cut
from oplib.strided import ceil_div, round_up

ATTENTION_CORE_ROWS = (1, 2, 4, 8, 16, 24, 32, 48, 64)
ATTENTION_STEP_KEYS = (4, 8, 16, 24, 32, 48, 64, 96, 128, 256)
# Where each core has its own keys, L1 holds those of four cores, and so only a few of each.
ATTENTION_OWN_KEYS = (2, 3, 4, 6, 7, 8, 12, 14, 15, 16, 24, 31, 32, 64)
ATTENTION_PARTS = range(4, CORES + 1)
# With so many queries every core has a block of them.
MANY_QUERIES = CORES * ATTENTION_SIDE
# With fewer keys, merging costs more than dividing them gains.
MANY_KEYS = 128

AttentionWay = list[AttentionTiles]


def fastest(ways: list[AttentionWay]) -> AttentionWay:
    """Empty if none fits."""
    fitting = [way for way in ways if way and all(tiles.fits_l1() for tiles in way)]
    return min(fitting, key=rank_of, default=[])


def rank_of(way: AttentionWay) -> float:
    return ranking_cycles(sum(tiles.cycles for tiles in way), sum(tiles.phases for tiles in way))


def few_rows(space: AttentionSpace) -> list[int]:
    """The groups with which one core can have all queries."""
    return [group for group in space.groups() if group * space.query_count <= ATTENTION_CORE_ROWS[-1]]


def all_queries(space: AttentionSpace) -> Stretch:
    return Stretch(Axis(space.query_count, []), 0, 1, space.query_count)


def is_allowed(space: AttentionSpace, rows: int, keys: int) -> bool:
    return rows * keys <= max(space.stamp.knobs.tile or math.inf, ATTENTION_STEP_KEYS[0])


def dividing_queries(space: AttentionSpace, cuts: list[KeyCut]) -> Iterator[AttentionWay]:
    count = space.query_count
    for group in space.groups() if count < MANY_QUERIES else [1]:
        enough = round_up(ceil_div(count, CORES), max(1, ATTENTION_SIDE // group))
        sizes = {min(rows // group, enough, count) for rows in ATTENTION_CORE_ROWS if rows >= group}
        for queries in sorted(sizes):
            for keys in cuts:
                is_smallest = queries == min(sizes) and keys is cuts[0]
                if is_smallest or is_allowed(space, queries * group, keys.length):
                    for parts in ways_to_cut(Axis(count, []), CORES * queries):
                        yield [AttentionTiles(space, part, group, keys, queries) for part in parts]


def dividing_heads(space: AttentionSpace, cuts: list[KeyCut]) -> Iterator[AttentionWay]:
    for group in few_rows(space):
        for keys in cuts if math.prod(space.batch) > group else []:
            if is_allowed(space, group * space.query_count, keys.length):
                yield [AttentionTiles(space, all_queries(space), group, keys)]


def with_whole_keys(space: AttentionSpace) -> AttentionWay:
    def cuts(sizes: tuple[int, ...], unit: int) -> list[KeyCut]:
        lengths = sorted({min(size, space.key_count) for size in sizes})
        return [whole_keys(space.key_count, length, unit) for length in lengths]

    by_queries = dividing_queries(space, cuts(ATTENTION_STEP_KEYS, 2))
    return fastest([*by_queries, *dividing_heads(space, cuts(ATTENTION_OWN_KEYS, space.key_unit))])


def partials_for(space: AttentionSpace, parts: int, is_real: bool) -> Array:
    """Floats, in buffers of the result's type. Unless `is_real`, they only serve to rank a way."""
    element = Element(space.result.element.carrier, WORD_BYTES // space.result.element.carrier_size)
    *outer, heads = space.batch
    shape = [*outer, parts, heads, space.query_count, partial_length(space.value_size)]
    last = len(shape) - 1
    stored = (
        space.stamp.scratch(shape, element, last)
        if is_real
        else dense_array(Storage(space.result.storage.flat, element, shape[-1]), shape, last)
    )
    return stored.transposed([len(outer), *(axis for axis in range(len(shape)) if axis != len(outer))])


class KeySplit:
    """The keys of `first` go to the cores as `keys` says, or whole to each. `second` ends the work."""

    def __init__(self, first: AttentionSpace, second: AttentionSpace, keys: KeyCut | None) -> None:
        self.first = first
        self.second = second
        self.keys = keys

    def way(self, is_real: bool = False) -> AttentionWay:
        parts = self.keys.parts if self.keys else 1
        partials = partials_for(self.first, parts, is_real)
        first, second = self.first.with_partials(written=partials), self.second.with_partials(taken=partials)
        start = dividing_keys(first, self.keys) if self.keys else with_whole_keys(first)
        cuts = [keys_in_steps(second.key_count, parts, second.key_unit)]
        end = start and fastest([*dividing_queries(second, cuts), *dividing_heads(second, cuts)])
        return start + end if end else []


def dividing_keys(space: AttentionSpace, keys: KeyCut) -> AttentionWay:
    return fastest([[AttentionTiles(space, all_queries(space), group, keys)] for group in few_rows(space)])


def part_lengths(space: AttentionSpace) -> list[int]:
    """The most keys that a core can take at a time, and the next fewer."""
    if space.key_count < MANY_KEYS or not few_rows(space):
        return []
    writing = space.with_partials(written=partials_for(space, CORES, is_real=False))
    group = few_rows(space)[-1]
    lengths = [
        length
        for length in ATTENTION_OWN_KEYS
        if is_allowed(space, group * space.query_count, length)
        and AttentionTiles(writing, all_queries(space), group, KeyCut(1, 0, length, CORES)).fits_l1()
    ]
    return lengths[-3:]


def run_best_split(function: str, splits: list[KeySplit], rival: AttentionWay) -> bool:
    """Runs the fastest of those, unless none fits."""
    ways = [split.way() for split in splits]
    best = fastest([rival, *ways])
    for tiles in splits[ways.index(best)].way(is_real=True) if best and best is not rival else best:
        tiles.issue(function)
    return bool(best)


def can_merge(space: AttentionSpace) -> bool:
    """Partial results leave by the result's port and come back by the keys'."""
    return space.result.element.carrier_size == space.key.element.carrier_size


def run_after_past(function: str, past: AttentionSpace, fresh: AttentionSpace) -> bool:
    """Attention over the keys of both. It does nothing and gives False if the fresh ones are too many."""
    if not can_merge(past) or past.query_count >= MANY_QUERIES:
        return False
    cuts = [
        shared_keys(past.key_count, parts, length, past.key_unit)
        for length in part_lengths(past)
        for parts in ATTENTION_PARTS
    ]
    return run_best_split(function, [KeySplit(past, fresh, keys) for keys in [None, *filter(None, cuts)]], [])


def run_attention(function: str, space: AttentionSpace) -> None:
    splits = []
    for length in part_lengths(space) if can_merge(space) else []:
        for parts in ATTENTION_PARTS:
            steps = (space.key_count - 1) // (parts * length)
            if steps and length % space.key_unit == 0:
                body = steps * parts * length
                first, rest = space.with_keys(0, body), space.with_keys(body, space.key_count - body)
                splits.append(KeySplit(first, rest, KeyCut(steps, parts * length, length, parts, length)))
    if not run_best_split(function, splits, with_whole_keys(space)):
        run_in_halves(function, space)


def run_in_halves(function: str, space: AttentionSpace) -> None:
    """Each half of the values' columns on its own, which computes the scores twice."""
    if space.value_size <= LANES:
        raise ValueError(
            f"heads of size {space.head_size} do not fit a core; end the operator before the Softmax, "
            "and make another from there"
        )
    half = round_up(ceil_div(space.value_size, 2), LANES)
    for start, count in (0, half), (half, space.value_size - half):
        run_attention(function, space.with_value_columns(start, count))
