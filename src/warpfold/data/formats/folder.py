"""Folders of recordings: which files, and the label and subject that go with each."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from warpfold.data.errors import DataError
from warpfold.data.formats.files import TABLES, File, list_files, stem_of, suffix_of
from warpfold.data.formats.frames import open_table
from warpfold.data.formats.npz import open_arrays
from warpfold.data.formats.table import Table, column_names
from warpfold.data.infer.columns import families, is_time_stem
from warpfold.data.infer.names import SUBJECT_CODE, key, role_of, words
from warpfold.data.options import Options
from warpfold.phrases import listing, shown

_LISTS = re.compile(r"labels?|meta(data)?|index|manifest|annotations?|classes|reference|targets")
_MOST_COLUMNS = 50
_WORD = re.compile(r"(?<![^\W_])([^\W\d_]{2,})\d*(?![^\W_])")


def open_folder(folder: Path, options: Options) -> tuple[Table, Options]:
    """All recordings as one long table, and the options to read it with."""
    files = list_files(folder)
    if not files:
        raise DataError(f"{folder} holds no data files, such as .csv or .txt")
    loose = [path for path in files if path.parent == folder]
    lists = [path for path in loose if _LISTS.fullmatch(key(stem_of(path)))]
    if options.labels is not None:
        lists = [path if (path := Path(options.labels)).exists() else folder / path]
    elif len(loose) < len(files):
        lists = lists or loose
    if len(lists) > 1:
        raise DataError(
            f"{folder} has several files that could list its recordings "
            f"({listing(path.name for path in lists)}); choose one with --labels, or move them"
        )
    if not lists:
        described = Table(_from_paths(folder, files), str(folder), lambda row: str(files[row]))
        table, options = join_recordings(files, described, options)
        table.notes += _guess_note(described, table, options)
        return table, options
    table = open_table(lists[0], options.encoding, text=True)
    if (joined := _join_listed(table, lists[0], folder, options)) is None:
        raise DataError(
            f"{lists[0]} has no column with names of the files in {folder}; "
            "add one, or if this is a recording, move it into its class's folder"
        )
    return joined


def open_list(table: Table, path: Path, options: Options) -> tuple[Table, Options] | None:
    """The recordings beside a table, if that is a list of files rather than data itself."""
    if len(table.names) > 10:
        return None
    for name, cell in table.frame.iloc[0].items():
        is_file = isinstance(cell, str) and suffix_of(Path(cell)) in TABLES - {""}
        is_file = is_file or words(name)[:1] in (["file"], ["filename"], ["path"])
        if is_file and table.frame[name].is_unique:
            return _join_listed(table, path, path.parent, options)
    return None


def _join_listed(
    table: Table, path: Path, folder: Path, options: Options
) -> tuple[Table, Options] | None:
    """The recordings that a table names, with its other columns; None if it names no files."""
    files = [file for file in list_files(folder) if not file.samefile(path)]
    spellings = _spellings(folder, files)
    found = {name: _matches(table, name, spellings) for name in table.names[:_MOST_COLUMNS]}
    name = max(found, key=lambda n: (len(set().union(*found[n])), role_of(n) == "id"))
    if not any(found[name]):
        return None
    chosen: dict[Path, None] = {}
    for row, paths in enumerate(found[name]):
        if len(paths) != 1 or paths[0] in chosen:
            problem = {0: "is not among", 1: "is listed twice among"}.get(
                len(paths), "fits several of"
            )
            cell = shown(table.frame[name].iloc[row])
            raise DataError(f"{table.where(row, name)}: {cell} {problem} the files in {folder}")
        chosen[paths[0]] = None
    details = table.frame[[name, *table.frame.columns.drop(name)]]
    if not table.has_header:
        details.columns = ["file", "label", *details.columns[2:]][: details.shape[1]]
    joined, options = join_recordings(list(chosen), replace(table, frame=details), options)
    if unlisted := [file.name for file in files if file not in chosen]:
        joined.notes.append(f"Left out files that {path.name} does not list: {listing(unlisted)}.")
    return joined, options


def _spellings(folder: Path, files: list[Path]) -> dict[str, list[Path]]:
    """The files that each name could mean, with or without its folders and extension."""
    spellings = defaultdict(list)
    for path in files:
        relative = path.relative_to(folder)
        for place in {Path(), relative.parent, Path(folder.name, relative.parent)}:
            for name in {path.name, stem_of(path)}:
                spellings[(place / name).as_posix().casefold()].append(path)
    return spellings


def _matches(table: Table, name: str, spellings: dict[str, list[Path]]) -> list[list[Path]]:
    codes, texts = table.texts(name)
    cleaned = [text.replace("\\", "/").removeprefix("./").casefold() for text in [*texts, ""]]
    return [spellings.get(cleaned[code], []) for code in codes]


def _from_paths(folder: Path, files: list[Path]) -> pd.DataFrame:
    """Each file's id, and the class and subject that its folders and name give."""
    relative = [path.relative_to(folder) for path in files]
    stems = [stem_of(path) for path in files]
    whole = [(path.parent / stem).as_posix() for path, stem in zip(relative, stems, strict=True)]
    ids = next(x for x in (stems, whole, list(map(str, relative))) if len(set(x)) == len(files))
    details = pd.DataFrame({"file": ids})
    depth = min(len(path.parts) for path in relative) - 1
    levels = [[path.parts[level] for path in relative] for level in range(depth)]
    levels = [level for level in levels if len(set(level)) > 1] or levels[-1:]
    subjects = [level for level in levels if all(map(SUBJECT_CODE.fullmatch, level))]
    others = [level for level in levels if level not in subjects]
    codes = [match and match[0].casefold() for match in map(SUBJECT_CODE.search, stems)]
    if len(others) > 1 and not subjects and len(set(others[0])) > len(set(others[1])):
        others.reverse()  # There are usually more subjects than classes.
    named = _recurring_words(relative, stems)
    if others:
        # A word that merely abbreviates the class, or has two values (left, right), is no subject.
        named = [level for level in named if len(set(level)) > 2]
        named = [x for x in named if len(set(zip(x, others[0], strict=True))) > len(set(others[0]))]
        others += [] if subjects or all(codes) else named
    elif len(named) == 1:
        others = named
    if others:
        details["folder"] = others[0]
    if subjects or len(others) > 1:
        details["subject"] = (subjects or others[1:])[0]
    elif all(codes) and len(set(codes)) < len(files):
        details["subject"] = codes
    return details


