"""The GPU: its memory, launching kernels on it, and waiting for them."""

import logging
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda.core.errors import NumbaPerformanceWarning

from warpfold.kernels.cuda.specialise import IS_SIMULATED
from warpfold.kernels.cuda.sweep import STOP
from warpfold.kernels.elastic.top_k import Pairs
from warpfold.kernels.threads import slices

OLDEST = 7, 5
_OUT_OF_MEMORY = 2

# A small job is no mistake of the user's. The message may begin with a terminal's code for bold.
warnings.filterwarnings("ignore", ".*Grid size", NumbaPerformanceWarning)


class Card:
    """The first visible GPU. One thread uses it at a time, so that one budget of memory holds."""

    def __init__(self) -> None:
        self.memory = min(cuda.current_context().get_memory_info().free, 2**40)
        self.stream, self.side_stream = cuda.stream(), cuda.stream()
        self._lock = threading.RLock()
        if IS_SIMULATED:  # It starts a Python thread for each of its own.
            self.name, self.processors, self.block = "Numba's simulator", 1, 1
        else:
            device = cuda.get_current_device()
            self.name, self.processors, self.block = device.name, device.MULTIPROCESSOR_COUNT, 128

    @contextmanager
    def held(self) -> Iterator[None]:
        for _ in slices(0, sys.maxsize, 1):
            if self._lock.acquire(timeout=0.05):
                break
        try:
            yield
        except cuda.cudadrv.driver.CudaAPIError as error:
            if error.code != _OUT_OF_MEMORY:
                raise
            raise OSError(
                f"the GPU ({self.name}) ran out of memory; close other programs that use it, "
                'or use device="cpu" (--device cpu)'
            ) from error
        finally:
            self._lock.release()

    def empty(self, size: Any, dtype: Any) -> Any:
        return cuda.device_array(size, dtype, stream=self.stream)

    def upload(self, array: Any, dtype: Any = None) -> Any:
        return cuda.to_device(np.ascontiguousarray(array, dtype), stream=self.stream)

    def download(self, array: Any, out: np.ndarray | None = None, stream: Any = None) -> np.ndarray:
        stream = stream or self.stream
        out = array.copy_to_host(out, stream=stream)
        stream.synchronize()
        return out

    def room_for(self, count: int, real: Any) -> Pairs:
        return Pairs(*(self.empty(count, dtype) for dtype in (np.int32, np.int32, real)))

    def blocks_for(self, jobs: int, each: int = 16) -> int:
        """Enough for a thread a job, up to so many for `each` processor."""
        return max(1, min(-(-jobs // self.block), self.processors * (2 if IS_SIMULATED else each)))

    def launch(self, kernel: Any, blocks: int, *arguments: Any) -> None:
        if not IS_SIMULATED and not kernel.overloads:
            _announce()
        kernel[blocks, self.block, self.stream](*arguments)

    def wait(self, signals: Any) -> None:
        """Until the work in hand is done. On Ctrl-C, or when its run is cancelled, stop it."""
        if IS_SIMULATED:
            return
        done, began = cuda.event(timing=False), time.perf_counter()
        done.record(self.stream)
        try:
            for _ in slices(0, sys.maxsize, 1):
                if done.query():
                    break
                time.sleep(min((time.perf_counter() - began) / 100, 0.01))
        except BaseException:
            signals[STOP:].copy_to_device(np.ones(1, signals.dtype), stream=self.side_stream)
            self.stream.synchronize()
            raise


@cache
def _announce() -> None:
    logging.getLogger("warpfold").info("Loading GPU kernels; each compiles once, on its first use.")


@cache
def the_card() -> Card:
    """Raises OSError, with the cause, unless kernels can be compiled and run."""
    if not IS_SIMULATED:
        try:
            problem = _problem()
        except (cuda.CudaSupportError, cuda.cudadrv.driver.CudaAPIError) as error:
            problem = f"no NVIDIA GPU can be used ({' '.join(str(error).split()).rstrip(' :')})"
        if problem:
            raise OSError(f'{problem}; or use device="cpu" (--device cpu)')
    return Card()


def _problem() -> str | None:
    device = cuda.get_current_device()
    if not cuda.is_available():
        return "CUDA's compiler is missing: install warpfold's extra cuda"
    driver, toolkit = cuda.cudadrv.driver.driver.get_version()[0], cuda.runtime.get_version()[0]
    if driver < toolkit:
        return (
            f"the NVIDIA driver is for CUDA {driver}, and the libraries are for CUDA {toolkit}: "
            "update the driver"
        )
    if tuple(device.compute_capability) < OLDEST:
        return f"the GPU ({device.name}) is too old: use one of compute capability 7.5 or more"
    return None
