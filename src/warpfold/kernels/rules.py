"""Cell rules: all that one elastic distance adds to the loop.

A rule is a NamedTuple of floats, so that kernels cache by its type. Its `power` is 2 if the
distance is the root of the total cost, and else 1. It replaces what it must of plain DTW's methods,
which are in `_Defaults`:

    cell(lanes, i, j, diagonal, up, left)
                            the total at (i, j), from those around it; no step costs less than 0
    grow(total, difference) add one channel's cost
    distance(cost, n, m)    the distance for a total cost, between lengths n and m
    cost(distance, n, m)    its inverse
    toll()                  the least cost of a step that is not diagonal, which tightens pruning
    term(offset, n, m)      a value for each diagonal j - i, which `cell` reads in `lanes.terms`

`Squared` and `Absolute` also sum the costs of bounds and of the lock-step distances.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from numba.extending import overload

from warpfold.kernels.compile import OPTIONS, inline
from warpfold.kernels.elastic.lanes import Lanes, sample
from warpfold.kernels.vector import (
    absolute,
    add_square,
    get,
    least,
    like,
    maximum,
    minimum,
    or_one,
    root,
    select,
)


class _Defaults:
    power: float

    def cell(self, lanes: Lanes, i: int, j: int, diagonal: Any, up: Any, left: Any) -> Any:
        best = minimum(least(diagonal, left), up)  # Two kinds of minimum use the most ports.
        return _add_channels(self, lanes, best, lanes.rows, i, lanes.columns, j)

    def distance(self, cost: float, n: int, m: int) -> float:
        return math.sqrt(cost) if self.power == 2 else cost

    def cost(self, distance: float, n: int, m: int) -> float:
        return distance * distance if self.power == 2 else distance

    def toll(self) -> float:
        return 0.0

    def term(self, offset: int, n: int, m: int) -> float:
        return math.nan

    def grow(self, total: Any, difference: Any) -> Any:
        return add_square(total, difference)


def _hook(name: str) -> Callable[..., Any]:
    """A function for kernels that calls the rule's method `name`, chosen when they compile."""

    def call(rule: Any, *arguments: Any) -> Any:
        return choose(type(rule))(rule, *arguments)

    def choose(kind: type) -> Any:
        return getattr(kind, name, None) or getattr(_Defaults, name)

    options = {**OPTIONS, "forceinline": True, "no_cfunc_wrapper": True}
    overload(call, strict=False, jit_options=options)(lambda rule, *_: choose(rule.instance_class))
    return call


cell, distance_of, cost_of, toll, term, grow = map(
    _hook, ("cell", "distance", "cost", "toll", "term", "grow")
)


@inline
def _add_channels(rule: Any, lanes: Lanes, total: Any, a: Any, i: int, b: Any, j: int) -> Any:
    """`total` plus the cost between sample i of side a and sample j of side b."""
    if or_one(lanes.channels) == 1:
        return grow(rule, total, sample(lanes, a, i, 0) - sample(lanes, b, j, 0))
    cost = lanes.zero
    for channel in range(or_one(lanes.channels)):
        cost = grow(rule, cost, sample(lanes, a, i, channel) - sample(lanes, b, j, channel))
    return total + cost


@inline
def _apart(rule: Any, lanes: Lanes, a: Any, i: int, b: Any, j: int) -> Any:
    """The Euclidean distance, across channels, between two samples."""
    if or_one(lanes.channels) == 1:
        return absolute(sample(lanes, a, i, 0) - sample(lanes, b, j, 0))
    return root(_add_channels(rule, lanes, lanes.zero, a, i, b, j))


class Squared(NamedTuple):
    power: float = 2.0


class Absolute(NamedTuple):
    power: float = 1.0

    def grow(self, total: Any, difference: Any) -> Any:
        return total + absolute(difference)


class Weighted(NamedTuple):
    g: float
    power: float = 2.0

    def term(self, offset: int, n: int, m: int) -> float:
        return 1.0 / (1.0 + math.exp(-self.g * (abs(offset) - max(n, m) / 2)))

    def cell(self, lanes: Lanes, i: int, j: int, diagonal: Any, up: Any, left: Any) -> Any:
        cost = _add_channels(self, lanes, like(up, -0.0), lanes.rows, i, lanes.columns, j)
        return least(least(diagonal, up), left) + cost * get(up, lanes.terms, j - i)


