"""A score interval for any figure whose variance is known at a few of its possible values.

A limit is the true value that lies z of its own standard errors from the estimate. Between two
knots, a growing share of the units is taken to behave as at the farther one. For a proportion of
independent cases, with knots at 0 and 1, this is Wilson's interval.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple


class Knot(NamedTuple):
    """The estimate's `variance` were `value` true.

    `mixing` is the sum of the squared steps that the units take from the last knot to this one.
    """

    value: float
    variance: float
    mixing: float


def limit(value: float, variance: float, knots: Iterable[Knot], z: float) -> float:
    """The limit on the side of `knots`, which lead away from `value`; at most the last of them."""
    last = value
    for knot in knots:
        behind, step = abs(last - value), abs(knot.value - last)
        if (behind + step) ** 2 > z * z * knot.variance and step:
            a = step**2 + z * z * knot.mixing
            b = 2 * behind * step - z * z * (knot.variance - variance + knot.mixing)
            c = behind**2 - z * z * variance
            share = (math.sqrt(max(b * b - 4 * a * c, 0)) - b) / (2 * a)
            return float(knot.value + min(max(1 - share, 0), 1) * (last - knot.value))
        last, variance = knot.value, knot.variance
    return float(last)
