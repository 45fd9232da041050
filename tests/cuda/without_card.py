"""Compile what a search and a matrix would launch, for an H100, and print the PTX as JSON.

It needs no card, but must run outside the simulator: python -m tests.cuda.without_card NAME...
"""

import json
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
from numba import cuda
from numba.cuda import dispatcher
from numba.cuda.typing.typeof import typeof

import warpfold as wf
from warpfold.kernels.cuda import card, resident

CAPABILITY = 9, 0


class Compiling(card.Card):
    def __init__(self):
        self.memory, self.processors, self.block, self.side_stream = 2**30, 1, 128, None
        self.compiled = {}

    held = nullcontext

    def empty(self, size, dtype):
        return np.zeros(size, dtype)

    def upload(self, array, dtype=None):
        return np.array(array, dtype)

    def download(self, array, out=None, stream=None):
        return array

    def wait(self, signals):
        pass

    def launch(self, kernel, blocks, *arguments):
        if (name := kernel.py_func.__qualname__) not in self.compiled:
            types = tuple(map(typeof, arguments))
            self.compiled[name] = cuda.compile_ptx(kernel.py_func, types, cc=CAPABILITY)[0]


if __name__ == "__main__":
    dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=CAPABILITY)
    compiling, resident.TILES = Compiling(), resident.TILES[-1:]
    card.the_card = lambda: compiling
    X = np.random.default_rng(0).normal(size=(3, 2, 5))
    for name in sys.argv[1:]:
        wf.pairwise(X, distance=name, device="cuda")
        wf.KNeighborsRegressor(1, name, device="cuda").fit(X, [0, 1, 2]).kneighbors(X)
    json.dump(compiling.compiled, sys.stdout)
