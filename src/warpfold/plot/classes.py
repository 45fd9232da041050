"""Classes side by side, on the data's own axes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from warpfold.data.positions import Positions
from warpfold.plot.small_multiples import outline
from warpfold.plot.style import COLORS, GREY, get_axes, legend, line_style, literal

_POINTS = 400
_LONGEST_NAME = 36


def overlaid(
    curves: Mapping[str, np.ndarray],
    positions: Positions,
    channel: int = 0,
    *,
    spreads: Sequence[np.ndarray] = (),
    limits: tuple[float, float] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A line for each name, over a band between the two rows of its spread."""
    ax, lines = get_axes(ax), []
    for index, values in enumerate(curves.values()):
        kept, marker = outline(values, _POINTS), "o" if len(values) == 1 else ""
        lines += ax.plot(
            positions.axis[kept], values[kept], marker=marker, linewidth=1.2, **line_style(index)
        )
    for color, band in zip(COLORS, spreads, strict=False):
        kept = np.arange(0, band.shape[1], -(-band.shape[1] // (_POINTS // 2)))
        ax.fill_between(
            positions.axis[kept],
            *band[:, kept],
            color=color,
            alpha=0.15,
            linewidth=0,
        )
    ax.set(ylabel=literal(positions.values_title(channel)), ylim=limits)
    ax.yaxis.set_major_formatter("{x:zg}")  # A shared exponent would stand in the legend.
    label_positions(ax, positions)
    legend_above(ax, lines, list(curves))
    return ax


def stacked(
    series: Mapping[str, np.ndarray],
    positions: Positions,
    span: float,
    *,
    marked: Sequence[slice] = (),
    ax: Axes | None = None,
) -> Axes:
    """A row for each named series, `span` high in its unit, with any `marked` stretch in bold."""
    ax = get_axes(ax)
    for row, (name, values) in enumerate(series.items()):
        heights = 0.75 * ((values - (values.min() + values.max()) / 2) / span).clip(-0.5, 0.5) - row
        kept, color = outline(values, _POINTS), GREY if marked else COLORS[row % len(COLORS)]
        ax.plot(
            positions.axis[kept],
            heights[kept],
            color=color,
            linewidth=0.8,
            marker="_" * (len(kept) == 1),
        )
        for part in marked[row : row + 1]:
            kept = outline(heights[part], _POINTS) + part.start
            ax.plot(positions.axis[kept], heights[kept], color=COLORS[1], linewidth=1.8)
        where = ax.get_yaxis_transform()
        ax.text(0.005, 0.39 - row, literal(name, 56), fontsize="small", transform=where)
    ax.set(yticks=[], ylim=(0.55 - len(series), 0.6))
    ax.spines["left"].set_visible(False)
    label_positions(ax, positions)
    return ax


def label_positions(ax: Axes, positions: Positions) -> None:
    ax.set_xlabel(positions.title)
    if positions.columns and len(positions.columns) <= 6:
        ax.set_xticks(
            positions.axis,
            [literal(name, 48 // len(positions.columns)) for name in positions.columns],
        )


def legend_above(ax: Axes, lines: Sequence[Any], names: Sequence[str]) -> None:
    """In as many columns as the names leave room for."""
    texts = [literal(name, _LONGEST_NAME) for name in names]
    legend(ax, lines, texts, columns=legend_columns(names))


def legend_columns(names: Sequence[str]) -> int:
    return int(np.clip(50 // (min(max(map(len, names)), _LONGEST_NAME) + 6), 1, 3))
