"""Results as terminal tables."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from warpfold import stats
from warpfold.cli.terminal import say
from warpfold.phrases import in_bytes, printable
from warpfold.report.answer import wrapped
from warpfold.stats.metrics import metrics_in
from warpfold.stats.records import figure, p_phrase
from warpfold.summary.calibration import CALIBRATION_LINE
from warpfold.summary.diagnosis import LIKELIHOOD_RATIOS, predictive_values
from warpfold.summary.predictions import has_column

if TYPE_CHECKING:
    from warpfold.results.records import Result, StudyResult
    from warpfold.summary import Summary
    from warpfold.summary.thresholds import CurveDetails
    from warpfold.workflows.agree import Agreement

COUNTS = {"tp": "TP", "tn": "TN", "fp": "FP", "fn": "FN"}
ERRORS = {"train_error": "train error", "test_error": "test error"}
SECONDS = {"fit_seconds": "fit s", "predict_seconds": "predict s"}
FOOTPRINT = {"model_bytes": "size", "latency_seconds": "one series"}
MOST_CLASSES_SHOWN = 12


def print_frame(frame: pd.DataFrame) -> None:
    """Print a small table. It is never squeezed to fit, which would cut figures short."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, name in enumerate(frame.columns):
        table.add_column(Text(printable(name)), justify="right" if position else "left")
    for row in frame.itertuples(index=False):
        table.add_row(*(Text(_cell(value)) for value in row))
    Console(width=10_000).print(table)
    print()


def print_result(result: Result) -> None:
    """Print the ranked tables, what there is to know about them, and last the verdict."""
    summary, table = result.summary, result.table
    groups = f" in {summary.n_groups:,} groups" if summary.n_groups else ""
    _say_wrapped(f"{result.name}: {summary.n:,} cases{groups}{result.plan and ', '}{result.plan}.")
    if summary.task == "classification":
        averaged = f"Rates are means over {len(summary.classes)} classes."
        _say_wrapped(
            averaged if summary.positive is None else f"The positive class is {summary.positive}."
        )
    _say_wrapped(f"In brackets, {100 * summary.level:g}% confidence intervals.")
    print()
    headline = _headline(summary)
    if "as_given" in table:
        headline.insert(2, "as given", table["as_given"])
    print_frame(headline)
    if summary.n_repeats > 1:
        print_frame(_spread(summary))
    print_counts_and_times(result)
    _print_episodes(summary)
    _print_clinical(summary)
    _print_subgroups(summary)
    if result.recordings is not None:
        _say_wrapped(f"By recording, from the windows of each of {result.recordings.n:,}:")
        print_frame(_headline(result.recordings))
    _conclude(result, result.notes)


def print_counts_and_times(result: Result) -> None:
    table = result.table
    rates = {m.name: m.abbreviation for m in metrics_in(table) if m.abbreviation}
    for columns in (_columns(table, rates | COUNTS), _columns(table, ERRORS | SECONDS | FOOTPRINT)):
        if columns.shape[1] > 1:
            print_frame(columns)


def print_scores(result: Result, details: dict[str, CurveDetails]) -> None:
    """As `print_result`, and then the leader's counts, the differences and the curves."""
    print_result(result)
    summary = result.summary
    counts = summary.contingency.get(summary.leader)
    if counts and len(counts.labels) <= MOST_CLASSES_SHOWN:
        say(f"The predictions of {summary.leader}:")
        _print_counts(counts, "truth", "predicted")
    if pairs := list(summary.against_leader.values()):
        title = f"Differences in {summary.metric.title}, tested by {pairs[0].method}:"
        rows = [(f"{p.a} - {p.b}", str(p.difference), _p(p.p_value), _p(p.p_holm)) for p in pairs]
        _section(title, rows, ["models", "difference", "p", "adjusted p"])
    _print_curves(details)
    benefit = summary.decision_curve(summary.leader).itertuples(index=False)
    columns = ["acting from a risk of", "net benefit", "low", "high", "acting on all"]
    risks = [(f"{risk:g}", *figures) for risk, *figures in benefit]
    _section(f"The decision curve of {summary.leader}:", risks, columns)


