"""Any ordinary table: delimited text, a workbook, Parquet or a data frame."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from warpfold.data.dataset import as_pandas
from warpfold.data.errors import DataError, needs_extra
from warpfold.data.formats.cells import LEADING_ZERO
from warpfold.data.formats.delimited import read_delimited
from warpfold.data.formats.excel import read_sheet
from warpfold.data.formats.files import PARQUET, SHEETS, File, damaged
from warpfold.data.formats.table import Table, column_names
from warpfold.data.infer.names import find_name
from warpfold.phrases import listing, shown


def typed_frame(table: Table, text: Collection[str] = ()) -> pd.DataFrame:
    """Columns of numbers as numbers; the rest, and `text`, as written, with NaN only for blanks."""
    return pd.DataFrame({name: _typed(table, name, name in text) for name in table.names})


def named_column(table: Table, wanted: str) -> str:
    if (name := find_name(table.names, wanted)) is None:
        raise DataError(
            f"{table.source} has no column {shown(wanted)}; its columns are "
            f"{listing(table.names, 20)}"
        )
    return name


def open_table(
    source: Any,
    encoding: str | None = None,
    text: Collection[str] | bool = (),
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    keep_empty_rows: bool = False,
) -> Table:
    """Read and tidy a table from a path, a `File` or a data frame."""
    if decimal not in (None, ".", ","):
        raise DataError(f"--decimal {decimal} is neither a point nor a comma")
    if hasattr(source, "columns"):
        table = _from_frame(as_pandas(source), "the data frame")
    else:
        file = source if isinstance(source, File) else File(Path(source), encoding)
        if file.suffix in PARQUET:
            table = _read_parquet(file)
        elif file.suffix in SHEETS:
            table = read_sheet(file, sheet, text, header)
        else:
            table = read_delimited(file, text, header, decimal)
    table.decimal = decimal or table.decimal
    if not keep_empty_rows:
        table.drop_empty_rows()
    table.tidy()
    if table.frame.empty:
        raise DataError(f"{table.source} has no rows of data")
    return table


def _read_parquet(file: File) -> Table:
    with needs_extra("parquet", f"Reading {file.path}"):
        from pyarrow import parquet
    with file.open() as stream, damaged(file.path, "Parquet file"):
        return _from_frame(parquet.read_table(stream).to_pandas(), str(file.path))


def _from_frame(frame: pd.DataFrame, source: str) -> Table:
    index = frame.index
    if any(name is not None for name in index.names) or index.dtype.kind not in "iu":
        unnamed = "time" if index.dtype.kind in "Mm" else "index"
        names = [name or unnamed for name in index.names]
        if index.nlevels == 2 and index.names == [None, None]:
            names = ["id", "time"]
        keep = [level for level, name in enumerate(names) if name not in frame.columns]
        frame = frame.rename_axis(names).reset_index(keep, allow_duplicates=True) if keep else frame
    frame = frame.reset_index(drop=True)
    titles = ["_".join(map(str, n)) if isinstance(n, tuple) else n for n in frame.columns]
    frame.columns = column_names(titles, len(titles))
    frame = _unnested(frame, source)
    return Table(frame, source, lambda row: f"{source}, row {row} (counting from 0)")


def _unnested(frame: pd.DataFrame, source: str) -> pd.DataFrame:
    """Spread columns that hold a whole series in each cell over numbered columns."""
    objects = [name for name, dtype in frame.dtypes.items() if dtype.kind == "O"]
    for name in (name for name in objects if len(frame) and is_list_like(frame[name].iloc[0])):
        try:
            cells = [np.asarray(cell, float).reshape(len(cell)) for cell in frame[name]]
        except (TypeError, ValueError):
            raise DataError(
                f"{source}: column {shown(name)} must hold flat lists of numbers"
            ) from None
        width = max(map(len, cells))
        spread = pd.DataFrame(np.array([np.append(x, [np.nan] * (width - len(x))) for x in cells]))
        frame = pd.concat([frame.drop(columns=name), spread.add_prefix(f"{name}_")], axis=1)
    return frame


def _typed(table: Table, name: str, as_written: bool) -> Any:
    column = table.frame[name]
    if column.dtype.kind != "O" and not as_written:
        values = column.to_numpy()
        return values if column.dtype.kind != "f" else _whole_if_possible(values)
    codes, texts = table.texts(name)
    if not as_written and table.is_numeric(name) and not any(map(LEADING_ZERO.match, texts)):
        try:
            values = table.numbers(name)
        except DataError:
            pass
        else:
            if not np.isnan(values).all() and np.nanmax(np.abs(values)) < 2**53:
                return _whole_if_possible(values)
    return np.array([*texts, np.nan], object)[codes]


def _whole_if_possible(values: np.ndarray) -> np.ndarray:
    whole = (np.abs(values) < 2**53).all() and (values == np.floor(values)).all()
    return values.astype(np.int64) if whole else values
