"""Printing users' text so that a terminal shows it, and does not obey it."""

import sys
from typing import Any

from warpfold.phrases import printable

# What the running command has said on stderr, progress aside. The answer leaves room for it.
remarks: list[str] = []


def say(*lines: object) -> None:
    """Results, on stdout."""
    for line in lines:
        print(printable(line))


def remark(*lines: object, is_progress: bool = False) -> None:
    """Progress and messages, on stderr."""
    for line in lines:
        print(printable(line), file=sys.stderr)
        remarks.extend([] if is_progress else [printable(line)])


def print_csv(frame: Any) -> None:
    """A table on stdout. Another program gets its text exactly."""
    from warpfold.io.writing import csv_text

    write_text(csv_text(frame))


def write_text(text: str) -> None:
    if sys.stdout.isatty():
        say(*text.removesuffix("\n").split("\n"))
    else:
        sys.stdout.write(text)
