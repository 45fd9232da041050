"""Compiling a kernel for one cell rule, one type of number and one shape of tile.

Registers can be indexed only by constants, so sizes must be known when a kernel compiles. The
kernel and all that it calls are copied, with some of their global names given other meanings. That
is also how the CPU's cell rules come to use the GPU's operations.
"""

import contextlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

from numba import cuda

from warpfold.kernels.compile import digest
from warpfold.kernels.cuda import operations
from warpfold.kernels.elastic import rules

IS_SIMULATED = bool(cuda.config.ENABLE_CUDASIM)
_HOOKS = {"cell": "cell", "grow": "grow", "cost_of": "cost", "distance_of": "distance"}


@cache
def specialise(
    kernel: Callable[..., None], rule: Any = rules.Squared, registers: int = 0, **constants: Any
) -> Any:
    """`kernel`, ready to launch. Each keyword replaces the global of that name."""
    meanings: dict[str, Any]
    meanings = {name: f for name, f in vars(operations).items() if isinstance(f, FunctionType)}
    meanings |= {hook: rules.method_of(rule, name) for hook, name in _HOOKS.items()} | constants
    if not IS_SIMULATED:
        from warpfold.kernels.cuda.intrinsics import ON_CARD
    compiled: dict[str, Any] = {} if IS_SIMULATED else dict(ON_CARD)

    def copy(function: Any) -> Any:
        names = dict(function.__globals__)
        for name in names.keys() & function.__code__.co_names:
            value = meanings.get(name, names[name])
            if isinstance(value, FunctionType) and name not in compiled:
                inner = copy(value)
                compiled[name] = inner if IS_SIMULATED else _inline(inner)
            names[name] = compiled.get(name, value)
        return FunctionType(function.__code__, names)

    entry = copy(kernel)
    if IS_SIMULATED:
        return cuda.jit(entry)
    # The name is the key on disk, where Numba would miss the constants and edits to other files.
    folders = Path(__file__).parent, Path(rules.__file__).parent
    parts = [kernel.__name__, rule, registers, *constants.values(), *map(digest, folders)]
    entry.__qualname__ = "_".join(str(getattr(part, "__name__", part)) for part in parts)
    dispatcher = cuda.jit(entry, max_registers=registers or None)
    with contextlib.suppress(RuntimeError):  # No writable directory: compile in memory.
        dispatcher.enable_caching()
    return dispatcher


def _inline(function: Callable[..., Any]) -> Any:
    return cuda.jit(function, device=True, forceinline=True)
