"""What a report is made from. A section whose input is missing is left out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from warpfold.data import Dataset
    from warpfold.stats import Ranking
    from warpfold.summary import Summary


@dataclass(frozen=True, kw_only=True)
class Run:
    """What it takes to repeat a run."""

    command: str = ""
    seed: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    digest: str = ""


@dataclass(frozen=True, kw_only=True)
class TuningCurve:
    """A model's `measure` at each value of a parameter, and the value each fold chose."""

    model: str
    parameter: str
    values: Sequence[Any]
    validation: Sequence[float]
    chosen: Sequence[Any] = ()
    measure: str = "error"


@dataclass(frozen=True, kw_only=True, eq=False)
class Record:
    """What every report holds.

    `table` is the rows of results.csv. `plan` and `descriptions` (by model) are noun phrases for
    the methods paragraph. `warnings` weaken the result and go first; `notes` do not, and go last.
    """

    name: str
    table: pd.DataFrame
    run: Run
    plan: str = ""
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()
    failures: Mapping[str, str] = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(Record):
    """Models on one data set."""

    summary: Summary
    predictions: pd.DataFrame
    train: Dataset | None = None
    test: Dataset | None = None
    tuning: Sequence[TuningCurve] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Study(Record):
    """Models on many data sets. `scores` has a row per data set and a column per model."""

    metric: str
    scores: pd.DataFrame
    ranking: Ranking
    verdict: str
    published: Sequence[str] = ()