def _recurring_words(relative: list[Path], stems: list[str]) -> list[list[str]]:
    """For each place in file names such as `anna_2`, its words, if they differ but recur."""
    names = []
    for path, stem in zip(relative, stems, strict=True):
        known = words(str(path.parent))
        found = _WORD.findall(SUBJECT_CODE.sub("_", stem))
        names.append([word for word in found if word.casefold() not in known])
    if len(set(map(len, names))) > 1:  # Places do not line up in `circle` and `swipe_left`.
        names = [[" ".join(name)] if name else [] for name in names]
    places = map(list, zip(*names, strict=False))
    return [place for place in places if 1 < len(set(place)) < len(place)]


def _guess_note(described: Table, joined: Table, options: Options) -> list[str]:
    """Paths alone cannot always settle which part is the class, so say which was taken."""
    first = described.frame.iloc[0]
    label = joined.frame.iloc[0].get("label")
    if options.like or options.label or label is None or label != first.get("folder"):
        return []
    note = f"In the paths, {shown(label)} was taken for a class"
    if (subject := first.get("subject")) and not SUBJECT_CODE.fullmatch(subject):
        swap = "--label subject --group label swaps them"
        return [f"{note} and {shown(subject)} for a subject; {swap}."]
    return [] if label in Path(described.place(0)).parent.parts else [f"{note}."]


