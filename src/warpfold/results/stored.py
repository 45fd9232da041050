"""What results.json holds: brought up to the current format, checked, and back into records."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from warpfold.stats import Estimate
from warpfold.summary import Chance, Difference, Summary

types_of = cache(get_type_hints)


def migrated(statistics: dict[str, Any]) -> dict[str, Any]:
    """Format 1 tested only the leader against chance, and knew of no risks or further settings.

    Before format 3, only the leader's figure allowed for its being picked, and not its interval.
    """
    best = statistics["estimates"][statistics["leader"]][statistics["metric"]]
    added: dict = {"prevalence": None, "by_names": [], "risks": [], "confounded": False}
    added |= {"episodes": None, "dropped": []}
    added["headline"] = best | {"value": statistics["corrected"]}
    return added | {"chances": {statistics["leader"]: statistics["chance"]}} | statistics


def migrated_run(document: dict[str, Any], targets: Any = ()) -> dict[str, Any]:
    """The fields of a `Run` in today's format.

    Format 1 did not say where the data came from. Before format 3, a window had the mean of
    fractional `targets`, and else the commonest.
    """
    run: dict = {"specs": {}, "source": None, "schema": None, "training_digest": ""}
    run |= document
    if run["schema"] and run["schema"].get("segment") and run["format_version"] < 3:
        rule = "mean" if any(target % 1 for target in targets) else "commonest"
        run["schema"] = run["schema"] | {"window_label": rule}
    return run


def restored(summary: Summary, statistics: dict[str, Any], table: Any = ()) -> Summary:
    """The summary with its stored conclusions, so that plots and report agree with them."""
    _check_belongs(summary, statistics)
    estimates = {
        model: summary.estimates[model] | {name: record(Estimate, e) for name, e in stored.items()}
        for model, stored in statistics["estimates"].items()
    }
    differences = [
        record(Difference, pair | {"difference": record(Estimate, pair["difference"])})
        for pair in statistics["differences"]
    ]
    whole = summary.recordings, statistics["recordings"]
    return replace(
        summary,
        estimates=estimates,
        differences=differences,
        leader=statistics["leader"],
        headline=record(Estimate, statistics["headline"]),
        chances={model: record(Chance, test) for model, test in statistics["chances"].items()},
        as_stored=checked(statistics, {"verdict": str, "methods": list[str]})
        | {"auc_p_values": {row["model"]: row.get("auc_p_value") for row in table}},
        recordings=restored(whole[0], migrated(whole[1])) if whole[0] and whole[1] else None,
    )


def _check_belongs(summary: Summary, statistics: dict[str, Any]) -> None:
    """The rows must be those that were scored, by figures that every release computes alike."""
    stored, models = statistics["estimates"], set(summary.models)
    named = {model for pair in statistics["differences"] for model in (pair["a"], pair["b"])}
    is_led = statistics["leader"] in models & statistics["chances"].keys()
    if stored.keys() != models or named - models or not is_led or statistics["n"] != summary.n:
        raise ValueError("they have other models or cases")
    for model, estimates in summary.estimates.items():
        has_scores = summary.assessments[model].output.scores
        if stored[model].get("auc", {}).get("value") is not None and not has_scores:
            raise ValueError(f"some scores of {model} are missing")
        for name in estimates.keys() & {"accuracy", "mae"}:
            then, now = record(Estimate, stored[model][name]).value, estimates[name].value
            if not (math.isclose(then, now, rel_tol=1e-6, abs_tol=1e-12) or math.isnan(then)):
                raise ValueError(f"the {name} of {model} was {then:g}, and the rows give {now:g}")


def record(kind: type, stored: dict[str, Any]) -> Any:
    """A dataclass, from the stored values of its fields."""
    return kind(**checked(stored, types_of(kind)))


def checked(stored: dict[str, Any], types: Mapping[str, Any]) -> dict[str, Any]:
    """The values of these names, which must have these types. JSON has None for NaN."""
    values = {
        n: math.nan if t is float and stored[n] is None else stored[n] for n, t in types.items()
    }
    for name, kind in types.items():
        if not _is_of(values[name], kind):
            raise ValueError(f"{name} is of the wrong kind")
    return values


def _is_of(value: Any, kind: Any) -> bool:
    container, inner = get_origin(kind), get_args(kind)
    if container is UnionType:
        return any(_is_of(value, option) for option in inner)
    if container is None:
        return kind is Any or isinstance(value, int | float if kind is float else kind)
    if not isinstance(value, dict if issubclass(container, Mapping) else list):
        return False
    return all(_is_of(x, inner[-1]) for x in (value.values() if isinstance(value, dict) else value))
