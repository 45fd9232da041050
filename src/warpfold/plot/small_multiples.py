"""Small multiples: many little plots of series on one axes."""

from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from warpfold.plot.style import FAINT, joined

_POINTS_ACROSS = 400
_WIDTH, _TOP, _BOTTOM = 0.93, 0.22, 0.93  # the part of a unit cell that holds its series


class Limits(NamedTuple):
    """What a cell spans. Values beyond it are cut off."""

    length: int
    low: float
    high: float

    @classmethod
    def of(cls, series: Sequence[np.ndarray]) -> "Limits":
        return cls(max(map(len, series)), min(map(np.min, series)), max(map(np.max, series)))

    def place(self, values: np.ndarray, most: int, row: int, column: int) -> np.ndarray:
        times = outline(values, most)
        height = np.interp(values[times], (self.low, self.high), (_BOTTOM, _TOP))
        return np.array([column + _WIDTH * times / max(self.length - 1, 1), row + height])


def draw_cells(
    ax: Axes,
    titles: Sequence[str],
    scales: Sequence[Limits],
    layers: Sequence[tuple[Sequence[Sequence[np.ndarray]], dict[str, Any]]],
    columns: int,
    footer: str,
) -> list[Line2D]:
    """Draw a cell for each title and scale, and return one line for each layer.

    A layer is the 1-D series of each cell, and the style to draw them in.
    """
    corners = [divmod(index, columns) for index in range(len(titles))]
    floors = [([left, left + _WIDTH], [top + 0.96] * 2) for top, left in corners]
    ax.plot(*joined(floors), color=FAINT, linewidth=0.8)
    marker = "_" if max(scale.length for scale in scales) == 1 else ""
    lines = []
    for cells, style in layers:
        placed = (
            scale.place(values, _POINTS_ACROSS // columns, *corner)
            for cell, scale, corner in zip(cells, scales, corners, strict=True)
            for values in cell
        )
        lines += ax.plot(*joined(placed), marker=marker, **style)
    for title, (row, column) in zip(titles, corners, strict=True):
        ax.text(column, row + _TOP - 0.03, title, fontsize="small", va="bottom")
    ax.set(xlim=(-0.01, columns - 1 + _WIDTH + 0.01), ylim=(ceil(len(titles) / columns), 0))
    ax.set_axis_off()
    ax.text(0, -0.005, footer, fontsize="small", alpha=0.7, va="top", transform=ax.transAxes)
    return lines


def outline(values: np.ndarray, most: int) -> np.ndarray:
    """About `most` positions that keep the look of a series: each stretch's lowest and highest."""
    if len(values) <= most:
        return np.arange(len(values))
    width = ceil(2 * len(values) / most)
    stretches = np.pad(values, (0, -len(values) % width), "edge").reshape(-1, width)
    starts = np.arange(len(stretches)) * width
    extremes = [starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)]
    return np.unique(np.concatenate([[0, len(values) - 1], *extremes]))