def print_agreement(agreement: Agreement) -> None:
    """Print two raters' table or each pair's kappa, and last the kappa of all."""
    if agreement.table and len(agreement.table.labels) <= MOST_CLASSES_SHOWN:
        _print_counts(agreement.table, *agreement.raters)
    if rows := [(f"{a} and {b}", str(kappa)) for (a, b), kappa in agreement.pairs.items()]:
        print_frame(pd.DataFrame(rows, columns=["raters", "Cohen's kappa"]))
    say(*(f"Note: {note}" for note in agreement.notes))
    if not (kappa := agreement.kappa).reason:
        print(f"Agreement is {kappa.observed:.1%}, and by chance {kappa.expected:.1%}.")
    say(*str(agreement).split("\n"))


def print_study(study: StudyResult) -> None:
    """Print each model's mean rank and its record against the leader, and last the verdict."""
    ranking, title = study.ranking, stats.METRICS[study.metric].title
    _say_wrapped(f"{study.name}: {title} on {len(study.scores):,} data sets, {study.plan}.")
    print()
    if ranking.scores.size:
        ranks = ranking.mean_ranks
        pairs = ranking.against_leader
        records = {b: f"{p.losses}/{p.ties}/{p.wins}" for b, p in pairs.iterrows()}
        columns = {"model": ranks.index, "mean rank": ranks.map("{:.2f}".format)}
        columns |= {f"mean {title}": ranking.scores.mean()}
        columns |= {"win/tie/loss to leader": pd.Series(records), "p (Holm)": pairs["p_holm"]}
        print_frame(pd.DataFrame(columns, index=ranks.index))
        _say_wrapped(f"{ranking.friedman}. {ranking.iman_davenport}.")
    _conclude(study, [])


def _p(p_value: float) -> str:
    return p_phrase(p_value).removeprefix("p ").removeprefix("= ")


def _print_curves(details: dict[str, CurveDetails]) -> None:
    areas = [
        (model, str(d.auc), d.wilcoxon and d.wilcoxon.p_value, d.average_precision)
        for model, d in details.items()
    ]
    _section("Curves:", areas, ["model", "AUC", "p (against 0.5)", "average precision"])
    partial: list = [(m, str(d.partial_auc), None) for m, d in details.items() if d.partial_auc]
    for a, curve in details.items():
        partial += [(f"{a} - {b}", str(c.estimate), c.p_value) for b, c in curve.versus.items()]
    _section("Within the range of specificity:", partial, ["model", "partial AUC", "p"])
    points = [
        (
            model,
            point.rule,
            str(point.rounded),
            *(_with_limits(point.intervals[rate]) for rate in ("sensitivity", "specificity")),
        )
        for model, curve in details.items()
        for point in curve.operating_points
    ]
    title = "Thresholds, which count as positive themselves; new cases will fare a little worse:"
    _section(title, points, ["model", "rule", "positive from", "sensitivity", "specificity"])


def _print_counts(counts: stats.Contingency, in_rows: str, in_columns: str) -> None:
    frame = counts.frame.map(_count).rename_axis(index=f"{in_rows} \\ {in_columns}")
    print_frame(frame.reset_index(allow_duplicates=True))


def _count(count: float) -> str:
    """A count, which is fractional where it is a mean over repeats."""
    return f"{count:.1f}".removesuffix(".0")


def _section(title: str, rows: list[Any], columns: list[str]) -> None:
    if rows:
        _say_wrapped(title)
        print_frame(pd.DataFrame(rows, columns=columns))


