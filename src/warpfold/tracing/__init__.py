"""Turning NumPy code into an ONNX graph, by running it on arrays that record what is done to them.

So a stage that is written in NumPy needs no second description. One that runs a compiled kernel has
a short twin in NumPy beside it. Either way, its method `_traced` takes a `Traced` block of shape
`(batch, channels, samples)`. Only the first axis may vary with the batch.
"""

from warpfold.tracing.array import Traced
from warpfold.tracing.functions import correlate, frames, lookup, softmax
from warpfold.tracing.graph import Graph
