"""Writing files whole or not at all, and CSV that a spreadsheet will not run."""

import os
import re
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from warpfold.data.cells import FORMULA, NUMBER
from warpfold.data.user_paths import user_path
from warpfold.io.formats.files import PARQUET, SHEETS, suffix_of
from warpfold.io.outputs import MODEL, claim, receipt_for, receipt_of

# Text, a table, or a function that writes to the path that it is given.
Content: TypeAlias = str | pd.DataFrame | Callable[[Path], object]
# Left to itself, pandas would spell each few rows as briefly as they allow.
_DATES = "%Y-%m-%d %H:%M:%S.%f"


def write_outputs(
    kind: str, files: Mapping[Path, Content | None], force: bool, inputs: Iterable[Any] = ()
) -> None:
    """Write a run's files and their receipts, by the rules of `claim`. None removes a file."""
    for path, content in files.items():
        if isinstance(content, pd.DataFrame) and suffix_of(path) in SHEETS | PARQUET:
            raise ValueError(f"cannot write {path}: tables are written as text; name a .csv file")
    with claim(kind, *files, force=force, inputs=inputs):
        write_files(files, None if kind == MODEL else kind)


@contextmanager
def growing(kind: str, path: Path) -> Iterator[Callable[[pd.DataFrame], None]]:
    """A function that adds rows to a claimed table at once. It gets its receipt at the end."""
    write_outputs(kind, {path: pd.DataFrame()} if path.is_file() or not path.exists() else {}, True)
    with path.open("w", encoding="utf-8", newline="") as file:
        try:
            yield appender(file.write, file.flush, _separator(path))
        finally:
            if path.is_file():
                write_files({receipt_of(path): receipt_for(path, kind)})


def appender(
    write: Callable[[str], object], flush: Callable[[], object], separator: str = ","
) -> Callable[[pd.DataFrame], None]:
    """Writes the header with the first rows, and flushes each time."""
    has_header = False

    def append(rows: pd.DataFrame) -> None:
        nonlocal has_header
        if len(rows):
            write(csv_text(rows, sep=separator, header=not has_header, date_format=_DATES))
            flush()
            has_header = True

    return append


def _separator(path: Path) -> str:
    return "\t" if suffix_of(path) == ".tsv" else ","


def write_files(files: Mapping[Path, Content | None], receipt: str | None = None) -> None:
    """Write all of the files or none, each with a receipt for that kind of output, if any."""
    drafts: dict[Path, Path | None] = {}
    with ExitStack() as stack:
        for name, content in files.items():
            path = user_path(name)
            if content is not None and path.exists() and not path.is_file():
                _write(content, path)  # A pipe or device must not be replaced.
                continue
            path = path.resolve()
            draft = None if content is None else stack.enter_context(_draft(path, content))
            if receipt:
                slip = receipt_of(path)
                drafts[slip] = draft and stack.enter_context(
                    _draft(slip, receipt_for(draft, receipt))
                )
            drafts[path] = draft
        _put_in_place(drafts)


@contextmanager
def _draft(path: Path, content: Content) -> Iterator[Path]:
    """A temporary file beside `path`, with that content and the permissions that it should have."""
    draft, earlier = _temporary(path), path.stat() if path.exists() else None
    try:
        with _naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.touch(0o600 if earlier else 0o666)
            _write(content, draft)
            if earlier:  # Whoever could not read the earlier file must not read this one.
                with suppress(OSError, AttributeError):
                    os.chown(draft, -1, earlier.st_gid)
                draft.chmod(earlier.st_mode)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _put_in_place(drafts: Mapping[Path, Path | None]) -> None:
    """If one file cannot be replaced, as when a spreadsheet holds it open, all are put back."""
    kept, last = [], next(reversed([*drafts]), None)
    with ExitStack() as undo:
        for path, draft in drafts.items():
            with _naming(path):
                if not path.exists():
                    undo.callback(path.unlink, missing_ok=True)
                elif path != last or not draft:  # The last is replaced in one step.
                    kept.append(path.replace(_temporary(path)))
                    undo.callback(kept[-1].replace, path)
                if draft:
                    draft.replace(path)
        undo.pop_all()
    for path in kept:
        path.unlink()


def _temporary(path: Path) -> Path:
    """It ends as `path` does, since the suffix says how a table is written."""
    return path.with_name(f".{uuid.uuid4().hex[:12]}.{path.name[-60:]}")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise type(error)(
            f"cannot write {path}: {error.strerror or error}. Nothing was replaced; make room, "
            "close any program that has it open, or write elsewhere"
        ) from error


def _write(content: Content, path: Path) -> None:
    if isinstance(content, str):
        path.write_text(content, encoding="utf-8", newline="")
    elif isinstance(content, pd.DataFrame):
        _escaped(content).to_csv(path, sep=_separator(path), index=False, lineterminator="\n")
    else:
        content(path)


def csv_text(frame: pd.DataFrame, **options: Any) -> str:
    """A table as CSV in which no text is a formula."""
    return _escaped(frame).to_csv(index=False, lineterminator="\n", **options)


def as_written(text: str) -> str:
    """The writer leaves a lone carriage return unquoted, where it would start a new row."""
    return re.sub(r"\r(?!\n)", "\r\n", text) if "\r" in text else text


def _escape(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    cell = as_written(cell)
    return "'" + cell if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell


def _escaped(frame: pd.DataFrame) -> pd.DataFrame:
    safe = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OU":
            column = frame.iloc[:, position]
            changes = {cell: new for cell in column.unique() if (new := _escape(cell)) is not cell}
            if changes:
                column = column.astype(object)
                safe.isetitem(position, column.mask(column.isin(changes), column.map(changes)))
    safe.columns = [_escape(name) for name in frame.columns]
    return safe
