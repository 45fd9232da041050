"""Intervals, contingency tables, ROC, agreement, tests and sampling, for any predictions."""

from warpfold.stats._roc import AucComparison, OperatingPoint, Roc, compare_auc, roc
from warpfold.stats.agreement import Kappa, fleiss_kappa, kappa
from warpfold.stats.confusion import Contingency, contingency
from warpfold.stats.intervals import (
    bootstrap_interval,
    check_level,
    mean_interval,
    proportion_interval,
)
from warpfold.stats.labels import choose_task, positive_class
from warpfold.stats.metrics import METRICS, Metric, find_metric, measure
from warpfold.stats.ranking import Ranking, rank_models
from warpfold.stats.records import Estimate, Significance, plain
from warpfold.stats.sampling import (
    Precision,
    Sample,
    margin_of_error,
    random_sample,
    sample_size,
    stratified_sample,
    systematic_sample,
)
from warpfold.stats.significance import holm, mcnemar

__all__ = [
    "METRICS",
    "AucComparison",
    "Contingency",
    "Estimate",
    "Kappa",
    "Metric",
    "OperatingPoint",
    "Precision",
    "Ranking",
    "Roc",
    "Sample",
    "Significance",
    "bootstrap_interval",
    "check_level",
    "choose_task",
    "compare_auc",
    "contingency",
    "find_metric",
    "fleiss_kappa",
    "holm",
    "kappa",
    "margin_of_error",
    "mcnemar",
    "mean_interval",
    "measure",
    "plain",
    "positive_class",
    "proportion_interval",
    "random_sample",
    "rank_models",
    "roc",
    "sample_size",
    "stratified_sample",
    "systematic_sample",
]
