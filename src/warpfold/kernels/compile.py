"""The decorators that compile with Numba.

To compile and load sooner, the classes here override private parts of Numba. If a release of Numba
renames one, `tests/kernels/test_compiling.py` fails.
"""

import contextlib
import gc
import hashlib
import inspect
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numba
from numba.core import caching, codegen, compiler, event
from numba.core.runtime import rtsys
from numba.extending import register_jitable

# No reference counting: kernels allocate nothing, and their callers pass scratch space.
OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


class _LinkOnlyLibrary(codegen.JITCodeLibrary):
    """The code of an inner function, which is optimised only within the kernels that call it.

    Numba would optimise it and make machine code of it at every level of calls on the way up.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)  # There is no machine code to patch.


class _LinkOnlyCompiler(compiler.Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, _LinkOnlyLibrary(target.codegen(), "inner"), *others)


INNER = {**OPTIONS, "no_cfunc_wrapper": True, "pipeline_class": _LinkOnlyCompiler}


class _Cache(caching.FunctionCache):
    """Numba's cache, except that a damaged file or a full disk only costs a compilation."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import and register all that it can compile, which loading never uses.
        rtsys.initialize(context)
        with contextlib.suppress(Exception):  # Unpickling damage can raise anything.
            return self._load_overload(signature, context)
        try:
            self.flush()
        except OSError:
            self.disable()
        # No damaged file is read now, so an error means that Numba has changed, and must be seen.
        return self._load_overload(signature, context)

    def save_overload(self, *entry: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(*entry)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile an entry point on its first call, and keep the result on disk where possible."""
    # Numba's cache would miss edits to callees in other files.
    function.__qualname__ += "_" + digest(Path(inspect.getfile(function)).parent)
    dispatcher = numba.njit(no_cfunc_wrapper=True, **OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # No writable directory: compile in memory.
        dispatcher._cache = _Cache(function)
    return dispatcher


def inner(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a function that only kernels call."""
    return register_jitable(**INNER)(function)


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a function that only kernels call, and that is always inlined."""
    return register_jitable(forceinline=True, **INNER)(function)


@cache
def digest(folder: Path) -> str:
    """A hash of all the sources that a kernel in this folder may call."""
    sources = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


class _CompileListener(event.Listener):
    """Logs once that kernels are being compiled, and pauses the garbage collector meanwhile.

    Collecting would take a seventh of the time. Numba compiles under a lock, so calls are nested.
    """

    has_logged, depth, was_collecting = False, 0, False

    def on_start(self, started: event.Event) -> None:
        if self.depth or started.data["dispatcher"].py_func.__module__.startswith("warpfold."):
            self.depth += 1
        if self.depth == 1:
            self.was_collecting = gc.isenabled()
            gc.disable()
        if self.depth and not self.has_logged:
            self.has_logged = True
            logging.getLogger("warpfold").info("Compiling for this processor; this happens once.")

    def on_end(self, ended: event.Event) -> None:
        if self.depth == 1 and self.was_collecting:
            gc.enable()
        self.depth = max(self.depth - 1, 0)


event.register("numba:compile", _CompileListener())
