"""Joining covariates to any model of the series, by stacking (Wolpert 1992).

A linear model and extra trees learn from the covariates together with what the series' model says
of series it was not fitted on. The result is a weighted mean of those two and that model itself,
so covariates that tell nothing cost little.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from warpfold.data import Series
from warpfold.models.calibration import blend_weights
from warpfold.models.covariates import as_trained, encoded, learn_coding, unseen
from warpfold.models.features.quant import QuantClassifier, QuantRegressor
from warpfold.models.linear.logistic import LogisticClassifier
from warpfold.models.linear.pls import PLSRegressor
from warpfold.models.out_of_fold import OutOfFold, tested
from warpfold.models.stages import Batch, Stage
from warpfold.models.training import Inputs, TrainingSet
from warpfold.phrases import listing, shown
from warpfold.splits import Pair
from warpfold.splits.plans import stratified_sample
from warpfold.splits.units import units_to_leave_out
from warpfold.transforms.validation import expect

_MOST_ROWS, _FOLDS = 3000, 3
_LEAST_PROBABILITY = 1e-4

# The `coding` of the covariates, the two fitted `members`, and the `weights` of all three.
Stack = dict[str, Any]


def fit_stack(model: Any, training: TrainingSet, covariates: pd.DataFrame, seed: int) -> Stack:
    """`model` is unfitted, and is fitted here on folds of a sample.

    With too few series or groups for folds, the stack has no members, and changes nothing.
    """
    classes = np.unique(training.y) if is_classifier(model) else None
    strata = np.zeros(len(training)) if classes is None else training.y
    rows = np.sort(stratified_sample(strata, _MOST_ROWS, np.random.default_rng(seed)))
    sample, coding = training.take(rows), learn_coding(covariates)
    unused = {"coding": coding, "members": [], "weights": np.ones(1)}
    if not (folds := _folds(sample, seed)):
        return unused
    first = _held_out(model, sample, folds, classes)
    sample, rows = sample.take(tested(folds)), rows[tested(folds)]
    table = sample.described_by(_table(first, encoded(covariates.iloc[rows], coding), classes))
    # The series make the folds: equal rows of the table are no duplicates.
    if not (folds := _folds(sample, seed)):
        return unused
    members, scored = _members(classes, seed), tested(folds)
    outputs = [first[scored], *(_held_out(member, table, folds, classes) for member in members)]
    y = sample.y[scored, None]
    n_units = len(np.unique(units_to_leave_out(sample.groups, len(sample))))
    weights = blend_weights(np.array(outputs), y if classes is None else y == classes, n_units)
    return {"coding": coding, "members": [*map(table.fit, members)], "weights": weights}


@dataclass(frozen=True, eq=False)
class Stacking(Stage):
    """Mixes the covariates into the outputs of the `estimator` before it."""

    stack: Stack
    needs_scores = True

    def apply(self, batch: Batch) -> None:
        classes, coding = getattr(self.estimator, "classes_", None), self.stack["coding"]
        first = batch.predictions[:, None] if classes is None else batch.scores
        table = _table(first, encoded(as_trained(batch.covariates, coding), coding), classes)
        outputs = [first]
        for member in self.stack["members"]:
            if classes is None:
                outputs.append(member.predict(table)[:, None])
            else:  # A class that it never met keeps the probability that it had.
                known, proba = np.isin(classes, member.classes_), first.copy()
                share = first[:, known].sum(axis=1, keepdims=True)
                proba[:, known] = member.predict_proba(table) * share
                outputs.append(proba)
        mean = np.einsum("m,mik->ik", self.stack["weights"], outputs)
        if classes is None:
            batch.predictions = mean[:, 0]
        else:
            batch.predictions, batch.scores = classes[mean.argmax(axis=1)], mean

    def trace(self, batch: Batch) -> None:
        raise ValueError("covariates cannot be exported to ONNX; fit again without --covariates")

    def notes(self, series: Series) -> list[str]:
        unused = "not used: too few series or groups could show their worth"
        how = "used too" if self.stack["members"] else unused
        return [f"The covariates {listing(self.stack['coding'])} were {how}."]

    def unfamiliar(self, inputs: Inputs) -> dict[str, np.ndarray]:
        coding = self.stack["coding"]
        is_new = unseen(as_trained(inputs.covariates, coding), coding)
        return {f"a new value of {shown(name)}": marked for name, marked in is_new.items()}


def check_stack(stack: Stack) -> None:
    """Raise unless one that was read from a file is whole."""
    expect(stack["weights"], np.float64, (len(stack["members"]) + 1,), low=0)
    blank = pd.DataFrame(np.nan, [0], list(stack["coding"]))
    width = encoded(blank, stack["coding"]).shape[1]
    if any(member.n_channels_in_ <= width for member in stack["members"]):
        raise ValueError("the covariates do not fit the models that use them")


def _members(classes: np.ndarray | None, seed: int) -> list[Any]:
    if classes is not None:
        return [LogisticClassifier(random_state=seed), QuantClassifier(random_state=seed)]
    linear = PLSRegressor(n_segments=1, scale=True, random_state=seed)
    return [linear, QuantRegressor(random_state=seed)]


def _table(outputs: np.ndarray, covariates: np.ndarray, classes: np.ndarray | None) -> Series:
    """Each column as a channel of one sample, which is how series models take a table."""
    scores = outputs if classes is None else np.log(outputs + _LEAST_PROBABILITY)
    return Series.from_block(np.hstack([scores, covariates])[:, :, None])


def _folds(training: TrainingSet, seed: int) -> list[Pair]:
    """A fold tests no class that it was not trained on, which would teach a probability of 0."""
    splits, y = training.splits(_FOLDS, seed), training.y
    if y.dtype.kind != "f":
        splits = [(train, test[np.isin(y[test], y[train])]) for train, test in splits]
    splits = [pair for pair in splits if len(pair[1])]
    return splits if splits and len(tested(splits)) >= _FOLDS else []


def _held_out(model: Any, training: TrainingSet, splits: list[Pair], classes: Any) -> np.ndarray:
    """The model's outputs for the tested rows: a column for each class, or one in all."""
    predictions, proba = OutOfFold(model, training, classes).predict(splits)
    return predictions[:, None] if classes is None else proba
