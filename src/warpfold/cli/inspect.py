"""`warpfold inspect`: how a file was read."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from warpfold.cli.reading import reading_options

_SHOWN = 12


@reading_options
def command(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A file or folder of series.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")] = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Show how data is read: its shape, classes, gaps and columns."""
    from warpfold.data import load_split, overview

    parts = [overview(part) for part in load_split(data, labelled=False, **reading) if part]
    if as_json:
        print(
            json.dumps(
                parts[0] | {"test": parts[1] if len(parts) > 1 else None},
                indent=2,
            )
        )
        return
    titles = [""] if len(parts) == 1 else [" (training)", " (test)"]
    for facts, title in zip(parts, titles, strict=True):
        for line in (facts["name"] + title, *_lines(facts)):
            # Users' text must not reach the terminal as control codes.
            print("".join(letter if letter.isprintable() else "?" for letter in line))


def _lines(facts: dict[str, Any]) -> Iterator[str]:
    step, groups = facts["time_step"], facts["groups"]
    rows = {
        "Series": f"{facts['series']:,}",
        "Recordings": facts["recordings"],
        "Channels": _listed(facts["channel_names"] or [])
        if facts["channel_names"]
        else facts["channels"],
        "Length": _range(facts["lengths"]),
        "Time step": step and f"{step:.6g}",
        "Values": _range(facts["values"]),
        "Classes": None if facts["targets"] else _counted(facts["classes"]) or "no labels",
        "Targets": facts["targets"] and _range(facts["targets"]),
        "Groups": _counted(groups) or "none",
        "Gaps": facts["gaps"],
        "Duplicates": _listed(facts["duplicates"]),
        "Constant": _listed(facts["constant"]),
    }
    yield from (f"  {name:<12}{value}" for name, value in rows.items() if value is not None)
    if facts["columns"]:
        yield "Columns"
        width = min(40, max(map(len, facts["columns"])))
        yield from (f"  {name:<{width}}  {part}" for name, part in facts["columns"].items())
    if facts["notes"]:
        yield "Notes"
        yield from (f"  {note}" for note in facts["notes"])


def _range(spread: dict[str, float]) -> str:
    low, middle, high = (f"{x:,}" if isinstance(x, int) else f"{x:.6g}" for x in spread.values())
    return low if low == high else f"{low} to {high}, median {middle}"


def _listed(names: list[Any]) -> str:
    more = ", ..." if len(names) > _SHOWN else ""
    return f"{len(names):,}: {', '.join(map(str, names[:_SHOWN]))}{more}" if names else "0"


def _counted(counts: dict[str, int] | None) -> str | None:
    return _listed([f"{name} ({count:,})" for name, count in counts.items()]) if counts else None
