"""`warpfold export`: a model as an ONNX file."""

from pathlib import Path
from typing import Annotated

import typer

from warpfold.cli import options
from warpfold.cli.options import option
from warpfold.cli.terminal import say


def command(
    file: Annotated[Path, typer.Argument(help="A model file, as from fit.", metavar="FILE")],
    out: Annotated[
        Path | None, option("The file to write. Default: FILE, ending in .onnx.", "ONNX")
    ] = None,
    length: Annotated[
        int | None, option("The samples in a window. Default: as in training.", "N")
    ] = None,
    check: Annotated[
        Path | None, option("Series to check the file on. Default: noise.", "DATA")
    ] = None,
    force: options.Force = False,
) -> None:
    """Write a saved model as an ONNX file, which runs without Python."""
    from warpfold.io.outputs import claim
    from warpfold.io.writing import write_outputs
    from warpfold.phrases import in_bytes
    from warpfold.prediction.export import KIND, exported
    from warpfold.prediction.files import load_model

    out = (out or file.with_suffix(".onnx")).expanduser()
    with claim(KIND, out, force=force, inputs=[file, check]):
        write, sentences = exported(load_model(file), length, check)
        write_outputs(KIND, {out: write}, force)
    say(f"Wrote {in_bytes(out.stat().st_size)} to {out}.", *sentences)