class Amerced(NamedTuple):
    penalty: float
    power: float = 2.0

    def toll(self) -> float:
        return self.penalty

    def cell(self, lanes: Lanes, i: int, j: int, diagonal: Any, up: Any, left: Any) -> Any:
        best = least(diagonal, least(up, left) + like(up, self.penalty))
        return _add_channels(self, lanes, best, lanes.rows, i, lanes.columns, j)


class MoveSplitMerge(NamedTuple):
    c: float
    power: float = 1.0

    def toll(self) -> float:
        return self.c

    def cell(self, lanes: Lanes, i: int, j: int, diagonal: Any, up: Any, left: Any) -> Any:
        move, split, merge = like(up, -0.0), like(up, self.c), like(up, self.c)
        for channel in range(or_one(lanes.channels)):
            a, b = sample(lanes, lanes.rows, i, channel), sample(lanes, lanes.columns, j, channel)
            a_step = a - sample(lanes, lanes.rows, i - 1, channel)
            b_step = sample(lanes, lanes.columns, j - 1, channel) - b
            gap = a - b
            move = move + absolute(gap)
            split = split + _overshoot(lanes, gap, a_step)
            merge = merge + _overshoot(lanes, gap, b_step)
        return least(least(diagonal + move, up + split), left + merge)


@inline
def _overshoot(lanes: Lanes, gap: Any, step: Any) -> Any:
    """The smaller magnitude if the signs agree; else 0, as the sample lies between the others."""
    return absolute(minimum(maximum(gap, minimum(step, lanes.zero)), maximum(step, lanes.zero)))


class TimeWarpEdit(NamedTuple):
    stiffness: float
    penalty: float
    power: float = 1.0

    def toll(self) -> float:
        return self.stiffness + self.penalty

    def term(self, offset: int, n: int, m: int) -> float:
        return 2 * self.stiffness * abs(offset)

    def cell(self, lanes: Lanes, i: int, j: int, diagonal: Any, up: Any, left: Any) -> Any:
        a, b, edit = lanes.rows, lanes.columns, like(up, self.stiffness + self.penalty)
        match = _apart(self, lanes, a, i, b, j) + _apart(self, lanes, a, i - 1, b, j - 1)
        matched = diagonal + (match + get(up, lanes.terms, j - i))
        deleted = up + (_apart(self, lanes, a, i, a, i - 1) + edit)
        inserted = left + (_apart(self, lanes, b, j, b, j - 1) + edit)
        return least(least(matched, deleted), inserted)


class RealPenalty(NamedTuple):
    """Both series start with the gap value, so row 0 and column 0 are the borders."""

    gap: float
    power: float = 1.0

    def cell(self, lanes: Lanes, i: int, j: int, diagonal: Any, up: Any, left: Any) -> Any:
        a, b = lanes.rows, lanes.columns
        matched = diagonal + _apart(self, lanes, a, i, b, j)
        deleted = up + _apart(self, lanes, a, i, a, 0)
        return least(least(matched, deleted), left + _apart(self, lanes, b, j, b, 0))


class CommonSubsequence(NamedTuple):
    """Counts unmatched samples. Both series start with a zero, which makes the borders."""

    epsilon: float
    power: float = 1.0

    def toll(self) -> float:
        return 1.0

    def distance(self, cost: float, n: int, m: int) -> float:
        return (cost - abs(n - m)) / (2 * (min(n, m) - 1))

    def cost(self, distance: float, n: int, m: int) -> float:
        return distance * 2 * (min(n, m) - 1) + abs(n - m)

    def cell(self, lanes: Lanes, i: int, j: int, diagonal: Any, up: Any, left: Any) -> Any:
        close = _apart(self, lanes, lanes.rows, i, lanes.columns, j) <= like(up, self.epsilon)
        matched = diagonal + select(close, lanes.zero, like(up, 2))
        return least(matched, least(up, left) + like(up, 1))
