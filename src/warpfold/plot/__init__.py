"""Matplotlib figures. Each function takes `ax` (default: a new figure) and returns it."""

from warpfold.plot.clinical import answered, by_group, calibration, decision_curve
from warpfold.plot.explanations import importance
from warpfold.plot.matrices import agreement, contingency, significance, win_tie_loss
from warpfold.plot.methods import alignment, reconstruction, sax_word
from warpfold.plot.models import (
    against_time,
    error_curve,
    folds,
    predicted_against_true,
    ranking,
    train_against_test,
    tuning_curve,
)
from warpfold.plot.scores import class_scores, precision_recall, roc, score_ranges
from warpfold.plot.series import neighbors, series_by_class, spectra_by_class
from warpfold.plot.studies import critical_difference, pairwise_scatter

__all__ = [
    "against_time",
    "agreement",
    "alignment",
    "answered",
    "by_group",
    "calibration",
    "class_scores",
    "contingency",
    "critical_difference",
    "decision_curve",
    "error_curve",
    "folds",
    "importance",
    "neighbors",
    "pairwise_scatter",
    "precision_recall",
    "predicted_against_true",
    "ranking",
    "reconstruction",
    "roc",
    "sax_word",
    "score_ranges",
    "series_by_class",
    "significance",
    "spectra_by_class",
    "train_against_test",
    "tuning_curve",
    "win_tie_loss",
]
