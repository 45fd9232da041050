"""The section that shows the series, by class or by size of target."""

from functools import partial
from math import ceil

import numpy as np

from warpfold import plot
from warpfold.data import Dataset
from warpfold.phrases import counted
from warpfold.plot.series import columns_for
from warpfold.report.blocks import Panel, Section, span
from warpfold.report.figures import svg_of_cells
from warpfold.results.records import Result

_CLASSES_PER_PANEL = 15
_MOST_PANELS = 6
_TARGET_BANDS = 4


def section(record: Result) -> Section:
    if (data := record.train) is None or data.y is None:
        return Section("The series")
    by_class, n_channels = bool(record.summary.classes), data.series.n_channels
    labels, shown = (data.y, np.unique(data.y)) if by_class else _bands(data.y)
    n_parts = ceil(len(shown) / _CLASSES_PER_PANEL)
    if n_channels == 1:  # An even number fills both columns of the page.
        n_parts = min(n_parts + n_parts % 2, len(shown))
    parts = np.array_split(shown, n_parts)
    views = [(channel, part) for channel in range(n_channels) for part in parts]
    panels: list[Panel] = []
    for channel, part in views[:_MOST_PANELS]:
        if n_channels > 1:
            title = data.channels[channel] if data.channels else f"Channel {channel + 1}"
        else:
            title = _title(part) if by_class else "Higher targets" if panels else "Lower targets"
        draw = partial(
            plot.series_by_class, data.series, labels, classes=list(part), channel=channel
        )
        rows = ceil(len(part) / columns_for(len(part)))
        panels.append(Panel(title, svg_of_cells(draw, rows, max(52, 130 / rows))))
    lead = _describe(data, "series" if record.test is None else "training series")
    if len(views) > _MOST_PANELS:
        lead += " Only the first classes or channels fit here."
    return Section("The series", lead, panels)


def _title(classes: np.ndarray) -> str:
    if len(classes) == 1:
        return f"Class {classes[0]}"
    return f"Classes {classes[0]} {'and' if len(classes) == 2 else 'to'} {classes[-1]}"


def _describe(data: Dataset, noun: str) -> str:
    series = data.series
    shortest = "" if series.equal_length else f"{series.lengths.min():,} to "
    channels = f" and {series.n_channels} channels" if series.n_channels > 1 else ""
    length = counted(series.lengths.max(), "sample")
    return f"{len(data):,} {noun} of {shortest}{length}{channels}."


def _bands(targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Name each target by the quarter of the targets that it falls in; and those names in order."""
    edges = np.quantile(targets, np.arange(1, _TARGET_BANDS) / _TARGET_BANDS)
    _, band = np.unique(np.searchsorted(edges, targets), return_inverse=True)
    members = (targets[band == index] for index in range(band.max() + 1))
    names = np.array([span(values.min(), values.max(), "target") for values in members])
    return names[band], np.array(list(dict.fromkeys(names)))
