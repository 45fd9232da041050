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
    lay_terms(lanes, reach) a vector for each diagonal j - i, which `cell` reads as `diagonal_term`,
                            or one `common_term`

In `coarse`, lanes hold scaled samples, whose differences are off by up to `lanes.error`. For them:

    degree()                the power of that scale by which costs grow
    error_gain(n, m)        how much of a difference's error reaches the distance

A cell may add, subtract, compare and square in int16; `coarse.fits_int16` keeps other rules out.
A GPU runs the same methods, so they may use only what `kernels.cuda.operations` supplies too.

`Squared` and `Absolute` also sum the costs of bounds and of the lock-step distances.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from numba.extending import overload

from warpfold.kernels.compile import INNER, inline
from warpfold.kernels.elastic.lanes import (
    Lanes,
    common_term,
    diagonal_term,
    lane_toll,
    least_of_three,
    sample,
    times,
)
from warpfold.kernels.vector import (
    absolute,
    add_product,
    add_square,
    lane_count,
    least,
    like,
    maximum,
    minimum,
    or_one,
    put,
    root,
    select,
)


class _Defaults:
    """DTW (Sakoe and Chiba 1978)."""

    power: float

    def cell(self, lanes: Lanes, i: int, j: int, diagonal: Any, up: Any, left: Any) -> Any:
        best = least_of_three(diagonal, left, up)
        return add_channels(self, lanes, best, lanes.rows, i, lanes.columns, j)

    def distance(self, cost: float, n: int, m: int) -> float:
        return math.sqrt(cost) if self.power == 2 else cost

    def cost(self, distance: float, n: int, m: int) -> float:
        return distance * distance if self.power == 2 else distance

    def toll(self) -> float:
        return 0.0

    def lay_terms(self, lanes: Lanes, reach: int) -> None:
        pass

    def degree(self) -> float:
        return self.power

    def error_gain(self, n: int, m: int) -> float:
        return 1.0

    def grow(self, total: Any, difference: Any) -> Any:
        return add_square(total, difference)


def method_of(kind: type, name: str) -> Callable[..., Any]:
    return getattr(kind, name, None) or getattr(_Defaults, name)


def _hook(name: str) -> Callable[..., Any]:
    """A function for kernels that calls the rule's method `name`, chosen when they compile."""

    def call(rule: Any, *arguments: Any) -> Any:
        return method_of(type(rule), name)(rule, *arguments)

    def choose(rule: Any, *_: Any) -> Any:
        return method_of(rule.instance_class, name)

    options = {**INNER, "forceinline": True}
    overload(call, strict=False, jit_options=options)(choose)
    return call


cell, distance_of, cost_of, toll, grow = map(_hook, ("cell", "distance", "cost", "toll", "grow"))
lay_terms, degree, error_gain = map(_hook, ("lay_terms", "degree", "error_gain"))


@inline
def price(rule: Any, scale: float) -> float:
    """What costs are multiplied by, when samples are multiplied by `scale`."""
    return scale * scale if degree(rule) == 2 else scale if degree(rule) == 1 else 1.0


@inline
def lane_cost(rule: Any, lanes: Lanes, cost: float) -> Any:
    """A cost in each lane's own units."""
    return times(lanes.zero, lanes.prices, cost * price(rule, lanes.scale))


@inline
def add_channels(rule: Any, lanes: Lanes, total: Any, a: Any, i: int, b: Any, j: int) -> Any:
    """`total` plus the cost between sample i of side a and sample j of side b."""
    if or_one(lanes.channels) == 1:
        return grow(rule, total, sample(lanes, a, i, 0) - sample(lanes, b, j, 0))
    cost = lanes.zero
    for channel in range(or_one(lanes.channels)):
        cost = grow(rule, cost, sample(lanes, a, i, channel) - sample(lanes, b, j, channel))
    return total + cost


class Squared(NamedTuple):
    power: float = 2.0


class Absolute(NamedTuple):
    power: float = 1.0

    def grow(self, total: Any, difference: Any) -> Any:
        return total + absolute(difference)


@inline
def _weight(g: float, offset: int, n: int, m: int) -> float:
    return 1.0 / (1.0 + math.exp(-g * (abs(offset) - max(n, m) / 2)))


class Weighted(NamedTuple):
    """WDTW (Jeong et al. 2011). Coarse lanes cap the weights, to keep rounding margins small."""

    g: float
    power: float = 2.0

    def error_gain(self, n: int, m: int) -> float:
        return math.sqrt(min(1.0, 1000 * _weight(self.g, 0, n, m)))

    def lay_terms(self, lanes: Lanes, reach: int) -> None:
        count = lane_count(lanes.zero)
        for lane in range(count):
            n, m, held = lanes.heights[lane], lanes.widths[lane], lanes.held_shapes
            if held[lane] == n * lanes.longest + m and held[count + lane] >= reach:
                continue
            held[lane], held[count + lane] = n * lanes.longest + m, reach
            same = lane > 0 and held[lane - 1] == held[lane]
            most = error_gain(self, n, m) ** 2 if lanes.error else 1.0
            for offset in range(reach + 1):
                at = offset * count + lane
                weight = lanes.terms[at - 1] if same else min(most, _weight(self.g, offset, n, m))
                lanes.terms[at] = lanes.terms[lane - offset * count] = weight

    def cell(self, lanes: Lanes, i: int, j: int, diagonal: Any, up: Any, left: Any) -> Any:
        cost = add_channels(self, lanes, like(up, -0.0), lanes.rows, i, lanes.columns, j)
        return add_product(least_of_three(diagonal, left, up), cost, diagonal_term(lanes, j - i))


