"""Series in a GPU's memory, and running the sweep on pairs of them."""

import math
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from warpfold.kernels.cuda import screen
from warpfold.kernels.cuda.card import Card
from warpfold.kernels.cuda.specialise import specialise
from warpfold.kernels.cuda.sweep import LEAD, STOP, Packed, Terms, sweep
from warpfold.kernels.elastic import rules
from warpfold.kernels.elastic.evaluate import lay_out
from warpfold.kernels.elastic.lanes import Ragged, make_space
from warpfold.kernels.elastic.top_k import Pairs

# Tiles, as rows and columns, from the largest. No more than the first hangs over a series' end.
TILES = (32, 16), (16, 16), (16, 8), (8, 8), (8, 4), (4, 4)
OVERHANG = 64
# Of a thread's registers, what its tile may take; and what a processor then holds of blocks.
_REGISTERS, _BLOCKS = 100, 4
_DEAR_RULES = rules.MoveSplitMerge, rules.TimeWarpEdit, rules.Weighted, rules.RealPenalty


class Units(NamedTuple):
    """The shift of each channel, and the scale, that turn samples into those of coarse lanes."""

    centres: np.ndarray
    scale: float
    is_trusted: bool  # not where float64's own overflow and underflow can decide the order


class Resident:
    """Series on the card, in float64 and, in `units`, in float32.

    Tiles start with a candidate's first sample and end with a query's last, so that end is aligned.
    """

    def __init__(self, card: Card, ragged: Ragged, units: Units, are_queries: bool) -> None:
        self.card, self.channels, self.units = card, len(units.centres), units
        self.lengths, self.radii = ragged.lengths, ragged.radii
        sizes, spare = ragged.lengths * self.channels, OVERHANG * self.channels
        ends = spare + np.cumsum(padded(self.channels) + padded(sizes))
        slots = np.concatenate([[0], ends[:-1], [ends[-1] + spare]])
        starts = card.upload(ends - (sizes if are_queries else padded(sizes)))
        lengths, radii = (card.upload(numbers, np.int32) for numbers in ragged[2:])
        self.exact = Packed(card.empty(int(slots[-1]), np.float64), starts, lengths, radii)
        self.rounded = self.exact._replace(values=card.empty(int(slots[-1]), np.float32))
        first, stop = ragged.starts.min(), (ragged.starts + sizes).max()
        given = map(card.upload, (ragged.values[first:stop], ragged.starts - first, slots))
        more = self.exact, card.upload(units.centres), units.scale, self.rounded.values
        card.launch(
            specialise(screen.pack), card.blocks_for(len(sizes) * card.block), *given, *more
        )

    def __len__(self) -> int:
        return len(self.lengths)

    def without_band(self) -> "Resident":
        """The same exact series with radii of zero, so that the other side's radii decide."""
        narrow = copy(self)
        narrow.radii = np.zeros_like(self.radii)
        narrow.exact = self.exact._replace(radii=self.card.upload(narrow.radii, np.int32))
        return narrow


def padded(size: Any) -> Any:
    """Up to a whole number of 16 bytes."""
    return -(-size // 4) * 4


def tile_for(rule: Any, real: Any, channels: int, width: int) -> tuple[int, int]:
    """The largest tile that fits in registers, and does not dwarf a band of this width."""
    words = np.dtype(real).itemsize // 4 * (channels + 1 + isinstance(rule, _DEAR_RULES))
    fitting = (tile for tile in TILES if sum(tile) * words <= _REGISTERS)
    return next((tile for tile in fitting if tile[0] <= max(16, width // 3)), TILES[-1])


class Sweeper:
    """Aligns pairs of resident series: exactly in float64, or for a lower bound in float32."""

    def __init__(self, rule: Any, real: Any, queries: Resident, candidates: Resident) -> None:
        self.card, self.rule, self.real = queries.card, rule, real
        is_exact, channels = real is np.float64, queries.channels
        self.sides = [side.exact if is_exact else side.rounded for side in (queries, candidates)]
        lengths = np.union1d(queries.lengths, candidates.lengths)
        longest, spread = int(lengths[-1]), int(lengths[-1] - lengths[0])
        band = min(longest, 2 * int(max(queries.radii.max(), candidates.radii.max())) + 1 + spread)
        height, width = tile_for(rule, real, channels, band)
        # What a strip writes must not reach what it has yet to read.
        self.ring = 2 ** math.ceil(math.log2(min(longest, band + 2 * height) / width + 2))
        self.edge_values = self.ring * width
        self.terms = self._terms(lengths, *((1.0, 0.0) if is_exact else (queries.units.scale, 1.0)))
        has_walls = (side.radii < side.lengths - 1 for side in (queries, candidates))
        self.kernel = specialise(
            sweep,
            rule.__class__,
            REAL=real,
            QUAD=16 // np.dtype(real).itemsize,
            GREATEST=float(np.finfo(real).max),
            CHANNELS=channels,
            SEVERAL=None if channels == 1 else channels,
            HEIGHT=height,
            WIDTH=width,
            STEPS=(height + 3) * width,
            ROW_VALUES=(LEAD + height) * channels,
            COLUMN_VALUES=(LEAD + width) * channels,
            IS_WALLED=any(map(np.any, has_walls)),
            HAS_TOLL=rules.toll(rule) > 0,
        )

    def _terms(self, lengths: np.ndarray, scale: float, error: float) -> Terms:
        """The CPU lays them out, for each length: a GPU's `exp` would differ in the last bit."""
        centres = np.zeros(lengths[-1] + 1, np.int64)
        lengths = lengths if hasattr(self.rule, "lay_terms") else lengths[:0]
        reaches = lengths + 2 * OVERHANG
        centres[lengths] = np.cumsum(2 * reaches + 1) - reaches - 1
        values = np.zeros((2 * reaches + 1).sum() + 1)
        space = make_space(np.float64, 1, int(reaches.max(initial=0)), count=1)
        space.numbers.fill(0)  # A rule need not fill in every term.
        space = space._replace(scale=scale, error=error)
        lay_out(self.rule, space, lengths, reaches, centres, values)
        # As on the CPU, coarse costs stop far enough below overflow for their sums.
        values = (values.clip(max=1e30) if error else values).astype(self.real)
        return Terms(values[-1], self.card.upload(values), self.card.upload(centres))

    def on_card(self, pairs: Pairs, count: int) -> None:
        """Replace the limits of the first `count` pairs by their distances."""
        card, each = self.card, self.edge_values * np.dtype(self.real).itemsize * self.card.block
        blocks = card.blocks_for(min(count, card.memory // 8 // each * card.block), _BLOCKS)
        edges = card.empty(blocks * card.block * self.edge_values, self.real)
        signals = card.upload(np.zeros(STOP + 1, np.int64))
        work = pairs, count, edges, self.ring, signals
        card.launch(self.kernel, blocks, self.rule, self.terms, *self.sides, *work)
        card.wait(signals)

    def __call__(self, pairs: Pairs) -> Pairs:
        """`on_card`, for pairs on the host."""
        if not len(pairs.queries):
            return pairs
        card = self.card
        sent = Pairs(*map(card.upload, pairs, (np.int32, np.int32, self.real)))
        self.on_card(sent, len(pairs.queries))
        return pairs._replace(distances=card.download(sent.distances))
