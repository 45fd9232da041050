"""Putting series with uneven or different time steps on one step."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from warpfold.data.errors import DataError
from warpfold.data.options import Options, Parts
from warpfold.data.series import Series
from warpfold.phrases import counted, shown

JITTER = 0.1  # Steps within this share of the common one count as even; months do.
DRIFT = 0.04
RATE_RATIO = 50
PAUSE_RATIO = 10


def put_on_one_step(
    parts: Parts, times: np.ndarray, options: Options, place: Callable[[int], str]
) -> None:
    """Interpolate the series that are off the common step. Times rise within each series."""
    steps = np.empty(len(times))
    np.subtract(times[1:], times[:-1], out=steps[:-1])
    steps[parts.series.offsets[1:] - 1] = np.nan
    own, jitter = _usual_step(steps)
    step = options.time_step or options.like.get("time_step") or own
    parts.time_step = step
    if step is None or own is None:
        return
    if options.segment:
        _split_at_pauses(parts, steps, max(options.segment * step, RATE_RATIO * own))
    series = parts.series
    starts = series.offsets[:-1]
    steps[series.offsets[1:] - 1] = step
    spans = times[series.offsets[1:] - 1] - times[starts]
    slack = max(JITTER * step, jitter if abs(own / step - 1) < DRIFT else 0)
    uneven = np.maximum.reduceat(steps, starts) > step + slack
    uneven |= np.minimum.reduceat(steps, starts) < step - slack
    uneven |= np.abs(spans - step * (series.lengths - 1)) > np.maximum(DRIFT * spans, slack)
    if not uneven.any():
        return

    _regrid(parts, times, step, np.flatnonzero(uneven).tolist(), options, place)
    first = "" if parts.ids is None else f" (the first is {shown(parts.ids[uneven.argmax()])})"
    parts.notes.append(
        f"Put {uneven.sum():,} series with uneven or other time steps "
        f"on a step of {step:.6g}{first}."
    )


def _regrid(
    parts: Parts,
    times: np.ndarray,
    step: float,
    chosen: list[int],
    options: Options,
    place: Callable[[int], str],
) -> None:
    """Interpolate the chosen series, and their changing labels, onto the step."""
    series = parts.series
    items, holes = list(series), [np.zeros(item.shape, bool) for item in series]
    codes = np.split(parts.timeline.codes, series.offsets[1:-1]) if parts.timeline else []
    for index in chosen:
        start, stop = series.offsets[index : index + 2]
        elapsed = times[start:stop] - times[start]
        typical = float(np.sort(np.diff(elapsed))[(len(elapsed) - 2) // 2])
        _check(elapsed, typical, step, options, place, start)
        grid = np.arange(int(elapsed[-1] / step + 0.01) + 1) * step
        items[index], holes[index] = _interpolate(items[index], elapsed, grid, typical)
        if codes:
            codes[index] = codes[index][np.searchsorted(elapsed, grid + step / 100, "right") - 1]
    parts.series = Series.from_list(items)
    parts.interpolated = np.concatenate([hole.ravel() for hole in holes])
    if parts.timeline:
        parts.timeline = replace(parts.timeline, codes=np.concatenate(codes))


def _split_at_pauses(parts: Parts, steps: np.ndarray, longest: float) -> None:
    """Divide recordings where they pause for longer than a window, which is then not invented."""
    pauses = np.flatnonzero(steps > longest)
    if not len(pauses):
        return
    before = parts.series
    offsets = np.union1d(before.offsets, pauses + 1)
    owner = np.searchsorted(before.offsets, offsets[:-1], "right") - 1
    bounds = np.column_stack([offsets[:-1], offsets[1:]]) - before.offsets[owner, None]
    pieces = [before[index][:, a:b] for index, (a, b) in zip(owner, bounds, strict=True)]
    parts.series = Series.from_list(pieces)
    parts.ids = owner if parts.ids is None else parts.ids[owner]
    parts.y = None if parts.y is None else parts.y[owner]
    parts.groups = None if parts.groups is None else parts.groups[owner]
    parts.notes.append(f"No window spans the {counted(len(pauses), 'pause')} in the recordings.")


def _usual_step(steps: np.ndarray) -> tuple[float | None, float]:
    """The commonest step, and how far rounded time stamps make steps stray from it."""
    # Stretches from all over a long table are enough.
    sample = np.concatenate([part[:10_000] for part in np.array_split(steps, 20)])
    sample = sample[~np.isnan(sample)]
    if not len(sample):
        return None, 0.0
    median = float(np.quantile(sample, 0.5, method="lower"))
    near = sample[np.abs(sample - median) <= 0.51 * median]
    spread = near.max() - near.min()
    # 360 samples a second, stamped to the millisecond, alternate between steps of 2 and 3.
    two_valued = (np.minimum(near - near.min(), near.max() - near) <= spread / 100).all()
    switches = np.mean(np.abs(np.diff(near)) > spread / 2) if len(near) > 20 else 0
    rarer = min(np.mean(near > near.mean()), np.mean(near < near.mean()))
    if spread > median / 100 and two_valued and switches > 1.8 * rarer > 0.05:
        return float(near.mean()), 1.01 * spread
    near = near[np.abs(near / median - 1) < 1e-3]
    return float(f"{near.mean():.9g}"), 0.0


def _check(
    elapsed: np.ndarray,
    typical: float,
    step: float,
    options: Options,
    place: Callable[[int], str],
    start: int,
) -> None:
    if typical > RATE_RATIO * step or (step > RATE_RATIO * typical and not options.time_step):
        raise DataError(
            f"{place(start + 1)}: this series has a time step of {typical:.6g}, and the common "
            f"step is {step:.6g}. If the units differ, convert them; else choose a step with "
            "--time-step, or use --time none to take the rows as they are"
        )
    if elapsed[-1] > typical * (PAUSE_RATIO * len(elapsed) + 100):
        row = int(np.diff(elapsed).argmax()) + 1
        raise DataError(
            f"{place(start + row)}: time jumps by {elapsed[row] - elapsed[row - 1]:.6g}, where its "
            f"step is {typical:.6g}, so the series would be mostly gaps. Correct the time, give "
            "the parts ids of their own, cut them with --segment, or use --time none"
        )


def _interpolate(
    item: np.ndarray, elapsed: np.ndarray, grid: np.ndarray, typical: float
) -> tuple[np.ndarray, np.ndarray]:
    """Values on the grid, and which of them lie where samples are missing."""
    values = np.full((len(item), len(grid)), np.nan)
    holes = np.zeros(values.shape, bool)
    for channel, samples in enumerate(item):
        known = ~np.isnan(samples)
        if known.any():
            at = elapsed[known]
            values[channel] = np.interp(grid, at, samples[known])
            after = np.searchsorted(at, grid)
            edges = np.concatenate([[-np.inf], at, [np.inf]])
            left, right = grid - edges[after], edges[after + 1] - grid
            holes[channel] = (left + right > 1.75 * typical) & (
                np.minimum(left, right) > typical / 4
            )
    return values, holes
