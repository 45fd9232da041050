"""Whether a fitted threshold keeps its promise on new series, and probabilities come true."""

from itertools import product

import numpy as np
import pandas as pd

import warpfold as wf
from benchmarks.cases import ucr
from benchmarks.coverage.worlds import CHOOSING, CONFIRMING

THRESHOLDED = ("euclidean", "quant:n_trees=50", "minirocket:n_kernels=840")
CALIBRATED = ("euclidean", "euclidean:k=5", "dtw:window=0.1", "quant", "minirocket")


def two_classes(source):
    X, y, X_test, y_test = ucr(source)
    X, y, classes = np.r_[X, X_test], np.r_[y, y_test], (CHOOSING | CONFIRMING)[source][:2]
    X, first = np.unique(
        X[np.isin(y, classes)][:, :: X.shape[1] // 100 + 1], axis=0, return_index=True
    )
    return X, 1 * (y[np.isin(y, classes)][first] == classes[1])


def thresholds(sources, n_runs, seed, wanted=0.9):
    """A row for each fit on 60 positives and 60 negatives, with what it delivers on the rest."""
    rows = []
    for source, spec in product(sources, THRESHOLDED):
        (X, y), rng = two_classes(source), np.random.default_rng([seed, *source.encode()])
        for _ in range(n_runs):
            sides = [rng.permutation(np.flatnonzero(y == k)) for k in (0, 1)]
            train, new = rng.permutation(np.r_[sides[0][:60], sides[1][:60]]), sides[1][60:660]
            data = wf.Dataset(X[train], y[train])
            model = wf.fit(spec, data, sensitivity=wanted, positive=1).estimator
            delivered, (low, high) = model.predict(X[new]).mean(), model.intervals_[0]
            outcome = {"holds": delivered >= wanted, "covers": low <= delivered <= high}
            rows.append({"source": source, "model": spec, "delivered": delivered} | outcome)
    return pd.DataFrame(rows)


def slopes(names, seed):
    """The calibration slope and log loss of each model on 400 series of each set, in five folds."""
    rows = []
    for name in names:
        X, y, X_test, y_test = ucr(name)
        data = wf.Dataset(np.r_[X, X_test], np.r_[y, y_test])
        data = data.take(np.random.default_rng(seed).permutation(len(data))[:400])
        table = wf.compare(CALIBRATED, data, cv=5, seed=seed).table
        rows.append(table.assign(dataset=name).query("model != 'majority'"))
    return pd.concat(rows)[["dataset", "model", "calibration_slope", "log_loss"]]
