"""Running jobs on Dask distributed."""

from __future__ import annotations

import logging
import pickle
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from itertools import count, groupby
from typing import Any

try:
    from distributed import Client, as_completed
except ImportError as error:
    raise ImportError(
        'running on a cluster needs Dask; in the checkout, run: pip install ".[cluster]"'
    ) from error

CONNECT_SECONDS = 10
# A further data set is sent only while fewer jobs than this wait for each worker thread.
JOBS_AHEAD = 8


def run_on_cluster(jobs: Iterable[Any], scheduler: Any, progress: Callable) -> Iterator[Any]:
    """`scheduler` is an address, or a `Client` that stays open."""
    connection = nullcontext(scheduler) if isinstance(scheduler, Client) else _connect(scheduler)
    with connection as client, _keeping_copies(client):
        checked = _version_check()
        client.run(checked)
        if not client.nthreads():
            logging.getLogger("warpfold").info("Waiting for a worker to join the scheduler.")
        running: dict[Any, Any] = {}
        in_order = count(0, -1)  # So that an interrupted run has whole models.
        finishing = as_completed(loop=client.loop)

        def collect(leave: int) -> Iterator[Any]:
            while len(running) > leave:
                future = next(finishing)
                job = running.pop(future)
                try:
                    outcome = future.result()
                except Exception as error:
                    outcome = error
                progress(job.label, 1)
                yield job, outcome

        try:
            for problem, batch in groupby(jobs, key=lambda job: job.problem):
                data = _send(client, problem)
                for job in batch:
                    key = f"job-{uuid.uuid4().hex}"
                    future = client.submit(
                        checked, job.task(), data, key=key, priority=next(in_order)
                    )
                    running[future] = job
                    finishing.add(future)
                yield from collect(JOBS_AHEAD * sum(client.nthreads().values()))
            yield from collect(0)
        finally:
            client.cancel(list(running))


def _version_check() -> Callable[..., Any]:
    """A function that refuses a worker with other code, and else calls its arguments, if any.

    It is nested so that it travels as code, and so runs whatever the worker has installed.
    """
    ours = {name: import_module(name).__version__ for name in ("warpfold", "sklearn")}

    def checked(*call: Any) -> Any:
        for name, version in ours.items():
            if (theirs := import_module(name).__version__) != version:
                raise ValueError(
                    f"a worker has {name} {theirs}, and this machine has {version}, so their "
                    "results could differ; install the same version on every machine"
                )
        return call[0](*call[1:]) if call else None

    return checked


def _connect(address: str) -> Client:
    try:
        return Client(str(address), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OSError(
            f"no Dask scheduler answers at {address} ({error}); start one with `dask scheduler`, "
            "and give the address that it prints"
        ) from error


@contextmanager
def _keeping_copies(client: Client) -> Iterator[None]:
    """Pause Dask's memory manager, which would take a data set from a worker between jobs."""
    was_running = client.amm.running()
    client.amm.stop()
    try:
        yield
    finally:
        if was_running and client.status == "running":
            client.amm.start()


def _send(client: Client, problem: Any) -> Any:
    """The data as a task's result: unlike scattered data, it outlives the workers that hold it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(pickle.loads, pickle.dumps(problem), key=f"data-{uuid.uuid4().hex}")
