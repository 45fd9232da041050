"""Writing a fitted model as an ONNX file, and checking that file against the model."""

import json
import logging
from pathlib import Path
from typing import Any

import numpy as np

from warpfold.data import Series, as_series
from warpfold.data.errors import needs_extra
from warpfold.data.reading import Reading
from warpfold.data.user_paths import user_path
from warpfold.io.loading import is_source
from warpfold.io.writing import write_outputs
from warpfold.models.smoothing import Smoothing
from warpfold.models.stages import Batch, run_stages
from warpfold.prediction.predictor import Predictor
from warpfold.tracing import Graph, Traced, lookup
from warpfold.transforms.validation import check_count
from warpfold.version import VERSION

KIND = "an ONNX file"
# Of scores, or of predictions as a share of their range, on average.
TOLERANCE = 0.005
_MOST_CHECKED, _FEWEST_CHECKED, _CHECKED_SAMPLES = 32, 4, 20_000


def export_onnx(
    predictor: Any, path: str | Path, *, length: int | None = None, check: Any = None
) -> None:
    """Write a model as one ONNX file, which runs without warpfold or Python.

    Its input `series` is float32 `(batch, channels, samples)`, raw and in the training order. Its
    outputs are the `prediction`, and for classes their `scores`. The file is kept only if it
    answers as the model does. A model or step that ONNX cannot express is refused by name.

    Parameters
    ----------
    predictor : Predictor, estimator or Pipeline
        What `fit` or `load_model` returned, or a fitted estimator of warpfold's.
    path : str or path
        By custom it ends in .onnx. An earlier export is replaced, and any other file is refused.
    length : int, optional
        The samples in a window. By default those of the training series, or their median.
    check : array, Dataset, path or DataFrame, optional
        Series to check the file on. By default, noise as large as the training series.

    Examples
    --------
    >>> import onnxruntime
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> wf.export_onnx(wf.fit("quant", generate(40, 32, noise=0.1)), "model.onnx")
    >>> series = generate(2, 32, noise=0.1, seed=1).X[:, None].astype("float32")
    >>> session = onnxruntime.InferenceSession("model.onnx")
    >>> session.run(["prediction"], {"series": series})[0].tolist()
    ['plateau', 'rise']
    """
    write_outputs(KIND, {user_path(path): exported(predictor, length, check)[0]}, force=True)


