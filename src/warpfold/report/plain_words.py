"""The answer of a comparison or a study, in the words that a colleague would use."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from warpfold.phrases import counted, in_bytes, listing, shown
from warpfold.report.answer import LUCKY, Answer, Standing, worth_reading
from warpfold.report.contents import Comparison, Study
from warpfold.stats import METRICS, Estimate, Metric
from warpfold.summary import Summary
from warpfold.summary.diagnosis import predictive_values
from warpfold.summary.predictions import has_column
from warpfold.summary.thresholds import CurveDetails
from warpfold.summary.verdict import may_flatter, on_episodes

BEST, TIED, UNPROVEN, WORSE = "best", "may be as good", "not proven worse", "clearly worse"
_ABOUT_EQUAL = 1.25  # The largest class over the smallest, up to which both accuracies are close.
_GROUP_NOUNS = r"patient|subject|speaker|participant|user|animal|machine|engine|site|session"
_CLAIMS = {
    "accuracy": "gets {} right",
    "balanced_accuracy": "gets {} right, counting each class alike,",
    "rmse": "is typically off by {}",
    "mae": "is off by {} on average",
    "false_alarms_per_hour": "raises {} false alarms an hour",
}
_SHARES = ("episode_sensitivity", "episode_precision", "episode_share_error")


def answer_of(record: Comparison | Study) -> Answer:
    """What the terminal prints, what the report opens with, and what a result prints as."""
    return _of_study(record) if isinstance(record, Study) else _of_comparison(record)


def percent(share: float, decimals: int = 0) -> str:
    """With as many more decimals as keep it from being rounded to all or nothing."""
    while 0 < share < 1 and round(100 * share, decimals) in (0, 100):
        decimals += 1
    return "n/a" if math.isnan(share) else f"{share:z.{decimals if 0 < share < 1 else 0}%}"


def plain_figure(metric: Metric, value: float, width: float = 1) -> str:
    """No more exactly than an interval of that width warrants."""
    if metric.right_among or metric.name in _SHARES or math.isnan(value):
        return percent(value, int(width < 0.05))
    if metric.in_target_units:
        return f"{float(f'{value:.3g}'):,.12g}"
    return f"{value:z.{2 + (width < 0.05)}f}"


def group_noun(record: Comparison) -> str:
    """What the groups are, where their column or their source says."""
    tests, schema = record.summary.tests, record.run.schema or {}
    if has_column(tests, "recording") and tests["recording"].astype(str).equals(
        tests.get("group", tests["recording"]).astype(str)
    ):
        return "recording"
    named = re.search(_GROUP_NOUNS, str(schema.get("group")).lower())
    return named[0] if named else "subject" if "{group" in str(schema.get("pattern")) else "group"


def _has_subjects(summary: Summary) -> bool:
    """Groups of about one case each are sets of copies, or say no more than the cases do."""
    return bool(summary.n_groups and 2 * summary.n_groups <= len(summary.cases.unit))


def _of_comparison(record: Comparison) -> Answer:
    summary, noun = record.summary, group_noun(record)
    text = partial(plain_figure, summary.metric, width=summary.headline.high - summary.headline.low)
    is_judged = not (summary.cases.confounded or math.isnan(summary.headline.value))
    risks = [f"{may_flatter(summary.risks)}."] if summary.risks and is_judged else []
    cautions = [
        re.sub(r"( only \S+| so few| that one) group", rf"\1 {noun}", warning).replace(
            "Group '", f"{noun.title()} '"
        )
        for warning in worth_reading(record.warnings)
        if _bears_on_leader(warning, summary)
    ]
    standings = list(_standings(summary, text)) if is_judged else []
    smallest = _smallest(record.table, standings) if summary.chance.beaten else []
    facts = [_tested(record, noun), *(_breakdowns(summary, noun) if is_judged else ()), *smallest]
    if summary.dropped:
        facts.append(
            f"Dropped early, as clearly worse: {listing(summary.dropped, 4, quoted=False)}."
        )
    return Answer(
        " ".join([_headline(record, text), *(_episodes(summary) if is_judged else ())]),
        [*risks, *_failures(record)],
        standings,
        list(_by_attributes(summary)),
        facts,
        cautions,
        [note for note in worth_reading(record.notes) if _bears_on_leader(note, summary)],
    )


def _smallest(table: pd.DataFrame, standings: list[Standing]) -> list[str]:
    """Of the models that may be as good as the leader, if it is not the leader."""
    if "model_bytes" not in table or not standings:
        return []
    sizes, leader = table.set_index("model")["model_bytes"], standings[0].model
    tied = sizes[[leader, *(row.model for row in standings if row.words == TIED)]]
    if tied.isna().any() or (name := tied.idxmin()) == leader:
        return []
    small, large = in_bytes(tied[name]), in_bytes(tied[leader])
    return [f"Smallest that may be as good: {name} ({small}, not {large})."] * (small != large)


def _episodes(summary: Summary) -> Iterator[str]:
    """Episodes found say little of a model that guesses, since one long alarm finds them all."""
    if summary.chance.beaten and (sentence := on_episodes(summary)):
        yield f"{sentence}."


def _bears_on_leader(sentence: str, summary: Summary) -> bool:
    """A remark on some models, or on some metric, does not unless they are those of the answer."""
    models = sentence.partition(": ")[0].split(", ")
    if set(models) <= set(summary.models):
        return summary.leader in models
    metrics = {"The classes are imbalanced": "accuracy", "AUC is pooled": "auc"}
    return all(summary.metric.name == metrics[key] for key in metrics if sentence.startswith(key))


def _failures(record: Comparison | Study) -> list[str]:
    """One sentence, with the first reason."""
    reasons = [" ".join(reason.split()).rstrip(".") for reason in record.failures.values()]
    names = listing(record.failures, 2, quoted=False)
    return [f"Failed: {names}: {why[:150]}{'...' if why[150:] else '.'}" for why in reasons[:1]]


def _headline(record: Comparison, text: Callable[[float], str]) -> str:
    summary = record.summary
    leader, best, chance = summary.leader, summary.headline, summary.chance
    if math.isnan(best.value):
        return record.verdict
    claim = _claim(summary).format(text(best.value))
    if summary.cases.confounded:
        return (
            "No verdict: class cannot be told from recording or drift, because "
            f"{'; '.join(summary.risks) or 'each class comes from one group'}. {leader} {claim} "
            "but need not have learned anything about the classes. Record each class several "
            "times, in mixed order."
        )
    # The metric's name helps to look it up, unless the claim is all that there is to it.
    is_named = summary.metric.title in claim or claim.endswith(" right")
    remarks = [] if is_named else [summary.metric.title]
    if not math.isnan(best.low):
        remarks.append(f"{100 * best.level:.10g}% interval {_extent(best, text)}")
    if summary.reference:
        is_constant = summary.reference[0] == "baseline" and not summary.metric.has_exact_chance
        guess = "one answer for all" if is_constant else "guessing"
        guess = f"{guess} gets" if summary.classes else "guessing the mean gives"
        remarks.append(f"{guess} {text(summary.reference[1])}")
    claim = f"{claim}{_scope(record)}".rstrip(",") + f" ({'; '.join(remarks)})" * bool(remarks)
    values = {model: row[summary.metric.name].value for model, row in summary.estimates.items()}
    rivals = [model for model in summary.models if model not in summary.blind]
    opening = "" if len(rivals) < 2 else "Best: "
    if ties := len(summary.possibly_best) - 1:
        opening = f"Best, in a tie with {counted(ties, 'other')}: "
    if math.isnan(chance.p_value):
        return f"{opening}{leader} {claim}. That cannot be tested against guessing."
    if not chance.beaten:
        others = [model for model, test in summary.chances.items() if test.beaten]
        who = f"Only {listing(others, 3, quoted=False)}" if others else "No model"
        more = f"{group_noun(record)}s" if _has_subjects(summary) else "data"
        advice = f" So small a test can miss a real effect: add {more}." * bool(summary.caution)
        if len(rivals) < 2:
            return f"{leader} is not shown to beat guessing: it {claim}.{advice}"
        verb = "are" if others[1:] else "is"
        return f"{who} {verb} shown to beat guessing. {leader} {claim}.{advice}"
    if summary.models[0] != leader or any(values[m] == values[leader] for m in summary.blind):
        opening = f"On {summary.metric.title}, no model beats one answer for all. "
    return f"{opening}{leader} {claim}."


def _claim(summary: Summary) -> str:
    """Balanced accuracy is the share that is right only where the classes are about equal."""
    metric, sizes = summary.metric, summary.cases.class_sizes if summary.classes else np.ones(1)
    if metric.name == "balanced_accuracy" and sizes.max() <= _ABOUT_EQUAL * sizes[sizes > 0].min():
        return _CLAIMS["accuracy"]
    is_of_class = metric.per_class and summary.positive is not None
    of_class = f" for class {summary.positive}".replace("{", "{{").replace("}", "}}") * is_of_class
    return _CLAIMS.get(metric.name, f"reaches {metric.title} {{}}{of_class}")


def _extent(estimate: Estimate, text: Callable[[float], str]) -> str:
    return "" if math.isnan(estimate.low) else f"{text(estimate.low)} to {text(estimate.high)}"


def _scope(record: Comparison) -> str:
    """For whom the figure holds, where our own splits vouch for that."""
    summary = record.summary
    may_share = summary.risks or any(re.search("shares? ", warning) for warning in record.warnings)
    if may_share or "models" not in record.run.settings or not _has_subjects(summary):
        return ""
    return f" for a new {group_noun(record)}"


def _standings(summary: Summary, text: Callable[[float], str]) -> Iterator[Standing]:
    leader, best, quoted = summary.leader, summary.headline, text(summary.headline.value)
    for model in dict.fromkeys([leader, *summary.models]):
        estimate = summary.estimates[model][summary.metric.name]
        words = BEST if model == leader else TIED if model in summary.tied else WORSE
        # A test on a few units cannot prove even a wide gap.
        if words == TIED and (estimate.value < best.low or estimate.value > best.high):
            words = UNPROVEN
        if model == leader and text(estimate.value) != quoted:
            words += f", {LUCKY}: expect {quoted}"
        if model == leader or model != summary.baseline:
            limits = best if model == leader else estimate
            marks, extent = (limits.low, estimate.value, limits.high), _extent(limits, text)
            words = "not ranked" if math.isnan(estimate.value) else words
            yield Standing(model, text(estimate.value), words, marks, extent)


def _tested(record: Comparison, noun: str) -> str:
    summary, settings = record.summary, record.run.settings
    kind = "windows" if has_column(summary.tests, "recording") else "series"
    words = f"{summary.n:,} {kind}" if "models" in settings else counted(summary.n, "case")
    if _has_subjects(summary):
        words += f" of {counted(summary.n_groups or 0, noun)}"
    if has_column(summary.tests, "start_time") and summary.tests["start_time"].dtype.kind == "M":
        days = summary.tests["start_time"].agg(["min", "max"]).astype(str).str[:10]
        words += f" from {' to '.join(days.unique())}"
    if "models" in settings:
        plans = {"test set": "in the test set", "given split": "in the test set and resamples"}
        plans |= {"blocks in": f"in {summary.n_folds} blocks of time", "hold-out": "held out"}
        plans |= {
            "forward split": "each predicted from its past",
            "leave-": "each left out in turn",
        }
        usual = "by cross-validation"
        words += ", " + next((plans[key] for key in plans if key in record.plan), usual)
    if summary.n_stretches and not summary.caution:  # A caution gives its own count.
        words += f"; they count as {summary.n_stretches:,} independent stretches"
    return f"Tested: {words}."


def _by_attributes(summary: Summary) -> Iterator[str]:
    for name, rows in () if summary.by_attribute is None else summary.by_attribute.groupby("by"):
        values = rows[rows["model"] == summary.leader].set_index("level")[summary.metric.name]
        yield from _range(f"By {name}", values, summary.metric)


def on_curve(curves: Mapping[str, CurveDetails], model: str) -> Iterator[str]:
    """The thresholds and the partial area that were asked of a model's ROC curve."""
    for point in curves[model].operating_points[2:] if model in curves else ():
        rates = [
            f"{name} {percent(rate.value)} ({_extent(rate, percent)})"
            for name, rate in list(point.intervals.items())[:2]
        ]
        yield f"For {point.rule}: flag from {point.rounded} up, with {' and '.join(rates)}."
    if model in curves and curves[model].partial_auc:
        yield f"The partial AUC is {curves[model].partial_auc}."


