"""A table that knows where its cells came from, so that errors can point at them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from warpfold.data.errors import DataError
from warpfold.data.formats.cells import LEADING_ZERO, decimal_mark, is_missing, is_number, to_number
from warpfold.data.infer.names import find_name, role_of
from warpfold.data.labels import factorize
from warpfold.data.writing import unescape
from warpfold.phrases import counted, shown

_UNIT = re.compile(r"\s[^\d\s]{1,5}[23]?$|(?<=\d)(%|°[CF]?|m?V)$")
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|gesamt|summe):?", re.IGNORECASE)


@dataclass
class Table:
    """Named columns. The frame's index holds each row's number, which `place` puts in words."""

    frame: pd.DataFrame
    source: str
    place: Callable[[int], str]
    has_header: bool = True
    decimal: str | None = "."
    notes: list[str] = field(default_factory=list)
    # For columns that came from another file than their row.
    places: dict[str, Callable[[int], str]] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return self.frame.columns.tolist()

    def __len__(self) -> int:
        return len(self.frame)

    def where(self, row: int, name: str) -> str:
        """The file, line and column of the cell at a position."""
        column = f"column {shown(name)}" if self.has_header else name
        return f"{self.places.get(name, self.place)(self.frame.index[row])}, {column}"

    def is_numeric(self, name: str) -> bool:
        """Whether a column holds numbers, allowing for some cells that `numbers` will refuse."""
        column = self.frame[name]
        if column.dtype.kind != "O":
            return column.dtype.kind in "biuf"
        sample = column.iloc[:: 1 + len(column) // 200].dropna().astype(str)
        cells = [cell for cell in sample if not is_missing(cell)]
        return 2 * sum(is_number(_UNIT.sub("", cell)) for cell in cells) >= len(cells)

    def numeric(self, names: list[str]) -> list[str]:
        """Those of the columns that hold numbers; quick for thousands of them."""
        kinds = {name: dtype.kind for name, dtype in self.frame.dtypes.items()}
        return [name for name in names if kinds[name] in "biuf" or self.is_numeric(name)]

    def numbers(self, name: str) -> np.ndarray:
        """A column as finite floats, with NaN where it is blank."""
        column = self.frame[name]
        if column.dtype.kind in "biuf":
            values = column.to_numpy(float, na_value=np.nan)
        else:
            values = self._convert(name)
        if np.isinf(values).any():
            raise DataError(
                f"{self.where(int(np.isinf(values).argmax()), name)} is infinity; "
                "correct it, or leave the cell empty to have it filled as a gap"
            )
        return values

    def matrix(self, names: list[str], strict: bool = True) -> np.ndarray:
        """Several columns of `numbers`, side by side. Unless `strict`, bad cells are NaN."""
        part = self.frame[names]
        worded = [
            n for n, dtype in zip(names, part.dtypes, strict=True) if dtype.kind not in "biuf"
        ]
        if worded:
            convert = self.numbers if strict else lambda name: self._convert(name, strict=False)
            converted = pd.DataFrame({name: convert(name) for name in worded}, part.index)
            part = pd.concat([part.drop(columns=worded), converted], axis=1)[names]
        values = part.to_numpy(float, na_value=np.nan)
        if strict and np.isinf(values).any():
            self.numbers(names[np.isinf(values).any(axis=0).argmax()])
        return values

    def texts(self, name: str) -> tuple[np.ndarray, list[str]]:
        """A code for each cell (-1 if blank), and each code's text without spaces around it."""
        codes, texts = factorize(self.frame[name])
        if all(map(str.isalnum, texts)) and "".join(texts).isascii():
            return recode(codes, texts)
        return recode(
            codes, [unescape(unicodedata.normalize("NFC", text).strip()) for text in texts]
        )

    def drop_empty_rows(self) -> None:
        self._keep(~self._blank(self.names))

    def tidy(self) -> None:
        """Drop nameless empty columns, and rows that hold no data: comments, totals, names."""
        names = self.names
        nameless = [name for name in names if name.startswith("unnamed ")]
        for end in (names, names[::-1]) if not self.has_header else ():
            for name in end:
                if self.frame[name].notna().any():
                    break
                nameless.append(name)
        if empty := {name for name in nameless if self.frame[name].isna().all()}:
            self.frame = self.frame.drop(columns=list(empty))
        self._name_trailing_samples()
        if self.frame.shape[1] > 1 and len(self) and self.frame.dtypes.iloc[0].kind == "O":
            self._drop_remarks()

    def _name_trailing_samples(self) -> None:
        """In `label,signal,,,` the last name stands for all the columns after it."""
        names = self.names
        count = len(list(takewhile(lambda name: name.startswith("unnamed "), reversed(names))))
        if 1 < count < len(names):
            count += role_of(names[-count - 1]) in (None, "clock")
            self.frame.columns = column_names(
                names[:-count] + [f"sample {number + 1}" for number in range(count)], 0
            )

    def _drop_remarks(self) -> None:
        first, *others = self.names
        column = self.frame[first]
        is_coded = isinstance(column.dtype, pd.CategoricalDtype)
        distinct = (column.cat.categories if is_coded else column.unique()).tolist()
        comments = [cell for cell in distinct if isinstance(cell, str) and cell[:1] == "#"]
        if comments:
            self._keep(~(column.isin(comments).to_numpy() & self._blank(others)))
        if any(cell == first for cell in distinct if isinstance(cell, str)):
            again = (self.frame[first] == first) & (self.frame[others[0]] == others[0])
            self._keep(~again.to_numpy(bool, na_value=False), "repeated the column names")
        while len(self) > 2 and (reason := self._footer()):
            self._keep(np.arange(len(self)) < len(self) - 1, reason)

    def _footer(self) -> str | None:
        """Why the last row is not data, if it is not."""
        first, *others = self.frame.iloc[-1].tolist()
        is_remark = re.search(r"\w\W? \w|^\W+$", str(first)) and pd.isna(others).all()
        if not (is_remark or _SUMMARY.fullmatch(str(first).strip())):
            return None
        if (self.frame.iloc[:, 0] == first).sum() > 1:
            return None
        return "held only a remark" if is_remark else "summed up the others"

    def _blank(self, names: list[str]) -> np.ndarray:
        """The rows in which all these columns are empty."""
        blank = np.ones(len(self), bool)
        for name in names:
            blank &= self.frame[name].isna().to_numpy()
            if not blank.any():
                break
        return blank

    def _keep(self, rows: np.ndarray, reason: str | None = None) -> None:
        if not rows.all():
            if reason:
                place = self.place(self.frame.index[rows.argmin()])
                self.notes.append(
                    f"Left out {counted((~rows).sum(), 'row')} that {reason}: {place}."
                )
            self.frame = self.frame[rows]

    def _convert(self, name: str, strict: bool = True) -> np.ndarray:
        codes, cells = pd.factorize(self.frame[name])
        cells = cells.tolist()
        texts = [cell for cell in cells if isinstance(cell, str)]
        mark = decimal_mark(texts) or self.decimal
        values = [
            cell if isinstance(cell, float | int) else to_number(str(cell), mark or ".")
            for cell in cells
        ]
        for code, cell in enumerate(cells if strict else ()):
            if values[code] is None:
                problem = "is not a number; correct it, or leave the cell empty if it is missing"
            elif mark is None and "," in str(cell):
                problem = "may have a decimal comma or a thousands comma; use --decimal , or ."
            else:
                continue
            row = int((codes == code).argmax())
            raise DataError(f"{self.where(row, name)}: {shown(cell)} {problem}")
        return np.array([*values, np.nan], float)[codes]


