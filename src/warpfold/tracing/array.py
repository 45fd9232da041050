"""An array that records NumPy's operators, by the protocols of NEP 13 and NEP 18."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partialmethod
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from warpfold.tracing.graph import Graph, graph_type

# NumPy's functions that are no single operator; `functions` fills this in.
FUNCTIONS: dict[Any, Callable[..., Any]] = {}
_OPERATORS: dict[Any, str] = {np.add: "Add", np.subtract: "Sub", np.multiply: "Mul"}
_OPERATORS |= {np.divide: "Div", np.matmul: "MatMul", np.maximum: "Max", np.minimum: "Min"}
_OPERATORS |= {np.negative: "Neg", np.absolute: "Abs", np.sqrt: "Sqrt", np.log: "Log"}
_OPERATORS |= {np.greater: "Greater", np.greater_equal: "GreaterOrEqual", np.less: "Less"}
_OPERATORS |= {np.equal: "Equal", np.bitwise_and: "And", np.invert: "Not", np.power: "Pow"}


class Traced(NDArrayOperatorsMixin):
    """A value in a graph. Its `shape` is that for a batch of one, and it never changes in place."""

    def __init__(self, graph: Graph, name: str, shape: tuple[int, ...], dtype: Any) -> None:
        self.graph, self.name, self.shape, self.dtype = graph, name, shape, graph_type(dtype)
        self.ndim = len(shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __bool__(self) -> bool:
        raise TypeError("a graph cannot branch on a value")

    def __array__(self, *_: Any, **__: Any) -> np.ndarray:
        raise TypeError("a traced array has no values")

    def then(self, operator: str, *inputs: Any, like: Any, **attributes: Any) -> Traced:
        """The result of an operator, with the shape and type of the array `like`."""
        names = [x.name if isinstance(x, Traced) else self.graph.constant(x) for x in inputs]
        name = self.graph.add(operator, *names, **attributes)
        return Traced(self.graph, name, like.shape, like.dtype)

    def __array_ufunc__(
        self, ufunc: Any, method: str, *inputs: Any, out: Any = None, where: Any = None, **more: Any
    ) -> Any:
        if method != "__call__":
            return FUNCTIONS[ufunc, method](*inputs, **more)
        if ufunc in FUNCTIONS:
            return FUNCTIONS[ufunc](*inputs)
        inputs = tuple(np.array(x) if isinstance(x, list) else x for x in inputs)
        with np.errstate(all="ignore"):
            like = ufunc(*map(blank, inputs))
        common = np.result_type(like, *map(blank, inputs))
        result = self.then(_OPERATORS[ufunc], *(cast(x, common) for x in inputs), like=like)
        return result if where is None else np.where(where, result, out[0])

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        return FUNCTIONS[function](*arguments, **options)

    def __getitem__(self, index: Any) -> Traced:
        """By slices, whole numbers, None and an ellipsis."""
        index, like = np.index_exp[index], blank(self)[index]
        parts = [part for part in index if part is not None]
        at = [*(part is ... for part in parts), True].index(True)
        parts[at : at + 1] = [slice(None)] * (self.ndim - len(parts) + (at < len(parts)))
        spans = [range(size)[part] for size, part in zip(self.shape, parts, strict=True)]
        spans = [span if isinstance(span, range) else range(span, span + 1) for span in spans]
        # To end before the first item, a falling slice needs a stop that does not wrap around.
        cuts = [
            (span.start, span.stop if span.stop >= 0 else -2 * size, axis, span.step)
            for axis, (span, size) in enumerate(zip(spans, self.shape, strict=True))
            if span != range(size)
        ]
        sliced = np.empty([len(span) for span in spans], self.dtype)
        result = self.then("Slice", self, *np.transpose(cuts), like=sliced) if cuts else self
        return result.reshape(like.shape)

    def reshape(self, *shape: Any) -> Traced:
        like = blank(self).reshape(*shape)
        if like.shape == self.shape:
            return self
        return self.then("Reshape", self, [-1, *like.shape[1:]], like=like)

    def swapaxes(self, first: int, second: int) -> Traced:
        order = list(range(self.ndim))
        order[first], order[second] = order[second], order[first]
        return self.then("Transpose", self, like=blank(self).transpose(order), perm=order)

    def astype(self, dtype: Any) -> Traced:
        if graph_type(dtype) == self.dtype:
            return self
        return self.then("Cast", self, like=np.empty(self.shape, dtype), to=graph_type(dtype))

    def take(self, indices: Any, axis: int) -> Traced:
        return self.then("Gather", self, indices, like=blank(self).take(indices, axis), axis=axis)

    def clip(self, low: float, high: float, out: Any = None) -> Any:
        return np.minimum(np.maximum(self, low), high)

    def cumsum(self, axis: int) -> Traced:
        return self.then("CumSum", self, axis, like=self)

    def _reduce(
        self, operator: str, axis: Any, keepdims: bool = False, initial: float | None = None
    ) -> Any:
        axes = np.ravel(axis) % self.ndim
        like = blank(self).sum(tuple(axes), keepdims=keepdims, dtype=float)
        if not math.prod(self.shape):
            return np.float64(initial or 0)
        result = self.then(operator, self.astype(float), axes, like=like, keepdims=int(keepdims))
        return result if initial is None else np.maximum(result, initial)

    def _find(self, operator: str, axis: int) -> Traced:
        like = blank(self).argmax(axis)
        return self.then(operator, self, like=like, axis=axis % self.ndim, keepdims=0)

    sum, mean = partialmethod(_reduce, "ReduceSum"), partialmethod(_reduce, "ReduceMean")
    max, min = partialmethod(_reduce, "ReduceMax"), partialmethod(_reduce, "ReduceMin")
    argmax, argmin = partialmethod(_find, "ArgMax"), partialmethod(_find, "ArgMin")


def blank(x: Any) -> Any:
    """Zeros in a traced array's place, from which NumPy works out a result's shape and type."""
    return np.zeros(x.shape, x.dtype) if isinstance(x, Traced) else x


def cast(x: Any, dtype: Any) -> Any:
    """A constant keeps its precision until the graph stores it."""
    dtype = float if graph_type(dtype) == np.float32 else dtype
    return (x if isinstance(x, Traced) else np.asarray(x)).astype(dtype)