class Amerced(NamedTuple):
    """ADTW (Herrmann and Webb 2023)."""

    penalty: float
    power: float = 2.0

    def toll(self) -> float:
        return self.penalty

    def cell(self, lanes: Lanes, i: int, j: int, diagonal: Any, up: Any, left: Any) -> Any:
        best = least(diagonal, least(up, left) + lane_toll(lanes))
        return add_channels(self, lanes, best, lanes.rows, i, lanes.columns, j)


def dtw_below(rule: Any, longest: int) -> tuple[Any, float]:
    """A plain rule, and a weight that keeps its costs below this one's; 0 if that is of no use."""
    if isinstance(rule, Squared | Absolute):
        return rule, 1.0
    if isinstance(rule, Weighted) and rule.g * longest < 10:
        return Squared(), 1 / (1 + math.exp(rule.g * longest / 2))
    return Squared(), float(isinstance(rule, Amerced))


@inline
def _apart(rule: Any, lanes: Lanes, a: Any, i: int, b: Any, j: int) -> Any:
    """The Euclidean distance, across channels, between two samples."""
    return _norm(rule, lanes, lanes.channels, a, i, b, j)


@inline
def _norm(rule: Any, lanes: Lanes, channels: Any, a: Any, i: int, b: Any, j: int) -> Any:
    if channels is None:
        return absolute(sample(lanes, a, i, 0) - sample(lanes, b, j, 0))
    return root(add_channels(rule, lanes, lanes.zero, a, i, b, j))


class MoveSplitMerge(NamedTuple):
    """MSM (Stefan et al. 2013)."""

    c: float
    power: float = 1.0

    def toll(self) -> float:
        return self.c

    def cell(self, lanes: Lanes, i: int, j: int, diagonal: Any, up: Any, left: Any) -> Any:
        move, split, merge = like(up, -0.0), lane_toll(lanes), lane_toll(lanes)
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
    """TWE (Marteau 2009)."""

    stiffness: float
    penalty: float
    power: float = 1.0

    def toll(self) -> float:
        return self.stiffness + self.penalty

    def lay_terms(self, lanes: Lanes, reach: int) -> None:
        for offset in range(reach + 1):
            term = lane_cost(self, lanes, 2 * self.stiffness * offset)
            put(lanes.terms, offset, term)
            put(lanes.terms, -offset, term)

    def cell(self, lanes: Lanes, i: int, j: int, diagonal: Any, up: Any, left: Any) -> Any:
        a, b, edit = lanes.rows, lanes.columns, lane_toll(lanes)
        match = _apart(self, lanes, a, i, b, j) + _apart(self, lanes, a, i - 1, b, j - 1)
        matched = diagonal + (match + diagonal_term(lanes, j - i))
        deleted = up + (_apart(self, lanes, a, i, a, i - 1) + edit)
        inserted = left + (_apart(self, lanes, b, j, b, j - 1) + edit)
        return least(least(matched, deleted), inserted)


class RealPenalty(NamedTuple):
    """ERP (Chen and Ng 2004). Both series start with the gap value, which makes the borders."""

    gap: float
    power: float = 1.0

    def cell(self, lanes: Lanes, i: int, j: int, diagonal: Any, up: Any, left: Any) -> Any:
        a, b = lanes.rows, lanes.columns
        matched = diagonal + _apart(self, lanes, a, i, b, j)
        deleted = up + _apart(self, lanes, a, i, a, 0)
        return least(least(matched, deleted), left + _apart(self, lanes, b, j, b, 0))


class CommonSubsequence(NamedTuple):
    """LCSS (Vlachos et al. 2002), as a count of unmatched samples. A first zero makes borders."""

    epsilon: float
    power: float = 1.0

    def toll(self) -> float:
        return 1.0

    def degree(self) -> float:
        return 0.0

    def error_gain(self, n: int, m: int) -> float:
        return 0.0

    def lay_terms(self, lanes: Lanes, reach: int) -> None:
        # The errors go into the threshold: what matches must still match.
        error = lanes.error * or_one(lanes.channels)
        threshold = self.epsilon * lanes.scale * (1 + error * 2.0**-20)
        scaled = times(lanes.zero, lanes.scales, threshold)
        put(lanes.terms, 0, scaled + like(lanes.zero, math.ceil(error)))

    def distance(self, cost: float, n: int, m: int) -> float:
        return (cost - abs(n - m)) / (2 * (min(n, m) - 1))

    def cost(self, distance: float, n: int, m: int) -> float:
        return distance * 2 * (min(n, m) - 1) + abs(n - m)

    def cell(self, lanes: Lanes, i: int, j: int, diagonal: Any, up: Any, left: Any) -> Any:
        close = _apart(self, lanes, lanes.rows, i, lanes.columns, j) <= common_term(lanes)
        matched = diagonal + select(close, lanes.zero, like(up, 2))
        return least(matched, least(up, left) + like(up, 1))
