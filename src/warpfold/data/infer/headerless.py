"""Tables without column names, as in the UCR archive: the label, then the samples."""

import numpy as np
import pandas as pd

from warpfold.data.errors import DataError
from warpfold.data.formats.cells import LEADING_ZERO
from warpfold.data.formats.delimited import sniff
from warpfold.data.formats.files import File
from warpfold.data.formats.grid import parse_rows
from warpfold.data.formats.table import Table
from warpfold.data.infer.columns import Roles, given_roles, is_unique
from warpfold.data.infer.dialect import is_axis
from warpfold.data.infer.layout import FEW_CHANNELS
from warpfold.data.options import Options, Parts
from warpfold.data.series import Series
from warpfold.phrases import listing


def read_plain(file: File) -> Parts | None:
    """The quick way through a full grid of numbers with class numbers first; else None."""
    if file.encoding != "utf-8-sig" or file.start(200).translate(
        None, b"0123456789.+-eENa\t, \r\n"
    ):
        return None
    with file.open() as stream:
        rows = list(filter(None, map(bytes.strip, stream)))
    if len(rows) < 3 or any(LEADING_ZERO.match(str(x, "latin-1")) for x in {r[:3] for r in rows}):
        return None
    separator = sniff([row[:200].decode("latin-1") for row in rows[:2]]).encode()
    if separator == b" ":
        rows, separator = [b"\t".join(row.split()) for row in rows], b"\t"
    parsed = parse_rows(rows, separator)
    if parsed is None or (parsed[1] != parsed[1][0]).any():
        return None
    grid = parsed[0].reshape(len(rows), -1)
    if grid.shape[1] < 4 or is_axis(grid[0, 1:9].tolist()) or _time_column(grid) is not None:
        return None
    if _edges(grid) != [0] or not _is_whole(grid[:, 0]) or not _repeats(grid[:, 0]):
        return None
    columns = {"column 1": "label"} | {f"column {i + 1}": "sample" for i in range(1, grid.shape[1])}
    return Parts(Series.from_block(grid[:, None, 1:]), grid[:, 0].astype(np.int64), columns=columns)


def is_headerless(table: Table) -> bool:
    """Whether columns have no names, or only the numbers from 0 that pandas gives them."""
    names = [name for name in table.names if name != "unnamed 1"]
    return not table.has_header or all(name == str(i) for i, name in enumerate(names))


def headerless_roles(table: Table, options: Options) -> Roles:
    """Tell the label and ids from the samples by what the columns hold."""
    roles = given_roles(table, options)
    index = [name for name in roles.rest[:1] if name == "unnamed 1"]
    numeric = table.numeric(roles.rest[len(index) :])
    worded = sorted(set(roles.rest) - set(numeric) - set(index), key=table.names.index)
    is_open = options.given("label") is None and not roles.label
    if options.layout == "long" or (roles.time and not options.layout) or not numeric:
        roles.label = _sole_label(table, worded, options) if is_open else roles.label
        roles.rest = [name for name in roles.rest if name not in roles.label]
        return roles
    marks = worded + _numeric_marks(table, numeric, worded, is_open, options)
    if len(marks) + len(index) > is_open and options.given("id") is None and not roles.id:
        roles.id = index or [name for name in marks if is_unique(table, name)][:1]
    if is_open:
        roles.label = _sole_label(table, [name for name in marks if name not in roles.id], options)
    roles.samples = {"": [name for name in numeric if name not in marks]}
    return roles


