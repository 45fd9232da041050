"""The result of a comparison on one data set."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from warpfold import report, stats
from warpfold.study.folder import FORMAT, FORMAT_VERSION, write_folder
from warpfold.summary import Summary, summarize
from warpfold.summary.recordings import per_recording
from warpfold.version import versions

INTERRUPTED = "interrupted before it finished"
# Stored in results.json under these names, which therefore must not change.
TEXT_FIELDS = ["name", "verdict", "plan", "warnings", "notes", "failures", "descriptions"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(report.Comparison):
    """Models compared on one data set.

    Attributes:
        table: The rows of results.csv, ranked.
        predictions: The rows of predictions.csv.
        summary: Every statistic: intervals, tests, contingency tables, ROC curves.
        verdict: The conclusion, in a sentence.
        warnings: What weakens the result.
        notes: What was assumed, prepared or chosen.
        failures: For each model that did not finish, why.
        choices: For each self-tuning model, what every split chose.
        recordings: For windows, the summary with one case per recording.
        stored: For a loaded result, results.json as it was saved.
    """

    verdict: str
    choices: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    stored: dict[str, Any] | None = None

    def __repr__(self) -> str:
        return "\n".join([self.summary.standings, *self.warnings, self.verdict])

    def _repr_html_(self) -> str:
        return report.fragment(self)

    @property
    def recordings(self) -> Summary | None:
        return self.summary.recordings

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        return self.stored or document_of(self, "comparison") | stats.plain(
            {
                "choices": self.choices,
                "tuning": [vars(curve) for curve in self.tuning],
                "statistics": self.summary.to_dict(),
            }
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """The content of each CSV file."""
        tables = {"results.csv": self.table, "predictions.csv": self.predictions}
        if self.recordings is not None:
            tables["results_by_recording.csv"] = _named(self.recordings.table, self.name)
            tables["predictions_by_recording.csv"] = per_recording(
                self.predictions, self.summary.task
            )
        elif "recording" in self.predictions:
            tables["results_by_recording.csv"] = _named(self.summary.by_recording, self.name)
        return tables

    def save(self, out: str | Path, force: bool = False) -> None:
        """Write results.csv, predictions.csv, results.json and report.html into a folder."""
        tables = {name: [frame] for name, frame in self.tables().items()}
        write_folder(out, tables, self.to_dict(), lambda: report.render(self), force)


def from_predictions(
    predictions: pd.DataFrame,
    *,
    name: str,
    seed: int = 0,
    notes: Sequence[str] = (),
    command: str = "",
    **options: Any,
) -> Result:
    """The result for a frame laid out as predictions.csv. `options` are those of `summarize`."""
    summary = summarize(predictions, seed=seed, **options)
    settings = {"metric": summary.metric.name, "positive": stats.plain(summary.positive)}
    settings |= {"task": summary.task, "level": summary.level}
    return Result(
        name=name,
        table=_named(summary.table, name),
        predictions=_named(predictions, name),
        summary=summary,
        verdict=summary.verdict,
        warnings=list(summary.warnings),
        notes=[*notes, *summary.undefined],
        run=report.Run(command=command, seed=seed, settings=settings, versions=versions()),
    )


def document_of(result: Any, kind: str) -> dict[str, Any]:
    """What results.json holds for a comparison and for a study alike."""
    return stats.plain(
        {"format": FORMAT, "format_version": FORMAT_VERSION, "kind": kind}
        | {name: getattr(result, name) for name in TEXT_FIELDS}
        | vars(result.run)
        | {"table": result.table}
    )


def _named(table: pd.DataFrame, name: str) -> pd.DataFrame:
    if "dataset" in table:
        return table
    return table.assign(dataset=name)[["dataset", *table.columns]]
