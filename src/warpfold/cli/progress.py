"""Progress on stderr: a bar in a terminal, an occasional line in a log."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from warpfold.phrases import printable

QUIET_SECONDS = 2
LINE_SECONDS = 10

Tell = Callable[[str, float], None]


@contextmanager
def showing_progress(label: str = "") -> Iterator[Tell]:
    """Give a function of what is running and the share done. Kernels report under `label`."""
    from warpfold.kernels.threads import watch

    display = _bar() if sys.stderr.isatty() else _lines()
    with display as tell, watch(lambda done, total: tell(label, done / total) if label else None):
        yield tell


@contextmanager
def _bar() -> Iterator[Tell]:
    text = TextColumn("{task.description}", markup=False)
    columns = text, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1, visible=False)

        def tell(label: str, share: float) -> None:
            # At 100% the clock would stop, though more follows.
            bar.update(task, description=printable(label), completed=min(share, 0.99), visible=True)

        yield tell


@contextmanager
def _lines() -> Iterator[Tell]:
    lock = threading.Lock()
    due = 0.0

    def tell(label: str, share: float) -> None:
        nonlocal due
        with lock:
            due = due or monotonic() + QUIET_SECONDS
            if monotonic() >= due:
                due = monotonic() + LINE_SECONDS
                print(f"{printable(label)}: {share:.0%}", file=sys.stderr, flush=True)

    yield tell
