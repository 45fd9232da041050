"""`warpfold fit`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from warpfold.cli import options
from warpfold.cli.options import option
from warpfold.cli.reading import announce, reading_options


@reading_options
@options.fit_settings
def command(
    context: typer.Context,
    data: Annotated[Path, typer.Argument(help="The labelled file or folder.", metavar="DATA")],
    model: Annotated[str, option("One model, as in dtw:k=1/3; see `warpfold models`.", "SPEC")],
    out: Annotated[Path, option("The model file to write.", "FILE")],
    sensitivity: Annotated[
        float | None, option("Set a threshold that finds this share of positives.", "FRACTION")
    ] = None,
    specificity: Annotated[
        float | None, option("Set a threshold that clears this share of negatives.", "FRACTION")
    ] = None,
    confidence: Annotated[
        float, typer.Option(help="How surely that share must hold on new data.", metavar="FRACTION")
    ] = 0.8,
    jobs: options.Jobs = -1,
    force: options.Force = False,
    *,
    settings: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    """Train a model on all of DATA, and save it."""
    from joblib import parallel_config

    from warpfold.cli.progress import showing_progress
    from warpfold.data import load
    from warpfold.data.outputs import claim
    from warpfold.models.catalogue.specs import parse_spec
    from warpfold.models.files import save_model
    from warpfold.models.predictor import fit
    from warpfold.phrases import printable

    name = parse_spec(model).name
    context.with_resource(claim("a model", out, force=force, inputs=[data, *reading.values()]))
    train = load(data, **reading)
    announce(train)
    settings |= {"sensitivity": sensitivity, "specificity": specificity, "confidence": confidence}
    with showing_progress(name), parallel_config(n_jobs=jobs):
        predictor = fit(name, train, **settings)
    save_model(predictor, out)
    for note in [*train.notes, *predictor.notes(train)]:
        print(printable(note), file=sys.stderr)
    for line in [f"Saved {name}, trained on {len(train)} series, to {out}.", *predictor.choices()]:
        print(printable(line))