def _breakdowns(summary: Summary, noun: str) -> Iterator[str]:
    """Where the leader does well and badly."""
    leader = summary.leader
    groups = summary.by_group if _has_subjects(summary) or summary.n_stretches else None
    if groups is not None and leader in set(groups["model"]):
        values = groups[groups["model"] == leader].set_index("group")["value"]
        measure = "Share right" if summary.classes else "RMSE"
        yield from _range(f"{measure} by {noun}", values, summary.group_metric)
    if not summary.classes:
        truth, r2 = summary.cases.truth, summary.estimates[leader]["r2"].value
        ends = " to ".join(plain_figure(METRICS["mae"], end) for end in (truth.min(), truth.max()))
        explained = f"; it explains {percent(r2)} of their variance" if r2 > 0 else ""
        yield f"Targets: {ends}{explained}."
    elif leader in summary.contingency:
        yield from _classes(summary)
    if (tie := summary.tie) and summary.chance.beaten:
        cost = plain_figure(summary.metric, tie.cost).replace("%", " points")
        cost = "a point" if cost == "1 points" else cost
        units = f"{noun}s" if summary.n_groups else "cases"
        more = f"; about {tie.more:,} more {units} should settle it" * bool(tie.more)
        if tie.negligible:
            yield "Tie: no other can be much better, so take the best."
        else:
            yield f"Tie: another could be up to {cost} better{more}."
    if whole := summary.recordings:
        figure = plain_figure(summary.metric, whole.estimates[leader][summary.metric.name].value)
        yield f"Taking each of {counted(whole.n, 'recording')} as a whole gives {figure}."


