"""What models' scores say: ROC and precision-recall curves, and the scores of each class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from warpfold.plot.style import (
    BLUE,
    COLORS,
    FAINT,
    INK,
    RED,
    choose_model,
    from_result,
    get_axes,
    joined,
    legend,
    line_style,
    literal,
    name_rows,
)

if TYPE_CHECKING:
    from warpfold.stats import Roc
    from warpfold.summary import Summary

_UNIT = {"xlim": (-0.02, 1.02), "ylim": (-0.02, 1.02), "xticks": (0, 0.5, 1), "yticks": (0, 0.5, 1)}
_BINS = 30


@from_result("summary")
def roc(summary: Summary, models: Sequence[str] | None = None, *, ax: Axes | None = None) -> Axes:
    """ROC curves, each with a dot where its model predicts and a ring at Youden's point.

    With a positive class there is a curve for each of `models`, by default the first six.
    Without one, the first model's six least separable classes stand against the rest.
    """
    curves = _curves(summary, models)
    ax = get_axes(ax)
    ax.plot((0, 1), (0, 1), color=FAINT, linewidth=1)
    labels = [f"{name} ({rates['auc']:.3f})" for name, _, rates in curves]
    lines = _draw(ax, curves, lambda at: (1 - at.specificity, at.sensitivity))
    ax.set(xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity", **_UNIT)
    legend(ax, lines, labels, "lower right")
    return ax


@from_result("summary")
def precision_recall(
    summary: Summary, models: Sequence[str] | None = None, *, ax: Axes | None = None
) -> Axes:
    """Precision against recall, for the same curves and points as `roc`."""
    curves = _curves(summary, models)
    ax = get_axes(ax)
    labels = [f"{name} ({curve.average_precision:.3f})" for name, curve, _ in curves]
    lines = _draw(ax, curves, lambda at: (at.sensitivity, at.precision), "steps-pre")
    ax.set(xlabel="Recall (sensitivity)", ylabel="Precision", **_UNIT)
    low = np.mean([curve.average_precision for _, curve, _ in curves]) < 0.5
    legend(ax, lines, labels, "upper right" if low else "lower left")
    return ax


@from_result("summary")
def class_scores(
    summary: Summary,
    model: str | None = None,
    *,
    threshold: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Scores for the positive class, among its cases and the rest, with a threshold (Youden's)."""
    if summary.positive is None:
        raise ValueError("no class is the positive one; use score_ranges, or pass positive=")
    curve = curve_of(summary, choose_model(summary, model))
    name = "Youden:" if threshold is None else "threshold"
    threshold = curve.youden().threshold if threshold is None else threshold
    scores = curve.thresholds[1:]
    edges = np.histogram_bin_edges(scores[np.isfinite(scores)], _BINS)
    others = [label for label in summary.classes if label != summary.positive]
    ax = get_axes(ax)
    handles = []
    for rate, sign, color in ((curve.sensitivity, 1, BLUE), (1 - curve.specificity, -1, RED)):
        shares = np.histogram(scores, edges, weights=np.diff(rate))[0]
        handles.append(ax.stairs(sign * shares, edges, fill=True, color=color, linewidth=0))
    line = ax.axvline(threshold, color=INK, linewidth=1, linestyle="--")
    ax.yaxis.set_major_formatter(lambda share, _: f"{abs(share):.0%}")
    ax.set(xlabel=f"Score for class {literal(summary.positive)}", ylabel="Share of the class")
    own, rest = (f"class {literal(label, 9)}" for label in (summary.positive, others[0]))
    labels = [own, rest if len(others) == 1 else "the rest"]
    legend(ax, [*handles, line], [*labels, f"{name} {threshold:.3g}"])
    return ax


@from_result("summary")
def score_ranges(
    summary: Summary,
    model: str | None = None,
    *,
    classes: Sequence[Any] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """For each class, the middle 80% of its score among its own cases and among the rest."""
    model = choose_model(summary, model)
    classes = summary.classes if classes is None else classes
    own, rest, marks = [], [], []
    for row, label in enumerate(classes):
        curve = summary.roc(model, label)
        if curve is not None and np.isfinite(curve.auc.value):
            own.append((_middle(curve, curve.sensitivity), [row - 0.13] * 2))
            rest.append((_middle(curve, 1 - curve.specificity), [row + 0.13] * 2))
            marks.append(([curve.youden().threshold] * 2, [row - 0.38, row + 0.38]))
    ax = get_axes(ax)
    lines = ax.plot(*joined(own), color=BLUE, linewidth=3, marker="o", markersize=2)
    lines += ax.plot(*joined(rest), color=COLORS[4], linewidth=1.5, marker="o", markersize=1.5)
    lines += ax.plot(*joined(marks), color=INK, linewidth=1)
    name_rows(ax, classes)
    ax.set_xlabel("Score for the class")
    legend(ax, lines, ["own cases", "the rest", "threshold"])
    return ax


def _middle(curve: Roc, share_above: np.ndarray) -> np.ndarray:
    return curve.thresholds[np.searchsorted(share_above, [0.9, 0.1])]


def curve_of(summary: Summary, model: str, label: Any = None) -> Roc:
    curve = summary.roc(model, label)
    if curve is None:
        raise ValueError(f"{model} has no class scores; choose a classifier that gives them")
    return curve


def _curves(summary: Summary, models: Sequence[str] | None) -> list[tuple[str, Roc, Any]]:
    """A name, a curve, and the rates of the predictions, for each line to draw."""
    if not summary.classes:
        raise ValueError("continuous targets have no such curve; use predicted_against_true")
    if models is None:
        models = scored_models(summary)[: len(COLORS)] or [summary.leader]
    models = [choose_model(summary, model) for model in np.atleast_1d(models).tolist()]
    if summary.positive is not None:
        rows = summary.table.set_index("model")
        return [(literal(name), curve_of(summary, name), rows.loc[name]) for name in models]
    rates = summary.per_class(models[0]).set_index("class").dropna(subset="auc")
    weakest = rates.sort_values("auc", kind="stable").index[: len(COLORS)]
    return [(f"class {literal(c)}", curve_of(summary, models[0], c), rates.loc[c]) for c in weakest]


def scored_models(summary: Summary) -> list[str]:
    """The models that have a ROC curve, in rank order and without the baseline."""
    rows = summary.table.dropna(subset="auc")
    return [model for model in rows["model"] if model != summary.baseline]


def _draw(ax: Axes, curves: list[tuple[str, Roc, Any]], point: Any, steps: str = "default") -> list:
    """Draw curves; `point` picks x and y among the rates of a curve or of one point."""
    lines = []
    for index, (_, curve, rates) in enumerate(curves):
        style: dict[str, Any] = line_style(index) | {"zorder": 3 - index / 100}
        x, y = point(curve)
        kept = curve.thinned(200)
        lines += ax.plot(x[kept], y[kept], linewidth=1.3 if index else 2, drawstyle=steps, **style)
        dot: dict[str, Any] = {
            "marker": "o",
            "color": style["color"],
            "zorder": 4,
            "clip_on": False,
        }
        ax.plot(*point(rates), markersize=4.5, **dot)
        if index == 0:
            ax.plot(*point(curve.youden()), markersize=10, fillstyle="none", **dot)
    return lines
