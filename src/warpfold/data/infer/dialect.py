"""Finding the column names and the first data row among a table's first rows."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from warpfold.data.formats.cells import is_missing, is_number, to_number
from warpfold.data.infer.names import role_of

Row = list[str]

DATE_LIKE = re.compile(r"\d{1,4}[-/.:]\d{1,2}([-/.: T]\d|$)|\d{1,2}[ -][^\W\d]{3,9}[ -,]+\d\d")
_BRACKETED = re.compile(r"[(\[].*[)\]]|-|")
_EDGE = 30  # Of a wide table, this many columns at either end show what each row is.


@dataclass(frozen=True)
class Heading:
    """Positions among the rows: of the names, if there are any, and of the first data."""

    names: int | None
    data: int


def find_heading(rows: list[Row], header: bool | None) -> Heading:
    """Pass over titles, export details and a row of units. No row may be blank."""
    rows = [row if len(row) <= 2 * _EDGE else row[:_EDGE] + row[-_EDGE:] for row in rows]
    plain = [row for row in rows if not (row[0].startswith("#") and _filled(row) < 2)] or rows
    body = plain[len(plain) // 2 :][-12:]
    width = median_high(map(_filled, body))
    numeric = _numeric_columns(body)
    first = next((i for i, row in enumerate(rows) if _is_record(row, numeric, width)), None)
    if first is None:
        return _among_words(rows, width, header)
    if header is False:
        return Heading(None, first)

    above = [i for i in range(first) if _could_be_names(rows[i], width)]
    whole = [i for i in above if _filled(rows[i]) >= _filled(rows[first]) - 1]
    if not whole and _is_axis(rows[first], rows[first + 1 :]):
        return Heading(first, first + 1)
    if not above:
        # A first row with a word among its numbers is data, and its reader reports the word.
        while first and _filled(rows[first - 1]) >= max(width, 2):
            first -= 1
        return Heading(first, first + 1) if header else Heading(None, first)
    names = max(above, key=lambda i: _merit(rows, i, width))
    return Heading(names, names + 1 + (names + 1 < first and _is_units(rows[names + 1], numeric)))


def is_axis(values: list[float]) -> bool:
    """Whether numbers rise or fall in even steps, as default column names and wavelengths do."""
    steps = [b - a for a, b in pairwise(values)]
    return bool(steps and steps[0]) and all(abs(step / steps[0] - 1) < 0.05 for step in steps)


def _is_value(cell: str) -> bool:
    return is_number(cell) or bool(DATE_LIKE.match(cell))


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _numeric_columns(body: list[Row]) -> set[int]:
    votes: dict[int, int] = {}
    for row in body:
        for column, cell in enumerate(row):
            if not is_missing(cell):
                votes[column] = votes.get(column, 0) + (1 if _is_value(cell) else -1)
    return {column for column, vote in votes.items() if vote > 0}


def _is_record(row: Row, numeric: set[int], width: int) -> bool:
    values = [
        _is_value(cell) for i, cell in enumerate(row) if i in numeric and not is_missing(cell)
    ]
    if 2 * sum(values) <= len(values) or (row[0].startswith("#") and _filled(row) < width):
        return False
    # "Rate,100" and "Date,2024-01-31" above the table are export details, not short series.
    return _filled(row) >= width or sum(values) > 1


def _could_be_names(row: Row, width: int) -> bool:
    named = _filled(row) + (not row[0])
    values = sum(map(_is_value, row))
    has_role = any(role_of(cell) for cell in row if cell)
    if _is_value(row[0]) and (_is_value(row[-1]) or not has_role):
        return False
    if row[0].startswith("#") and named < width:
        return False
    return named >= width or (named > 1 and not values and (has_role or 2 * named > width))


def _merit(rows: list[Row], index: int, width: int) -> tuple[int, ...]:
    row = [cell for cell in rows[index] if cell]
    below = {cell for other in rows[index + 1 :] if other != rows[index] for cell in other}
    return (
        not any(cell in below for cell in row if not _is_value(cell)),
        not all(map(_BRACKETED.fullmatch, row)),
        min(len(set(row)), width),
        not any(map(_is_value, row)),
        any(role_of(cell) for cell in row),
        sum(map(len, row)) > 2 * len(row),
        index,
    )


def _is_units(row: Row, numeric: set[int]) -> bool:
    units = [cell for i, cell in enumerate(row) if i in numeric and not is_missing(cell)]
    others = [cell for i, cell in enumerate(row) if i not in numeric]
    worded = bool(units) and not any(re.search(r"(^|\s)[-+]?[\d.,]+(\s|$)", u) for u in units)
    return all(map(_BRACKETED.fullmatch, row)) or (
        worded and all(map(_BRACKETED.fullmatch, others))
    )


def _is_axis(row: Row, below: list[Row]) -> bool:
    """Whether a row that is mostly numbers names the columns: `label,0,1,2` or `400,402,404`."""
    words = {i: cell for i, cell in enumerate(row) if not is_missing(cell) and not _is_value(cell)}
    under = {i: [other[i] for other in below if len(other) > i] for i in words}
    if any(cell in under[i] for i, cell in words.items()) and row not in below:
        return False
    values = _values(row)
    places = [i for i, cell in enumerate(row) if _is_value(cell)]
    if any(places[0] < i < places[-1] for i in words):
        return False
    roles = {role_of(cell) for cell in words.values()}
    if any(DATE_LIKE.match(cell) and not is_number(cell) for cell in row[-2:]):
        return sum(map(is_number, below[0] if below else row)) > len(values) + 1
    if "label" in roles or (roles - {None} and _is_ordered(values)):
        return True
    for shape, least in ((is_axis, 3), (_is_ordered, 8)):
        if not words and row[0]:
            least = 4 if values[:4] == [0, 1, 2, 3] else 8 if shape is is_axis else 20
        if len(values) >= least and shape(values[:_EDGE]) and (words or shape is is_axis):
            return not any(shape(_values(other)[1 - len(values) :][:_EDGE]) for other in below)
    return False


def _values(row: Row) -> list[float]:
    numbers = (to_number(cell.replace(",", ".")) for cell in row if is_number(cell))
    return [number for number in numbers if number is not None]


def _is_ordered(values: list[float]) -> bool:
    steps = [b - a for a, b in pairwise(values)]
    return all(step > 0 for step in steps) or all(step < 0 for step in steps)


def _among_words(rows: list[Row], width: int, header: bool | None) -> Heading:
    """In a table without numbers, the first full row is names, unless its words recur below."""
    first = next((i for i, row in enumerate(rows) if _could_be_names(row, width)), 0)
    if header is None:
        below = [row for row in rows[first + 1 :] if row != rows[first]]
        words = {cell for row in below for cell in row}
        header = not all(cell in words for cell in rows[first])
    return Heading(first, first + 1) if header else Heading(None, first)
