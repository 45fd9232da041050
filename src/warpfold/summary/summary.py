"""The summary of a comparison: what it holds, and the views of it that are made on demand."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from warpfold.stats import METRICS, Contingency, Estimate, Kappa, Metric, Roc, plain
from warpfold.stats.agreement import table_kappa
from warpfold.stats.confusion import cross_counts
from warpfold.stats.labels import find_label
from warpfold.stats.metrics import GROUP_METRICS
from warpfold.stats.records import figure
from warpfold.stats.tallies import cells
from warpfold.summary import wording
from warpfold.summary.breakdowns import by_table, class_table, group_table, split_table
from warpfold.summary.calibration import answered_curve, calibration_curve, calibration_line
from warpfold.summary.chance import auc_p_value
from warpfold.summary.diagnosis import decision_curve, diagnostic_figures
from warpfold.summary.ranked import RankedModels
from warpfold.summary.verdict import verdict

# What `to_dict` stores as it is. Stored results must stay readable: add names, never change them.
STORED = (
    *("task", "level", "classes", "positive", "n", "n_train", "n_groups", "n_repeats", "n_folds"),
    *("models", "baseline", "leader", "tied", "corrected", "chance", "verdict"),
    *("warnings", "undefined", "methods", "auc_pooled", "table", "estimates", "contingency"),
    *("differences", "folds", "repeats", "by_recording"),
    *("n_stretches", "blind", "possibly_best", "tie", "chances", "risks", "prevalence"),
    *("by_names", "clinical", "by_group", "by_attribute", "headline", "dropped"),
)
MOST_CURVES = 6


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Summary(RankedModels):
    """Every statistic of a comparison. Models are in rank order throughout.

    The properties and methods give further views: `table`, `tied`, `contingency`, `per_class`,
    `roc` and more.

    Attributes
    ----------
    metric : stats.Metric
        What the models are ranked on. `level` is the confidence level.
    estimates : dict
        A `stats.Estimate` by model, and then by metric.
    differences : list of Difference
        Each pair's difference in the ranking metric, with its interval and test.
    leader : str
        The best model. One that gives all cases the same answer leads only if all do.
    headline : stats.Estimate
        The leader's figure and interval to quote, less the optimism of having picked it.
        `corrected` is its value.
    chances : dict
        Each model's test against chance.
    baseline : str or None
        The baseline's name. `blind` lists it with any other model that ignores the data.
    risks : list of str
        Clauses on how the splits may flatter.
    dropped : list of str
        Default models that fell clearly behind on the first splits, and have no figures.
    by_recording : DataFrame or None
        For windows, the accuracy or RMSE within each recording, and any episodes there.
    episodes : EpisodeScorer or None
        Where labels change within recordings: the `true` episodes, and the `rules` for them.
    recordings : Summary or None
        For windows, the summary with one case per recording.
    """

    prevalence: float | None
    by_names: list[str]
    # A saved result keeps its words, whatever a later release would say.
    as_stored: Mapping[str, Any] = field(default_factory=dict)
    by_recording: pd.DataFrame | None = None
    recordings: "Summary | None" = None

    def __repr__(self) -> str:
        return f"{self.standings}\n{self.verdict}"

    @property
    def standings(self) -> str:
        """The ranking metric with its interval, as text with a line for each model."""
        name = self.metric.name
        shown = self.table[["model", name, f"{name}_low", f"{name}_high"]]
        return shown.to_string(index=False, float_format=figure)

    @property
    def verdict(self) -> str:
        return self.as_stored.get("verdict") or verdict(self)

    @property
    def warnings(self) -> list[str]:
        return list(wording.warnings(self))

    @property
    def caution(self) -> str:
        """A sentence on what so few units cannot show; empty if there are enough."""
        return wording.caution(self)

    @property
    def undefined(self) -> list[str]:
        return wording.undefined(self)

    @property
    def methods(self) -> list[str]:
        return self.as_stored.get("methods") or list(wording.methods(self))

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each model."""
        table = pd.DataFrame([self._row(model) for model in self.models])
        merit = table[self.metric.name].map("{:.12g}".format).astype(float)
        rank = merit.rank(
            method="min", ascending=not self.metric.higher_is_better, na_option="bottom"
        )
        table.insert(1, "rank", rank.astype(int))
        return table

    def _row(self, model: str) -> dict[str, Any]:
        row: dict[str, Any] = {"model": model, "n": self.n}
        for name, estimate in self.estimates[model].items():
            row |= estimate.columns(name)
        if self.classes:
            assessment, index = self.assessments[model], self.cases.positive
            row |= {"error": 1 - row["accuracy"], "positive": self.positive}
            row |= dict.fromkeys(("tp", "tn", "fp", "fn", "auc_p_value"), math.nan)
            if index is not None and model in self.contingency:
                counts = cells(assessment.blocks(METRICS["accuracy"]).sum(axis=0))
                row |= {name: self._per_repeat(count[index]) for name, count in counts.items()}
            if not math.isnan(row["auc"]):
                stored = self.as_stored.get("auc_p_values", {}).get(model)
                row["auc_p_value"] = auc_p_value(assessment) if stored is None else stored
        pair = self.against_leader.get(model)
        row["p_vs_leader"] = pair.p_holm if pair else math.nan
        for name, estimate in self.clinical[model].items():
            row |= estimate.columns(name)
        return row

    @cached_property
    def clinical(self) -> dict[str, dict[str, Estimate]]:
        """By model: likelihood ratios, predictive values at the prevalence, and calibration."""
        figures: dict[str, dict[str, Estimate]] = {model: {} for model in self.models}
        for model, estimates in self.estimates.items():
            if self.positive is not None:
                rates = estimates["sensitivity"], estimates["specificity"]
                figures[model] |= diagnostic_figures(
                    *rates, self.prevalence, self.cases.independent
                )
            if self.classes:
                figures[model] |= calibration_line(self.assessments[model])
        return figures

    def figures(self, models: list[str], names: Collection[str]) -> dict[str, list[Estimate]]:
        """By model, these metrics or clinical figures. Empty if none of them is defined."""
        known = {model: self.estimates[model] | self.clinical[model] for model in models}
        chosen = {model: [known[model][name] for name in names] for model in models}
        return {} if np.isnan([[e.value for e in row] for row in chosen.values()]).all() else chosen

    def answered(self, model: str) -> pd.DataFrame:
        """The model's accuracy if it answers only where its highest probability reaches a cut."""
        return answered_curve(self.assessments[model])

    def calibration(self, model: str) -> pd.DataFrame:
        """The calibration curve; empty without probabilities."""
        return calibration_curve(self.assessments[model])

    def decision_curve(self, model: str) -> pd.DataFrame:
        """Net benefit at each threshold of risk; empty without a positive class's probabilities."""
        return decision_curve(self.assessments[model], self.prevalence)

    @property
    def group_metric(self) -> Metric:
        """The metric of `by_group` and `by_recording`."""
        return GROUP_METRICS[self.task]

    @cached_property
    def by_group(self) -> pd.DataFrame | None:
        """Each model's accuracy, or RMSE, within each group."""
        if self.groups is None:
            return None
        return group_table(list(self.assessments.values()), self.group_metric, self.groups)

    def by(self, name: str) -> pd.DataFrame:
        """The main figures with their intervals, for each subject or each value of a column."""
        return by_table(list(self.assessments.values()), self.metric, self.tests, name)

    @cached_property
    def by_attribute(self) -> pd.DataFrame | None:
        """`by`, for all the names that were asked for."""
        return pd.concat(map(self.by, self.by_names), ignore_index=True) if self.by_names else None

    def _per_repeat(self, counts: np.ndarray) -> np.ndarray:
        return counts / self.n_repeats if self.n_repeats > 1 else counts.astype(int)

    @cached_property
    def _predicted(self) -> dict[str, np.ndarray]:
        given = {name: model.output.prediction for name, model in self.assessments.items()}
        return {name: codes for name, codes in given.items() if self.classes and codes is not None}

    @cached_property
    def contingency(self) -> dict[str, Contingency]:
        """For each model that predicts classes; counts are means per repeat."""
        truth, size = self.cases.truth, len(self.classes)
        return {
            name: Contingency(self.classes, self._per_repeat(cross_counts(truth, codes, size)))
            for name, codes in self._predicted.items()
        }

    @cached_property
    def agreement(self) -> dict[tuple[str, str], Kappa]:
        """Cohen's kappa between each two models' predictions. A group counts as one case."""
        cases, size = self.cases, len(self.classes)
        n = cases.n_units / cases.inflation
        return {
            (a, b): table_kappa(cross_counts(first, second, size), 1 - np.eye(size), n, self.level)
            for (a, first), (b, second) in combinations(self._predicted.items(), 2)
        }

    @cached_property
    def folds(self) -> pd.DataFrame:
        """The ranking metric in each fold; empty for one split, and for leave-one-out."""
        telling = self.cases.refitted and len(self.cases.splits) < len(self.cases.truth)
        return split_table(list(self.assessments.values()) * telling, self.metric, by_fold=True)

    @cached_property
    def repeats(self) -> pd.DataFrame:
        """The ranking metric in each repeat."""
        return split_table(list(self.assessments.values()), self.metric, by_fold=False)

    def per_class(self, model: str) -> pd.DataFrame:
        """A row for each class against the rest."""
        return class_table(self.assessments[model], self.contingency.get(model))

    def roc(self, model: str, label: Any = None) -> Roc | None:
        """The curve of `label`, or else the positive class, with all folds pooled.

        None without scores or without cases on both sides. Take the AUC from `estimates`.
        """
        index = self._class_index(label)
        scores, is_positive = self.assessments[model].output.scores, self.cases.truth == index
        if index is None or scores is None or is_positive.all() or not is_positive.any():
            return None
        return Roc.of(is_positive, scores[index], self.classes[index], self.level)

    def curves(self) -> dict[str, Roc]:
        """`roc` for each model that has scores for the positive class."""
        return {model: curve for model in self.models if (curve := self.roc(model))}

    def _class_index(self, label: Any) -> int | None:
        if label is None:
            return self.cases.positive
        return find_label(self.classes, label, "the class")

    def to_dict(self) -> dict[str, Any]:
        curves = self.curves()
        best = self.possibly_best[: MOST_CURVES * bool(self.classes)]
        made = {
            "confounded": self.cases.confounded,
            "episodes": self.episodes and vars(self.episodes.rules),
            "calibration": {model: self.calibration(model) for model in best},
            "decision_curves": {model: self.decision_curve(model) for model in best},
            "metric": self.metric.name,
            "per_class": {model: self.per_class(model) for model in self.models if self.classes},
            "agreement": [{"a": a, "b": b, "kappa": k} for (a, b), k in self.agreement.items()],
            "average_precision": {model: c.average_precision for model, c in curves.items()},
            "operating_points": {m: [c.youden(), c.closest_to_corner()] for m, c in curves.items()},
            "recordings": self.recordings and self.recordings.to_dict(),
        }
        return plain({name: getattr(self, name) for name in STORED} | made)
