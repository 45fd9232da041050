"""The options of catalogue models: what each means, and which values it takes."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple


class Option(NamedTuple):
    """`read` turns text into a value, or raises ValueError if it is not what `accepts` says."""

    meaning: str
    accepts: str
    read: Callable[[str], Any]


def _bounded(kind: type, low: float, high: float) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        value = kind(text)
        if not low <= value <= high or math.isinf(value):
            raise ValueError(text)
        return value

    return read


def _count(meaning: str, low: int = 1, high: int = 1_000_000) -> Option:
    return Option(meaning, f"a whole number from {low} to {high:,}", _bounded(int, low, high))


def _amount(meaning: str) -> Option:
    return Option(meaning, "a number from 0 up", _bounded(float, 0, math.inf))


def _choice(meaning: str, *choices: str) -> Option:
    return Option(meaning, " or ".join(choices), lambda text: choices[choices.index(text)])


OPTIONS = {
    "k": _count("Neighbours that vote"),
    "weights": _choice("How votes are weighted", "uniform", "distance"),
    "window": Option(
        "Band, as a share of the length",
        "a fraction from 0 to 1 (radius counts samples)",
        _bounded(float, 0, 1),
    ),
    "radius": _count("Band, in samples", low=0, high=1_000_000_000),
    "cost": _choice("Cost of matching two samples", "squared", "absolute"),
    "g": _amount("Steepness of the weight on warping"),
    "penalty": _amount("Cost of a step off the diagonal"),
    "c": _amount("Cost of a split or merge"),
    "stiffness": _amount("Cost of a difference in time"),
    "gap": Option("Value that gaps stand for", "a number", _bounded(float, -math.inf, math.inf)),
    "epsilon": _amount("Largest difference that is a match"),
    "n_coefficients": _count("Coefficients kept"),
    "output": _choice("Form of the spectrum", "complex", "real", "magnitude"),
    "norm": _choice("Scaling of the wavelets", "average", "orthonormal"),
    "alphabet_size": _count("Symbols to choose from", low=2, high=256),
    "word_length": _count("Symbols in a word"),
    "remainder": _choice("Samples left over by the segments", "drop", "share"),
    "n_kernels": _count("Convolution kernels"),
    "n_groups": _count("Groups of competing kernels", high=10_000),
    "n_trees": _count("Trees in the forest", high=100_000),
    "depth": _count("Times that intervals are halved", high=16),
    "divisor": _count("Samples per quantile"),
}