def _range(title: str, values: pd.Series, metric: Metric) -> Iterator[str]:
    ends = [
        f"{plain_figure(metric, end)} ({listing(values.index[values == end], 2)})"
        for end in dict.fromkeys([values.min(), values.max()])
    ]
    if values.count() > 1:
        same = f"{plain_figure(metric, values.min())} in each"
        yield f"{title}: {' to '.join(ends) if ends[1:] else same}."


def _classes(summary: Summary) -> Iterator[str]:
    leader, positive = summary.leader, summary.positive
    if positive is not None:
        rates = summary.estimates[leader] | summary.clinical[leader]
        precision = rates[next(iter(predictive_values(summary.prevalence)))].value
        at = f" at a prevalence of {summary.prevalence:g}" if summary.prevalence else ""
        right = "" if math.isnan(precision) else f"; {percent(precision)} of flags are right{at}"
        yield (
            f"Class {shown(positive)}: finds {percent(rates['sensitivity'].value)}, and wrongly "
            f"flags {percent(1 - rates['specificity'].value)} of the rest{right}."
        )
        return
    counts, labels = summary.contingency[leader].counts, summary.classes
    wrong = counts - np.diag(np.diag(counts))
    missed = wrong.sum(axis=1) / np.maximum(counts.sum(axis=1), 1e-300)
    if missed[weakest := missed.argmax()]:
        yield (
            f"Weakest class: {shown(labels[weakest])} ({percent(1 - missed[weakest])} right), "
            f"most often taken for {shown(labels[wrong[weakest].argmax()])}."
        )


