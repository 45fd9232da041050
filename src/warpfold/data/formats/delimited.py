"""Delimited text as people save it. The csv module sniffs, and pandas parses."""

import csv
import re
import warnings
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from warpfold.data.errors import DataError
from warpfold.data.formats.cells import MISSING, decimal_mark, is_missing, is_number
from warpfold.data.formats.files import File
from warpfold.data.formats.grid import EXACT
from warpfold.data.formats.table import Table, column_names, text_columns
from warpfold.data.infer.dialect import DATE_LIKE, Row, find_heading
from warpfold.data.infer.names import role_of
from warpfold.data.labels import factorize_runs

SAMPLE_ROWS = 200
RAGGED_CELLS = 10_000_000
RAGGED_RATIO = 20
_SAMPLE_CHARACTERS = 100_000
_QUOTED = re.compile(r'(?<![^\s;|,])"[^"]*(?:""[^"]*)*"')
_SPACED = re.compile(rb"[,;|\t\0] ")
_SEPARATORS = "\t;|,"


def read_delimited(
    file: File, text: Collection[str] | bool, header: bool | None, decimal: str | None
) -> Table:
    """Read a table, keeping the spelling of the columns named in `text`."""
    separator, lines, rows = _first_rows(file, decimal)
    heading = find_heading(rows, header)
    sample = rows[heading.data :]
    if not sample:
        raise DataError(f"{file.path} has column names but no rows of data")
    body = _Body(file, lines[heading.data], separator)
    titles = None if heading.names is None else _titles(rows[heading.names], sample)
    if titles is None:
        names = column_names(None, body.width())
    elif _names_only_the_start(titles, sample):
        names = titles = column_names(titles, body.width())
    else:
        names = column_names(titles, max(map(len, sample)))
    decimal = decimal or decimal_mark(cell for row in sample for cell in row[:100])
    decimal = decimal or {",": ".", ";": _semicolon_mark(sample)}.get(separator)
    frame = body.parse(names, text_columns(names, sample, text) | _worded(names, sample), decimal)
    for name in names[len(titles or names) :]:
        if (filled := frame[name].notna()).any():
            raise _too_many_cells(body.place(filled.argmax()), names.index(name))
    return Table(frame, str(file.path), body.place, titles is not None, decimal)


