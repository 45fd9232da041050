"""Delimited text or JSON Lines from a pipe, as tables of whatever lines have arrived."""

import json
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedIOBase
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd

from warpfold.data.column_names import distinct_names
from warpfold.data.errors import DataError
from warpfold.data.schema import Schema
from warpfold.io.formats.delimited import split_rows
from warpfold.io.formats.table import Table, from_frame
from warpfold.io.infer.dialect import heading_of

# Each with its number, from 1.
Lines = list[tuple[int, str]]
_AT_ONCE, LONGEST_LINE = 2**18, 2**20
_ENOUGH_LINES, _MOST_ABOVE = 20, 1000


def arriving(pipe: BufferedIOBase, encoding: str | None) -> Iterator[Lines]:
    """The lines that are not blank, as soon as they end. Noise on the line spoils only its own."""
    rest, count = b"", 0
    while (arrived := pipe.read1(_AT_ONCE)) or rest:
        *whole, rest = (rest + (arrived or b"\n")).split(b"\n")
        if len(rest) > LONGEST_LINE:
            raise DataError(f"line {count + 1} has not ended after {LONGEST_LINE:,} bytes")
        texts = (line.decode(encoding or "utf-8-sig", "replace").strip("\r") for line in whole)
        yield [(number, text) for number, text in enumerate(texts, count + 1) if text.strip()]
        count += len(whole)


class LineReader:
    """The first lines are held until they show their dialect, which takes no more than a window."""

    def __init__(self, given: Schema, trained: Schema, window: int, source: str) -> None:
        self.schema, self.trained, self.source = given, trained, source
        self._needed, self._held = min(window, _ENOUGH_LINES), Lines()
        self.names: list[str] | None = None
        self.is_json = False

    def body(self, lines: Lines, is_last: bool = False) -> Lines:
        """Those of the lines so far that hold samples, and have not been given yet."""
        if self.names is not None:
            return lines
        self._held += lines
        held, ends = self._held, [text.strip()[:1] + text.strip()[-1:] for _, text in self._held]
        if {"{}", "[]"} & set(ends[:2]):  # A port that was opened in mid-line has lost the first.
            self.names, self.is_json = [], True
            return held
        if not held or (len(held) < self._needed and not is_last):
            return []
        texts = [""] * held[-1][0]
        for number, text in held:
            texts[number - 1] = text
        try:
            heading = heading_of(
                [text + "\n" for text in texts], self.schema, self.trained, self.source
            )
        except DataError:
            if is_last or len(held) > _MOST_ABOVE:
                raise
            return []
        is_numeric = any(char.isdigit() for cell in heading.sample[-1] for char in cell)
        if (
            not is_last
            and len(held) <= _MOST_ABOVE
            and (len(heading.sample) < self._needed or not is_numeric)
        ):
            return []
        self.schema, titles = heading.schema, heading.titles
        body = [line for line in held if line[0] >= (self.schema.data_row or 1)]
        width = mode(map(len, self._rows(body[:_ENOUGH_LINES])[::-1]))
        titles = ["", *titles] if titles and width == len(titles) + 1 else titles  # As R writes.
        self.names = distinct_names(titles, width)[:width]
        return body

    def table(self, lines: Lines) -> Table:
        """Raises DataError if any is no row. It names the right one if there is only one."""
        if self.is_json:
            records = [*map(self._record, lines)]
            has_header = isinstance(records[0], dict)
            if any(type(record) is not type(records[0]) for record in records):
                raise DataError(f"{self.source} mixes objects and lists")
            frame = pd.json_normalize(records, sep=" ") if has_header else pd.DataFrame(records)
            names = distinct_names([*frame] if has_header else None, frame.shape[1])
        else:
            names, has_header = self.names or [], bool(self.schema.header)
            rows = self._rows(lines)
            if len(rows) != len(lines) or {*map(len, rows)} != {len(names)}:
                raise DataError(
                    f"{self.source}, line {lines[0][0]} does not have {len(names)} cells"
                )
            frame = pd.DataFrame(dict(enumerate(map(self._typed, zip(*rows, strict=True)))))
        table = from_frame(
            frame, names, self.source, lambda row: f"{self.source}, line {lines[row][0]}"
        )
        table.has_header, table.decimal = has_header, self.schema.decimal or "."
        return table

    def _rows(self, lines: Lines) -> list[list[str]]:
        return [row for _, row in split_rows((text for _, text in lines), self.schema, self.source)]

    def _typed(self, cells: tuple[str, ...]) -> pd.Series:
        """Fractions as numbers at once. The table works out the rest, which may be ids or dates."""
        with suppress(ValueError):
            if "." in cells[0] and self.schema.decimal != "," and "_" not in "".join(cells):
                return pd.Series(np.array(cells, float))
        return pd.Series(cells, dtype=object)

    def _record(self, line: tuple[int, str]) -> Any:
        try:
            record = json.loads(line[1])
        except (ValueError, RecursionError):
            record = None
        if not (record and isinstance(record, dict | list)):
            raise DataError(f"{self.source}, line {line[0]} is no JSON object or list")
        return record
