"""Cuts an axis into runs of tiles whose source windows are equal and evenly spaced, as a DMA needs them."""

from oplib.strided import ceil_div, round_up
from oplib.window_taps import ANY_INDEX, POSITION_ONE, Ramp, Taps

# A run's windows may be this much larger than its tiles need, so that it survives a stride that is not whole.
WINDOW_DRIFT = 1.125


class WindowRun:
    """`tiles` tiles of `size` outputs from `first`. Tile i reads `window` lines from start + i * stride."""

    def __init__(self, ramp: Ramp, first: int, size: int, stride: int) -> None:
        self.ramp = ramp
        self.first = first
        self.size = size
        self.stride = stride
        self.tiles = 0
        self.start = 0
        self.window = 0

    def take(self, low: int, high: int, unit: int, largest: int, lines: range) -> bool:
        """Adds a tile that needs the lines from low to high, if the windows can then stay within `lines`."""
        shift = self.tiles * self.stride
        start, end = (low - shift) // unit * unit, round_up(high + 1 - shift, unit)
        if self.tiles:
            start, end = min(start, self.start), max(end, self.start + self.window)
            if end - start > largest or start < lines.start or end + shift > lines.stop:
                return False
        self.tiles, self.start, self.window = self.tiles + 1, start, end - start
        return True


def cut_into_tiles(outputs: range, size: int, short_first: bool) -> list[range]:
    first = outputs.start - (-len(outputs) % size if short_first else 0)
    return [
        range(max(at, outputs.start), min(at + size, outputs.stop)) for at in range(first, outputs.stop, size)
    ]


def split_at_seams(taps: Taps, ramp: Ramp, tile: range, unit: int, largest: int) -> list[range]:
    """A tile that wraps around needs both ends of the source, and its two parts only one each."""
    low, high = taps.needed(ramp, tile)
    if high - low < largest:
        return [tile]
    seam = next((at for at in range(unit, len(tile), unit) if ramp.index(tile[at]) % taps.length == 0), None)
    return [tile] if seam is None else [tile[:seam], tile[seam:]]


def runs_of_tiles(taps: Taps, ramp: Ramp, tiles: list[range], unit: int, largest: int) -> list[WindowRun]:
    needs = [taps.needed(ramp, tile) for tile in tiles]
    lines = range(round_up(taps.length, unit))

    def longest_run(at: int, stride: int) -> WindowRun:
        run = WindowRun(ramp, tiles[at].start, len(tiles[at]), stride)
        for index in range(at, len(tiles)):
            if len(tiles[index]) != run.size or not run.take(*needs[index], unit, largest, lines):
                break
        return run

    runs = []
    at = 0
    while at < len(tiles):
        # Beyond a border the source stands still.
        strides = [round(len(tiles[at]) * ramp.slope / POSITION_ONE / unit) * unit, 0]
        runs.append(max((longest_run(at, stride) for stride in strides), key=lambda run: run.tiles))
        at += runs[-1].tiles
    return runs


def least_window(taps: Taps, size: int, count: int) -> int:
    """About what `size` outputs of `count` taps need."""
    return (
        ceil_div((size - 1) * taps.ramp.slope, POSITION_ONE)
        + (count - 1) * taps.dilation
        + 1
        + 2 * taps.slack
    )


def window_runs(taps: Taps, ramps: list[Ramp], size: int, tile_unit: int, unit: int) -> list[WindowRun]:
    """For tiles of `size` outputs, which start at multiples of `tile_unit` as their windows do of `unit`."""
    largest = int(least_window(taps, size, taps.count) * WINDOW_DRIFT) + 2 * unit
    runs = []
    for ramp in ramps:
        ways = []
        # A border makes the first tile a run of its own anyway, so that may as well be the short one.
        for short_first in (False, True) if len(ramp.outputs) % tile_unit == 0 else (False,):
            tiles = cut_into_tiles(ramp.outputs, size, short_first)
            if len(tiles) > 1:
                tiles = [
                    part for tile in tiles for part in split_at_seams(taps, ramp, tile, tile_unit, largest)
                ]
            ways.append(runs_of_tiles(taps, ramp, tiles, unit, largest))
        fewest = min(ways, key=len)
        runs += fewest
    return runs


def streamed_runs(taps: Taps, size: int, taps_per_step: int) -> list[WindowRun]:
    """With the windows of the first step. They take no notice of the source's ends."""
    largest = int(least_window(taps, size, taps_per_step) * WINDOW_DRIFT) + 2
    runs: list[WindowRun] = []
    for tile in cut_into_tiles(range(taps.outputs), size, short_first=False):
        low, high = taps.reach(taps.ramp, tile, taps_per_step)
        if not runs or runs[-1].size != len(tile) or not runs[-1].take(low, high, 1, largest, ANY_INDEX):
            stride = round(size * taps.ramp.slope / POSITION_ONE)
            runs.append(WindowRun(taps.ramp, tile.start, len(tile), stride))
            runs[-1].take(low, high, 1, largest, ANY_INDEX)
    return runs
