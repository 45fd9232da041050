"""The list of commands, how one is run, and the one place where errors become messages."""

import atexit
import gc
import io
import logging
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Annotated, Any

import typer

from warpfold import __version__
from warpfold.cli.terminal import remark, remarks

# Each names a module here with a function `command`, which imports the library when called.
COMMANDS = [
    "compare",
    "inspect",
    "explain",
    "fit",
    "predict",
    "export",
    "score",
    "agree",
    "sample",
    "benchmark",
    "models",
]
_replacing = threading.Lock()


class _ToStderr(logging.Handler):
    """Looks stderr up for each line, since a progress bar replaces it while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        remark(*record.getMessage().split("\n"), is_progress=record.levelno <= logging.INFO)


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


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input exits with status 2 and one message."""
    if arguments is not None:
        return _run(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A label must not cost the results.
    # Left to find the arguments itself, Typer would expand `*` in them on Windows.
    return with_fast_startup(lambda: _run(sys.argv[1:]))


def _run(arguments: list[str]) -> None:
    logger = logging.getLogger("warpfold")
    logger.setLevel(logging.INFO)
    logger.handlers = [_ToStderr()]
    remarks.clear()
    try:
        _answering(arguments)
    except (ValueError, OSError, ImportError, MemoryError) as error:
        remark(*f"warpfold: {str(error) or type(error).__name__}".split("\n"))
        sys.exit(2)


def _answering(arguments: list[str]) -> None:
    """Run a command; and again, with the user's answer, if its data raises a question."""
    try:
        return build()(arguments, prog_name="warpfold", obj=arguments)
    except ValueError as error:
        from warpfold.cli.asking import answer_to
        from warpfold.data.errors import Question

        if not (isinstance(error, Question) and (answer := answer_to(error, arguments))):
            raise
    end = [*arguments, "--"].index("--")
    return _answering([*arguments[:end], *answer, *arguments[end:]])


class _Deferred(ModuleType):
    """Stands in for a module until a name in it is used. `LazyLoader` loads on `import` itself."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in ("__path__", "__all__"):
            raise AttributeError(name)
        with _replacing:
            if sys.modules.get(self.__name__) is self:
                del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)


def with_fast_startup(command: Callable[[], object]) -> None:
    """Run a command so that its process starts and ends sooner. The library never does this."""
    # scikit-learn imports it for one function, and that takes as long as all the rest of both.
    sys.modules.setdefault("scipy.stats", _Deferred("scipy.stats"))
    # Searching the libraries' objects for cycles would take a quarter of a small run.
    gc.disable()
    timer = threading.Timer(5, gc.enable)
    timer.daemon = True
    timer.start()
    atexit.register(gc.freeze)
    command()


# CPython maps and unmaps memory for each call that crosses the end of a 16 KB piece of its stack,
# which deep imports do thousands of times. One large frame gets a piece with room for them all.
with_fast_startup.__code__ = with_fast_startup.__code__.replace(co_stacksize=2**14)