def exported(model: Any, length: int | None, check: Any) -> tuple[Any, list[str]]:
    """A function that writes the checked file, and sentences on what it takes and how it agreed."""
    with needs_extra("onnx", "exporting"):
        import onnx
        from onnx.reference import ReferenceEvaluator
    predictor = model if isinstance(model, Predictor) else Predictor(model)
    reading = predictor._reading
    shape = reading.n_channels, _length(reading, length)
    series = Traced(Graph(), "series", (1, *shape), np.float32)
    outputs = _traced(predictor, series)
    file = series.graph.model({"series": series}, outputs, producer_name="warpfold")
    file.producer_version = VERSION
    facts: dict[str, Any] = {
        "task": predictor.task,
        "channels": reading.channels,
        "units": reading.units,
    }
    facts |= {"classes": predictor.classes_.tolist()} if "scores" in outputs else {}
    facts |= {"rate": reading.schema.rate_at(reading.time_step), "window": shape[1]}
    facts |= {"step": reading.schema.step, "around": reading.schema.around, "axis": reading.axis}
    onnx.helper.set_model_props(file, {k: json.dumps(v, default=str) for k, v in facts.items()})
    onnx.checker.check_model(file, full_check=True)

    count = int(np.clip(_CHECKED_SAMPLES // shape[1], _FEWEST_CHECKED, _MOST_CHECKED))
    X = _noise(predictor, count, shape) if check is None else _given(predictor, check, count, shape)
    X = X.astype(np.float32)
    with np.errstate(all="ignore"):
        run = ReferenceEvaluator(file).run
        answers = [
            np.concatenate(x)
            for x in zip(*(run(None, {"series": x[None]}) for x in X), strict=True)
        ]
    error = _error(predictor, X, dict(zip(outputs, answers, strict=True)))
    what = "scores" if "scores" in outputs else "predictions, as a share of their range,"
    on = f"{len(X)} windows of noise" if check is None else f"{len(X)} of the given series"
    found = f"On {on}, its {what} differ from the model's by {error:.1g} on average"
    if not error <= TOLERANCE:
        raise ValueError(
            f"the ONNX file is not kept. {found}, and the limit is {TOLERANCE}. It computes in "
            "float32: subtract any large offset from the data before fitting, or fit another model"
        )
    takes = f"It takes float32 series of shape (batch, {shape[0]}, {shape[1]})."
    return lambda draft: draft.write_bytes(file.SerializeToString()), [takes, f"{found}."]


def _length(reading: Reading, given: int | None) -> int:
    check_count("length", given, optional=True)
    shortest, median, longest = reading.lengths or [reading.length] * 3
    if not (given or median):
        raise ValueError(
            "the model does not know the length of its series; give length= (--length)"
        )
    if not given and shortest < longest:
        logging.getLogger("warpfold").warning(
            "The training series had %d to %d samples. The file takes their median, %d, unless "
            "--length says otherwise.",
            *(shortest, longest, median),
        )
    return given or median


def _traced(predictor: Predictor, series: Traced) -> dict[str, Any]:
    batch, stages = Batch(series, None, True), predictor.stages
    if predictor.smoother and not isinstance(stages[-1], Smoothing):
        raise ValueError(
            "this model's threshold holds for smoothed scores, and an ONNX file judges each window "
            "alone; fit it again with --smooth none"
        )
    for stage in stages:
        stage.trace(batch)
    if predictor.smoother:
        logging.getLogger("warpfold").warning(
            "The file judges each window alone, as `predict --smooth none` does."
        )
    if predictor.task == "regression":
        return {"prediction": batch.predictions}
    classes = np.array(predictor.classes_.tolist())
    labels = classes if classes.dtype.kind in "biuf" else classes.astype(str)
    return {"scores": batch.scores, "prediction": lookup(labels, batch.predictions)}


def _noise(predictor: Predictor, count: int, shape: tuple[int, int]) -> np.ndarray:
    """From rough to smooth, around the mean training series and about as large as they were."""
    rng, mean, scale = np.random.default_rng(0), np.zeros((shape[0], 1)), np.ones(shape[0])
    if known := predictor.familiarity:
        mean = known.mean[:, np.linspace(0, known.mean.shape[1] - 1, shape[1]).astype(int)]
        is_bounded = np.abs(known.bounds[..., 1]).max(axis=0) < 700
        scale = np.exp(np.where(is_bounded, known.bounds[..., 1], 0).mean(axis=0))
    white, mix = rng.normal(size=(count, *shape)), rng.random((count, 1, 1)) ** 3
    noise = mix * white + (1 - mix) * white.cumsum(axis=2) * (3 / shape[1]) ** 0.5
    return mean + noise * scale[:, None] * rng.uniform(0.1, 1, (count, 1, 1))


def _given(predictor: Predictor, source: Any, count: int, shape: tuple[int, int]) -> np.ndarray:
    series = predictor.read(source).series if is_source(source) else as_series(source)
    if not len(rows := np.flatnonzero(series.lengths >= shape[1])):
        raise ValueError(f"no series to check on has the file's {shape[1]:,} samples")
    return np.array([x[:, : shape[1]] for x in series.view(rows).even_sample(count)])


def _error(predictor: Predictor, X: np.ndarray, answers: dict[str, np.ndarray]) -> float:
    """The mean difference. Another prediction counts in full where the scores are the same."""
    predictions, scores = run_stages(predictor.stages, Series.from_block(X))
    if scores is None:
        known = predictor.familiarity and predictor.familiarity.targets
        spread = np.ptp(known) / 2 if known else np.ptp(predictions)
        return np.abs(answers["prediction"] - predictions).mean() / (spread or 1)
    errors = np.abs(answers["scores"] - scores).mean(axis=1)
    differs = answers["prediction"].astype(str) != np.array(predictions.tolist()).astype(str)
    return np.where(differs & (errors < 1e-6), 1, errors).mean()
