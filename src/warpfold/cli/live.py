"""`warpfold predict MODEL -`: rows as soon as standard input completes their windows."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from warpfold.cli.terminal import remark, write_text
from warpfold.data.errors import DataError
from warpfold.io.live.lines import LineReader, Lines, arriving
from warpfold.io.writing import appender, growing
from warpfold.phrases import counted
from warpfold.prediction.stream import Stream

# So many bad lines are named, and so many in a row end the run.
_MOST_NAMED, _MOST_IN_A_ROW = 20, 200


def follow(stream: Stream, out: Path | None, episodes: Path | None) -> None:
    """Until the input ends, or Ctrl-C."""
    if episodes and not stream._detector:
        raise ValueError("episodes need a model of classes")
    with ExitStack() as stack:
        rows, closed = (
            path and stack.enter_context(growing("predictions", path.expanduser()))
            for path in (out, episodes)
        )
        if not (out or episodes):
            rows = appender(write_text, sys.stdout.flush)
        feed = _Feed(stream, rows, closed, bool(episodes or stream._predictor.detector))
        pipe: Any = sys.stdin.buffer
        try:
            for lines in arriving(pipe, stream._source.given.encoding):
                feed.push(feed.reader.body(lines))
        except KeyboardInterrupt:
            with suppress(DataError):
                feed.close()
            raise
        feed.push(feed.reader.body([], is_last=True))
        feed.close()


class _Feed:
    """Hands lines to a stream, and writes what comes of them. A bad line is named, and left out."""

    def __init__(self, stream: Stream, rows: Any, closed: Any, tells_episodes: bool) -> None:
        self.stream, self.source, self.tells_episodes = stream, stream._source, tells_episodes
        self.write_rows: Callable[[Any], None] | None = rows
        self.write_closed: Callable[[Any], None] | None = closed
        given, trained = self.source.given, self.source.reading.schema
        self.reader = LineReader(given, trained, self.source.windowing.length, "stdin")
        self.n_rows = self.n_good = self.n_bad = self.n_in_a_row = 0

    def push(self, lines: Lines) -> None:
        refused = self._push(lines)
        if refused and not self.n_good and len(lines) > 2:  # Then no one line is to blame.
            raise refused[0][1]
        for _, error in refused:
            self.n_bad += 1
            if self.n_bad <= _MOST_NAMED:
                more = " Further bad lines are only counted." * (self.n_bad == _MOST_NAMED)
                remark(f"Left out: {error}.{more}", is_progress=True)

    def _push(self, lines: Lines) -> list[tuple[int, DataError]]:
        """Halves what is refused, down to the lines that are to blame."""
        try:
            rows = self.stream.push(self.reader.table(lines)) if lines else None
        except DataError as error:
            if len(lines) > 1:
                return self._push(lines[: len(lines) // 2]) + self._push(lines[len(lines) // 2 :])
            self.n_in_a_row += 1
            if self.n_in_a_row >= _MOST_IN_A_ROW:
                raise
            self._mark_gap()
            return [(lines[0][0], error)]
        if rows is not None:
            self.n_good, self.n_in_a_row = self.n_good + len(lines), 0
            self._write(rows)
        return []

    def _mark_gap(self) -> None:
        """Without times, a lost line must still count, or all later windows would lie early."""
        live = self.source.recordings.get(self.source.name)
        if live and not live.is_timed:
            with suppress(DataError):
                self._write(self.stream.push(np.full((self.source.reading.n_channels, 1), np.nan)))

    def _write(self, rows: Any) -> None:
        self.n_rows += len(rows)
        if self.write_rows:
            self.write_rows(rows)
        if not (self.tells_episodes and self.stream._changes):
            return
        changes, unit = self.stream.episodes, " s" * bool(self.source.rate)
        if self.write_closed:
            self.write_closed(changes[~changes["open"]].drop(columns="open"))
        for row in changes.itertuples():
            when = f"began at {row.start:,.10g}" if row.open else f"ended at {row.end:,.10g}"
            remark(f"{row.recording}: {row.label} {when}{unit}.", is_progress=True)

    def close(self) -> None:
        self._write(self.stream.close())
        counts = f"{counted(self.n_good, 'line')} of samples"
        counts += f", and left out {counted(self.n_bad, 'bad line')}" * bool(self.n_bad)
        if not self.n_rows or self.n_bad > self.n_good:
            length = self.source.windowing.length
            raise DataError(f"read {counts}; a window takes {length:,} samples")
        remark(f"Predicted {counted(self.n_rows, 'window')} from {counts}.")
