"""Reading the columns that describe series: labels, ids and groups."""

import re

import numpy as np
import pandas as pd

from warpfold.data.errors import DataError
from warpfold.data.formats.cells import is_missing, is_number
from warpfold.data.formats.table import Table, recode
from warpfold.data.infer.columns import Roles, names_classes
from warpfold.data.infer.names import counts_turns, find_name, role_of
from warpfold.data.labels import as_labels, as_names, factorize_runs, one_spelling
from warpfold.data.options import Options, Parts
from warpfold.phrases import counted, listing, shown

_WHOLE = re.compile(r"[0-9]+(\.0+)?")  # As a column with a blank in it gets saved.
Coded = tuple[np.ndarray, list[str]]


def coded(table: Table, name: str) -> Coded:
    """A column's codes and texts, with one code for spellings that differ only in case."""
    codes, texts = table.texts(name)
    merged = one_spelling(texts, lambda: np.bincount(codes[codes >= 0], minlength=len(texts)))
    if changed := [(old, new) for old, new in zip(texts, merged, strict=True) if old != new]:
        old, new = changed[0]
        column = f"column {shown(name)}" if table.has_header else name
        note = f"In {column}, {shown(old)} was read as {shown(new)}."
        table.notes += [note] * (note not in table.notes)
    return recode(codes, merged)


def key_column(table: Table, name: str) -> Coded:
    """An id or group for every row. One written only on its first row (merged cells) runs on."""
    codes, texts = coded(table, name)
    if any("." in text for text in texts) and all(map(_WHOLE.fullmatch, texts)):
        codes, texts = recode(codes, [text.partition(".")[0] for text in texts])
    blank = codes < 0
    if blank.any():
        if blank[0] or (~blank).sum() > len(texts) or blank.mean() < 0.4:
            raise DataError(f"{table.where(int(blank.argmax()), name)} is empty; fill it in")
        codes = codes[np.maximum.accumulate(np.where(blank, 0, np.arange(len(codes))))]
    return codes, texts


def label_column(table: Table, name: str) -> tuple[np.ndarray, np.ndarray]:
    """For each row a position among the labels (-1 if blank), and the labels."""
    codes, texts = coded(table, name)
    words = [text for text in texts if not is_missing(text)]
    numbers = [text for text in words if is_number(text)]
    fractions = sum(any(mark in text.rstrip("0")[:-1] for mark in ".,") for text in numbers)
    # Among measurements, NA is a missing target and a word is a slip; among classes, both are text.
    if fractions and 10 * len(numbers) >= 9 * len(words) and (len(texts) > 10 or "," in words[0]):
        codes, values = pd.factorize(table.numbers(name))
        return codes, as_labels(values)[0]
    if numbers and len(numbers) == len(words) < len(texts):
        word = next(text for text in texts if is_missing(text))
        table.notes.append(f"The label {shown(word)} is a class like the others, not a blank.")
    return codes, as_labels(texts)[0]


def series_labels(
    table: Table,
    name: str,
    codes: np.ndarray,
    labels: np.ndarray,
    rows: np.ndarray,
    options: Options,
) -> np.ndarray | None:
    """The label of each series from its code. `rows` says where each series starts."""
    if (codes >= 0).all():
        return labels[codes]
    if not options.labelled:
        return None
    raise DataError(
        f"{table.where(int(rows[codes.argmin()]), name)} has no label; "
        "fill it in, or remove that series"
    )


def combine(columns: list[Coded], rows: int) -> np.ndarray:
    """A code for each combination of the columns' values, in order of appearance."""
    if not columns:
        return np.zeros(rows, np.intp)
    codes = columns[0][0]
    for other, texts in columns[1:]:
        if len(texts) > 1 and not _follows(other, codes):
            codes = factorize_runs(codes.astype(np.int64) * len(texts) + other)[0]
    return codes


def identify(
    parts: Parts,
    table: Table,
    roles: Roles,
    keys: dict[str, Coded],
    rows: np.ndarray,
    options: Options,
) -> None:
    """Set the ids and groups of the series that start at `rows`.

    With no subject named, an id that several series share is their group, unless it only counts
    turns (trial 1, 2, 3) beside another id.
    """
    if roles.id or (keys and len(rows) < len(table)):
        parts.ids = _series_names(list(keys.values()), rows)
    group = roles.group[:1]
    if not group and options.given("group") is None:
        shared = [name for name in roles.id if 1 < len(keys[name][1]) < len(rows)]
        shared = [name for name in shared if role_of(name) == "id" or name == roles.id[0]]
        shared = [name for name in shared if not counts_turns(name) or len(roles.id) == 1]
        group = [name for name in shared if not names_classes(table, name, roles.label)][:1]
    for name in group:
        codes, texts = keys[name]
        parts.groups = as_names(texts)[codes[rows]]
        if options.given("group") is None and not options.like:
            table.notes.append(
                f"Column {shown(name)} was taken for the subject, so each of its values stays on "
                "one side of a split (--group none turns this off)."
            )


def _series_names(columns: list[Coded], rows: np.ndarray) -> np.ndarray:
    """An id for the series starting at each row: one column if that is enough, else all."""
    cells = [[texts[code] for code in codes[rows].tolist()] for codes, texts in columns]
    for column in cells:
        if len(set(column)) == len(rows):
            return as_names(column)
    names = pd.Series(["/".join(reversed(row)) for row in zip(*cells, strict=True)])
    if not names.is_unique:
        turns = (names.groupby(names).cumcount() + 1).astype(str)
        names = names.mask(names.duplicated(keep=False), names + "#" + turns)
    return names.to_numpy(str)


def describe(parts: Parts, table: Table, roles: Roles, options: Options, layout: str) -> Parts:
    """Record what each column was taken for, and note those left out."""
    taken = {name: part for part, names in roles.parts().items() for name in names}
    for channel, names in roles.samples.items():
        several = f"sample of {channel}" if len(roles.samples) > 1 else "sample"
        taken |= dict.fromkeys(names, "channel" if layout == "long" else several)
    parts.columns = {name: taken.get(name, "left out") for name in table.names}
    ignored = options.given("ignore") or options.remembered("ignore")
    parts.notes[:0] = table.notes
    asked = {find_name(table.names, name) for name in ignored}
    left_out = [name for name in table.names if name not in taken and name not in asked]
    if left_out and options.given("channels") is None and not options.like:
        parts.notes.append(
            f"Left out {counted(len(left_out), 'column')}: {listing(left_out)}. "
            "Name samples with --channels, and a subject with --group."
        )
    parts.reading |= {"layout": layout, "columns": roles.parts() | {"ignore": ignored}}
    return parts


def _follows(other: np.ndarray, codes: np.ndarray) -> bool:
    """Whether each code always goes with the same other one."""
    partner = np.empty(codes.max() + 1, other.dtype)
    partner[codes] = other
    return bool((partner[codes] == other).all())
