"""Opening users' files: their kind, gzip, and the limit on what a compressed file expands to."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from warpfold.data.errors import DataError
from warpfold.data.outputs import is_result

EXPANDED_BYTES = 256 * 2**20
EXPANSION_RATIO = 100
SHEETS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
PARQUET = {".parquet", ".pq"}
TABLES = {"", ".csv", ".tsv", ".tab", ".txt", ".dat", ".log", ".npy", *PARQUET, *SHEETS}
NOT_DATA = re.compile(r"[._~].*|(readme|licen[cs]e|notes|sources|changelog)(\..*)?", re.IGNORECASE)
_PICKLES = {".pkl", ".pickle", ".joblib", ".pt", ".pth"}
_UNREAD = {".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z", ".mat", ".h5", ".hdf5", ".edf", ".wav"}
_UNREAD |= {".json", ".jsonl", ".feather", ".rds", ".rdata", ".sav", ".dta", ".pdf", ".wf"}


def suffix_of(path: Path) -> str:
    """The extension that says what is in a file, in lower case and without `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem_of(path: Path) -> str:
    return Path(re.sub(r"(?i)\.gz$", "", path.name)).stem


def list_files(folder: Path, suffixes: set[str] = TABLES) -> list[Path]:
    """The data files below a folder, 2 before 10, less hidden files, read-me texts and results."""
    found = [
        path
        for path in folder.rglob("*")
        if suffix_of(path) in suffixes
        and not NOT_DATA.fullmatch(path.name)
        and not any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
        and path.is_file()
        and not is_result(path)
    ]
    return sorted(
        found,
        key=lambda path: [re.sub(r"\d+", lambda n: n[0].zfill(20), part) for part in path.parts],
    )


class File:
    """A file that can be read more than once, also if it is gzipped or a pipe."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        self.suffix = suffix_of(path)
        self.encoding = _codec(encoding or "utf-8")
        check_exists(path)
        if path.is_dir():
            raise DataError(f"{path} is a folder; name a file in it")
        self.content = None if path.is_file() else path.read_bytes()
        if self.start().startswith(b"\x1f\x8b"):
            self.content = self._gunzip()
        if self.suffix in _PICKLES or self.start()[:2] in (b"\x80\x02", b"\x80\x04", b"\x80\x05"):
            raise DataError(
                f"{path} is a pickle, and reading one can run any code in it; "
                "save the data as CSV, Parquet or .npz"
            )
        if self.suffix in _UNREAD:
            raise DataError(
                f"{path}: {self.suffix} files are not read; unpack it if it is an archive, or save "
                "the data as CSV, Excel, Parquet, .ts, ARFF or .npz"
            )

    def open(self) -> BinaryIO:
        return self.path.open("rb") if self.content is None else io.BytesIO(self.content)

    def start(self, size: int = 8) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """The decoded text. Failure to decode within the block becomes a message."""
        try:
            with io.TextIOWrapper(self.open(), self.encoding) as stream:
                yield stream
        except UnicodeError as error:
            raise DataError(
                f"{self.path} is not {self.encoding.removesuffix('-sig').upper()} text "
                f"({getattr(error, 'reason', error)}); save it as UTF-8, or name its encoding, "
                "as in --encoding cp1252 or --encoding utf-16"
            ) from None

    def check_archive(self) -> None:
        """Refuse a zip-based file (.npz, .xlsx) whose members exceed the limit."""
        with self.open() as stream:
            if zipfile.is_zipfile(stream):
                with damaged(self.path, "archive"):
                    size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
                self._check_expanded(size, stream.seek(0, io.SEEK_END))

    def _gunzip(self) -> bytes:
        expanded = io.BytesIO()
        with self.open() as stream:
            packed = stream.seek(-min(4, len(self.start())), io.SEEK_END) + 4
            stated = int.from_bytes(stream.read(), "little")
            stream.seek(0)
            try:
                unpacking = gzip.GzipFile(fileobj=stream)
                while chunk := unpacking.read(2**22):
                    expanded.write(chunk)
                    # The stated size is believed only once the file has proved to be large.
                    grown = expanded.tell()
                    believed = stated if grown > max(2**24, packed * EXPANSION_RATIO) else 0
                    self._check_expanded(max(grown, believed), packed)
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise DataError(f"{self.path} is a damaged gzip file ({error})") from None
        return expanded.getvalue()

    def _check_expanded(self, size: int, packed: int) -> None:
        if size > max(EXPANDED_BYTES, EXPANSION_RATIO * packed):
            raise DataError(
                f"{self.path} expands to over {EXPANDED_BYTES // 2**20} MiB and over "
                f"{EXPANSION_RATIO} times its size, which is the limit; "
                "if it is real data, save it uncompressed"
            )


def check_exists(path: Path) -> None:
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist; check the name and the folder")


@contextmanager
def damaged(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a library raises on a broken binary file into one message."""
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:
        raise DataError(f"{path} is not a readable {kind} ({error}); save it again") from None


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, UnicodeError):
        raise DataError(f"--encoding {encoding} is unknown; try cp1252 or utf-16") from None
    name = codecs.lookup(encoding).name
    return "utf-8-sig" if name == "utf-8" else name
