"""The options of `load`, and the parts that every reader returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from warpfold.data.errors import DataError
from warpfold.data.series import Series

Names = str | int | Sequence[str | int] | None
_CHOICES = {
    "layout": ("wide", "long"),
    "missing": ("interpolate", "error"),
    "dates": ("day-first", "month-first"),
}


@dataclass(frozen=True)
class Options:
    label: str | int | None = None
    id: Names = None
    time: Names = None
    group: str | int | None = None
    channels: Names = None
    ignore: Names = None
    layout: str | None = None
    labels: str | Path | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    dates: str | None = None
    missing: str | None = None
    max_gap: int | None = None
    time_step: float | None = None
    segment: int | None = None
    step: int | None = None
    labelled: bool = True
    like: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise DataError(f"--{name} is {' or '.join(choices)}, not {getattr(self, name)!r}")
        for name in ("segment", "step"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | np.integer) and value > 0):
                raise DataError(f"--{name} {value} is not a whole number of samples above 0")
        if self.step and not self.segment:
            raise DataError("--step spaces the windows of --segment LENGTH; give that as well")
        if self.time_step is not None and not 0 < self.time_step < np.inf:
            raise DataError(f"--time-step {self.time_step} is not a number above 0")

    @classmethod
    def given_as(cls, given: dict[str, Any]) -> "Options":
        """The options that are not None, and for the rest what `like` remembers."""
        like = given.get("like") or {}
        kept = ["missing", "max_gap"] + ([] if given.get("segment") else ["segment", "step"])
        chosen = {name: value for name, value in given.items() if value is not None}
        return cls(**({name: like[name] for name in kept if name in like} | chosen))

    @property
    def predicting(self) -> bool:
        return bool(self.like) and not self.labelled

    def given(self, option: str) -> list[str] | None:
        """The names that an option holds: None if it is not given, and [] for `none`."""
        value = getattr(self, option)
        if value is None:
            return None
        if isinstance(value, str | int):
            value = [value] if option in ("label", "group") else str(value).split(",")
        names = [str(name).strip() for name in value]
        return [] if [name.lower() for name in names] == ["none"] else names

    def remembered(self, option: str) -> list[str]:
        """The columns that played a part in the data that this is read like."""
        return self.like.get("columns", {}).get(option, [])

    def table_options(self) -> dict[str, Any]:
        """The arguments of `open_table`."""
        parts = ("label", "id", "group")
        text = [name for part in parts for name in self.given(part) or self.remembered(part)]
        names = ("encoding", "sheet", "header", "decimal")
        return {"text": text, **{name: getattr(self, name) for name in names}}


@dataclass
class Parts:
    """What a reader found. `series` may hold NaN."""

    series: Series
    y: np.ndarray | None = None
    ids: np.ndarray | None = None
    groups: np.ndarray | None = None
    channels: list[str] | None = None
    task: str | None = None
    time_step: float | None = None
    # Samples that a reader interpolated where time points were missing; like `series.values`.
    interpolated: np.ndarray | None = None
    attributes: Any = None
    timeline: "Timeline | None" = None
    notes: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    reading: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Timeline:
    """Labels that change over time: for each sample, a position in `labels`, or -1."""

    codes: np.ndarray
    labels: np.ndarray