def recode(codes: np.ndarray, texts: list[str]) -> tuple[np.ndarray, list[str]]:
    """Merge the codes whose texts are equal, and make empty text blank."""
    distinct = list(dict.fromkeys(filter(None, texts)))
    if len(distinct) == len(texts):
        return codes, texts
    code_of = {text: code for code, text in enumerate(distinct)}
    return np.array([*(code_of.get(text, -1) for text in texts), -1])[codes], distinct


def column_names(cells: list[Any] | None, width: int) -> list[str]:
    """A distinct name for each column, from a header row if there is one."""
    if cells is None:
        return [f"column {position + 1}" for position in range(width)]
    names, seen = [], Counter[str]()
    for position, cell in enumerate([*cells, *[""] * (width - len(cells))]):
        name = unescape(" ".join(str(cell).split())) or f"unnamed {position + 1}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} (again{'!' * (seen[name] - 2)})")
    return names


def text_columns(
    names: list[str], sample: list[list[str]], wanted: Collection[str] | bool
) -> set[str]:
    """The columns whose spelling matters, so that the parser must not make numbers of them."""
    if wanted is True:
        return set(names)
    found = {find_name(names, name) for name in wanted or ()}
    found |= {name for name in names if role_of(name) in ("label", "outcome", "id", "group")}
    if any(name.startswith("score_") for name in names):
        found.add("prediction")
    found.discard(find_name(names, "y") if find_name(names, "x") else None)
    if names[0] == "column 1" and len(names) > 2:
        for edge in (0, len(names) - 1):  # Where the label of a table without names is.
            if 2 * len({row[edge] for row in sample if len(row) > edge}) <= len(sample):
                found.add(names[edge])
    for row in sample:
        for name, cell in zip(names, row, strict=False):
            if cell.isdigit() and LEADING_ZERO.match(cell):
                found.add(name)
    return {name for name in names if name in found}