def join_recordings(files: list[Path], described: Table, options: Options) -> tuple[Table, Options]:
    """Stack the files beside their rows of `described`, whose first column is their id."""
    details = described.frame
    tables = [_open(path, options) for path in files]
    if not tables[0].has_header and _time_runs_across(tables):
        tables = [_numbered(table.matrix(table.names).T, table.source, "value") for table in tables]
    own = _same_columns(tables)
    frame = pd.concat([table.frame for table in tables], ignore_index=True)
    owner = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    labels = [name for name in frame if role_of(name) in ("label", "outcome") and key(name) != "y"]
    if not labels and key(str(options.label)) not in own:
        details = details.rename(columns={"folder": "label"})
    elif "folder" in details and details["folder"].nunique() > 1:
        details = details.rename(columns={"folder": "group"})  # The subject, or else the class.
    file_column, *others = details.columns
    added = {
        name: details[name].astype("category").array.take(owner)
        for name in [file_column, *(name for name in others if key(name) not in own)]
    }
    frame = frame.drop(columns=own.get(key(file_column), []))
    frame = pd.concat([pd.DataFrame(added), frame], axis=1)
    notes = [note for table in tables for note in table.notes][:5]
    table = Table(frame, described.source, _place(tables, owner), True, tables[0].decimal, notes)
    table.places = dict.fromkeys(added, lambda row: described.place(details.index[owner[row]]))

    # A file may hold several recordings, or a wide table.
    inner = [name for name in own.values() if role_of(name) == "id" and name in frame]
    inner = [n for n in inner if any(1 < each.frame[n].nunique() < len(each) for each in tables)]
    ids = list(dict.fromkeys([file_column, *(options.given("id") or inner)]))
    is_wide = is_time_stem([*families([*own.values()])])
    layout = options.layout or ("wide" if is_wide and len(own) > 16 else "long")
    return table, replace(options, id=ids, layout=layout)


def _open(path: Path, options: Options) -> Table:
    file = File(path, options.encoding)
    if file.suffix == ".npy":
        values = open_arrays(file).popitem()[1]
        if values.ndim not in (1, 2) or values.dtype.kind not in "biuf" or not values.size:
            raise DataError(f"{path} has shape {values.shape}; a recording is 1-D or 2-D numbers")
        return _numbered(values.reshape(len(values), -1), str(path), "row")
    table = open_table(file, **options.table_options(), keep_empty_rows=True)
    filled = np.flatnonzero(pd.notna(table.frame.to_numpy()).any(axis=1))
    if 0 < len(filled) < len(table):
        # Without a time column, a row of missing values is a gap that keeps the rest in place.
        timed = any(role_of(name) in ("time", "clock") for name in table.names)
        table.frame = table.frame.iloc[filled if timed else slice(filled[-1] + 1)]
    return table


def _numbered(values: np.ndarray, source: str, unit: str) -> Table:
    frame = pd.DataFrame(values, columns=column_names(None, values.shape[1]))
    return Table(frame, source, lambda row: f"{source}, {unit} {row + 1}", has_header=False)


def _time_runs_across(tables: list[Table]) -> bool:
    """Whether files without column names hold a channel on each line."""
    heights, widths = ({table.frame.shape[axis] for table in tables} for axis in (0, 1))
    wider = len(widths) > 1 or heights == {1} or min(widths) > max(32, *heights)
    return len(heights) == 1 and wider and min(widths) > 1


def _same_columns(tables: list[Table]) -> dict[str, str]:
    """Give all tables the first one's spelling of the names, which is returned by `key`."""
    shared = set.intersection(*({key(name) for name in table.names} for table in tables))
    spelling = {key(name): name for name in tables[0].names if key(name) in shared}
    for table in tables:
        extra = [name for name in table.names if key(name) not in shared]
        if needed := [
            n for n in extra if table.is_numeric(n) or role_of(n) not in (None, "detail")
        ]:
            other = next(each for each in tables if key(needed[0]) not in map(key, each.names))
            raise DataError(
                f"{other.source} has the columns {listing(other.names)}, but {table.source} "
                f"has {listing(table.names)}; all recordings need the same columns"
            )
        if table.names != list(spelling.values()):
            frame = table.frame.drop(columns=extra).rename(columns=lambda n: spelling[key(n)])
            table.frame = frame.loc[:, ~frame.columns.duplicated()]
    return spelling


def _place(tables: list[Table], owner: np.ndarray) -> Callable[[int], str]:
    origins = [(table.place, table.frame.index) for table in tables]

    def place(row: int) -> str:
        in_file, rows = origins[owner[row]]
        return in_file(rows[row - np.searchsorted(owner, owner[row])])

    return place
