"""NumPy's functions on traced arrays, as far as stages use them, and four that NumPy lacks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from warpfold.tracing.array import FUNCTIONS, Traced, blank, cast


def softmax(logits: Any) -> Any:
    """Along the last axis, traced or not."""
    if isinstance(logits, Traced):
        return logits.then("Softmax", logits, like=logits)
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def lookup(table: np.ndarray, index: Any) -> Any:
    """`table[index]`, which NumPy does not pass on to the index."""
    return index.then("Gather", table, index, like=table[blank(index)])


def correlate(x: Any, weights: np.ndarray, dilation: int = 1, padding: Any = (0, 0)) -> Any:
    """Slide a row of `weights` along each channel, which has zeros as `padding`."""
    length = x.shape[2] + sum(padding) - dilation * (weights.shape[1] - 1)
    options = {"dilations": [int(dilation)], "pads": [*map(int, padding)], "group": len(weights)}
    return x.then(
        "Conv", x, weights[:, None] * 1.0, like=np.empty((*x.shape[:2], length)), **options
    )


def frames(x: Any, width: int, hop: int = 1, dilation: int = 1) -> Any:
    """Every `hop`-th stretch of `width` samples of the last axis, which becomes two."""
    starts = np.arange(0, x.shape[-1] - dilation * (width - 1), hop)[:, None]
    offsets, places = dilation * np.arange(width), np.empty((len(starts), width), int)
    places = x.then("Add", starts, offsets, like=places)  # Much smaller to store than their sums.
    return x.then("Gather", x, places, like=np.empty((*x.shape[:-1], *places.shape)), axis=-1)


def _first(arrays: Sequence[Any]) -> Traced:
    return next(x for x in arrays if isinstance(x, Traced))


def _where(condition: Any, a: Any, b: Any) -> Traced:
    like = np.where(*map(blank, (condition, a, b)))
    inputs = condition, cast(a, like.dtype), cast(b, like.dtype)
    return _first(inputs).then("Where", *inputs, like=like)


def _concatenate(arrays: Sequence[Any], axis: int) -> Traced:
    like = np.concatenate([*map(blank, arrays)], axis)
    inputs = (x.astype(like.dtype) for x in arrays if x.shape[axis])
    return arrays[0].then("Concat", *inputs, like=like, axis=axis)


def _stack(arrays: Sequence[Any], axis: int) -> Traced:
    some = _first(arrays)
    shape = np.expand_dims(blank(some), axis).shape
    # A constant has no axis for the batch, and gets one from a neighbour.
    whole: Any = (
        x if isinstance(x, Traced) else np.where(some > 0, *np.ravel(x)[[0, 0]]) for x in arrays
    )
    return _concatenate([x.reshape(shape) for x in whole], axis)


def _pad(x: Traced, widths: Any, mode: str = "constant") -> Traced:
    like = np.pad(blank(x), widths)
    return x.then("Pad", x, np.transpose(widths).ravel(), like=like, mode=mode)


def _diff(x: Any, n: int = 1) -> Any:
    return _diff(x[..., 1:] - x[..., :-1], n - 1) if n else x


def _einsum(equation: str, *operands: Any) -> Any:
    like = np.einsum(equation, *map(blank, operands))
    if equation != "...t,...t->...":
        inputs = (cast(x, float) for x in operands)
        return _first(operands).then("Einsum", *inputs, like=like, equation=equation)
    return (operands[0] * operands[1]).sum(axis=-1)  # Runtimes differ on broadcasting in Einsum.


def _running_maximum(x: Any, axis: int) -> Any:
    """Along the last axis, of numbers that are not negative; by doubling the reach."""
    assert axis == -1
    for power in range((x.shape[-1] - 1).bit_length()):
        earlier = np.pad(x[..., : -(2**power)], [(0, 0)] * (x.ndim - 1) + [(2**power, 0)])
        x = np.maximum(x, earlier)
    return x


@dataclass
class _Complex:
    real: Any
    imag: Any

    def __abs__(self) -> Any:
        return np.hypot(self.real, self.imag)

    def __mul__(self, z: complex) -> "_Complex":
        return _Complex(
            self.real * z.real - self.imag * z.imag, self.real * z.imag + self.imag * z.real
        )

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        return FUNCTIONS[function](*arguments, **options)


def _irfft(spectrum: _Complex, n: int) -> Any:
    """The real part of the whole inverse, in which a frequency also stands for its mirror image."""
    *others, count = spectrum.real.shape
    weights = 2.0 - (2 * np.arange(count) % n == 0)
    parts: Any = np.stack([spectrum.real * weights, spectrum.imag * weights], -1).reshape(
        -1, count, 2
    )
    parts = np.pad(parts, [(0, 0), (0, n - count), (0, 0)])
    return parts.then("DFT", parts, like=parts, axis=1, inverse=1)[..., 0].reshape(*others, n)


def _rfft(x: Any, n: int | None = None) -> _Complex:
    n = n or x.shape[-1]
    rows = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, n - x.shape[-1])]).reshape(-1, n, 1)
    parts = x.then("DFT", rows, like=np.empty((len(rows), n // 2 + 1, 2)), axis=1, onesided=1)
    return _Complex(*(parts[..., part].reshape(*x.shape[:-1], -1) for part in (0, 1)))


FUNCTIONS |= {
    np.where: _where,
    np.concatenate: _concatenate,
    np.hstack: lambda arrays: _concatenate(arrays, 1),
    np.stack: _stack,
    np.pad: _pad,
    np.diff: _diff,
    np.einsum: _einsum,
    np.fft.rfft: _rfft,
    np.fft.irfft: _irfft,
    np.sort: lambda x: x.then("TopK", x, [x.shape[-1]], like=x, largest=0),
    np.take_along_axis: lambda x, at, axis: x.then(
        "GatherElements", x, at, like=np.empty(at.shape, x.dtype), axis=axis
    ),
    np.zeros_like: lambda x: np.zeros(()),
    np.ones_like: lambda x: np.ones(()),
    np.square: lambda x: x * x,
    np.hypot: lambda a, b: np.sqrt(a * a + b * b),
    np.log10: lambda x: np.log(x) / np.log(10),
    np.not_equal: lambda a, b: ~(a == b),
    (np.maximum, "accumulate"): _running_maximum,
}
