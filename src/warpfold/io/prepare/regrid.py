"""Putting series with uneven or different time steps on one step."""

import numpy as np

from warpfold.data.errors import Question
from warpfold.data.schema import Schema
from warpfold.data.series import Series
from warpfold.data.timing import LabelIntervals
from warpfold.data.windowing import Windowing
from warpfold.io.raw import RawSeries
from warpfold.phrases import counted, shown

JITTER = 0.1  # Steps within this share of the common one count as even; months do.
DRIFT = 0.04
RATE_RATIO = 50
PAUSE_RATIO = 10
MOST_INVENTED = 10**7  # Samples that a given step may make, however few were recorded.


def put_on_one_step(raw: RawSeries, wanted: float | None, schema: Schema, is_given: bool) -> None:
    """Interpolate the series that are off the step: the one `wanted`, or else the commonest.

    Times must rise within each series. A step that `is_given` holds however uneven they are.
    """
    times = np.asarray(raw.times)
    steps = np.empty(len(times))
    np.subtract(times[1:], times[:-1], out=steps[:-1])
    steps[raw.series.offsets[1:] - 1] = np.nan
    usual = _usual_step(steps)
    raw.step = step = wanted or usual
    if step is None or usual is None:
        return
    if schema.segment and (windowing := Windowing.of(schema, step)):
        _split_at_pauses(
            raw,
            times,
            steps,
            max(windowing.length * step, RATE_RATIO * (usual if is_given else step)),
        )
    series = raw.series
    starts = series.offsets[:-1]
    steps[series.offsets[1:] - 1] = step
    spans = times[series.offsets[1:] - 1] - times[starts]
    longest, shortest = np.maximum.reduceat(steps, starts), np.minimum.reduceat(steps, starts)
    slack = np.full(len(series), JITTER * step)
    for index in np.flatnonzero(longest - shortest > slack):
        stamps = times[starts[index] : series.offsets[index + 1]]
        slack[index] = max(slack[index], _rounding(stamps, step))
    uneven = (longest > step + slack) | (shortest < step - slack)
    uneven |= np.abs(spans - step * (series.lengths - 1)) > np.maximum(DRIFT * spans, slack)
    if not uneven.any():
        return

    mean_step = float(f"{spans.sum() / (len(times) - len(series)):.1g}")
    if is_given and spans.sum() > max(RATE_RATIO * len(times), MOST_INVENTED) * step:
        raise Question(
            f"a step of {step:g} would make {spans.sum() / step:,.0f} samples of {len(times):,}; "
            "check the unit of --time-step",
            {"time_step": mean_step},
        )
    _regrid(raw, times, step, np.flatnonzero(uneven).tolist(), None if is_given else mean_step)
    first = "" if raw.ids is None else f" (the first is {shown(raw.ids[uneven.argmax()])})"
    raw.notes.append(
        f"Put {uneven.sum():,} series with uneven or other time steps "
        f"on a step of {step:.6g}{first}."
    )


def put_on_one_axis(raw: RawSeries) -> None:
    """Give all spectra the positions of the first, as far as they all reach."""
    series = raw.series
    axes = np.split(np.asarray(raw.times), series.offsets[1:-1])
    axis = axes[0]
    if not all(np.array_equal(axis, other) for other in axes):
        slack = np.diff(axis).max(initial=0)
        axis = axis[
            (axis >= max(x[0] for x in axes) - slack) & (axis <= min(x[-1] for x in axes) + slack)
        ]
        if 2 * len(axis) < len(axes[0]):
            message = "the spectra share under half of their axis; use --time none to ignore it"
            raise Question(message, {"time": []})
        arrays = [
            np.array([np.interp(axis, at, x) for x in recorded])
            for recorded, at in zip(series, axes, strict=True)
        ]
        raw.series = Series.from_list(arrays)
        raw.notes.append(f"Interpolated all series onto one axis, {axis[0]:g} to {axis[-1]:g}.")
    raw.axis, raw.times, raw.starts = axis, None, None