def _numeric_marks(
    table: Table, numeric: list[str], worded: list[str], is_open: bool, options: Options
) -> list[str]:
    """The numeric columns that are not samples. `is_open`: the label is still to be found."""
    grid = table.matrix(numeric, strict=False)
    if not options.layout and (time := _time_column(grid)) is not None:
        raise DataError(
            f"{table.source} has no column names, and {numeric[time]} counts up like time. If a "
            "row is one time point, give positions, as in --id 1 --time 2 --label 3; "
            "if it is a series, use --layout wide"
        )
    only_ids = all(is_unique(table, name) for name in worded) and _repeats(grid[:, 0], 2)
    edges = _edges(grid, is_open and (not worded or only_ids))
    if is_open and options.predicting:
        edges = _edges_when_predicting(table, grid, edges, bool(worded), options)
    elif is_open and not worded and not table.has_header:
        numbered = edges == [0] and len(grid) > 30 and bool((np.diff(grid[:, 0]) == 1).all())
        if (numbered or not edges) and len(numeric) > 1 + numbered:
            edges = [*edges, len(edges)]
            table.notes.append(f"The file has no names, so {numeric[edges[-1]]} is the target.")
    return [numeric[position] for position in edges]


def _sole_label(table: Table, found: list[str], options: Options) -> list[str]:
    if len(found) == 1 or not options.labelled or options.given("label") == []:
        return found[: len(found) == 1]
    which = f"any of {listing(found)}" if found else "any column"
    raise DataError(
        f"{table.source} has no column names, and the label could be {which}; give its position, "
        "as in --label 1, and that of a subject with --group"
    )


def _edges(grid: np.ndarray, needs_label: bool = True) -> list[int]:
    """The columns at either end that are unlike the samples between them."""
    width = grid.shape[1]
    middle = grid[:, width // 2]
    if width > 2 and not _is_whole(middle[~np.isnan(middle)]):
        edges = []
        for side in (range(min(4, width // 2)), range(width - 1, max(width - 3, width // 2), -1)):
            for position in side:
                column = grid[:, position]
                constant = (column == column[0]).all() and (position > 0 or not needs_label)
                if not _is_whole(column) or constant or (position > 0 and len(grid) < 6):
                    break
                edges.append(position)
        return edges
    first, last = grid[:, 0], grid[:, -1]
    counts = len(grid) > 5 and width > 2 and bool((np.diff(first) == 1).all())
    if not needs_label or width < 3:
        return [0] if counts or needs_label else []
    if not _repeats(first, 2):
        if counts and _repeats(grid[:, 1], 3) and not _repeats(grid[:, 2], 3):
            return [0, 1]
        if (
            len(grid) > 11
            and _is_whole(last)
            and _repeats(last, 4)
            and not _repeats(grid[:, -2], 3)
        ):
            return [0, width - 1] if counts else [width - 1]
    return [0] if _is_whole(first) else []


def _edges_when_predicting(
    table: Table, grid: np.ndarray, edges: list[int], worded: bool, options: Options
) -> list[int]:
    """Whether numbers in the first column are labels, going by the training data."""
    length, classes = options.like.get("length"), options.like.get("classes")
    if grid.shape[1] == length or worded:
        return [] if grid.shape[1] == length else edges
    if length and grid.shape[1] == length + 1:
        return edges[-1:] or [0]
    if classes is None:
        raise DataError(
            f"{table.source} has no column names, so column 1 could be a target or a sample; "
            "use --label 1 or --label none"
        )
    numbers = pd.to_numeric(pd.Series(classes), "coerce")
    is_label = np.isin(grid[:, 0], numbers).all() or not _is_whole(grid[:, grid.shape[1] // 2])
    return edges if is_label else []


def _time_column(grid: np.ndarray) -> int | None:
    """In a narrow table, a column that rises from row to row while others do not."""
    if grid.shape[1] > FEW_CHANNELS or len(grid) < 12:
        return None
    steps = np.diff(grid, axis=0)
    rising = (steps > 0).mean(axis=0) >= 0.85
    rising[0] &= not (steps[:, 0] == 1).all()  # Row numbers.
    return int(rising.argmax()) if 0 < rising.sum() <= min(2, grid.shape[1] // 2) else None


def _is_whole(column: np.ndarray) -> bool:
    return bool(((column == np.floor(column)) & (np.abs(column) < 2**53)).all())


def _repeats(column: np.ndarray, times: float = 1.01) -> bool:
    return len(np.unique(column)) * times <= len(column)
