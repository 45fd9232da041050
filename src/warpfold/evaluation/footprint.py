"""What a fitted model would take to deploy: its size, and its time for one series."""

import pickle
from contextlib import suppress
from typing import Any

import numpy as np

from warpfold.evaluation.named_models import NamedModel
from warpfold.kernels import clock
from warpfold.models.neighbors.voting import UNCALIBRATED
from warpfold.models.out_of_fold import OutOfFold
from warpfold.models.stages import head_of, run_stages, stages_of
from warpfold.models.training import TrainingSet

_MOST_TRIES, _ENOUGH_SECONDS = 3, 0.01


def footprint(
    model: Any, folds: OutOfFold, named: NamedModel, training: TrainingSet, row: np.ndarray
) -> dict[str, Any]:
    """The fields of an `Outcome`. `model` is None where one search served all folds."""
    if model is None:
        model = training.fit(named.build(1))
        head_of(model).powers_ = list(UNCALIBRATED)  # Calibrating would cost a search.
    stages, inputs, times = stages_of(model), folds.data.inputs.take(row), list[float]()
    while len(times) < _MOST_TRIES and sum(times) < _ENOUGH_SECONDS:
        began = clock.now()
        run_stages(stages, inputs)
        times.append(clock.since(began))
    return {"model_bytes": [_size(model)], "latency_seconds": [min(times)]}


def _size(model: Any) -> float:
    """Its arrays are counted where they lie, and not copied."""
    arrays: list[pickle.PickleBuffer] = []
    with suppress(pickle.PicklingError, AttributeError, TypeError):
        rest = pickle.dumps(model, 5, buffer_callback=arrays.append)
        return float(len(rest) + sum(memoryview(array).nbytes for array in arrays))
    return np.nan