def _of_study(record: Study) -> Answer:
    ranking, metric = record.ranking, METRICS[record.metric]
    results, text = record.results.items(), partial(plain_figure, metric, width=0)
    flattered = [n for n, r in results if r.summary.risks and not r.summary.cases.confounded]
    risks = [f"The splits may flatter on {listing(flattered, 3)}."] if flattered else []
    weakened = {name: first for name, r in results for first in worth_reading(r.warnings)[:1]}
    others = f" The report lists warnings on {len(weakened):,} data sets." * (len(weakened) > 1)
    notes = [f"{name}: {warning}{others}" for name, warning in weakened.items()][:1]
    answer = partial(Answer, risks=risks + _failures(record), cautions=record.warnings, notes=notes)
    if ranking.scores.empty:
        return answer(record.verdict)
    standings, leader = [], ranking.mean_ranks.index[0]
    against = ranking.against_leader["significant"].map({True: WORSE, False: TIED})
    for model, rank in ranking.mean_ranks.items():
        scores = ranking.scores[model]
        marks = scores.quantile(0.25), scores.mean(), scores.quantile(0.75)
        name = f"{model.removesuffix(' (published)')} (published)"
        name, figure = (
            name if model in record.published else model,
            f"{text(marks[1])}, rank {rank:.2f}",
        )
        extent = f"{text(marks[0])} to {text(marks[2])}"
        standings.append(Standing(name, figure, against.get(model, BEST), marks, extent))
    ties, scores = (against == TIED).sum(), ranking.scores[leader]
    opening = f"Best, in a tie with {counted(ties, 'other')}" if ties else "Best"
    headline = (
        f"{opening}: {leader} has a mean rank of {ranking.mean_ranks[leader]:.2f} among "
        f"{counted(len(standings), 'model')} (1 is best), and a mean {metric.title} of "
        f"{text(scores.mean())}."
    )
    if len(standings) > 1 and not ranking.decidable:
        headline += " So few data sets cannot tell models apart: add some, or rank fewer models."
    facts = [f"Tested: {counted(len(scores), 'data set')}.", *_range("By data set", scores, metric)]
    return answer(headline, standings=standings, facts=facts)
