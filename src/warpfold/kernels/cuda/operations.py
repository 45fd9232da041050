"""What cell rules and kernels are written against, for a thread that holds one pair.

These are the scalar twins of `kernels.vector` and `kernels.elastic.lanes`. Numba's simulator runs
them as they stand, and on a card a few give way to `intrinsics`.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

# `specialise` sets these for each kernel.
REAL: Any = np.float32
CHANNELS = 1
QUAD = 4  # values in 16 bytes

# Numba widens integers to 64 bits, or two registers, and checks signed indices for wrapping.
int32: Any = np.int32
uint32: Any = np.uint32


class Tile(NamedTuple):
    """Stands in for `Lanes`. Each side is a window: a series' first sample, and a stretch of it."""

    zero: Any
    channels: int | None
    rows: Any
    columns: Any
    toll: Any
    terms: Any
    centre: int  # where `terms` holds this pair's main diagonal
    shift: int  # from the windows' diagonals to the pair's


def sample(tile: Tile, side: Any, time: int, channel: int) -> Any:
    return side[time * CHANNELS + channel]


def lane_toll(tile: Tile) -> Any:
    return tile.toll


def diagonal_term(tile: Tile, offset: int) -> Any:
    return tile.terms[np.uint64(tile.centre + tile.shift + offset)]


def common_term(tile: Tile) -> Any:
    return tile.terms[tile.centre]


def or_one(channels: int | None) -> int:
    return CHANNELS


def like(template: Any, value: float) -> Any:
    return REAL(value)


def select(condition: bool, a: Any, b: Any) -> Any:
    return a if condition else b


def minimum(a: Any, b: Any) -> Any:
    # In float64, `min` spends three more instructions on NaN.
    return min(a, b) if QUAD == 4 else a if a < b else b


def maximum(a: Any, b: Any) -> Any:
    return max(a, b) if QUAD == 4 else a if a > b else b


def least(a: Any, b: Any) -> Any:
    """The minimum of numbers that are not negative."""
    return min(a, b)


def least_of_three(a: Any, b: Any, c: Any) -> Any:
    return least(least(a, b), c)


def absolute(a: Any) -> Any:
    return abs(a)


def root(a: Any) -> Any:
    return REAL(math.sqrt(a))


def add_product(total: Any, a: Any, b: Any) -> Any:
    """`total + a * b`. Float64 never fuses, so the bits are those of the CPU."""
    return total + a * b


def add_square(total: Any, value: Any) -> Any:
    return add_product(total, value, value)


def read(registers: Any, to: int, memory: Any, start: int) -> None:
    """Copy 16 bytes in one access. Their place in memory must be a multiple of that."""
    assert start >= 0 == start % QUAD
    for at in range(QUAD):
        registers[to + at] = memory[start + at]


def write(memory: Any, to: int, registers: Any, start: int) -> None:
    """The reverse of `read`."""
    assert to >= 0 == to % QUAD
    for at in range(QUAD):
        memory[to + at] = registers[start + at]


def unrolled(step: Callable[[int, Any], None], count: int, work: Any) -> None:
    """A loop that is always written out in full, so that the arrays in `work` stay in registers."""
    for index in range(count):
        step(index, work)


def afresh(array: Any, at: int) -> Any:
    """An item that the host may have changed, and that no cache must stand in for."""
    return array[at]


def anyone(flag: bool) -> bool:
    """Whether it holds for any thread of the warp, which all meet here."""
    return flag
