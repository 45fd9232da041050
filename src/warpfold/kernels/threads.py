"""The one function that runs kernels on threads, and the one limit on libraries' threads."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from joblib import effective_n_jobs
from threadpoolctl import OpenBLASController, ThreadpoolController

CHUNK_SECONDS = 0.03

# Told the seconds that a run still needs, once it has lasted long enough to know.
Listener = Callable[[float | None], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_stopping: ContextVar[tuple[threading.Event, ...]] = ContextVar("stopping", default=())
_blas_lock = threading.Lock()
_blas_limits: list[Any] = []


@contextmanager
def one_library_thread() -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread. More would change the last bits of their sums."""
    blas, openmp = _libraries(len(sys.modules))
    # BLAS has one limit for the process, so the last block to end restores the original.
    with _in_charge_of_blas():
        _blas_limits.append(blas.limit(limits=1))
    try:
        with openmp.limit(limits=1):
            yield
    finally:
        with _in_charge_of_blas():
            _blas_limits.pop().restore_original_limits()


@contextmanager
def _in_charge_of_blas() -> Iterator[None]:
    """Newer threadpoolctl ignores every thread but the first to have set a limit."""
    release = getattr(OpenBLASController, "clear_controlling_thread", lambda force: None)
    with _blas_lock:
        release(force=True)
        yield
        release(force=True)


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> list[ThreadpoolController]:
    """Finding them is slow, and only an import can bring a new one."""
    loaded = ThreadpoolController()
    return [loaded.select(user_api=kind) for kind in ("blas", "openmp")]


@contextmanager
def watch(listener: Listener | None) -> Iterator[None]:
    """Have `run` call the listener after each chunk, inside this block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def until(stopped: threading.Event) -> Iterator[None]:
    """Have `run` and `slices` raise CancelledError inside this block, once the event is set."""
    token = _stopping.set((*_stopping.get(), stopped))
    try:
        yield
    finally:
        _stopping.reset(token)


def slices(start: int, stop: int, size: int) -> Iterator[slice]:
    """Slices for work that cannot be split between threads, yet must stop when its run does."""
    for first in range(start, stop, size):
        _raise_if_stopped()
        yield slice(first, min(stop, first + size))


def _raise_if_stopped() -> None:
    if any(stopped.is_set() for stopped in _stopping.get()):
        raise CancelledError


def run(work: Callable[[int, int], object], total: int, n_jobs: int | None = None) -> None:
    """Call `work(start, stop)` over `range(total)`, in chunks of about 30 ms.

    Chunk sizes depend on the clock, so results must not depend on them. Short chunks let
    Ctrl-C through, and a pool per call survives `fork`. The calling thread works too.
    """
    listener, first = _listener.get(), time.perf_counter()
    if total == 1 and not listener:  # As for one window of a stream, which cannot wait.
        _raise_if_stopped()
        work(0, 1)
        return
    n_threads = max(min(effective_n_jobs(n_jobs), total), 1)
    lock = threading.Lock()
    claimed = done = 0

    def drain() -> None:
        nonlocal claimed, done
        size = 1
        try:
            while True:
                with lock:
                    start = claimed
                    # Chunks shrink towards the end, so that threads finish together.
                    share = total if n_threads == 1 else (total - start) // (2 * n_threads) + 1
                    claimed = stop = min(total, start + min(size, share))
                if start == stop:
                    return
                _raise_if_stopped()
                began = time.perf_counter()
                # A run inside this one cannot know what is left.
                with watch(listener and (lambda _: listener(None))):
                    work(start, stop)
                seconds_each = max(time.perf_counter() - began, 1e-7) / (stop - start)
                size = max(1, min(16 * size, int(CHUNK_SECONDS / seconds_each)))
                if listener:
                    with lock:
                        done += stop - start
                        spent = began - first
                        listener(spent * (total - done) / done if spent > 1 else None)
        finally:
            with lock:
                claimed = total  # An error or interrupt in one thread stops the others.

    if n_threads <= 1:
        drain()
        return
    events = (*_stopping.get(), stopping := threading.Event())
    with ThreadPoolExecutor(n_threads - 1, initializer=_stopping.set, initargs=(events,)) as pool:
        try:
            others = [pool.submit(drain) for _ in range(n_threads - 1)]
            drain()
            for other in others:
                other.result()
        finally:
            stopping.set()
