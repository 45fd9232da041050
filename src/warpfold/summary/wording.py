"""A summary in words: the verdict, what weakens it, what is undefined, and the methods."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from warpfold.phrases import listing
from warpfold.stats.metrics import METRICS, RATES
from warpfold.stats.records import figure
from warpfold.stats.significance import can_differ
from warpfold.summary.cases import OVERLAP

if TYPE_CHECKING:
    from warpfold.summary.summary import Summary

FEW_CASES, FEW_IN_CLASS, FEW_GROUPS, IMBALANCE = 50, 10, 10, 3


def verdict(summary: "Summary") -> str:
    """One sentence: who leads on what, who cannot be told apart, and whether it beats chance."""
    leader, on = summary.leader, summary.metric.title
    if summary.metric.name in (*RATES, "auc") and summary.positive is not None:
        on += f" for class {summary.positive}"
    values = {model: own[summary.metric.name] for model, own in summary.estimates.items()}
    if math.isnan(values[leader].value):
        return f"No model can be ranked, since {on} is undefined: {values[leader].reason}."
    scored = _leading_figure(summary)
    if len(values) == 1:
        return f"{leader} has {on} {scored}, and {_chance(summary)}."
    if summary.models[0] != leader or (
        summary.baseline not in (None, leader)
        and math.isclose(values[summary.baseline or leader].value, values[leader].value)
    ):
        opening = f"No model does better on {on} than always giving the same answer"
        return f"{opening}; the best is {leader} with {scored}, which {_chance(summary)}."
    return f"{leader} leads on {on} with {scored} and {_chance(summary)}{_rivals(summary)}."


def _rivals(summary: "Summary") -> str:
    """The test against chance is the sharper one, so where it passes it speaks for the baseline."""
    settled = summary.baseline if summary.chance.beaten and _tested_as_ranked(summary) else None
    if tied := [model for model in summary.tied if model != settled]:
        return f"; {listing(tied, 8, quoted=False)} cannot be told apart from it"
    if summary.tied and len(summary.models) == 2:
        return ""
    ranked = len(summary.against_leader) == len(summary.models) - 1
    return f"; every other model is clearly behind{'' if ranked else ' or cannot be ranked'}"


def _leading_figure(summary: "Summary") -> str:
    best = summary.estimates[summary.leader][summary.metric.name]
    remarks = []
    if not math.isnan(best.low):
        remarks.append(f"{_percent(summary)} interval {figure(best.low)} to {figure(best.high)}")
    if len(summary.models) - (summary.baseline is not None) > 1:
        remarks.append(f"{figure(summary.corrected)} allowing for its being picked")
    return figure(best.value) + (f" ({', '.join(remarks)})" if remarks else "")


def _chance(summary: "Summary") -> str:
    if math.isnan(summary.chance.p_value):
        return "cannot be tested against chance"
    on = "" if _tested_as_ranked(summary) else f" on {METRICS[summary.chance.metric].title}"
    return ("beats chance" if summary.chance.beaten else "is not shown to beat chance") + on


def _tested_as_ranked(summary: "Summary") -> bool:
    """R² orders models as the squared error does."""
    return summary.chance.metric == summary.metric.name or summary.metric.name in ("mse", "rmse")


def _percent(summary: "Summary") -> str:
    return f"{100 * summary.level:.10g}%"


def warnings(summary: "Summary") -> Iterator[str]:
    cases = summary.cases
    if len(cases.unit) < FEW_CASES:
        yield f"Only {_count(len(cases.unit), 'case')} tested, so the intervals are wide."
    if cases.grouped and cases.n_units < FEW_GROUPS:
        yield (
            f"Only {_count(cases.n_units, 'group')} tested, which says little about new groups, "
            "however many cases each holds."
        )
    if not can_differ(len(summary.differences), cases.n_units, summary.level):
        yield (
            f"With so few {'groups' if cases.grouped else 'cases'}, even a model that "
            "wins in all of them cannot be told apart from the others."
        )
    if cases.classes:
        yield from _class_warnings(summary)
    if summary.auc_pooled:
        yield (
            "AUC is pooled over the folds, which are too small to hold two classes each; scores "
            "of different fits do not quite compare, so it may be too low."
        )
    if summary.baseline and cases.classes and len(cases.splits) == len(cases.truth) > 1:
        yield (
            f"Leaving a case out makes its class rarer, so {summary.baseline} can score far below "
            "chance; the verdict tests against chance itself."
        )


def _class_warnings(summary: "Summary") -> Iterator[str]:
    sizes = dict(zip(summary.classes, summary.cases.class_sizes.tolist(), strict=True))
    if unseen := [label for label, size in sizes.items() if not size]:
        names = listing(unseen, quoted=False)
        yield f"The models know classes that no tested case belongs to: {names}."
    sizes = {label: size for label, size in sizes.items() if size}
    if len(sizes) == 1:
        yield f"All tested cases are of class {listing(list(sizes), quoted=False)}."
    elif max(sizes.values()) >= IMBALANCE * min(sizes.values()):
        most, least = max(sizes, key=sizes.__getitem__), min(sizes, key=sizes.__getitem__)
        yield (
            f"The classes are imbalanced ({sizes[most]} of class {most}, {sizes[least]} of class "
            f"{least}), so plain accuracy flatters a model that favours the common ones."
        )
    if small := [label for label, size in sizes.items() if size < FEW_IN_CLASS]:
        which = f"class{'es' * (len(small) > 1)} {listing(small, quoted=False)}"
        yield f"Fewer than {FEW_IN_CLASS} cases were tested in {which}."


def _count(n: int, noun: str) -> str:
    return f"1 {noun} was" if n == 1 else f"{n} {noun}s were"


def undefined(summary: "Summary") -> list[str]:
    """A sentence for each reason why some figures or intervals are NaN."""
    titles: dict[tuple[str, str, bool], list[str]] = defaultdict(list)
    for model, own in summary.estimates.items():
        for name, estimate in own.items():
            if estimate.reason:
                titles[model, estimate.reason, np.isnan(estimate.value)].append(METRICS[name].title)
    models: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (model, reason, whole), named in titles.items():
        verb = (
            ("is undefined", "are undefined") if whole else ("has no interval", "have no intervals")
        )
        models[f"{listing(named, 11, quoted=False)} {verb[len(named) > 1]}", reason].append(model)
    return [
        f"For {listing(names, quoted=False)}, {what}: {why}."
        for (what, why), names in models.items()
    ]


def methods(summary: "Summary") -> Iterator[str]:
    """Sentences for a paper, from the methods that this summary used."""
    by_method: dict[str, dict[str, None]] = defaultdict(dict)
    for own in summary.estimates.values():
        for name, estimate in own.items():
            if not estimate.reason:
                by_method[estimate.method][METRICS[name].title] = None
    if used := [
        f"{name} for {listing(list(on), 11, quoted=False)}" for name, on in by_method.items()
    ]:
        yield f"The {_percent(summary)} intervals are: {'; '.join(used)}."
    if summary.classes:
        yield (
            "Rates and AUC are means over the classes, each against the rest."
            if summary.positive is None
            else f"The positive class is {summary.positive}."
        )
    if summary.cases.refitted:
        yield (
            f"Since training sets overlap, variances were multiplied by {OVERLAP:g}, and "
            "repeats were not counted as new cases."
        )
        if any(own.output.scores for own in summary.assessments.values()):
            yield f"AUC was {'pooled over' if summary.auc_pooled else 'averaged within'} folds."
    elif summary.n_train:
        yield (
            f"Since the split is random, variances were multiplied by {summary.cases.overlap:.2f} "
            "(Nadeau and Bengio, 2003)."
        )
    if summary.n_groups:
        yield f"Intervals and tests take the {summary.n_groups} groups as the independent units."
    if summary.differences:
        yield (
            f"Models were compared on {summary.metric.title} by {summary.differences[0].method}, "
            "with Holm's adjustment over all pairs, and the leader's figure was corrected for its "
            "selection by bootstrap bias correction (Tsamardinos et al., 2018)."
        )
    if not math.isnan(summary.chance.p_value):
        yield (
            f"The leader was set against chance by {summary.chance.method}, one-sided, with "
            "Bonferroni's adjustment for the number of models (at least two)."
        )
