"""The list of commands, and the one place where errors become messages."""

import atexit
import gc
import io
import logging
import sys
import threading
from importlib import import_module
from typing import Annotated

import typer

from warpfold import __version__

# Each names a module here with a function `command`, which imports the library when called.
COMMANDS = [
    "compare",
    "inspect",
    "explain",
    "fit",
    "predict",
    "score",
    "agree",
    "sample",
    "benchmark",
    "models",
]


class _ToStderr(logging.Handler):
    """Looks stderr up for each line, since a progress bar replaces it while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"warpfold {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def build() -> typer.Typer:
    app = typer.Typer(
        help="Which classifier works on my time series, and how sure can I be?",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_options)
    for name in COMMANDS:
        app.command(name)(import_module(f"warpfold.cli.{name}").command)
    return app


def _defer_collection() -> None:
    """Searching the libraries' objects for cycles would take a quarter of a small run."""
    gc.disable()
    timer = threading.Timer(5, gc.enable)
    timer.daemon = True
    timer.start()
    atexit.register(gc.freeze)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input exits with status 2 and one message."""
    if arguments is None:
        _defer_collection()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # A label must not cost the results.
    logger = logging.getLogger("warpfold")
    logger.setLevel(logging.INFO)
    logger.handlers = [_ToStderr()]
    try:
        build()(arguments, prog_name="warpfold")
    except (ValueError, OSError, ImportError, MemoryError) as error:
        print(f"warpfold: {str(error) or type(error).__name__}", file=sys.stderr)
        sys.exit(2)
