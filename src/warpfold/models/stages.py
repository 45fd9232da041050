"""Any fitted model as a flat list of stages, from series to decisions.

The order is: the check of the input, steps, the head, covariates, class weights, smoothing, a
threshold. The head is one estimator, whose features, weights and calibration run fused, a few
series at a time.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from warpfold.data import Series
from warpfold.models.training import Inputs
from warpfold.splits.routing import is_ours, pipeline_steps

# Each series' prediction, and its score for each class if the model has scores.
Predictions = tuple[np.ndarray, Any]


@dataclass
class Batch:
    """Series on their way through the stages, and what has been concluded of them so far."""

    X: Any
    covariates: pd.DataFrame | None
    wants_scores: bool  # A k-NN needs more search for those than for predictions.
    predictions: Any = None
    scores: Any = None
    window_numbers: np.ndarray | None = None  # As in a `Dataset`.


@dataclass(frozen=True, eq=False)
class Stage:
    """One thing that a fitted `estimator` does to a batch."""

    estimator: Any
    needs_scores = False

    def apply(self, batch: Batch) -> None:
        raise NotImplementedError

    def trace(self, batch: Batch) -> None:
        """`apply` for export: X is a `Traced` block, and classes are predicted by position."""
        raise NotImplementedError

    def choices(self) -> list[str]:
        """Sentences on what was chosen in training."""
        return []

    def notes(self, series: Series) -> list[str]:
        """Sentences on what is done to these series that the user did not ask for."""
        return []

    def unfamiliar(self, inputs: Inputs) -> dict[str, np.ndarray]:
        """For each way in which input can be new to this stage, whether each series is."""
        return {}


@dataclass(frozen=True, eq=False)
class Step(Stage):
    """A transformer. Before an estimator of ours, it can hand on series that need no new check."""

    keeps_series: bool = False

    def apply(self, batch: Batch) -> None:
        step = self.estimator
        batch.X = step.transform_series(batch.X) if self.keeps_series else step.transform(batch.X)

    def trace(self, batch: Batch) -> None:
        if not hasattr(self.estimator, "_traced"):
            raise ValueError(
                f"the step {type(self.estimator).__name__} cannot be exported to ONNX; fit the "
                "model without it, or apply it to the data beforehand"
            )
        batch.X = self.estimator._traced(batch.X)


class Decision(Stage):
    """Picks the predictions anew from the scores."""

    needs_scores = True

    def positions(self, scores: Any) -> Any:
        """Of the predicted classes. It is traced too."""
        raise NotImplementedError

    def apply(self, batch: Batch) -> None:
        batch.predictions = self.estimator.classes_[self.positions(batch.scores)]

    def trace(self, batch: Batch) -> None:
        batch.predictions = self.positions(batch.scores)


class Head(Stage):
    """The estimator that predicts. Its scores are probabilities, or else its decision function."""

    def apply(self, batch: Batch) -> None:
        if batch.wants_scores and hasattr(self.estimator, "predict_with_proba"):
            batch.predictions, batch.scores = self.estimator.predict_with_proba(batch.X)
            return
        batch.predictions = self.estimator.predict(batch.X)
        batch.scores = self._scores(batch.X) if batch.wants_scores else None

    def trace(self, batch: Batch) -> None:
        model, name = self.estimator, type(self.estimator).__name__
        if not (is_ours(model) and getattr(model, "exports", False)):
            nearest = "features" if name.startswith(("Rhythm", "Covariance")) else "minirocket"
            raise ValueError(
                f"{name} cannot be exported to ONNX. The nearest model that can is {nearest}: "
                f"fit that, with --model {nearest}"
            )
        if hasattr(model, "classes_"):
            batch.scores = model.predict_proba(batch.X)
            batch.predictions = batch.scores.argmax(axis=1)
        else:
            batch.predictions = model.predict(batch.X)

    def choices(self) -> list[str]:
        return chosen_sentences(self.estimator)

    def _scores(self, X: Any) -> np.ndarray | None:
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(X)
        if not hasattr(self.estimator, "decision_function") or self._scores_pairs():
            return None
        scores = np.asarray(self.estimator.decision_function(X))
        return np.c_[-scores, scores] if scores.ndim == 1 else scores

    def _scores_pairs(self) -> bool:
        """A one-against-one SVM has a column per pair of classes: for three, as many as classes."""
        parameters = self.estimator.get_params() if hasattr(self.estimator, "get_params") else {}
        shapes = [value for name, value in parameters.items() if name.endswith("function_shape")]
        return "ovo" in shapes and len(self.estimator.classes_) > 2


def chosen_sentences(estimator: Any) -> list[str]:
    """On the `best_params_` of an estimator that tunes itself."""
    chosen = getattr(estimator, "best_params_", {})
    settings = ", ".join(f"{name}={value}" for name, value in chosen.items())
    return [f"Chosen on the training series: {settings}."] if chosen else []


def stages_of(model: Any) -> list[Stage]:
    """The stages of any fitted estimator or pipeline. Ours that wrap others list their own."""
    *steps, last = pipeline_steps(model)
    is_wrapper = is_ours(last) and hasattr(last, "_stages")
    return [*map(Step, steps), *(last._stages() if is_wrapper else [Head(last)])]


def head_of(model: Any) -> Any:
    """The estimator inside a fitted model that makes its scores."""
    return next(stage.estimator for stage in stages_of(model) if isinstance(stage, Head))


def notes_of(stages: list[Stage], series: Series) -> list[str]:
    return [note for stage in stages for note in stage.notes(series)]


def run_stages(stages: list[Stage], X: Any, wants_scores: bool = True) -> Predictions:
    """Predict from `Inputs`, or from whatever the first stage takes."""
    wants_scores = wants_scores or any(stage.needs_scores for stage in stages)
    batch = Batch(X, None, wants_scores)
    if isinstance(X, Inputs):
        batch.X, batch.covariates = X.as_X(stages[0].estimator), X.covariates
    for stage in stages:
        stage.apply(batch)
    return batch.predictions, batch.scores
