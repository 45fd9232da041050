"""The statistics in results.json: brought up to the current format, and back into a summary."""

import math
from dataclasses import replace
from typing import Any

from warpfold.stats import Estimate
from warpfold.summary import Chance, Difference, Summary


def migrated(statistics: dict[str, Any]) -> dict[str, Any]:
    """Format 1 tested only the leader against chance, and knew of no risks or further settings."""
    added: dict = {"prevalence": None, "by_names": [], "risks": [], "confounded": False}
    return added | {"chances": {statistics["leader"]: statistics["chance"]}} | statistics


def restored(summary: Summary, statistics: dict[str, Any]) -> Summary:
    """The summary with its stored conclusions, so that plots and report agree with them."""
    estimates = {
        model: summary.estimates[model] | {name: _record(Estimate, e) for name, e in own.items()}
        for model, own in statistics["estimates"].items()
    }
    differences = [
        _record(Difference, pair | {"difference": _record(Estimate, pair["difference"])})
        for pair in statistics["differences"]
    ]
    whole = summary.recordings, statistics["recordings"]
    return replace(
        summary,
        estimates=estimates,
        differences=differences,
        leader=statistics["leader"],
        corrected=math.nan if statistics["corrected"] is None else statistics["corrected"],
        chances={model: _record(Chance, own) for model, own in statistics["chances"].items()},
        stored_words={name: statistics[name] for name in ("verdict", "methods")},
        recordings=restored(whole[0], migrated(whole[1])) if whole[0] and whole[1] else None,
    )


def _record(kind: type, fields: dict[str, Any]) -> Any:
    """JSON has None where a figure was NaN."""
    return kind(**{name: math.nan if value is None else value for name, value in fields.items()})
