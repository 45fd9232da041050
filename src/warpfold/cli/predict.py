"""`warpfold predict`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from warpfold.cli import options
from warpfold.cli.options import option
from warpfold.cli.reading import reading_options
from warpfold.cli.terminal import print_csv, remark, say
from warpfold.phrases import counted, listing

_ROWS_SHOWN = 5


@reading_options
def command(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A model file, as from fit.", metavar="FILE")],
    data: Annotated[
        Path,
        typer.Argument(
            help="The series, in any layout; or - for a live stream on stdin.", metavar="DATA"
        ),
    ],
    out: Annotated[Path | None, option("The table to write. Default: stdout.", "CSV")] = None,
    episodes: Annotated[
        Path | None, option("Write the episodes: when each began and ended.", "CSV")
    ] = None,
    min_duration: options.MinDuration = None,
    smooth: options.Smooth = None,
    nearest: Annotated[int, option("List this many nearest training series.", "N")] = 0,
    truth: Annotated[bool, option("Add DATA's labels, for `score`.", None, "--truth")] = False,
    explain: Annotated[
        str | None, option("Say which stretches drove this series' prediction.", "ID")
    ] = None,
    coverage: options.Coverage = None,
    jobs: options.Jobs = -1,
    device: options.Device = None,
    details: options.Details = False,
    force: options.Force = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Predict with a saved model.

    The table has a row per series, with its id, prediction and scores.
    """
    from joblib import parallel_config

    from warpfold.cli.answering import argument, carried, conclude, unused
    from warpfold.cli.progress import showing_progress
    from warpfold.io.outputs import claim, is_unchanged
    from warpfold.io.writing import write_outputs
    from warpfold.prediction.episodes import episode_table, recording_totals
    from warpfold.prediction.files import load_model
    from warpfold.prediction.predictor import Predictor
    from warpfold.report.answer import Answer, worth_reading
    from warpfold.report.episode_words import describe_episodes
    from warpfold.summary.recordings import per_recording

    inputs = [file, data, *reading.values()]
    context.with_resource(claim("predictions", out, episodes, force=force, inputs=inputs))
    votes = out and out.with_stem(f"{out.stem}_by_recording")
    if episodes and episodes.resolve() in {path.resolve() for path in (out, votes) if path}:
        raise ValueError(f"--out writes {episodes} too; give --episodes a file of its own")
    model = load_model(file, device or "cpu")
    predictor = model if isinstance(model, Predictor) else Predictor(model)
    if str(data) == "-":
        from warpfold.cli.live import follow

        if nearest or truth or explain:
            raise ValueError("--nearest, --truth and --explain need a file, and not a stream")
        settings: dict[str, Any] = {"coverage": coverage, "min_duration": min_duration}
        stream = predictor.stream(name="stdin", smooth=smooth or "auto", **settings, **reading)
        with parallel_config(n_jobs=jobs):
            return follow(stream, out, episodes)
    dataset = predictor.read(data, **reading)
    detector = None
    if episodes or min_duration or (predictor.detector and dataset.window_numbers is not None):
        detector = predictor.detector_for(dataset, min_duration)
    if explain is not None:
        from warpfold.explanation.single import explain_prediction

        say(*explain_prediction(predictor, dataset, explain).sentences)
        if not (out or episodes):
            return
    with showing_progress("Predicting"), parallel_config(n_jobs=jobs):
        table = predictor.table(
            dataset, nearest=nearest, truth=truth, coverage=coverage, smooth=smooth or "auto"
        )
    notes = [*dataset.notes, *predictor.notes(dataset)]
    remark(*notes * details)
    answer = Answer(_tally(table, predictor.task), table.attrs["notes"], notes=worth_reading(notes))
    found = episode_table(table, predictor.classes_, detector) if detector else None
    if found is not None:
        answer = replace(answer, **describe_episodes(found, table, bool(dataset.rate)))
    again = ["predict", argument(file), argument(data), *carried(context, "predict")]
    if not (out or episodes):
        again += ["--episodes" if detector else "--out", str(unused(Path(file.name), ".csv"))]
        if sys.stdout.isatty() and not details and len(table) > _ROWS_SHOWN:
            first = table[["id", "prediction"]].head(_ROWS_SHOWN).itertuples(index=False)
            rows = [f"{name}: {value}" for name, value in first]
            answer = answer if detector else replace(answer, facts=rows)
            return conclude(answer, again, hint="Details: add --details for every row and column.")
        print_csv(table)
        return conclude(answer, again, say=remark)
    tables: dict[Path, Any] = {
        path: rows for path, rows in ((episodes, found), (out, table)) if path
    }
    if votes and detector and predictor.detector:
        tables[votes] = recording_totals(table, predictor.classes_, detector)
    elif votes and "recording" in table:
        windows = table.filter(regex="^(?!nearest_|(set|low|high)$)")
        tables[votes] = per_recording(windows, predictor.task)
    outdated = {votes: None} if votes and force and is_unchanged(votes, "predictions") else {}
    write_outputs("predictions", outdated | tables, force, inputs)
    written = [f"Wrote {counted(len(rows), 'row')} to {path}." for path, rows in tables.items()]
    least_sure = table["id"][table.filter(regex="^score_").max(axis=1).fillna(0).idxmin()]
    closer = ["score", argument(out)] if truth and out else [*again, "--explain", least_sure]
    return conclude(replace(answer, asked=written), closer)


def _tally(table: Any, task: str) -> str:
    """What was predicted, in a sentence."""
    values = table["prediction"]
    spread = listing((f"{n:,} as {label}" for label, n in values.value_counts().items()), 5, False)
    if task == "regression":
        spread = f"from {values.min():.4g} to {values.max():.4g}, with median {values.median():.4g}"
    kind = counted(len(table), "window") if "recording" in table else f"{len(table):,} series"
    return f"Predicted {kind}: {spread}."
