"""Class weights, which scale each class's probability when a prediction is picked.

The probabilities themselves stay calibrated. Weighing the decision costs no further fit, and gains
more balanced accuracy than weighing the training series does.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from warpfold.data import Series
from warpfold.models.stages import Decision
from warpfold.transforms.validation import check_choice, check_number

NOTABLE_WEIGHT = 1.2


def check_class_weight(class_weight: Any) -> None:
    if isinstance(class_weight, Mapping):
        for label, weight in class_weight.items():
            check_number(f"class_weight[{label!r}]", weight, above=0)
    elif class_weight is not None:
        check_choice("class_weight", class_weight, ("auto", "balanced"))


def class_weights(class_weight: Any, y: np.ndarray, units: np.ndarray) -> np.ndarray | None:
    """A weight for each class in order, or None if they would all be equal.

    "balanced" is how many times rarer a class is than the commonest. "auto" raises that to the
    share of the class that lies outside its largest unit, over that share of the commonest: what
    the model has learned of a class from one subject may not hold for the next, and a full weight
    would magnify the error. If all classes come from the same few, none is less sure than another.
    """
    classes, labels, counts = np.unique(y, return_inverse=True, return_counts=True)
    weights = counts.max() / counts
    if isinstance(class_weight, Mapping):
        if unknown := [label for label in class_weight if label not in classes.tolist()]:
            raise ValueError(f"class_weight names {unknown[0]!r}, which is not among the classes")
        weights = np.array([float(class_weight.get(label, 1)) for label in classes.tolist()])
    elif class_weight == "auto":
        cells, sizes = np.unique(units * len(classes) + labels, return_counts=True)
        largest = np.zeros(len(classes))
        np.maximum.at(largest, cells % len(classes), sizes)
        outside = 1 - largest / counts
        weights **= outside / np.maximum(outside, outside[counts.argmax()]).clip(1e-12)
    return weights if np.ptp(weights) else None


def capped(weights: np.ndarray, y: np.ndarray, models: list[Any], mix: Any) -> np.ndarray:
    """No more than it takes to make a tie where these fitted models, mixed so, can tell nothing.

    Calibration flattens the probabilities of a model that has learned little. Full weights would
    then always pick the class that is rarest in training, and that is often the one held out.
    """
    classes, counts = np.unique(y, return_counts=True)
    shares, even = counts / counts.sum(), np.full(len(classes), 1 / len(classes))
    blind = [
        model.blind_proba(shares) if hasattr(model, "blind_proba") else even for model in models
    ]
    mixed = np.asarray(mix) @ blind
    return np.minimum(weights, mixed.max() / np.maximum(mixed, 1e-300))


def weighed(classes: np.ndarray, proba: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The class whose probability times its weight is highest."""
    return classes[(proba * weights).argmax(axis=1)]


@dataclass(frozen=True, eq=False)
class Weighing(Decision):
    """Favours rare classes."""

    weights: np.ndarray

    def positions(self, scores: Any) -> Any:
        return (scores * self.weights).argmax(axis=1)

    def notes(self, series: Series) -> list[str]:
        return [
            "Rarer classes weigh more when a prediction is picked, so it may not be the class "
            "with the highest score."
        ] * bool(self.weights.max() > NOTABLE_WEIGHT)