def sniff(lines: list[str]) -> str:
    """The separator. Rows may be ragged and follow a title, so one typical line is sniffed."""
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):
        return declared[1]
    if any('"' in line for line in lines):
        lines = _QUOTED.sub("x", "".join(lines)).splitlines()
    lines = [line[:400].strip(" \r\n") for line in lines]
    lines = [line for line in lines if line.strip() and line[0] != "#"] or lines
    middle = max(range(len(lines) // 2, len(lines))[:3], key=lambda i: _count_marks(lines[i]))
    # Of the marks on that line, the separator is the one that reaches up into the header.
    reach = {
        mark: [mark in line for line in [*lines[middle::-1], ""]].index(False)
        for mark in _SEPARATORS
    }
    marks = [mark for mark in _SEPARATORS if reach[mark] == max(reach.values()) > 0]
    if not marks and any(map(is_number, lines[middle].split())) and " " in lines[middle // 2]:
        marks = [" "]
    if len(marks) < 2:
        return "".join(marks) or ","
    sniffer = csv.Sniffer()
    sniffer.preferred = marks
    return sniffer.sniff(re.sub("['\"]", "", lines[middle]), "".join(marks)).delimiter


def _count_marks(line: str) -> int:
    return sum(map(line.count, _SEPARATORS))


def _first_rows(file: File, decimal: str | None) -> tuple[str, list[int], list[Row]]:
    """The separator, and the first rows that hold anything, with their lines counted from 0."""
    lines = _first_lines(file) or [""]
    separator = sniff(lines)
    if separator == "," and _is_one_column_with_commas(lines, decimal):
        separator = ";"
    found = {line: row for line, row in _rows(lines, separator, file) if any(row)}
    if separator == " ":  # A comment is then many cells, and NumPy writes its header as one.
        for line, row in found.items():
            if row[0] == "#":
                found[line] = row[1:] if any(map(role_of, row[1:])) else ["#"]
    if not found:
        raise DataError(f"{file.path} is empty")
    return separator, list(found), list(found.values())


def _first_lines(file: File) -> list[str]:
    lines: list[str] = []
    size = 0
    with file.text() as stream:
        for line in islice(stream, 20 * SAMPLE_ROWS):
            if "\0" in line:
                raise UnicodeError("it holds zero bytes")
            lines.append(line)
            size += len(line)
            if len(lines) >= SAMPLE_ROWS or (size > _SAMPLE_CHARACTERS and len(line) * 6 < size):
                break
    return lines


def _rows(lines: Iterable[str], separator: str, file: File) -> Iterator[tuple[int, Row]]:
    """The cells of each row that is not a blank line, with its line counted from 0."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 0
    try:
        for row in reader:
            if len(row) > 1 or (row and row[0].strip()):
                yield line, [cell.strip() for cell in row]
            line = reader.line_num
    except csv.Error as error:
        raise DataError(f"{file.path}, line {line + 1}: {error}; is a quote left open?") from None


def _is_one_column_with_commas(lines: list[str], decimal: str | None) -> bool:
    """One name above lines such as `0,25` is a single column with decimal commas."""
    named = "," not in lines[0] and lines[0].strip()[:1].isalpha()
    values = (re.fullmatch(r"(-?\d+(,\d+)?)?", line.strip()) for line in lines[1:])
    return (decimal == "," or (named and not decimal)) and all(values)


def _titles(row: Row, sample: list[Row]) -> Row:
    """The names in a header row, which NumPy starts with `#` and R leaves one short."""
    row = [row[0].removeprefix("#").strip() or row[0], *row[1:]]
    one_short = all(len(other) == len(row) + 1 and other[-1] for other in sample)
    return ["", *row] if one_short and len({other[0] for other in sample}) == len(sample) else row


def _names_only_the_start(titles: Row, sample: list[Row]) -> bool:
    """Whether rows run on past the header, as under `label,values`."""
    longer = [row for row in sample if any(row[len(titles) :])]
    return 2 * len(longer) > len(sample) and max(map(len, longer)) > len(titles) + 1


def _semicolon_mark(sample: list[Row]) -> str:
    return "." if any("." in cell and is_number(cell) for row in sample for cell in row) else ","


def _worded(names: list[str], sample: list[Row]) -> set[str]:
    """The columns that start with words, where NA or None may be a word like any other."""
    return {
        name
        for row in sample[:5]
        for name, cell in zip(names, row, strict=False)
        if not (is_number(cell) or is_missing(cell) or DATE_LIKE.match(cell))
    }


def _too_many_cells(place: str, width: int) -> DataError:
    return DataError(
        f"{place}, column {width + 1}: this row has more cells than the table has columns; "
        "remove the stray separator, or put the text that holds it in double quotes"
    )


@dataclass(frozen=True)
class _Body:
    """The rows of data, from the line `start` on."""

    file: File
    start: int
    separator: str

    def rows(self) -> Iterator[tuple[str, Row]]:
        with self.file.text() as stream:
            for line, row in _rows(islice(stream, self.start, None), self.separator, self.file):
                yield f"{self.file.path}, line {self.start + line + 1}", row

    def place(self, row: int) -> str:
        """Lines are counted only when a message needs one."""
        return deque(islice(self.rows(), row + 1), maxlen=1)[0][0]

    def width(self) -> int:
        with self.file.text() as stream:
            lines = islice(stream, self.start, None)
            if self.separator == " ":
                sizes = [len(line.split()) for line in lines]
            else:
                sizes = [line.count(self.separator) + 1 for line in lines]
        if len(sizes) * max(sizes) > max(RAGGED_CELLS, RAGGED_RATIO * sum(sizes)):
            raise DataError(
                f"{self.file.path}, line {self.start + sizes.index(max(sizes)) + 1} has "
                f"{max(sizes):,} cells, over {RAGGED_RATIO} times the mean, which is the limit; "
                "save series of such different lengths as a long table or a .ts file"
            )
        return max(sizes)

    def _is_header(self, line: str, width: int) -> bool:
        """Whether pandas can take the line for a header of so many columns."""
        if self.separator == " " or not line.strip():
            return False
        return len(next(csv.reader([line], delimiter=self.separator))) == width

    def parse(self, names: list[str], text: set[str], decimal: str | None) -> pd.DataFrame:
        with self.file.text() as stream, warnings.catch_warnings():
            # Columns of mixed types are sorted out by `Table.numbers`.
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            # pandas reads a path fastest, and skips a byte-order mark by itself. But a title's
            # quotes and empty lines derail its `skiprows`.
            skipped = "".join(islice(stream, self.start))
            direct = self.file.content is None and skipped.count('"') % 2 == 0 and self.start < 2
            # It also parses much faster after a header than after a skipped row.
            headed = direct and self._is_header(skipped, len(names))
            try:
                frame = pd.read_csv(
                    self.file.path if direct else stream,
                    encoding=self.file.encoding.removesuffix("-sig") if direct else None,
                    compression=None,
                    sep=r"\s+" if self.separator == " " else self.separator,
                    skiprows=self.start if direct and not headed else 0,
                    header=0 if headed else None,
                    names=names,
                    index_col=False,
                    skipinitialspace=bool(_SPACED.search(self.file.start(2**16))),  # It is slow.
                    decimal=decimal or ".",
                    keep_default_na=False,
                    dtype=dict.fromkeys(text, object),
                    na_values={name: [""] if name in text else MISSING for name in names},
                    **EXACT,
                )
            except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
                raise self._bad_row(len(names), str(error).rpartition("C error: ")[2]) from None
        for name in text:
            codes, cells = factorize_runs(frame[name].to_numpy())
            frame[name] = pd.Categorical.from_codes(codes, pd.Index(cells, object), validate=False)
        return frame

    def _bad_row(self, width: int, problem: str) -> DataError:
        place = str(self.file.path)
        for place, row in self.rows():
            if len(row) > width:
                return _too_many_cells(place, width)
        return DataError(f"{place}: {problem.strip()}; is a quote left open?")
