"""Entries that many docstrings share, written once, as in SciPy's `doccer` and MNE's `fill_doc`."""

import inspect
import re
from collections.abc import Callable
from textwrap import indent
from typing import TypeVar

Documented = TypeVar("Documented")

_COMMON = """
n_jobs : int, optional
    Threads to use: one by default, and -1 for all cores. Results do not depend on it.
device : {"cpu", "cuda"}, default="cpu"
    With "cuda", elastic distances are computed on an NVIDIA GPU. Results do not depend on it.
random_state : int, optional
    Fixes what is drawn at random. By default each fit draws anew.
data : Dataset, path or DataFrame
    The labelled series. Anything but a `Dataset` is read by `load`.
task : {"classification", "regression"}, optional
    By default regression for fractional targets, and else classification. Many different whole
    numbers could be either, and need this.
positive : label, optional
    The class that sensitivity, precision and ROC refer to. By default true, yes, positive, or 1
    beside 0 or -1, and else the rarer of two classes.
level : float, default=0.95
    The confidence level of intervals and tests.
prevalence : float, optional
    The share of positive cases at which to give predictive values and net benefit.
smooth : "auto" or "none", default="auto"
    Where labels change within recordings, "auto" lets each window draw on its neighbours, if that
    helps within the training data.
min_duration : str or float, optional
    Predicted episodes that are shorter are dropped: `"30s"`, or a number in the unit of `start`.
tolerance : str or pair, optional
    How early and how late a detection of an episode may be, as in `"30s:60s"`. By default a
    window's length.
allow_shared_groups : bool, default=False
    Keep a given split as it is. By default a test set that shares named groups with training is
    refused. Test series that share copies, samples or hidden subjects with it are not scored.
scheduler : str or distributed.Client, optional
    A Dask scheduler to run on, in place of this machine.
progress : callable, optional
    Called with a label for what is running, and the share of the whole run that is done.
"""
_ENTRY = re.compile(r"^(\w.*?) : .*(?:\n .*)+", re.MULTILINE)
_PLACEHOLDER = re.compile(r"^( *)<(.+)>$", re.MULTILINE)
_SECTION = re.compile(r"^(\w+)\n-+\n", re.MULTILINE)


def fill_docstring(*entries: str) -> Callable[[Documented], Documented]:
    """A decorator that replaces each line `<name>` of a docstring with the entry of that name.

    `entries` are texts in NumPy's layout, unindented, and each may hold several entries. An
    entry's name is what stands before its " : ". They add to the common entries above, and the
    last one of a name counts. A name without an entry raises KeyError on import.
    """
    by_name = {entry[1]: entry[0] for entry in _ENTRY.finditer("\n".join([_COMMON, *entries]))}

    def fill(documented: Documented) -> Documented:
        if documented.__doc__:  # `python -OO` strips docstrings.
            documented.__doc__ = _PLACEHOLDER.sub(
                lambda line: indent(by_name[line[2]], line[1]), documented.__doc__
            )
        return documented

    return fill


def inherit_docstring(cls: type, defaults: str, *sources: type) -> None:
    """Complete a class's docstring from those of its bases, then of `sources`, then `defaults`.

    It gets an entry for each parameter of its constructor, and for each attribute that a base
    describes. Only `defaults` gives it examples, and only if it has none.
    """
    if not cls.__doc__:
        return
    texts = [base.__doc__ for base in cls.__mro__ if base.__module__.startswith("warpfold.")]
    inherited, default = [_sections(text or "") for text in texts], _sections(defaults)
    described = [*inherited, *(_sections(source.__doc__ or "") for source in sources), default]
    known = _entries([*(sections.get("Parameters", "") for sections in described), _COMMON])
    attributes = _entries([sections.get("Attributes", "") for sections in [default, *inherited]])
    parts = {
        "Parameters": "\n".join(known[name] for name in inspect.signature(cls).parameters),
        "Attributes": "\n".join(attributes.values()),
        "Examples": (default | inherited[0])["Examples"],
    }
    headed = [f"{title}\n{'-' * len(title)}\n{text}" for title, text in parts.items() if text]
    cls.__doc__ = "\n\n".join([inherited[0][""], *headed])


def _sections(docstring: str) -> dict[str, str]:
    """By their headings. The opening text has the heading ""."""
    pieces = ["", *_SECTION.split(inspect.cleandoc(docstring))]
    return {title: text.strip() for title, text in zip(pieces[::2], pieces[1::2], strict=True)}


def _entries(texts: list[str]) -> dict[str, str]:
    """By name, in order. The first of a name counts."""
    entries: dict[str, str] = {}
    for entry in _ENTRY.finditer("\n".join(texts)):
        entries.setdefault(entry[1], entry[0])
    return entries
