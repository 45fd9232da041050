"""The section on what a model sees."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from warpfold import plot
from warpfold.explanation.explaining import Explanation
from warpfold.phrases import listing
from warpfold.plot.classes import overlaid, stacked
from warpfold.plot.explanations import is_listed, rows_of
from warpfold.plot.style import COLORS
from warpfold.report.blocks import Panel, Section
from warpfold.report.figures import svg, svg_of_rows, svg_under_legend

TITLE = "Where the difference lies"
_MOST_SHAPELETS = 2


def section(found: Explanation) -> Section:
    lead = f"As {found.model} sees it: {' '.join(found.sentences)}"
    return Section(TITLE, lead, [*_importances(found), *_prototypes(found), *_shapelets(found)])


def channels_by_importance(found: Explanation) -> list[int]:
    return np.argsort(-found.channels.to_numpy(), kind="stable").tolist()


def _importances(found: Explanation) -> Iterator[Panel]:
    caption = (
        "Importance is the share of the way to another class's answer that a series goes when that "
        f"part comes from that class. It was measured on {found.n_tested:,} held-out series, and "
        f"has {100 * found.level:g}% intervals."
    )
    for kind in ("stretch", "channel", "band"):
        if len(rows := rows_of(found, kind)) < 2:
            continue
        draw = partial(plot.importance, found, kind)
        if is_listed(found, kind):
            picture = svg_of_rows(draw, rows["name"])
        else:
            picture = svg_under_legend(draw, rows["name"].fillna("").unique().tolist())
        name = "column" if kind == "stretch" and found.positions.columns else kind
        yield Panel(f"Importance by {name}", picture, caption=caption)
        caption = ""


def _prototypes(found: Explanation) -> Iterator[Panel]:
    if not found.prototypes or found.positions.columns:
        return
    channel, shown = channels_by_importance(found)[0], list(found.prototypes.items())[: len(COLORS)]
    curves = {str(label): own.barycenter[channel] for label, own in shown}
    if found.time.size or len(curves) < 3:
        picture = svg_under_legend(partial(overlaid, curves, found.positions, channel), [*curves])
    else:
        span = max(map(np.ptp, curves.values())) or 1.0
        picture = svg(partial(stacked, curves, found.positions, span), left=14, top=4)
    caption = (
        "Each class's average under DTW"
        + ", for the first classes" * (len(shown) < len(found.prototypes))
        + f". The most central series are {listing([own.id for _, own in shown], quoted=False)}."
    )
    yield Panel(f"Typical series{found.positions.channel(channel)}", picture, caption=caption)


def _shapelets(found: Explanation) -> Iterator[Panel]:
    """Those that are worth a look: where nothing was found, the best of many is luck."""
    for own in found.shapelets[: _MOST_SHAPELETS * bool(found.findings)]:
        if not (own.matches and own.auc > 0.7):
            continue
        series = {str(name): values for name, values, _ in own.matches}
        marked = [slice(start, start + len(own.values)) for *_, start in own.matches]
        span = max(map(np.ptp, series.values())) or 1.0
        picture = svg(
            partial(stacked, series, found.positions, span, marked=marked), left=14, top=4
        )
        caption = (
            f"Where it matches held-out series of that class. Closeness to it alone has an AUC of "
            f"{own.auc:.2f}."
        )
        title = f"A shape of class {own.label}{found.positions.channel(own.channel)}"
        yield Panel(title, picture, caption=caption)
