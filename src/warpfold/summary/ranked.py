"""The models in rank order, with the estimates and tests that a verdict is drawn from."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from warpfold.stats import Estimate, Metric
from warpfold.summary.cases import Cases
from warpfold.summary.chance import Chance
from warpfold.summary.differences import Difference
from warpfold.summary.episodes import EpisodeScorer
from warpfold.summary.estimates import Assessment
from warpfold.summary.predictions import has_column
from warpfold.summary.selection import Tie, tie_of


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RankedModels:
    """The conclusions of a comparison. `Summary` describes the attributes, and adds the words."""

    metric: Metric
    level: float
    estimates: dict[str, dict[str, Estimate]]
    differences: list[Difference]
    baseline: str | None
    blind: list[str]
    leader: str
    headline: Estimate
    chances: dict[str, Chance]
    cases: Cases
    assessments: dict[str, Assessment]
    tests: pd.DataFrame  # one model's rows of the predictions, in the order of `cases`
    risks: list[str]
    dropped: list[str]
    episodes: EpisodeScorer | None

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
        return self.cases.n_units if self.cases.grouped and not self.cases.stretched else None

    @property
    def n_stretches(self) -> int | None:
        return self.cases.n_units if self.cases.grouped and self.cases.stretched else None

    @cached_property
    def groups(self) -> pd.Series | None:
        """Each test's group or recording, where there are several of several cases."""
        for name in ("group", "recording"):
            if has_column(self.tests, name):
                several = 1 < self.tests[name].nunique() < len(self.cases.unit)
                return self.tests[name] if several else None
        return None

    @property
    def corrected(self) -> float:
        return self.headline.value

    @property
    def chance(self) -> Chance:
        """The leader's test against chance."""
        return self.chances[self.leader]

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
    def possibly_best(self) -> list[str]:
        """The leader and those tied with it, apart from models that ignore the data."""
        if self.cases.confounded:
            return [model for model in self.models if model not in self.blind] or [self.leader]
        return [self.leader, *(model for model in self.tied if model not in self.blind)]

    @property
    def reference(self) -> tuple[str, float] | None:
        """What to draw the models against: the level that was tested, or else the baseline's."""
        name, chance = self.metric.name, self.chance
        baseline = self.estimates[self.baseline][name].value if self.baseline else math.nan
        is_tested = chance.metric == name and math.isfinite(chance.value)
        if is_tested and not math.isclose(chance.value, baseline):
            return "chance", chance.value
        return ("baseline", baseline) if math.isfinite(baseline) else None

    @property
    def tie(self) -> Tie | None:
        """Where several models may be best: what choosing the leader may cost."""
        ties = [pair for m, pair in self.against_leader.items() if m in self.possibly_best]
        return tie_of(self.assessments[self.leader], ties, self.metric)