def _print_clinical(summary: Summary) -> None:
    """For a positive class: what an answer is worth, and whether probabilities come true."""
    if summary.positive is None:
        return
    prevalence = summary.prevalence
    at = "these cases' prevalence" if prevalence is None else f"a prevalence of {prevalence:g}"
    sections = {
        f"Predictive values at {at}:": predictive_values(prevalence),
        "Likelihood ratios:": LIKELIHOOD_RATIOS,
        "Calibration, where 1 and 0 are right:": CALIBRATION_LINE,
    }
    for title, headings in sections.items():
        figures = summary.figures(summary.possibly_best, headings)
        rows = [[model, *map(_with_limits, estimates)] for model, estimates in figures.items()]
        _section(title, rows, ["model", *headings.values()])


def _print_episodes(summary: Summary) -> None:
    metrics = [metric for metric in metrics_in(summary.table) if metric.reads == "episodes"]
    for some in filter(None, [metrics[:3], metrics[3:]]):
        rows = [
            [m, *(_with_limits(row[s.name]) for s in some)] for m, row in summary.estimates.items()
        ]
        print_frame(pd.DataFrame(rows, columns=["model", *(metric.title for metric in some)]))


def _print_subgroups(summary: Summary) -> None:
    if summary.by_attribute is None:
        return
    table = summary.by_attribute[summary.by_attribute["model"] == summary.leader]
    metrics = metrics_in(table)

    def cell(row: dict[str, Any], name: str) -> float | str:
        value, low, high = (row[name + end] for end in ("", "_low", "_high"))
        return _with_limits(stats.Estimate(value, low, high, summary.level, ""))

    for name, levels in table.groupby("by", sort=False):
        rows = [
            [str(row["level"]), row["n"], *(cell(row, metric.name) for metric in metrics)]
            for row in levels.to_dict("records")
        ]
        _section(
            f"{summary.leader}, by {name}:", rows, [name, "cases", *(m.title for m in metrics)]
        )


def _with_limits(estimate: stats.Estimate) -> float | str:
    """A cell with the figure, and its interval if it has one."""
    return estimate.value if math.isnan(estimate.low) else str(estimate)


def _headline(summary: Summary) -> pd.DataFrame:
    """The ranking metric and its usual companion with their intervals, and a further figure."""
    table, first = summary.table, summary.metric
    others = [m for m in metrics_in(table) if m.in_headline and has_column(table, m.name)]
    columns: dict[str, Any] = {"model": summary.models}
    for place, metric in enumerate(list(dict.fromkeys([first, *others]))[:3]):
        estimates = [summary.estimates[model][metric.name] for model in summary.models]
        columns[metric.title] = [e.value if place == 2 else _with_limits(e) for e in estimates]
    return pd.DataFrame(columns)


def _spread(summary: Summary) -> pd.DataFrame:
    values = summary.repeats.groupby("model", sort=False, observed=True)["value"]
    spread = values.agg(["min", "median", "max"]).reset_index()
    return spread.rename(columns={"min": f"{summary.metric.title} by repeat: min"})


def _columns(table: pd.DataFrame, titles: dict[str, str]) -> pd.DataFrame:
    shown = table[["model", *(name for name in titles if has_column(table, name))]].copy()
    for name in shown.columns:
        if name in COUNTS:
            shown[name] = shown[name].map(_count, "ignore")
        elif name in SECONDS:
            shown[name] = shown[name].map("{:.3f}".format)
        elif name == "model_bytes":
            shown[name] = shown[name].map(in_bytes, "ignore")
        elif name == "latency_seconds":
            shown[name] = (1000 * shown[name]).map("{:,.1f} ms".format, "ignore")
    return shown.rename(columns=titles)


def _cell(value: Any) -> str:
    if pd.isna(value):
        return "-"
    return figure(value) if isinstance(value, float) else printable(value)


def _conclude(result: Any, notes: Iterable[str]) -> None:
    lines = [f"Note: {note}" for note in notes]
    lines += [f"Warning: {warning}" for warning in result.warnings]
    lines += [f"Failed: {what}: {reason}" for what, reason in result.failures.items()]
    for line in lines:
        _say_wrapped(line)
    if lines:
        print()
    _say_wrapped(result.verdict)
    print()


def _say_wrapped(sentence: str) -> None:
    say(*wrapped([sentence]) if sys.stdout.isatty() else [sentence])
