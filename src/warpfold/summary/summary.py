"""The summary of a comparison: what it holds, and the views of it that are made on demand."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from warpfold.stats import METRICS, Contingency, Estimate, Kappa, Metric, Roc, plain
from warpfold.stats.agreement import table_kappa
from warpfold.stats.confusion import cross_counts
from warpfold.stats.labels import find_label
from warpfold.stats.metrics import cells
from warpfold.stats.records import figure
from warpfold.summary import wording
from warpfold.summary.cases import Cases
from warpfold.summary.chance import Chance
from warpfold.summary.differences import Difference
from warpfold.summary.estimates import Assessment, class_table, split_table

# What `to_dict` stores as it is. Stored results must stay readable: add names, never change them.
STORED = (
    *("task", "level", "classes", "positive", "n", "n_train", "n_groups", "n_repeats", "n_folds"),
    *("models", "baseline", "leader", "tied", "corrected", "chance", "verdict"),
    *("warnings", "undefined", "methods", "auc_pooled", "table", "estimates", "contingency"),
    *("differences", "folds", "repeats", "by_recording"),
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Summary:
    """Every statistic of a comparison. Models are in rank order throughout."""

    metric: Metric
    level: float
    estimates: dict[str, dict[str, Estimate]]  # by model, then by metric
    differences: list[Difference]
    baseline: str | None
    leader: str
    corrected: float  # the leader's figure, less the optimism of having picked it
    chance: Chance
    cases: Cases
    assessments: dict[str, Assessment]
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
    def task(self) -> str:
        return self.metric.task

    @property
    def models(self) -> list[str]:
        return list(self.estimates)

    @property
    def classes(self) -> list[Any]:
        return self.cases.classes

    @property
    def positive(self) -> Any:
        return None if self.cases.positive is None else self.classes[self.cases.positive]

    @property
    def n(self) -> int:
        return self.cases.n

    @property
    def n_train(self) -> int | None:
        return self.cases.n_train

    @property
    def n_groups(self) -> int | None:
        return self.cases.n_units if self.cases.grouped else None

    @property
    def n_repeats(self) -> int:
        return self.cases.n_repeats

    @property
    def n_folds(self) -> int:
        return math.ceil(len(self.cases.splits) / self.n_repeats)

    @property
    def auc_pooled(self) -> bool:
        return self.cases.auc_pooled and any(a.output.scores for a in self.assessments.values())

    @property
    def against_leader(self) -> dict[str, Difference]:
        """Each other model's comparison with the leader."""
        pairs = [pair for pair in self.differences if self.leader in (pair.a, pair.b)]
        return {pair.b if pair.a == self.leader else pair.a: pair for pair in pairs}

    @property
    def tied(self) -> list[str]:
        """The models that cannot be told apart from the leader."""
        return [name for name, pair in self.against_leader.items() if not pair.significant]

    @property
    def verdict(self) -> str:
        return wording.verdict(self)

    @property
    def warnings(self) -> list[str]:
        return list(wording.warnings(self))

    @property
    def undefined(self) -> list[str]:
        return wording.undefined(self)

    @property
    def methods(self) -> list[str]:
        return list(wording.methods(self))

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
            row |= {
                name: estimate.value,
                f"{name}_low": estimate.low,
                f"{name}_high": estimate.high,
            }
        if self.classes:
            own, index = self.assessments[model], self.cases.positive
            row |= {"error": 1 - row["accuracy"], "positive": self.positive}
            row |= dict.fromkeys(("tp", "tn", "fp", "fn", "auc_p_value"), math.nan)
            if index is not None and model in self.contingency:
                counts = cells(own.blocks(METRICS["accuracy"]).sum(axis=0))
                row |= {name: self._per_repeat(count[index]) for name, count in counts.items()}
            if not math.isnan(row["auc"]):
                row["auc_p_value"] = own.auc.p_value()
        pair = self.against_leader.get(model)
        return row | {"p_vs_leader": pair.p_holm if pair else math.nan}

    def _per_repeat(self, counts: np.ndarray) -> np.ndarray:
        return counts / self.n_repeats if self.n_repeats > 1 else counts.astype(int)

    @cached_property
    def _labels(self) -> dict[str, np.ndarray]:
        given = {name: own.output.prediction for name, own in self.assessments.items()}
        return {name: own for name, own in given.items() if self.classes and own is not None}

    @cached_property
    def contingency(self) -> dict[str, Contingency]:
        """For each model that predicts classes; counts are means per repeat."""
        truth, size = self.cases.truth, len(self.classes)
        return {
            name: Contingency(self.classes, self._per_repeat(cross_counts(truth, own, size)))
            for name, own in self._labels.items()
        }

    @cached_property
    def agreement(self) -> dict[tuple[str, str], Kappa]:
        """Cohen's kappa between each two models' predictions. A group counts as one case."""
        cases, size = self.cases, len(self.classes)
        n = cases.n_units / cases.overlap
        return {
            (a, b): table_kappa(cross_counts(first, second, size), 1 - np.eye(size), n, self.level)
            for (a, first), (b, second) in combinations(self._labels.items(), 2)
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
        index = (
            self.cases.positive if label is None else find_label(self.classes, label, "the class")
        )
        scores, is_positive = self.assessments[model].output.scores, self.cases.truth == index
        if index is None or scores is None or is_positive.all() or not is_positive.any():
            return None
        return Roc.of(is_positive, scores[index], self.classes[index], self.level)

    def to_dict(self) -> dict[str, Any]:
        curves = {model: curve for model in self.models if (curve := self.roc(model))}
        made = {
            "metric": self.metric.name,
            "per_class": {model: self.per_class(model) for model in self.models if self.classes},
            "agreement": [{"a": a, "b": b, "kappa": k} for (a, b), k in self.agreement.items()],
            "average_precision": {model: c.average_precision for model, c in curves.items()},
            "operating_points": {m: [c.youden(), c.closest_to_corner()] for m, c in curves.items()},
            "recordings": self.recordings and self.recordings.to_dict(),
        }
        return plain({name: getattr(self, name) for name in STORED} | made)
