"""Excel and OpenDocument workbooks."""

import datetime
import warnings
from collections.abc import Collection
from typing import Any

import pandas as pd

from warpfold.data.errors import DataError, needs_extra
from warpfold.data.formats.cells import decimal_mark, is_number
from warpfold.data.formats.delimited import SAMPLE_ROWS
from warpfold.data.formats.files import File, damaged
from warpfold.data.formats.table import Table, column_names, text_columns
from warpfold.data.infer.dialect import find_heading
from warpfold.data.infer.names import find_name
from warpfold.phrases import listing, shown


def read_sheet(
    file: File, sheet: str | None, text: Collection[str] | bool, header: bool | None
) -> Table:
    """Read the named sheet, or else the only one that holds a table."""
    with needs_extra("excel", f"Reading {file.path}"):
        import python_calamine  # noqa: F401
    file.check_archive()
    with file.open() as stream, damaged(file.path, "workbook"), warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # About pandas' calls, not ours.
        book = pd.ExcelFile(stream, engine="calamine")
        names = book.sheet_names
        if sheet is not None:
            if (found := find_name(names, sheet)) is None:
                raise DataError(f"{file.path} has no sheet {shown(sheet)}, only {listing(names)}")
            names = [found]
        cells = pd.read_excel(
            book, names, header=None, dtype=object, keep_default_na=False, na_values=[""]
        )
    name = _choose(cells, file)
    source = f"{file.path}, sheet {shown(name)}"
    rows = _first_rows(cells[name])
    filled = [index for index, row in enumerate(rows) if any(row)]
    heading = find_heading([rows[index] for index in filled], header)
    if heading.data == len(filled):
        raise DataError(f"{source} has column names but no rows of data")
    start = filled[heading.data]
    titles = None if heading.names is None else rows[filled[heading.names]]
    columns = column_names(titles, len(rows[0]))
    frame = cells[name].iloc[start:].set_axis(columns, axis=1)
    as_text = text_columns(columns, rows[start:], text)
    frame = frame.infer_objects().astype(dict.fromkeys(as_text, object))
    decimal = decimal_mark(cell for row in rows[start:] for cell in row if "," in cell)
    return Table(frame, source, lambda row: f"{source}, row {row + 1}", bool(titles), decimal)


def _choose(cells: dict[str, pd.DataFrame], file: File) -> str:
    filled = [name for name, sheet in cells.items() if sheet.notna().any(axis=None)]
    if not filled:
        raise DataError(f"{file.path} is empty")
    tables = [name for name in filled if _holds_table(cells[name])] or filled
    if len(tables) > 1:
        raise DataError(f"{file.path} has sheets {listing(tables)}; choose one with --sheet")
    return tables[0]


def _first_rows(sheet: pd.DataFrame) -> list[list[str]]:
    return [[_text(cell) for cell in row] for row in sheet.iloc[:SAMPLE_ROWS].to_numpy()]


def _holds_table(sheet: pd.DataFrame) -> bool:
    """Whether a sheet is more than a few lines of notes."""
    rows = [list(filter(None, row)) for row in _first_rows(sheet)]
    return sum(len(row) > 1 or any(map(is_number, row)) for row in rows) > 2


def _text(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
