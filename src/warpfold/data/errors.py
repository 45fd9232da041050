"""The error for input that cannot be used, and the wording that messages share."""

from collections.abc import Iterator
from contextlib import contextmanager


class DataError(ValueError):
    """Input that cannot be used. The message says what, where, and the way out."""


@contextmanager
def needs_extra(extra: str, job: str) -> Iterator[None]:
    """Say how to install what an import in the block lacks."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f'{job} needs {error.name}; in the warpfold checkout, run: pip install ".[{extra}]"'
        ) from None