def _regrid(
    raw: RawSeries,
    times: np.ndarray,
    step: float,
    chosen: list[int],
    offered: float | None,
) -> None:
    """Interpolate the chosen series, and their changing labels, onto the step.

    If another step is `offered`, it is asked about where this one would invent most samples.
    """
    series = raw.series
    arrays, holes = list(series), [np.zeros(recorded.shape, bool) for recorded in series]
    codes = raw.intervals.by_series(series) if raw.intervals else []
    stamps = np.split(times, series.offsets[1:-1])
    for index in chosen:
        start, stop = series.offsets[index : index + 2]
        elapsed = times[start:stop] - times[start]
        typical = float(np.sort(np.diff(elapsed))[(len(elapsed) - 2) // 2])
        if offered and (problem := _problem(elapsed, typical, step)):
            raise Question(
                f"{raw.place(start + problem[0])}: {problem[1]}, choose a step with --time-step, "
                "or use --time none to take the rows as they come",
                {"time_step": offered},
                {"time": []},
            )
        grid = np.arange(int(elapsed[-1] / step + 0.01) + 1) * step
        arrays[index], holes[index] = _interpolate(arrays[index], elapsed, grid, typical)
        stamps[index] = times[start] + grid
        if codes:
            codes[index] = codes[index][np.searchsorted(elapsed, grid + step / 100, "right") - 1]
    raw.series = Series.from_list(arrays)
    raw.interpolated = np.concatenate([hole.ravel() for hole in holes])
    raw.times = np.concatenate(stamps)
    if raw.intervals:
        raw.intervals = LabelIntervals.of(np.concatenate(codes), raw.intervals.labels)


def _split_at_pauses(raw: RawSeries, times: np.ndarray, steps: np.ndarray, longest: float) -> None:
    """Divide recordings where they pause for longer than a window, which is then not invented."""
    pauses = np.flatnonzero(steps > longest)
    if not len(pauses):
        return
    before = raw.series
    offsets = np.union1d(before.offsets, pauses + 1)
    owner = np.searchsorted(before.offsets, offsets[:-1], "right") - 1
    bounds = np.column_stack([offsets[:-1], offsets[1:]]) - before.offsets[owner, None]
    pieces = [before[index][:, a:b] for index, (a, b) in zip(owner, bounds, strict=True)]
    raw.series = Series.from_list(pieces)
    raw.repeat(owner)
    if raw.starts is not None:
        raw.starts = raw.starts + times[offsets[:-1]] - times[before.offsets[owner]]
    raw.notes.append(f"No window spans the {counted(len(pauses), 'pause')} in the recordings.")


def is_even(times: np.ndarray, drift: float, elapsed: float) -> bool:
    """As `put_on_one_step` judges a series, for a stretch of one whose step is 1.

    By its end, the series has lasted `elapsed`, which is `drift` more than its samples account for.
    """
    steps = np.diff(times)
    low, high = steps.min(initial=1), steps.max(initial=1)
    slack = max(JITTER, _rounding(times, 1) if high - low > JITTER else 0)
    return high <= 1 + slack and low >= 1 - slack and abs(drift) <= max(DRIFT * elapsed, slack)


def _rounding(times: np.ndarray, step: float) -> float:
    """The unit that a series' stamps were rounded to, if that is why its steps differ; else 0."""
    steps = np.diff(times)
    low, high = min(steps.min(), step), max(steps.max(), step)
    is_two_valued = (np.minimum(steps - low, high - steps) <= (high - low) / 100).all()
    return 1.01 * (high - low) if is_two_valued and low * 1.001 < step < high <= 2.01 * low else 0


def _usual_step(steps: np.ndarray) -> float | None:
    """The commonest step, or their mean where the stamps were rounded."""
    # Stretches from all over a long table are enough.
    sample = np.concatenate([part[:10_000] for part in np.array_split(steps, 20)])
    sample = sample[~np.isnan(sample)]
    if not len(sample):
        return None
    median = float(np.quantile(sample, 0.5, method="lower"))
    near = sample[np.abs(sample - median) <= 0.51 * median]
    spread = near.max() - near.min()
    # 360 samples a second, stamped to the millisecond, alternate between steps of 2 and 3.
    two_valued = (np.minimum(near - near.min(), near.max() - near) <= spread / 100).all()
    switches = np.mean(np.abs(np.diff(near)) > spread / 2) if len(near) > 20 else 0
    rarer = min(np.mean(near > near.mean()), np.mean(near < near.mean()))
    if spread > median / 100 and two_valued and switches > 1.8 * rarer > 0.05:
        return float(near.mean())
    near = near[np.abs(near / median - 1) < 1e-3]
    return float(f"{near.mean():.9g}")


def _problem(elapsed: np.ndarray, typical: float, step: float) -> tuple[int, str] | None:
    """Where a series' step or pauses would leave it mostly interpolated, and what would mend it."""
    if not step / RATE_RATIO <= typical <= RATE_RATIO * step:
        return 1, (
            f"this series has a time step of {typical:.6g}, and the common step is {step:.6g}. "
            "Convert the units if they differ"
        )
    if elapsed[-1] > typical * (PAUSE_RATIO * len(elapsed) + 100):
        row = int(np.diff(elapsed).argmax()) + 1
        return row, (
            f"time jumps by {elapsed[row] - elapsed[row - 1]:.6g}, where its step is "
            f"{typical:.6g}, so the series would be mostly gaps. Correct the time, give the parts "
            "ids of their own, cut them with --segment"
        )
    return None


def _interpolate(
    recorded: np.ndarray, elapsed: np.ndarray, grid: np.ndarray, typical: float
) -> tuple[np.ndarray, np.ndarray]:
    """Values on the grid, and which of them lie where samples are missing."""
    values = np.full((len(recorded), len(grid)), np.nan)
    holes = np.zeros(values.shape, bool)
    for channel, samples in enumerate(recorded):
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
