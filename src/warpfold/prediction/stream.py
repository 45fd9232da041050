"""A model at work on a live recording."""

from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from warpfold.data import as_series
from warpfold.io.live.cutter import Windows
from warpfold.io.live.source import Live, Source
from warpfold.models.training import Inputs
from warpfold.prediction.episodes import Detector
from warpfold.prediction.live_episodes import EpisodeFollower

Columns = dict[str, Any]
_EPISODE_COLUMNS = ["recording", "label", "start", "end", "score"]


@dataclass
class _Waiting:
    """A recording's windows that wait to be smoothed, after `given` ones that they draw on."""

    follower: EpisodeFollower | None
    windows: Columns = field(default_factory=dict)
    given: int = 0


class Stream:
    """Takes a recording in chunks, and gives the rows that `Predictor.table` would for the whole.

    `Predictor.stream` makes one. It keeps only the samples of windows that are not yet due. A chunk
    that is refused changes nothing, so the stream can go on.

    Attributes
    ----------
    episodes : DataFrame
        Those that the latest `push` or `close` opened or closed, with the columns of
        `Predictor.episodes` and `open`. Each comes twice: open, as far as it has got, and closed.

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> stream = wf.fit("quant", generate(40, 32, noise=0.1)).stream()
    >>> samples = generate(2, 32, noise=0.1, seed=1).X.ravel()
    >>> [stream.push(samples[at : at + 20])["prediction"].tolist() for at in range(0, 64, 20)]
    [[], ['plateau'], [], ['rise']]
    >>> stream.episodes[["label", "start", "end", "open"]].values.tolist()
    [['plateau', 0.0, 32.0, False], ['rise', 32.0, 64.0, True]]
    """

    def __init__(
        self,
        predictor: Any,
        source: Source,
        detector: Detector | None,
        coverage: float | None,
        smooths: bool,
    ) -> None:
        self._predictor, self._source, self._detector = predictor, source, detector
        self._coverage, self._is_closed = coverage, False
        is_as_trained = source.windowing.step == source.reading.schema.step
        self._smoother = predictor.smoother if smooths and is_as_trained else None
        self._waiting: dict[Any, _Waiting] = {}
        self._changes: list[Columns] = []
        self._lay_out(self._rehearsed())

    def push(self, chunk: Any) -> pd.DataFrame:
        """Take the next samples, and return the rows that are now due.

        A chunk is a frame with a row for each sample, or an array of `(n_channels, n_samples)`.
        NaN is a gap. A pause in a frame's times starts the windows anew.
        """
        if self._is_closed:
            raise ValueError("this stream is closed; `Predictor.stream` starts another")
        self._changes = []
        return self._rows(self._source.push(chunk))

    def close(self) -> pd.DataFrame:
        """End the recording: return the rows that were still waiting, and close any episode."""
        self._changes, was_closed, self._is_closed = [], self._is_closed, True
        return self._rows([] if was_closed else self._source.close())

    @property
    def episodes(self) -> pd.DataFrame:
        times = ["start_time", "end_time"] * ("start_time" in self._empty)
        changes = pd.DataFrame(self._changes, columns=[*_EPISODE_COLUMNS, *times, "open"])
        return changes.astype({"open": bool}).round({"start": 6, "end": 6, "score": 6})

    def _rehearsed(self) -> Columns:
        """A made-up row. It loads the kernels, so the first window is as quick as the rest."""
        source = self._source
        wanted = source.reading.schema.covariates
        live = Live(
            source.name, None, False, True, pd.DataFrame(np.nan, [0], wanted) if wanted else None
        )
        block = np.sin(np.arange(source.reading.n_channels * source.windowing.length))
        block = block.reshape(1, source.reading.n_channels, -1)
        alone = self._alone(live, Windows(block, np.zeros(1, int), np.zeros((1, 2)), False))
        return self._columns(alone, alone["predictions"], alone.get("scores"))

    def _rows(self, found: list[tuple[Live, Windows]]) -> pd.DataFrame:
        parts = [columns for live, windows in found if (columns := self._due(live, windows))]
        if not parts:
            return self._empty.copy(deep=False)
        columns = parts[0] if len(parts) == 1 else _joined(parts)
        if len(columns) != len(self._kinds):  # The first rows show whether the clock is known.
            self._lay_out(columns)
        # `pd.DataFrame(columns)` would take as long as predicting, to find the same types.
        arrays = [kind(values) for kind, values in zip(self._kinds, columns.values(), strict=True)]
        index = pd.RangeIndex.from_range(range(len(arrays[0])))
        return pd.DataFrame._from_arrays(arrays, self._empty.columns, index, verify_integrity=False)

    def _lay_out(self, columns: Columns) -> None:
        self._empty = pd.DataFrame(columns)[:0]
        self._kinds = [
            partial(
                np.asarray
                if isinstance(kind, np.dtype)
                else kind.construct_array_type()._from_sequence,
                dtype=kind,
            )
            for kind in self._empty.dtypes
        ]

    def _due(self, live: Live, windows: Windows) -> Columns:
        if (waiting := self._waiting.get(live.name)) is None:
            waiting = self._waiting[live.name] = _Waiting(self._follower())
        held, smoother = waiting.windows, self._smoother
        if len(windows.block):
            alone = self._alone(live, windows)
            held = _joined([held, alone]) if held else alone
        count, columns, changes = len(held.get("id", ())), {}, []
        stop = count - (smoother.ahead if smoother and not windows.is_last else 0)
        if stop > waiting.given:
            due, numbers = slice(waiting.given, stop), np.arange(count) if smoother else None
            answers = self._predictor._together(held["predictions"], held.get("scores"), numbers)
            answers = [None if values is None else values[due] for values in answers]
            rows = {name: values[due] for name, values in held.items()}
            columns, waiting.given = self._columns(rows, *answers), stop
            changes += (
                waiting.follower.add(answers[0], answers[1], rows) if waiting.follower else []
            )
        if windows.is_last and waiting.follower:
            changes += waiting.follower.finish()
        self._changes += [{"recording": live.name} | change for change in changes]
        first = max(waiting.given - smoother.back, 0) if smoother and not windows.is_last else count
        waiting.windows = {name: values[first:] for name, values in held.items() if first < count}
        waiting.given -= first
        return columns

    def _follower(self) -> EpisodeFollower | None:
        source, windowing = self._source, self._source.windowing
        step, length = (n / (source.rate or 1) for n in (windowing.step or 0, windowing.length))
        if not self._detector:
            return None
        return EpisodeFollower(self._detector, self._predictor.classes_, step, length)

    def _alone(self, live: Live, windows: Windows) -> Columns:
        """The windows' places, and all that can be said of each without its neighbours."""
        known, predictor = live.covariates, self._predictor
        covariates = None if known is None else known.iloc[[0] * len(windows.block)]
        inputs = Inputs(as_series(windows.block), covariates)
        predictions, scores = predictor._alone(inputs)
        columns = self._source.places(live, windows) | {"predictions": predictions}
        if scores is not None:
            columns["scores"] = scores
        if predictor.familiarity:
            columns["unfamiliar"] = reduce(
                np.logical_or, predictor._marks(inputs, predictions).values()
            )
        return columns

    def _columns(self, rows: Columns, predictions: Any, scores: Any) -> Columns:
        places = {n: rows[n] for n in ("recording", "start", "end", "start_time") if n in rows}
        columns = self._predictor._columns(rows["id"], predictions, scores, places, self._coverage)
        return columns | ({"unfamiliar": rows["unfamiliar"]} if "unfamiliar" in rows else {})


def _joined(parts: list[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
